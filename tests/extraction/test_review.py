"""The review queue through the real server: decisions, what is kept, and what follows from it."""

import csv
import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import src
from src.analysis.intervals import upper_bound
from src.extraction.results import JUDGED
from src.extraction.review.corrections import Corrections
from src.extraction.review.draft import Draft
from src.extraction.review.outline import Outline
from src.extraction.review.queue import Queue
from src.extraction.review.spot_check import drawn
from src.plumbing.errors import InputError
from src.plumbing.system import WINDOWS
from src.tasks.contract import is_valid
from src.tasks.taskfile import task_from_mapping
from tests.helpers.review_server import (
    ORDER,
    ORDER_TEXT,
    RIGHT,
    extracted_from,
    reviewing,
    verified,
)
from tests.helpers.stand_in import StandIn, envelope
from tests.helpers.support import FIXTURES, FolderCase, read_jsonl, run_cli, write_jsonl
from tests.helpers.task_files import closed

PLAIN_TEXT = "\n".join(ORDER_TEXT.splitlines()[1:-1])  # Some fields pass with no model.
TAX = {"type": ["number", "null"]}
BILL = {
    "type": "object",
    "properties": {"total": {"type": "number"}, "tax": {"type": ["number", "null"]}},
    "required": ["total", "tax"],
}


