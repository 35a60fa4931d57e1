"""What `report` writes for each kind of folder. test_browser_report.py tests how it behaves."""

import json
import re
import shutil
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from unittest import mock
from urllib.parse import parse_qs

from src.evidence import PASSING, REASONS, RULE_VERSION
from tests.helpers.analysis_runs import ORDERS, answer, call, order, write_run
from tests.helpers.report_runs import (
    BIG,
    HOSTILE,
    Page,
    hostile_run,
    mixed_run,
    verdict_on,
    write_lines,
)

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "run_format1"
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
    members = {key: set(documents) for key, _, documents, _ in page.data["filters"]}
    found = set.intersection(*(members[key] for key in parse_qs(address[1:])["only"]))
    return [page.data["documents"][index]["id"] for index in sorted(found)]


class Runs(PageTest):
    def test_the_finding_comes_first_and_agrees_with_evaluate(self):
        mixed_run(self.folder)
        page = self.page()
        call("evaluate", "--out", self.folder, "--details")
        constrained = json.loads((self.folder / "evaluation.json").read_text())["true"]
        finding = page.text.partition("needs JavaScript")[0]
        self.assertIn("6 times. Constrained mode made 3 of those correct, and 3 valid", finding)
        self.assertIn(constrained["against"]["free"]["sentence"], finding)
        self.assertIn(["#only=constrained.correct", "50% (6/12)"], page.links)
        self.assertIn("25.4 to 74.6%", page.text)
        accepted = "{hits}/{of}".format(**constrained["acceptance"]["accepted"])
        self.assertIn(accepted, dict(page.links)["#only=constrained.accepted"])
        self.assertIn(f"by version {RULE_VERSION} of the checks", page.text)
        self.assertEqual(list(self.folder.glob("verdicts*")), [])

    def test_every_count_leads_to_that_many_documents(self):
        mixed_run(self.folder)
        page, checked = self.page(), 0
        for address, words in page.links:
            count = re.search(r"(\d+)/(\d+)|^(\d+)(?: [a-z]|$)", words)
            if count and "only=" in address:
                wanted = int(count[1] or count[3])
                if re.search("wrong|inexact", address):  # These rates lead to what they leave out.
                    wanted = int(count[2]) - wanted
                self.assertEqual(len(behind(page, address)), wanted, address)
                checked += 1
        self.assertGreater(checked, 30)
        moved = behind(page, "#only=free.loud&only=constrained.silent")
        self.assertEqual(moved, ["d2", "d6", "d10"])

    def test_errors_are_counted_as_evaluate_counts_them(self):
        call("run", "--recorded", "invoices-gpt2-medium", "--out", self.folder)
        links = dict(Page(self.folder / "report.html").links)
        counted = {
            f"#only={entry['mode']}.{key}.{code}": str(count)
            for entry in json.loads((self.folder / "evaluation.json").read_text()).values()
            for key in ("loud_reasons", "kinds", "chosen_by")
            for code, count in entry[key].items()
            if count and (entry["mode"], key) != ("free", "chosen_by")
        }
        self.assertGreater(len(counted), 10)
        self.assertEqual({address: links.get(address) for address in counted}, counted)

    def test_keys_that_an_answer_made_up_get_one_remark_and_no_rows(self):
        row = answer(order(0), "free", **{f"key{number}": 1 for number in range(30)})
        write_run(self.folder, ORDERS, [order(0)], [row])
        (shown,) = self.page().data["documents"][0]["answers"]
        self.assertEqual([field["path"] for field in shown["fields"]], ["total", "due_date"])
        self.assertRegex(shown["remarks"][-1], "does not have: key0, .* and 22 more")

    def test_a_value_in_broken_json_is_shown_as_written_and_stays_wrong(self):
        mixed_run(self.folder)
        total = self.page().data["documents"][2]["answers"][0]["fields"][0]
        self.assertEqual((total["value"], total["unread"], total["right"]), ("1,102", True, False))

    def test_modes_and_limit_select_rows(self):
        mixed_run(self.folder)
        page = self.page("--modes", "constrained", "--limit", "4")
        self.assertEqual((page.data["columns"], len(page.data["documents"])), (["constrained"], 4))

    def test_an_unfinished_run_says_so_and_gives_no_rates(self):
        mixed_run(self.folder, planned={"free": 20, "constrained": 20, "rules": 20})
        page = self.page()
        self.assertIn("This run is unfinished: it has 24 of 60 answers", page.text)
        self.assertNotRegex(page.text.replace("95%", ""), r"\d%")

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
        self.assertNotIn("vs free", page.text)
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


