"""What `report` writes for each kind of folder. test_browser_report.py tests how it behaves."""

import json
import re
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs

from src.commands.report import report_folder
from src.evidence import PASSING, REASONS
from tests.helpers.analysis_runs import ORDERS, answer, call, order, write_run
from tests.helpers.report_runs import (
    BIG,
    HOSTILE,
    Page,
    hostile_run,
    mixed_run,
    review_page,
    verdict_on,
    write_lines,
)
from tests.helpers.review_server import extracted_from

GOOD, BAD = min(PASSING), min(REASONS.keys() - PASSING)


class PageTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def page(self, *options):
        status, printed = call("report", "--out", self.folder, *options)
        self.assertEqual(status, 0, printed)
        return Page(self.folder / "report.html")

    def refusal(self, *options):
        status, printed = call("report", "--out", self.folder, *options)
        self.assertEqual(status, 2, printed)
        self.assertFalse((self.folder / "report.html").exists())
        return printed


def behind(page, address):
    members = {key: set(documents) for key, _, documents in page.data["filters"]}
    found = set.intersection(*(members[key] for key in parse_qs(address[1:])["only"]))
    return [page.data["documents"][index]["id"] for index in sorted(found)]


class Runs(PageTest):
    def test_the_finding_comes_first_and_agrees_with_evaluate(self):
        mixed_run(self.folder)
        page = self.page()
        call("evaluate", "--out", self.folder)
        constrained = json.loads((self.folder / "evaluation.json").read_text())["true"]
        finding = page.text.partition("Field by family")[0]
        self.assertIn(
            "loudly 6 times. Constrained mode made 3 of those correct, and 3 valid", finding
        )
        self.assertIn(constrained["against"]["free"]["sentence"], finding)
        self.assertIn(["#only=constrained.correct", "50% 6/12"], page.links)
        self.assertIn("25.4 to 74.6%", finding)
        accepted = "{hits}/{of}".format(**constrained["acceptance"]["accepted"])
        self.assertIn(accepted, dict(page.links)["#only=constrained.accepted"])
        self.assertEqual(constrained["by_field"]["total"]["hits"], 6)
        self.assertIn(["#only=constrained.wrong.total", "6/12"], page.links)

    def test_every_count_leads_to_that_many_documents(self):
        mixed_run(self.folder)
        page, checked = self.page(), 0
        for address, words in page.links:
            count = re.search(
                r"(\d+)/\d+|^(\d+)(?: (?!ms)[a-z]|$)",
                words,
            )
            if count and "only=" in address:
                self.assertEqual(len(behind(page, address)), int(count[1] or count[2]), address)
                checked += 1
        self.assertGreater(checked, 30)
        moved = behind(page, "#only=free.loud&only=constrained.silent")
        self.assertEqual(moved, ["d2", "d6", "d10"])
        self.assertEqual(behind(page, "#only=free.slow.p95"), ["d11"])

    def test_errors_are_counted_as_evaluate_counts_them(self):
        call("run", "--recorded", "invoices-gpt2-medium", "--out", self.folder)
        links = dict(Page(self.folder / "report.html").links)
        groups = {"loud": "loud_reasons", "kind": "kinds", "chosen": "chosen_by"}
        counted = {
            f"#only={entry['mode']}.{group}.{code}": f"{count:,}"
            for entry in json.loads((self.folder / "evaluation.json").read_text()).values()
            for group, key in groups.items()
            for code, count in entry[key].items()
            if count
        }
        self.assertGreater(len(counted), 10)
        self.assertEqual({address: links.get(address) for address in counted}, counted)

    def test_a_mode_with_no_wrong_field_gets_a_sentence_and_no_table(self):
        rows = [answer(order(0), "free", total=1), answer(order(0), "constrained")]
        write_run(self.folder, ORDERS, [order(0)], rows)
        fields = self.page().text.partition("Field by family")[2].partition("Kinds of error")[0]
        self.assertEqual(fields.count("Family"), 1)
        self.assertIn("No field is wrong in: constrained.", fields)

    def test_a_value_in_broken_json_is_shown_as_written_and_stays_wrong(self):
        mixed_run(self.folder)
        total = self.page().data["documents"][2]["answers"][0]["fields"][0]
        self.assertEqual(
            (total["unread"], total["right"], "value" in total), ("1,102", False, False)
        )

    def test_modes_and_limit_select_rows(self):
        mixed_run(self.folder)
        page = self.page("--modes", "constrained", "--limit", "4")
        self.assertEqual((page.data["columns"], len(page.data["documents"])), (["constrained"], 4))

    def test_an_unfinished_run_says_so_and_gives_no_rates(self):
        mixed_run(self.folder, planned={"free": 20, "constrained": 20, "rules": 20})
        page = self.page()
        self.assertIn("This run is unfinished: it has 24 of 60 answers", page.text)
        self.assertNotRegex(page.text.replace("95% intervals", ""), r"\d%")

    def test_a_run_with_no_rows_yet(self):
        write_run(self.folder, ORDERS, [order(0)], [], planned={"free": 1})
        self.assertIn("it has 0 of 1 answer", self.page().text)

    def test_a_recording_says_so(self):
        call("run", "--recorded", "tickets-reworded", "--out", self.folder)
        self.assertIn("A copy of the recording “tickets-reworded”: no model ran", self.page().text)

    def test_without_labels_nothing_is_called_right(self):
        rows = [replace(answer(order(n), "free"), expected=None) for n in range(3)]
        write_run(self.folder, ORDERS, [replace(order(n), expected=None) for n in range(3)], rows)
        page = self.page()
        self.assertIn("3 of 3 answers valid, with no labels", page.text)
        self.assertNotIn("all fields right", page.text)
        self.assertEqual({d["answers"][0]["status"] for d in page.data["documents"]}, {"valid"})

    def test_a_bare_generation_file(self):
        label = {"categorie": None, "priorite": None, "montant": 1}
        row = {"id": "a", "mode": "free", "expected": label, "latency_ms": 1}
        row |= {"raw": json.dumps(label | {"montant": 2}), "finish_reason": "stop"}
        (self.folder / "generation.json").write_text(json.dumps([row]))
        page = self.page()
        self.assertIn("no manifest and no texts", page.text)
        self.assertEqual(page.data["documents"][0]["answers"][0]["note"], "montant: 2, not 1")

    def test_an_empty_folder_is_refused(self):
        self.assertIn("no run in", self.refusal())

    def test_untrusted_text_adds_no_markup_and_arrives_whole(self):
        hostile_run(self.folder)
        page = self.page()
        tags = [tag for tag, _ in page.tags]
        self.assertEqual((tags.count("script"), tags.count("img")), (2, 0))
        self.assertNotIn("\u202e", page.text)
        (document,) = page.data["documents"]
        self.assertEqual((document["id"], document["family"]), (HOSTILE, HOSTILE))
        self.assertEqual(document["answers"][0]["raw"], HOSTILE + "\ud83d")
        total = document["answers"][1]["fields"][0]
        self.assertEqual((total["value"], total["expected"]), ("1.0", str(BIG)))