def place_of(words):
    return {"start": (start := ORDER_TEXT.index(words)), "end": start + len(words)}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Deciding(FolderCase):
    def opened(self, values, text=ORDER_TEXT):
        verified(self, {"=a": values}, text=text)
        tab = self.enterContext(reviewing(self.out))
        tab.show()
        return tab

    def result(self, tab):
        tab.stop()
        return read_jsonl(self.out / "verified.jsonl")[0]

    def test_results_hold_the_persons_values_beside_the_claimed_ones(self):
        tab = self.opened(RIGHT | {"total": 1250}, PLAIN_TEXT)
        before = read_jsonl(self.out / "verified.jsonl")[0]
        rival = tab.show("=a", path="total")["focus"]["rivals"][0]
        tab.decide("set", "total", value=rival["value"], place=rival["place"])
        self.assertTrue(tab.decide("finish")["summary"]["teaches"])
        row = self.result(tab)
        self.assertEqual((row["values"], row["verdict"]), (RIGHT, "checked"))
        self.assertEqual(row["model"], {k: before[k] for k in JUDGED if k in before})
        total = row["fields"]["total"]
        self.assertEqual((total["reason"], total["by"]), ("corrected", "person"))
        self.assertEqual(total["evidence"]["text"], "1,500.00")
        self.assertEqual(row["fields"]["status"], before["fields"]["status"])
        (cells,) = read_csv(self.out / "verified.csv")
        wanted = {"id": "'=a", "total": "1500", "model's total": "1250", "why": ""}
        self.assertEqual({key: cells[key] for key in wanted}, wanted)
        self.assertIn("total: corrected", cells["by a person"])

    def test_text_is_read_by_the_value_readers_and_nothing_is_guessed(self):
        tab = self.opened(RIGHT)
        both = ['"2024-02-01"', '"2024-01-02"']
        for path, source, wanted in (
            ("total", place_of("500.0"), ["1500"]),
            ("total", place_of("Subtotal: 1,250.00"), ["1250"]),
            ("due_date", place_of("March"), ['"2024-03-03"']),
            ("due_date", place_of("01/02/2024"), both),
            ("customer", place_of(" Acme Freight"), ['"Acme Freight"']),
            ("status", place_of("Status: pending"), ['"pending"']),
            ("tags", place_of("fragile"), ['"fragile"']),
            ("total", {"typed": "€1.234,50"}, ["1234.5"]),
            ("total", {"typed": "twelve"}, ["12"]),
            ("total", {"typed": "1.500"}, ["1500", "1.5"]),
            ("due_date", {"typed": "4 Feb 2025"}, ['"2025-02-04"']),
            ("status", {"typed": "OV"}, ['"overdue"']),
            ("customer", {"typed": "007"}, ['"007"']),
            ("carrier.parcels", {"typed": "12345678901234567891"}, ["12345678901234567891"]),
        ):
            with self.subTest(source):
                self.assertCountEqual(tab.read(path, **source), wanted)

    def test_what_breaks_the_schema_is_refused_and_not_saved(self):
        tab = self.opened(RIGHT)
        for path, typed, why in (
            ("total", "-5", "below the minimum"),
            ("total", "12 34 x 5", "not of type"),
            ("due_date", "2024-02-30", "format"),
            ("status", "lost", "not one of"),
            ("carrier.parcels", "2.5", "integer"),
        ):
            self.assertIn(why, tab.read(path, typed=typed))
        self.assertIn("not of type", tab.decide("set", "total", value='"x"')["error"])
        self.assertIn("not JSON", tab.decide("set", "total", value="NaN")["error"])
        self.assertIn("does not allow null", tab.decide("null", "total")["error"])
        self.assertIn("only a list", tab.decide("add", "total")["error"])
        self.assertIn("only an item", tab.decide("remove", "lines.0.item")["error"])
        self.assertFalse((self.out / "corrections.jsonl").exists())

    def test_items_are_added_and_removed_and_the_others_keep_their_checks(self):
        chair = {"item": "Chair", "price": 90}
        tab = self.opened(RIGHT | {"lines": [chair, RIGHT["lines"][0]]}, PLAIN_TEXT)
        self.assertEqual(tab.part("lines.1.price")["state"], "passed")
        tab.decide("confirm", "lines.1.item")
        tab.decide("remove", "lines.0")
        states = [tab.part(f"lines.0.{key}")["state"] for key in ("item", "price")]
        self.assertEqual(states, ["confirmed", "passed"])
        self.assertEqual(tab.decide("add", "lines")["focus"]["path"], "lines.1.item")
        self.assertEqual(tab.shown["focus"]["rivals"][0]["value"], '"Lamp"')
        self.assertIn("lines.1.item", tab.decide("finish")["error"])
        tab.decide("set", "lines.1.item", value='"Lamp"')
        tab.decide("set", "lines.1.price", value="250")
        tab.decide("add", "lines")
        self.assertIn("more than 3", tab.decide("add", "lines")["error"])
        tab.decide("remove", "lines.2")
        tab.decide("add", "tags", value='"fragile"')
        self.assertIn("twice", tab.decide("add", "tags", value='"fragile"')["error"])
        tab.decide("finish")
        self.assertEqual(self.result(tab)["values"], RIGHT | {"tags": ["fragile"]})

    def test_an_item_is_inserted_and_the_later_ones_keep_their_decisions(self):
        tab = self.opened(RIGHT | {"lines": RIGHT["lines"][1:]})
        tab.decide("confirm", "lines.0.price")
        self.assertEqual(tab.decide("insert", "lines.0")["focus"]["path"], "lines.0.item")
        self.assertEqual(tab.part("lines.1.price")["state"], "confirmed")
        tab.decide("set", "lines.0.item", value='"Desk"')
        tab.decide("set", "lines.0.price", value="1000")
        tab.decide("finish")
        self.assertEqual(self.result(tab)["values"], RIGHT)

    def test_a_list_with_one_item_swapped_is_corrected(self):
        tab = self.opened(RIGHT | {"tags": ["urgent"]})
        tab.decide("add", "tags", value='"fragile"')
        tab.decide("remove", "tags.0")
        self.assertEqual(self.result(tab)["fields"]["tags"]["reason"], "corrected")

    def test_a_day_that_the_calendar_lacks_is_refused_where_a_pattern_allows_it(self):
        day = {"type": "string", "pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}
        verified(self, {"a": {"due_date": "1034-20-22"}}, schema=closed(due_date=day))
        with reviewing(self.out) as tab:
            tab.show()
            self.assertIn("calendar", tab.read("due_date", typed="2024-13-02"))
            self.assertIn("calendar", tab.decide("set", "due_date", value='"2024-13-02"')["error"])
            self.assertIn("calendar", tab.decide("finish")["error"])

    def test_finishing_gives_each_confirmed_value_its_evidence_in_its_own_row(self):
        line = closed(item={"type": "string"}, count={"type": "integer"})
        schema = closed(lines={"type": "array", "items": line})
        values = {"lines": [{"item": "Desk", "count": 2}, {"item": "Lamp", "count": 2}]}
        verified(self, {"a": values}, schema=schema, text="We want\n2 Desk\n2 Lamp")
        with reviewing(self.out) as tab:
            tab.show()
            tab.decide("finish")
            fields = self.result(tab)["fields"]
        self.assertEqual([fields[f"lines.{n}.count"]["evidence"]["start"] for n in (0, 1)], [8, 15])

    def test_evidence_is_in_the_own_row_of_a_typed_value_and_of_an_item_printed_twice(self):
        line = closed(item={"type": "string"}, count={"type": "integer"})
        schema = closed(lines={"type": "array", "items": line})
        values = {"lines": [{"item": "Desk", "count": 2}, {"item": "Lamp", "count": 7}]}
        text = "Dublin 2\n" + "Desk 2\nLamp 2\n" * 2
        verified(self, {"a": values}, schema=schema, text=text)
        with reviewing(self.out) as tab:
            tab.show()
            (offer,) = tab.post("read", id="a", path="lines.1.count", typed="2")["offers"]
            tab.decide("set", "lines.1.count", value=offer["value"], place=offer["place"])
            tab.decide("confirm", "lines.0.count")
            fields = self.result(tab)["fields"]
        starts = [fields[f"lines.{n}.count"]["evidence"]["start"] for n in (0, 1)]
        self.assertEqual(starts, [14, 21])

    def test_a_dismissed_document_takes_no_decision_until_it_is_reopened(self):
        tab = self.opened(RIGHT)
        tab.decide("dismiss")
        tab.show("=a")
        self.assertIn("reopen", tab.decide("confirm", "total")["error"])
        self.assertIn("reopen", tab.decide("finish")["error"])
        self.assertNotEqual(tab.decide("reopen")["document"]["status"], "dismissed")

    def test_a_list_in_hand_marks_its_doubted_items_too(self):
        tab = self.opened(
            RIGHT | {"lines": [{"item": "Desk", "price": 250}, {"item": "Lamp", "price": 1000}]}
        )
        self.assertIn("lines.0.price", tab.open_paths())
        marks = tab.show("=a", path="lines")["focus"]["marks"]
        marked = [ORDER_TEXT[slice(*place)] for kind, place in marks if kind == "value"]
        self.assertEqual(marked, ["Desk", "250.00", "Lamp", "1,000.00"])

    def test_a_failed_document_is_filled_in_from_nothing(self):
        tab = self.opened("no object")
        self.assertEqual(tab.shown["focus"]["rivals"][0]["value"], '"Zofia Wałęsa"')
        self.assertIn("needs a value", tab.decide("confirm", "customer")["error"])
        tab.decide("set", "customer", value='"Z"')
        tab.decide("set", "carrier.name", value='"Acme"')
        tab.decide("set", "total", value="1")
        tab.decide("finish")
        nothing = {"due_date": None, "status": None, "lines": []}
        wanted = {"customer": "Z", "total": 1, "carrier": {"name": "Acme"}} | nothing
        self.assertEqual(self.result(tab)["values"], wanted)

    def test_a_text_that_cannot_answer_the_schema_is_dismissed(self):
        tab = self.opened(RIGHT)
        summary = tab.decide("dismiss")["summary"]
        self.assertEqual((summary["cleared"], summary["teaches"]), (1, False))
        row = self.result(tab)
        self.assertEqual((row["values"], row["verdict"]), (None, "failed"))
        self.assertEqual(row["model"]["values"], RIGHT)
        self.assertIn("a person", row["error"])

    def test_a_key_that_the_schema_forbids_can_be_left_out(self):
        tab = self.opened(RIGHT | {"colour": "red"})
        self.assertIn("not allowed", tab.decide("confirm", "colour")["error"])
        tab.decide("null", "colour")
        row = self.result(tab)
        self.assertEqual((row["values"], row["verdict"]), (RIGHT, "review"))

    def test_undo_goes_back_a_step_at_a_time_even_after_a_restart(self):
        tab = self.opened(RIGHT | {"total": 1250})
        before = (self.out / "verified.jsonl").read_bytes()
        for value in ("1", "2"):
            tab.decide("set", "total", value=value)
        tab.decide("finish")
        tab.stop()
        with reviewing(self.out) as tab:
            tab.show("=a")
            for total, status in (("2", "review"), ("1", "review"), ("1250", "review")):
                document = tab.decide("undo")["document"]
                self.assertEqual((tab.part("total")["value"], document["status"]), (total, status))
            self.assertIn("nothing to undo", tab.decide("undo")["error"])
            tab.stop()
        self.assertEqual((self.out / "verified.jsonl").read_bytes(), before)

    def test_the_other_reading_of_a_real_run_is_the_first_rival(self):
        extracted_from("grounded-insurance-claim", self.out)
        with reviewing(self.out) as tab:
            focus = tab.show("insurance-claim-05", path="incident_date")["focus"]
        rival, text = focus["rivals"][0], tab.shown["document"]["text"]
        self.assertEqual((rival["value"], rival["source"]), ('"2025-01-27"', "the other reading"))
        self.assertIn("27", text[slice(*rival["place"])])
        self.assertEqual(focus["marks"][0][0], "value")


class Keeping(FolderCase):
    def setUp(self):
        super().setUp()
        verified(self, {name: RIGHT | {"total": 1250} for name in "ab"})
        self.log = self.out / "corrections.jsonl"

    def totals(self):
        return [row["values"]["total"] for row in read_jsonl(self.out / "verified.jsonl")]

    def corrected(self, id="a", total="1500"):
        with reviewing(self.out) as tab:
            tab.show(id)
            tab.decide("set", "total", value=total)
            tab.decide("finish")
            return tab.stop()

    def test_a_killed_server_loses_nothing(self):
        with reviewing(self.out) as tab:
            tab.show("a")
            tab.decide("set", "total", value="1500")
            tab.process.kill()
        with reviewing(self.out) as tab:
            self.assertEqual(self.totals(), [1500, 1250])

    def test_two_servers_merge_their_work_and_neither_overwrites_the_other(self):
        with reviewing(self.out) as first, reviewing(self.out) as second:
            first.show("a")
            second.show("a")
            first.decide("set", "total", value="1500")
            self.assertIn("conflict", second.decide("confirm", "total"))
            self.assertEqual(second.part("total")["value"], "1500")
            self.assertNotIn("conflict", second.decide("set", "customer", value='"Z"'))
            self.assertIn("conflict", first.decide("undo"))

            def keep_deciding(tab, path):
                return [tab.decide("set", path, value=str(n)).get("conflict") for n in range(15)]

            with ThreadPoolExecutor() as pool:
                paths = ("total", "lines.0.price")
                conflicts = list(pool.map(keep_deciding, (first, second), paths))
            self.assertEqual(conflicts, [[None] * 15] * 2)
            first.stop(), second.stop()
        values = read_jsonl(self.out / "verified.jsonl")[0]["values"]
        kept = (values["customer"], values["total"], values["lines"][0]["price"])
        self.assertEqual((kept, len(read_jsonl(self.log))), (("Z", 14, 14), 32))

    def test_a_line_cut_short_costs_only_itself(self):
        self.corrected()
        whole = self.log.read_bytes()
        self.log.write_bytes(whole + whole[:60])
        self.corrected("b", "7")
        self.assertEqual((self.totals(), len(read_jsonl(self.log))), ([1500, 7], 4))
        self.assertEqual(len(list(self.out.glob("runs/*/corrections.jsonl"))), 1)

    def test_the_file_opens_as_an_editor_saves_it(self):
        self.corrected()
        lines = self.log.read_bytes().splitlines()
        self.log.write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join(lines))
        self.corrected("b", "7")
        self.assertEqual(self.totals(), [1500, 7])

    def test_damage_and_a_newer_format_are_named_and_left_alone(self):
        self.corrected()
        first, last = read_jsonl(self.log)
        for damaged, said in (
            (first | {"format": 2}, "line 1 has format 2"),
            (first | {"decided": 3}, "line 1: `decided`"),
            (last | {"text": "edited"}, "line 1: `text`"),
        ):
            before = write_jsonl(self.log, [damaged, last]).read_bytes()
            ran = run_cli("review", "--out", self.out)
            self.assertEqual((ran.status, self.log.read_bytes()), (2, before))
            self.assertIn(said, ran.err)

    def test_lines_that_run_together_are_not_taken_for_one_cut_short(self):
        self.corrected()
        self.log.write_bytes(self.log.read_bytes().replace(b"\n", b"\r"))
        with self.assertRaisesRegex(InputError, "line 1: not JSON"):
            Corrections(self.log)

    def test_a_rerun_keeps_decisions_and_an_open_page_follows_it(self):
        self.corrected()
        with reviewing(self.out) as tab:
            tab.show("b")
            tab.decide("set", "total", value="7")
            verified(self, {name: RIGHT | {"total": 9, "customer": "New"} for name in "ab"})
            self.assertIn("conflict", tab.decide("confirm", "customer"))
            tab.stop()
        finished, begun = read_jsonl(self.out / "verified.jsonl")
        self.assertEqual((finished["values"], finished["verdict"]), (RIGHT, "checked"))
        self.assertEqual(begun["values"], RIGHT | {"total": 7, "customer": "New"})
        self.assertEqual((begun["verdict"], begun["model"]["values"]["total"]), ("review", 9))

    def test_a_new_field_opens_a_finished_document_again(self):
        self.corrected()
        wider = ORDER | {"properties": ORDER["properties"] | {"tax": {"type": "number"}}}
        verified(self, {"a": RIGHT | {"total": 9, "tax": 3}}, schema=wider)
        (row,) = read_jsonl(self.out / "verified.jsonl")
        self.assertEqual((row["values"], row["verdict"]), (RIGHT | {"tax": 3}, "review"))

    def test_new_claims_leave_a_copy_of_the_reviewed_results(self):
        self.corrected()
        before = (self.out / "verified.jsonl").read_bytes()
        verified(self, {"c": RIGHT}, text="Another order.")
        self.assertIn(
            before, [path.read_bytes() for path in self.out.glob("runs/*/verified.jsonl")]
        )

    def test_a_folder_with_no_results_or_another_schema_is_refused(self):
        self.assertIn("has no extracted.jsonl", run_cli("review", "--out", self.folder).err)
        ran = run_cli("review", "--out", self.out, "--task", "tickets")
        self.assertIn("another schema", ran.err)