class StoredResults(PageTest):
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
        self.assertEqual(page.data["columns"], ["Result", "free", "constrained"])
        first, second, third = (document["answers"][0] for document in page.data["documents"])
        self.assertEqual((first["status"], second["status"], third), ("review", "accept", None))
        self.assertEqual(first["remarks"], ["total: improbable"])
        self.assertIn("1 of 2 documents needs a second look", page.text)
        self.assertIn("stored results, by version 1 of the checks", page.text)
        self.assertEqual(self.page("--modes", "free").data["columns"], ["free"])

    def test_the_page_of_stored_results_judges_nothing(self):
        self.extract_folder([verdict_on(order(n), "review", BAD) for n in range(3)])
        with mock.patch("src.extraction.report.Judge") as judge:
            self.assertIn(REASONS[BAD], self.page().text)
        judge.assert_not_called()

    def test_a_verdict_on_an_older_answer_says_so(self):
        stale = verdict_on(order(1), "accept", GOOD, values={"total": 9})
        self.extract_folder([verdict_on(order(0), "accept", GOOD), stale])
        same, changed, _ = (document["answers"][0] for document in self.page().data["documents"])
        self.assertEqual((same["remarks"], changed["fields"][0]["value"]), ([], "9"))
        self.assertIn("has changed since", changed["remarks"][0])

    def test_a_result_with_no_row_is_listed(self):
        unread = verdict_on(order(7), "failed", None, error="a scan has no text")
        self.extract_folder([unread])
        last = self.page().data["documents"][-1]
        self.assertEqual((last["id"], last["answers"][0]["note"]), ("d7", "a scan has no text"))

    def test_the_folder_of_an_earlier_verify_has_a_page(self):
        shutil.copytree(
            FORMAT_1 / "verify", self.folder, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        page = self.page()
        self.assertEqual((page.data["columns"], len(page.data["documents"])), (["Result"], 6))
        self.assertIn("review --out FOLDER", page.text)

    def test_verify_gives_a_page_with_a_lists_doubts_pooled(self):
        prices = {"type": "array", "items": {"type": "number"}}
        schema = {"type": "object", "properties": {"total": {"type": "number"}, "prices": prices}}
        (self.folder / "bill.json").write_text(json.dumps(schema))
        bill = {"text": "Total: 5\nTotal: 6\nTotal: 7", "values": {"total": 5, "prices": [8, 9]}}
        write_lines(data := self.folder / "bills.jsonl", [bill])
        call("verify", "--schema", self.folder / "bill.json", "--data", data, "--out", self.folder)
        self.assertIn("prices.*: not_in_text", Page(self.folder / "report.html").text)

    def test_damaged_verdicts_are_refused_by_line(self):
        sound = verdict_on(order(0), "accept", GOOD, text="Total: 1100.")
        damage = {
            "`verdict`": {"verdict": ["accept"]},
            "`fields`": {"fields": {"total": {"reason": GOOD, "evidence": {"start": "0"}}}},
            "another version": {"format": 99},
            "twice": {},
        }
        for cause, change in damage.items():
            with self.subTest(cause):
                write_lines(self.folder / "verified.jsonl", [sound, sound | change])
                self.assertRegex(self.refusal(), f"line 2: .*{cause}")