class Queues(PageTest):
    def extract_folder(self, results):
        documents = [order(n) for n in range(3)]
        rows = [answer(document, "free", total=1) for document in documents]
        rows += [answer(document, "constrained") for document in documents]
        write_run(self.folder, ORDERS, documents, rows)
        write_lines(self.folder / "extracted.jsonl", [r | {"mode": "constrained"} for r in results])

    def test_saved_verdicts_are_shown_as_they_are(self):
        self.extract_folder(
            [
                verdict_on(order(0), "review", GOOD, doubts=["total: improbable"]),
                verdict_on(order(1), "accept", GOOD),
            ]
        )
        page = self.page()
        self.assertEqual(page.data["columns"], ["constrained", "free"])
        queue = [document["answers"][0] for document in page.data["documents"]]
        self.assertEqual([entry["status"] for entry in queue], ["review", "accept", "unjudged"])
        self.assertEqual(queue[0]["remarks"], ["total: improbable"])
        self.assertIn("1 of 2 documents needs a second look", page.text)
        self.assertFalse(self.page("--modes", "free").data["queue"])

    def test_a_verdict_on_an_older_answer_is_not_set_beside_the_new_one(self):
        stale = verdict_on(order(1), "accept", GOOD, values={"total": 9})
        self.extract_folder([verdict_on(order(0), "accept", GOOD), stale])
        entry = self.page().data["documents"][1]["answers"][0]
        self.assertEqual((entry["fields"][0]["value"], entry.get("raw")), ("9", None))
        self.assertIn("run extract again", entry["remarks"][0])

    def test_verified_rows_alone_give_the_page_that_verify_gives(self):
        documents = [replace(order(n), family=None) for n in range(3)]
        verdicts = [("accept", GOOD), ("review", BAD), ("failed", None)]
        rows = [verdict_on(d, *v, text=d.text) for d, v in zip(documents, verdicts, strict=True)]
        write_lines(self.folder / "verified.jsonl", rows)
        review_page(self.folder / "review.html", ORDERS, documents, rows)
        page = self.page()
        self.assertEqual(page.data, Page(self.folder / "review.html").data)
        self.assertIn("2 of 3 documents need a second look", page.text)
        self.assertIn(REASONS[BAD], page.text)
        self.assertIn("review --out FOLDER", page.text)
        self.assertEqual(len(self.page("--limit", "2").data["documents"]), 2)

    def test_a_folder_of_verify_gives_its_page_again_with_a_lists_doubts_pooled(self):
        prices = {"type": "array", "items": {"type": "number"}}
        schema = {"type": "object", "properties": {"total": {"type": "number"}, "prices": prices}}
        (self.folder / "bill.json").write_text(json.dumps(schema))
        bill = {"text": "Total: 5\nTotal: 6\nTotal: 7", "values": {"total": 5, "prices": [8, 9]}}
        write_lines(data := self.folder / "bills.jsonl", [bill])
        call("verify", "--schema", self.folder / "bill.json", "--data", data, "--out", self.folder)
        page = self.page()
        self.assertEqual(page.data, Page(self.folder / "review.html").data)
        self.assertIn("prices.*: not_in_text1", page.text)

    def test_a_doubt_of_the_model_marks_the_value_and_shows_the_other_reading(self):
        run = extracted_from("grounded-payslip", folder := self.folder / "payslips")
        listed = {each["id"]: each for each in Page(report_folder(folder)).data["documents"]}
        doubted = [
            (run.by_mode["grounded"][id], each["answers"][0], field)
            for id, each in listed.items()
            for field in each["answers"][0]["fields"]
            if field.get("reason") == "readings_differ"
        ]
        self.assertEqual({kind for *_, field in doubted for *_, kind in field["marks"]}, {"given"})
        self.assertEqual([a["second"] for _, a, _ in doubted], [r.second_raw for r, *_ in doubted])

    def test_damaged_verdicts_are_refused_by_line(self):
        sound = verdict_on(order(0), "accept", GOOD, text="Total: 1100.")
        damage = {
            "`text`": {"text": None},
            "`verdict`": {"verdict": ["accept"]},
            "`fields`": {"fields": {"total": {"reason": GOOD, "evidence": {"start": "0"}}}},
            "another version": {"format": 99},
            "twice": {},
        }
        for cause, change in damage.items():
            with self.subTest(cause):
                write_lines(self.folder / "verified.jsonl", [sound, sound | change])
                self.assertRegex(self.refusal(), f"line 2: .*{cause}")