class Extracting(FolderCase):
    def setUp(self):
        super().setUp()
        self.texts = {
            "plain": "Total: 5.00\nTax: 1.00",
            "none": "As we agreed.",
            "odd": "Pay the usual.",
        }

    def extract(self, schema=BILL, **more):
        results = src.extract(self.texts, schema=schema, mode="rules", out=self.out, **more)
        return {result.id: result for result in results}

    def correct(self, totals, finish=True):
        with reviewing(self.out) as tab:
            for id, total in totals.items():
                tab.show(id)
                tab.decide("set", "total", value=str(total))
                if finish:
                    tab.decide("finish")
            tab.stop()

    def test_python_gets_corrections_which_follow_a_text_and_lapse_with_it(self):
        self.extract()
        self.correct({"none": 12, "odd": 13})
        result = self.extract(rejudge=True)["none"]
        self.assertEqual((result.values, result.verdict), ({"total": 12, "tax": None}, "checked"))
        self.assertEqual((result.fields["total"].by, result.error), ("person", None))
        self.assertEqual((result.model.verdict, result.model.values["total"]), ("failed", None))
        self.texts = {"renamed": self.texts["none"], "odd": "Pay the rest."}
        results = self.extract()
        self.assertEqual(results["renamed"].values["total"], 12)
        self.assertEqual((results["odd"].verdict, results["odd"].model), ("failed", None))

    def test_a_second_schema_leaves_the_first_ones_corrections_alone(self):
        self.extract()
        self.correct({"plain": 12})
        reworded = closed(total={"type": "number", "description": "Net."}, tax=TAX)
        for schema, path, value in ((closed(tax=TAX), "tax", "3"), (reworded, "total", "4")):
            self.extract(schema=schema)
            with reviewing(self.out) as tab:
                tab.show("plain")
                tab.decide("set", path, value=value)
                tab.decide("finish")
            result = self.extract()["plain"]
            self.assertEqual((result.verdict, result.values), ("checked", {"total": 12, "tax": 1}))

    def test_a_dismissed_document_goes_to_review_under_a_wider_schema(self):
        self.extract(schema=closed(total={"type": "number"}))
        with reviewing(self.out) as tab:
            tab.show("plain")
            tab.decide("dismiss")
        self.assertEqual(self.extract()["plain"].verdict, "review")
        with reviewing(self.out, "--sample", 0) as tab:
            self.assertIsNotNone(tab.show("plain")["document"]["position"])

    def test_files_with_no_text_do_not_share_a_decision(self):
        self.texts = {"scan-1": "\f", "scan-2": "\f"}
        self.extract()
        self.correct({"scan-1": 12})
        self.assertEqual([each.verdict for each in self.extract().values()], ["checked", "failed"])

    def test_an_accepted_document_that_is_changed_waits_to_be_finished(self):
        self.extract()
        with reviewing(self.out, "--sample", 0) as tab:
            tab.show("plain")
            tab.decide("set", "total", value="6")
            summary = tab.post("summary")["summary"]
            self.assertEqual((summary["total"], summary["changed"]), (3, ["plain"]))
        self.assertEqual(self.extract()["plain"].verdict, "review")

    def test_a_failed_document_keeps_the_fields_that_were_found(self):
        self.texts = {"half": "Tax: 1.00"}
        result = self.extract()["half"]
        self.assertEqual((result.verdict, result.values), ("failed", {"total": None, "tax": 1}))
        self.assertIn("no value for total", result.error)
        self.succeed("report")
        self.assertNotIn("has changed since", (self.out / "report.html").read_text("utf-8"))
        with reviewing(self.out) as tab:
            tab.show("half")
            self.assertEqual((tab.open_paths(), tab.part("tax")["value"]), (["total"], "1"))

    def test_every_line_is_a_document_with_a_label_once_it_is_finished(self):
        self.extract()
        self.correct({"none": 12})
        self.correct({"odd": 13}, finish=False)
        lines = read_jsonl(self.out / "corrections.jsonl")
        self.assertEqual(
            {line["id"]: (line["text"], line["expected"]) for line in lines},
            {
                "none": ("As we agreed.", {"total": 12, "tax": None}),
                "odd": ("Pay the usual.", None),
            },
        )

    def test_no_command_on_the_run_takes_a_correction_away_or_for_the_models(self):
        self.extract()
        before = self.succeed("evaluate").out
        self.correct({"none": 12})
        (self.folder / "s.json").write_text(json.dumps(BILL))
        data = write_jsonl(self.folder / "d.jsonl", self.texts.values())
        again = ("extract", "--schema", self.folder / "s.json", "--data", data, "--modes", "rules")
        self.assertEqual(self.succeed("evaluate").out, before)
        for words in (("report",), ("evaluate",), (*again, "--fresh")):
            self.succeed(*words)
            self.assertEqual(read_csv(self.out / "extracted.csv")[1]["total"], "12")

    def test_only_finished_documents_reach_the_model_as_examples(self):
        self.extract()
        self.correct({"none": 12})
        self.correct({"odd": 13}, finish=False)
        examples = shutil.copy(self.out / "corrections.jsonl", self.folder / "renamed.jsonl")
        with StandIn(lambda call: call.send(envelope('{"total": 1, "tax": null}'))) as server:
            src.extract(["One, please."], schema=BILL, examples=examples, endpoint=server.url)
        sent = json.dumps(server.counted[0]["messages"])
        self.assertIn("As we agreed.", sent)
        self.assertNotIn("Pay the usual.", sent)
        with self.assertRaisesRegex(InputError, "finished"):
            src.Verifier(schema=ORDER, examples=examples)

    def test_a_folders_corrections_teach_its_next_documents_and_nothing_is_sent_twice(self):
        server = self.enterContext(StandIn(lambda c: c.send(envelope('{"total": 1, "tax": null}'))))
        for examples in (None, [("Owed: 3.", {"total": 3, "tax": None})]):
            self.out = self.folder / f"out-{bool(examples)}"
            live = {"schema": BILL, "endpoint": server.url, "out": self.out, "examples": examples}
            src.extract(self.texts, **live)
            self.correct({"none": 12})
            server.counted.clear()
            results = src.extract(self.texts | {"new": "As we agreed, again."}, **live)
            self.assertEqual(results[1].verdict, "checked")
            asked = {body["messages"][-1]["content"] for body in server.counted}
            self.assertEqual(asked, {"As we agreed, again."})
            self.assertIn('"total": 12', str(server.counted[0]["messages"]))
            self.assertFalse((self.out / "runs").exists())

    def test_agreement_alone_accepts_once_review_has_shown_it_to_be_enough(self):
        def total_in(call):
            call.send(envelope(json.dumps({"total": int(call.text.split()[2]), "tax": None})))

        server = self.enterContext(StandIn(total_in))
        live = {"schema": BILL, "endpoint": server.url, "out": self.out}
        texts = {f"d{n}": f"Call it {n} between friends." for n in range(100, 122)}
        self.assertEqual({each.verdict for each in src.extract(texts, **live)}, {"review"})
        for done, verdict in ((range(100, 105), "review"), (range(105, 120), "accept")):
            self.correct({f"d{n}": n for n in done})
            self.assertEqual(src.extract(texts, **live)[-1].verdict, verdict)
        said = " ".join(self.succeed("calibrate").out.split())
        self.assertIn("Chosen: evidence alone. These labels give it no bound.", said)

    def test_corrections_given_as_data_are_labels_and_still_give_no_bound(self):
        self.texts = {f"a{n}": f"Total: {n + 1}.00" for n in range(3)}
        self.extract()
        self.correct({id: n + 1 for n, id in enumerate(self.texts)})
        (self.folder / "s.json").write_text(json.dumps(BILL))
        given = ("--schema", self.folder / "s.json", "--data", self.out / "corrections.jsonl")
        other = ("--out", self.folder / "other")
        self.succeed("extract", *given, *other)
        self.assertIn("no bound", self.succeed("calibrate", "--max-error", "0.9", *other).out)

    def test_only_the_drawn_documents_feed_the_bound(self):
        self.texts = {f"a{n}": f"Total: {n + 1}.00\nTax: 0.50" for n in range(30)}
        self.texts |= {f"f{n}": f"Call it {n}." for n in range(9)}
        self.extract()
        log = Corrections(self.out / "corrections.jsonl")
        order = Queue(self.out / "extracted.jsonl", log, 3, None).order
        self.assertEqual("".join(id[0] for id in order), "ffffaffffafa")
        first, *others = (id for id in order if id[0] == "a")
        undrawn = next(id for id in self.texts if id not in order)
        with reviewing(self.out, "--sample", 3) as tab:
            for id in (undrawn, "f0", first):
                tab.show(id)
                self.assertEqual(tab.open_paths(), [] if id == undrawn else ["total", "tax"])
                tab.decide("set", "total", value="99")
                tab.decide("finish")
            self.assertIn("Checked: 1. Wrong: 1.", tab.post("summary")["summary"]["bound"])
            for id, counted_as_wrong in zip(others, (2, 1), strict=True):
                tab.show(id)
                tab.decide("finish")
                bound = f"at most {upper_bound(counted_as_wrong, 3):.1%}"
                self.assertIn(bound, tab.post("summary")["summary"]["bound"])
            if not WINDOWS:  # There the server is killed, and prints nothing more.
                self.assertIn(bound, tab.stop())

    def test_the_draw_is_even_and_changes_with_the_answers(self):
        ids = [str(n) for n in range(10)]
        draws = [drawn(dict.fromkeys(ids, str(n).encode()), 3) for n in range(1000)]
        for id in ids:
            self.assertAlmostEqual(sum(id in each for each in draws), 300, delta=50)
        self.assertEqual(drawn(dict.fromkeys(ids, b"0"), 5)[:3], draws[0])


