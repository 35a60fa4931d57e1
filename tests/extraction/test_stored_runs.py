"""What a run keeps: its answers when the documents change, and its verdicts when the checks do."""

import json
import random
import shutil
from unittest import mock

import src
from src.evidence import RULE_VERSION
from src.plumbing.ledger import Ledger
from tests.helpers.review_server import reviewing
from tests.helpers.stand_in import StandIn, envelope
from tests.helpers.support import (
    FIXTURES,
    FolderCase,
    read_json,
    read_jsonl,
    run_cli,
    write_jsonl,
)

# Written by release 0.1.0: `run` and `extract --modes rules` on a stand-in, then `report`.
FORMAT_1 = FIXTURES / "run_format1"
TASK = ("--task", FORMAT_1 / "task.toml")


def bill(number, **more):
    text, label = f"Total: {number}.00", {"total": number}
    return {"id": f"bill-{number}", "text": text, "expected": label} | more


def echo(call):
    """An answer that shows which text it was given for."""
    digits = "".join(filter(str.isdigit, call.text.partition(".")[0]))
    call.send(envelope(json.dumps({"total": int(digits or 0)})))


class StoredCase(FolderCase):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(StandIn(echo))

    def send(self, command, documents, *more):
        """The command's output, and the texts that reached the server."""
        data = write_jsonl(self.folder / "data.jsonl", documents)
        self.server.counted.clear()
        ran = self.succeed(command, *TASK, "--data", data, "--endpoint", self.server.url, *more)
        return ran, [body["messages"][-1]["content"] for body in self.server.counted]

    def verdicts(self, folder=None):
        rows = read_jsonl((folder or self.out) / "extracted.jsonl")
        return {row["id"]: row["verdict"] for row in rows}

    def set_aside(self, name):
        return sorted(path.parent for path in self.out.glob(f"runs/*/{name}"))


class CarryingOver(StoredCase):
    def generate(self, documents, *more):
        return self.send("generate", documents, "--modes", "constrained", *more)[1]

    def test_only_new_texts_are_sent_whatever_else_changes(self):
        dice, documents = random.Random(3), []
        for _ in range(12):
            had = {each["text"] for each in documents}
            documents = [
                bill(dice.randrange(1, 12), id=str(id), expected={"total": dice.randrange(3)})
                for id in dice.sample(range(12), dice.randint(1, 9))
            ]
            sent = self.generate(documents)
            self.assertEqual(set(sent), {each["text"] for each in documents} - had)
            rows = [(r["id"], r["expected"], json.loads(r["raw"])["total"]) for r in self.rows()]
            wanted = [(d["id"], d["expected"], float(d["text"][7:])) for d in documents]
            self.assertEqual(rows, wanted)
            self.succeed("evaluate")

    def test_additions_set_nothing_aside_and_what_leaves_is_kept_whole(self):
        self.generate([bill(1), bill(2)])
        self.assertEqual(self.generate([bill(3), bill(2), bill(1)]), ["Total: 3.00"])
        self.assertFalse((self.out / "runs").exists())
        before = self.rows()
        self.assertEqual(self.generate([bill(1), bill(4, id="bill-2")]), ["Total: 4.00"])
        (kept,) = self.out.glob("runs/*")
        self.assertEqual(self.rows(kept), before)
        self.succeed("evaluate", "--out", kept)

    def test_a_mode_that_is_not_asked_for_keeps_its_rows_and_its_state(self):
        self.send("generate", [bill(1), bill(2)], "--modes", "free")
        self.generate([bill(1), bill(2), bill(3)])
        self.succeed("evaluate")
        evaluation = read_json(self.out / "evaluation.json")
        self.assertEqual((evaluation["false"]["n"], evaluation["true"]["n"]), (2, 3))

    def test_a_failed_row_is_still_retried_under_its_new_id(self):
        self.server.answer = lambda call: call.send({}, 500)
        self.generate([bill(1)])
        self.server.answer = echo
        self.assertEqual(self.generate([bill(1, id="new")], "--retry-errors"), ["Total: 1.00"])
        self.assertEqual(len(self.rows()[0]["earlier"]), 1)

    def test_another_locale_leaves_free_and_constrained_alone(self):
        every = ("--modes", "free,constrained,rules")
        self.send("run", [bill(1)], *every)
        ran, sent = self.send("run", [bill(1)], *every, "--locale", "de")
        self.assertEqual((sent, len(self.rows())), ([], 3))
        self.assertIn("Rows carried over: 2. Set aside: 1.", ran.err)
        self.assertEqual(read_json(self.out / "task.json")["locale"], "de")

    def test_a_crash_between_two_files_never_pairs_a_row_with_another_text(self):
        self.generate([bill(1, id="a"), bill(2, id="b")])
        swapped, put = [bill(2, id="a"), bill(1, id="b")], Ledger.put

        def crash(ledger, draft, path):
            if path == self.out / "generation.json":
                raise SystemExit(9)
            put(ledger, draft, path)

        with mock.patch.object(Ledger, "put", crash), self.assertRaises(AssertionError):
            self.generate(swapped)
        self.assertIn("give it again", run_cli("evaluate", "--out", self.out).err)
        self.assertEqual(self.generate(swapped), [])
        self.assertEqual([json.loads(row["raw"])["total"] for row in self.rows()], [2, 1])

    def test_the_readings_of_verify_carry_over(self):
        claims = [{"text": f"Total: {n}.00", "values": {"total": n}} for n in (1, 2, 3)]
        self.send("verify", claims[1:])
        self.assertEqual(set(self.send("verify", claims)[1]), {"Total: 1.00"})

    def test_examples_are_not_read_by_the_model(self):
        examples = ("--examples", write_jsonl(self.folder / "e.jsonl", map(bill, range(100, 140))))
        sent = self.send("extract", [bill(1)], *examples, "--modes", "grounded")[1]
        self.assertEqual(set(sent), {"Total: 1.00"})