class FromTheFirstRelease(FolderCase):
    def test_the_folder_of_extract(self):
        shutil.copytree(FIXTURES / "run_format1" / "run", self.out, copy_function=shutil.copyfile)
        before = read_jsonl(self.out / "extracted.jsonl")
        with reviewing(self.out) as tab:
            self.assertEqual(tab.show()["document"]["id"], "empty")
            tab.decide("set", "total", value="3")
            tab.decide("finish")
            tab.stop()
        self.succeed("evaluate")
        *rest, last = read_jsonl(self.out / "extracted.jsonl")
        self.assertEqual((last["values"], last["rule_version"]), ({"total": 3}, 1))
        self.assertEqual([r["verdict"] for r in rest], [r["verdict"] for r in before[:-1]])

    def test_the_folder_of_verify_needs_its_task_named(self):
        shutil.copytree(
            FIXTURES / "run_format1" / "verify", self.out, copy_function=shutil.copyfile
        )
        self.assertIn("give the --task", run_cli("review", "--out", self.out).err)
        with reviewing(self.out, "--task", "tickets") as tab:
            tab.show("invented")
            tab.decide("null", "montant")
            tab.decide("finish")
            tab.stop()
        rows = {row["id"]: row for row in read_jsonl(self.out / "verified.jsonl")}
        self.assertEqual(rows["invented"]["verdict"], "checked")
        self.assertIsNone(rows["invented"]["values"]["montant"])