class KeptVerdicts(StoredCase):
    def extract(self, documents, *more):
        return self.send("extract", documents, "--modes", "constrained", *more)[0]

    def another_version(self):
        """A release whose checks accept nothing."""
        refusal = {"values": None, "verdict": "review", "fields": {}, "doubts": ["no"]}
        for module in ("earlier", "modes", "pipeline"):
            self.enterContext(mock.patch(f"src.extraction.{module}.RULE_VERSION", 99))
        self.enterContext(
            mock.patch(
                "src.extraction.acceptance.Judge.verdict",
                lambda _, text, row, threshold=None: {"id": row.id} | refusal,
            )
        )

    def test_an_upgrade_changes_no_verdict_and_rejudge_says_how_many_it_did(self):
        self.extract([bill(1), bill(2)])
        self.another_version()
        documents = [bill(2, id="renamed"), bill(1), bill(3)]
        self.assertIn("earlier version of the checks: 2", self.extract(documents).err)
        self.assertEqual(
            self.verdicts(), {"renamed": "accept", "bill-1": "accept", "bill-3": "review"}
        )
        self.assertIn("Verdicts that changed: 2 of 3", self.extract(documents, "--rejudge").err)
        self.assertEqual(set(self.verdicts().values()), {"review"})
        self.assertEqual(self.verdicts(self.set_aside("extracted.jsonl")[-1])["bill-1"], "accept")

    def test_a_new_version_sends_grounded_again_only_when_asked(self):
        grounded, both = ("--modes", "grounded"), [bill(1), bill(2)]
        self.send("extract", [bill(1)], *grounded)
        self.another_version()
        self.assertEqual(set(self.send("extract", both, *grounded)[1]), {"Total: 2.00"})
        self.assertEqual(self.verdicts(), {"bill-1": "accept", "bill-2": "review"})
        ran, sent = self.send("extract", both, *grounded, "--rejudge")
        self.assertEqual((len(set(sent)), self.verdicts()["bill-1"]), (2, "review"))
        self.assertIn("Verdicts that changed: 1 of 2", ran.err)

    def test_another_locale_makes_rules_rows_again(self):
        documents = [{"id": "a", "text": "Total: 1.250"}]
        for locale, total in (("de", 1250), ("en-GB", 1.25)):
            self.send("extract", documents, "--modes", "rules", "--locale", locale)
            self.assertEqual(
                read_jsonl(self.out / "extracted.jsonl")[0]["values"], {"total": total}
            )

    def test_another_locale_asks_for_new_verdicts(self):
        documents = [{"id": "a", "text": "Total: 1.000"}]
        self.extract(documents)
        self.assertEqual(self.verdicts(), {"a": "review"})
        self.assertIn("changed: 1 of 1", self.extract(documents, "--locale", "en-GB").err)
        self.assertEqual(self.verdicts(), {"a": "accept"})

    def test_a_new_answer_gets_a_new_verdict(self):
        self.server.answer = lambda call: call.send({}, 500)
        self.extract([bill(1)])
        self.server.answer = echo
        self.extract([bill(1)], "--retry-errors")
        self.assertEqual(self.verdicts(), {"bill-1": "accept"})

    def test_an_edited_or_damaged_result_is_judged_again_and_a_copy_is_kept(self):
        documents = [{"id": "a", "text": "Total: 1.000"}]
        self.extract(documents)
        path = self.out / "extracted.jsonl"
        for edited in (path.read_bytes().replace(b'"review"', b'"accept"'), b'{"id": "a"}\n'):
            path.write_bytes(edited)
            self.extract(documents)
            self.assertEqual(self.verdicts(), {"a": "review"})
            copies = self.out.glob("runs/*/extracted.jsonl")
            self.assertIn(edited, [copy.read_bytes() for copy in copies])