class AnyShape(FolderCase):
    def test_random_decisions_never_crash_or_finish_an_invalid_document(self):
        pair = {"type": "array", "prefixItems": [{"type": "number"}] * 2, "items": False}
        either = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "number"}}]}
        nested = {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
        more = {"pair": pair, "either": either, "nested": nested, "map": {"type": "object"}}
        schemas = (
            ORDER,
            {"type": "array", "items": ORDER},
            BILL | {"properties": BILL["properties"] | more},
        )
        junk = (None, 1, "x", "paid", [], [1, 2], [[1]], {}, {"name": "n"}, RIGHT, [RIGHT, RIGHT])
        dice, finished = random.Random(17), 0
        for _ in range(150):
            task = task_from_mapping(dice.choice(schemas), "any")
            outline, correction = Outline(task.schema), None
            for step in range(20):
                if step % 8 == 0:
                    result = {"values": dice.choice(junk), "verdict": "review", "fields": {}}
                draft = Draft(task, outline, "", result, correction)
                self.assertFalse(draft.finished and not is_valid(task, draft.values))
                path, action = dice.choice(list(draft.parts)), dice.choice(range(8))
                try:
                    if action < 2:
                        correction = draft.set(path, dice.choice(junk))
                    elif action == 2:
                        correction = draft.finish()
                        finished += 1
                        self.assertTrue(Draft(task, outline, "", result, correction).is_cleared)
                    else:
                        others = (draft.add, draft.insert, draft.remove, draft.clear, draft.confirm)
                        correction = others[action - 3](path)
                except InputError:
                    continue
                json.dumps(vars(correction))
        self.assertGreater(finished, 50)