class Format1(StoredCase):
    BILLS = read_jsonl(FORMAT_1 / "bills.jsonl")

    def setUp(self):
        super().setUp()
        shutil.copytree(FORMAT_1 / "run", self.out, copy_function=shutil.copyfile)
        self.had = self.verdicts()

    def test_extract_repeats_its_verdicts_and_judges_only_what_is_new(self):
        for words in (["evaluate"], ["report"], ["show", "scaled"]):
            self.succeed(*words)
        more = [*self.BILLS, bill(7)]
        ran, _ = self.send("extract", more, "--modes", "rules")
        self.assertEqual(self.verdicts(), self.had | {"bill-7": "accept"})
        self.assertIn("earlier version of the checks: 8", ran.err)
        data, task = self.folder / "data.jsonl", FORMAT_1 / "task.toml"
        with self.assertWarnsRegex(UserWarning, "earlier version"):
            results = src.extract(data, task=task, mode="rules", out=self.out)
        self.assertEqual((results[3].verdict, results[3].fields["total"].passed), ("accept", True))
        self.send("extract", more, "--modes", "rules", "--rejudge")
        versions = {row["rule_version"] for row in read_jsonl(self.out / "extracted.jsonl")}
        self.assertEqual(versions, {RULE_VERSION})

    def test_it_resumes_without_sending_free_or_constrained_again(self):
        before = [row for row in self.rows() if row["mode"] in ("free", "constrained")]
        _, sent = self.send("run", self.BILLS, "--modes", "free,constrained,rules")
        self.assertEqual((sent, self.rows()[:2]), ([], before[:2]))

    def test_its_calibration_still_applies_but_promises_nothing(self):
        named = ("--calibration", FORMAT_1 / "calibration.json", "--out", self.folder / "new")
        ran, _ = self.send("extract", self.BILLS, "--modes", "rules", *named)
        self.assertIn("its bound no longer holds", ran.err)


class Format2(StoredCase):
    """Written by the release whose verdicts had version 2: both commands, and then `review`."""

    OLD = FIXTURES / "reviewed_format2"

    def again(self, command, data, *more):
        given = ("--schema", self.OLD / "schema.json", "--data", self.OLD / data)
        return self.succeed(command, *given, *more)

    def results(self, name):
        rows = read_jsonl(self.out / name)
        return {row["id"]: (row["verdict"], row["values"], row["fields"]) for row in rows}

    def check_kept_until_rejudged(self, name, *command):
        shutil.copytree(self.OLD / command[0], self.out, copy_function=shutil.copyfile)
        had = self.results(name)
        with reviewing(self.out) as tab:
            tab.stop()
        self.succeed("report")
        self.assertEqual(self.results(name), had)
        self.assertNotIn("CHANGED", self.again(*command).err)
        self.assertEqual(self.results(name), had)
        self.again(*command, "--rejudge")
        self.assertEqual((had["off"][0], self.results(name)["off"][0]), ("accept", "review"))

    def test_extract_keeps_its_verdicts_and_corrections(self):
        named = ("--modes", "rules", "--calibration", self.OLD / "calibration.json")
        self.check_kept_until_rejudged("extracted.jsonl", "extract", "bills.jsonl", *named)
        verdicts = self.verdicts()
        self.assertEqual((verdicts["usual"], verdicts["letter"]), ("checked", "failed"))
        with reviewing(self.out) as tab:
            tab.show("usual")
            self.assertEqual(tab.decide("undo")["document"]["status"], "failed")

    def test_verify_keeps_its_verdicts_and_corrections(self):
        self.check_kept_until_rejudged("verified.jsonl", "verify", "claims.jsonl")
        self.assertEqual(self.results("verified.jsonl")["plain"][0], "checked")
