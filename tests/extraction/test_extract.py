"""The production path, from the command line and from Python."""

import csv
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from datetime import timedelta
from decimal import Decimal
from unittest import mock

import src
from src.engine.discovery import identify
from src.engine.http import Client
from src.evidence import REASONS
from src.extraction.calibration import find_calibration
from src.extraction.pipeline import host_for
from src.plumbing.spreadsheet import cell
from src.runs.serving import Host, Served, Serving
from src.tasks.taskfile import load_task
from tests.helpers.review_server import RIGHT, verified
from tests.helpers.stand_in import StandIn, envelope
from tests.helpers.support import FolderCase, read_json, read_jsonl, run_cli, write_jsonl
from tests.helpers.task_files import closed

SCHEMA = {
    "type": "object",
    "properties": {"total": {"type": "number", "description": "Final amount payable."}},
    "required": ["total"],
}
BILL = "Subtotal: 40.00\nTax: 8.00\nTotal: 48.00"


def reading(call):
    call.send(envelope('{"total": 48}' if "48" in call.text else '{"total": null}'))


class Bill:
    """What the API uses of a Pydantic model."""

    def __init__(self, total):
        self.total = total

    @staticmethod
    def model_json_schema():
        return SCHEMA

    @classmethod
    def model_validate_json(cls, text):
        return cls(**json.loads(text))


class Commands(FolderCase):
    def setUp(self):
        super().setUp()
        (self.folder / "s.json").write_text(json.dumps(SCHEMA))
        self.task = ("--schema", self.folder / "s.json", "--data", self.folder / "d.jsonl")

    def test_extract_writes_both_files_and_resumes(self):
        rows = [{"id": "=1+1", "text": BILL}, {"id": "empty", "text": "Thank you."}]
        write_jsonl(self.folder / "d.jsonl", rows)
        server = self.enterContext(StandIn(reading))
        for _ in range(2):
            self.succeed("extract", *self.task, "--endpoint", server.url, "--modes", "grounded")
        self.assertEqual(len(server.counted), 4)
        good, failed = read_jsonl(self.out / "extracted.jsonl")
        self.assertEqual((good["values"], good["verdict"]), ({"total": 48}, "accept"))
        span = good["fields"]["total"]["evidence"]
        self.assertEqual((BILL[span["start"] : span["end"]], span["text"]), ("48.00", "48.00"))
        self.assertEqual((failed["values"], failed["verdict"]), ({"total": None}, "failed"))
        with (self.out / "extracted.csv").open(encoding="utf-8-sig", newline="") as file:
            first, second = csv.DictReader(file)
        self.assertEqual((first["id"], float(first["total"]), first["why"]), ("'=1+1", 48, ""))
        self.assertIn("total", second["why"])

    def test_the_model_gets_only_what_rules_does_not_accept(self):
        texts = {"plain": BILL, "prose": "Shall we say 48 for the lot?", "scan": "\f"}
        write_jsonl(self.folder / "d.jsonl", ({"id": id, "text": texts[id]} for id in texts))
        server = self.enterContext(StandIn(reading))
        served = Served(identify(Client(server.url, None, 30)))
        with mock.patch.object(Host, "_start", return_value=served):  # As if it were our own.
            for more in ((), (), ("--fresh",)):
                ran = self.succeed("extract", *self.task, *more)
        self.assertEqual(
            [b["messages"][-1]["content"] for b in server.counted], [texts["prose"]] * 4
        )
        results = read_jsonl(self.out / "extracted.jsonl")
        told = [(each["mode"], each["verdict"]) for each in results]
        self.assertEqual(told, [("rules", "accept"), ("grounded", "review"), ("rules", "failed")])
        self.assertIn("no text", results[2]["error"])
        self.assertIn("Read by rules, with no model: 1 of 3.", ran.out)
        self.assertIn("Next, check what was not accepted", ran.out.splitlines()[-1])
        self.succeed("evaluate")
        self.succeed("extract", *self.task, "--endpoint", server.url)
        modes = {each["mode"] for each in read_jsonl(self.out / "extracted.jsonl")}
        self.assertEqual(modes, {"grounded"})

    def test_no_model_is_started_if_none_is_needed_and_an_unread_file_is_a_failed_row(self):
        (self.folder / "in").mkdir()
        (self.folder / "in" / "a.txt").write_text(BILL)
        (self.folder / "in" / "b.docx").write_bytes(b"not a Word file")
        with mock.patch.object(Host, "serving", side_effect=AssertionError):
            self.succeed("extract", *self.task[:2], "--data", self.folder / "in")
            results = src.extract(self.folder / "in", schema=SCHEMA)
        saved = read_jsonl(self.out / "extracted.jsonl")
        self.assertEqual([each.verdict for each in results], ["accept", "failed"])
        self.assertEqual(saved[1]["error"], results[1].error)
        self.assertNotIn("no text", results[1].error)

    def test_unread_files_are_listed_first_and_are_the_next_step_if_no_other_was_read(self):
        (self.folder / "in").mkdir()
        (self.folder / "in" / "2025.03.png").write_bytes(b"x")
        command = ("extract", *self.task[:2], "--data", self.folder / "in", "--modes", "rules")
        self.assertIn("No file was read. Next,", self.succeed(*command).out.splitlines()[-1])
        for number in (47, 48):
            (self.folder / "in" / f"{number}.txt").write_text(f"Shall we say {number}?")
        lines = self.succeed(*command).out.splitlines()
        self.assertRegex(lines[1], "1  this kind of file .* OCR")
        self.assertIn(" review --out ", lines[-1])

    def test_the_next_step_for_labelled_documents_is_calibrate(self):
        write_jsonl(self.folder / "d.jsonl", [{"text": BILL, "expected": {"total": 48}}])
        ran = self.succeed("extract", *self.task, "--modes", "rules")
        self.assertIn(" calibrate --out ", ran.out.splitlines()[-1])

    def test_it_says_when_the_model_is_too_weak(self):
        write_jsonl(self.folder / "d.jsonl", ({"text": f"Say {n} in all."} for n in range(20, 30)))
        ran = self.succeed("extract", *self.task, "--endpoint", self.enterContext(StandIn()).url)
        self.assertIn("too weak for this task so far: 10 of its 10", ran.out)

    def test_each_list_of_objects_gets_a_table_of_its_own(self):
        verified(self, {"a": RIGHT | {"lines": [*RIGHT["lines"], {"item": "=X", "price": 9}]}})
        with (self.out / "verified.lines.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        told = [(row["id"], row["item number"], row["item"], row["price"]) for row in rows]
        self.assertEqual(told[1:], [("a", "2", "Lamp", "250"), ("a", "3", "'=X", "9")])
        self.assertIn(f"price: {REASONS['not_in_text']}", rows[2]["why"])

    def test_a_saved_rule_for_another_task_stops_extract_before_any_row(self):
        fresh = [
            {"text": f"Subtotal: {n}.00\nTotal: {n}.50", "expected": {"total": n + 0.5}}
            for n in range(10, 140)
        ]
        write_jsonl(self.folder / "d.jsonl", fresh)
        self.succeed("generate", *self.task, "--modes", "rules")
        self.succeed("calibrate", "--modes", "rules")
        write_jsonl(self.folder / "d.jsonl", [{"text": BILL}])
        self.assertIn(
            "calibration.json", self.succeed("extract", *self.task, "--modes", "rules").err
        )
        ran = run_cli("extract", "--modes", "rules", "--out", self.out)
        self.assertEqual((ran.status, len(self.rows())), (2, 1))
        self.assertIn("calibrate again", ran.err)

    def calibrated_on_constrained_rows(self):
        """The options that repeat the calibrated run."""
        rows = [{"text": f"Bill {n}.\nTotal: 1.00", "expected": {"total": 1}} for n in range(2, 22)]
        write_jsonl(self.folder / "d.jsonl", rows)
        server = self.enterContext(StandIn())
        live = (*self.task, "--modes", "constrained", "--endpoint", server.url)
        self.succeed("generate", *live)
        self.succeed("calibrate", "--modes", "constrained", "--max-error", "0.3")
        return live

    def test_a_rule_made_for_constrained_rows_is_used(self):
        live = self.calibrated_on_constrained_rows()
        self.assertIn("calibration.json", self.succeed("extract", *live).err)

    def test_new_examples_cost_a_folders_rule_its_bound_but_not_its_threshold(self):
        live = self.calibrated_on_constrained_rows()
        path = self.out / "calibration.json"
        strict = {"rule": {"min_probability": 0.95}}
        path.write_text(json.dumps(json.loads(path.read_bytes()) | strict))
        rows = [{"text": BILL, "expected": {"total": 48}}]
        live += ("--examples", write_jsonl(self.folder / "e.jsonl", rows))
        for _ in range(2):
            said = self.succeed("extract", *live).err
            self.assertIn("its bound no longer holds", said)
            self.assertIn("Threshold: probability >= 0.95", said)

    def test_a_rerun_keeps_results_that_it_would_change(self):
        write_jsonl(self.folder / "d.jsonl", [{"id": "a", "text": BILL}])
        rules = ("extract", *self.task, "--modes", "rules")
        for _ in range(2):
            self.succeed(*rules)
        self.assertFalse((self.out / "runs").exists())
        table = self.out / "extracted.csv"
        table.write_bytes(corrected := table.read_bytes().replace(b"accept", b"seen by Ana"))
        self.succeed(*rules)
        (kept,) = self.out.glob("runs/*/extracted.csv")
        self.assertEqual(kept.read_bytes(), corrected)

    def test_verify(self):
        claims = {"right": {"total": 48}, "subtotal": {"total": 40}, "broken": [1]}
        rows = [{"id": name, "text": BILL, "values": values} for name, values in claims.items()]
        write_jsonl(self.folder / "d.jsonl", rows)
        self.succeed("verify", *self.task)
        verdicts = [row["verdict"] for row in read_jsonl(self.out / "verified.jsonl")]
        self.assertEqual(verdicts, ["accept", "review", "failed"])
        self.assertTrue((self.out / "report.html").exists())

    def test_verify_makes_a_run_that_the_other_commands_open(self):
        raws = ['{"total": 48}', '{"total": 40}', '```{"total": 48}```', None]
        rows = [
            {"id": str(n), "text": BILL + "\n" * n, "raw": raw, "expected": {"total": 48}}
            for n, raw in enumerate(raws)
        ]
        write_jsonl(self.folder / "d.jsonl", rows)
        self.succeed("verify", *self.task)
        self.assertEqual([row["raw"] for row in self.rows()], raws)
        self.succeed("evaluate")
        figures = read_json(self.out / "evaluation.json")["claimed"]
        self.assertEqual((figures["n"], figures["exact"], figures["valid"]), (4, 0.25, 0.5))
        self.succeed("calibrate", "--max-error", "0.99")
        write_jsonl(self.folder / "d.jsonl", (row | {"raw": raws[0]} for row in rows))
        self.succeed("verify", *self.task, "--out", self.folder / "better")
        self.assertEqual(run_cli("compare", self.out, self.folder / "better").status, 0)

    def test_a_decimal_in_quotes_is_its_number_as_a_label_and_as_a_claim(self):
        decimal = {"anyOf": [{"type": "number"}, {"type": "string"}]}
        (self.folder / "s.json").write_text(json.dumps(closed(total=decimal)))
        pairs = [(48, "48.00"), ("48.00", 48), ("48.0", "48.00"), ("48.10", "48.00")]
        rows = [
            {"text": BILL + "\n" * n, "values": {"total": claim}, "expected": {"total": label}}
            for n, (claim, label) in enumerate(pairs)
        ]
        write_jsonl(self.folder / "d.jsonl", rows)
        self.succeed("verify", *self.task, "--endpoint", self.enterContext(StandIn(reading)).url)
        verdicts = [each["verdict"] for each in read_jsonl(self.out / "verified.jsonl")]
        self.assertEqual(verdicts, ["accept", "accept", "accept", "review"])
        self.succeed("evaluate")
        self.assertEqual(read_json(self.out / "evaluation.json")["claimed"]["exact"], 0.75)

    def test_verify_with_a_model_doubts_what_the_model_read_otherwise(self):
        rows = [{"id": str(total), "text": BILL, "values": {"total": total}} for total in (48, 40)]
        write_jsonl(self.folder / "d.jsonl", rows)
        for answer, verdicts in ((48, ["accept", "review"]), (8, ["review", "review"])):
            with StandIn(lambda call, n=answer: call.send(envelope(f'{{"total": {n}}}'))) as server:
                self.succeed("verify", *self.task, "--endpoint", server.url, "--fresh")
            results = read_jsonl(self.out / "verified.jsonl")
            self.assertEqual([each["verdict"] for each in results], verdicts)


class DefaultModel(FolderCase):
    def test_a_calibrated_rule_keeps_its_model_if_that_is_a_locked_one(self):
        path, rule = self.folder / "calibration.json", {"min_probability": 0.9}
        bare = load_task("receipts")
        for made_with, chosen in (
            ("granite-3.3-2b", "granite-3.3-2b:Q4_0"),
            ("own.gguf", "granite-3.3-2b"),
        ):
            saved = {"format": 2, "rule": rule, "made_for": {}, "model": made_with}
            path.write_text(json.dumps(saved))
            self.assertEqual(
                host_for(Serving(), bare, find_calibration(None, path)).choice.model_for(bare),
                chosen,
            )

    def test_a_study_keeps_its_model_and_extract_takes_the_one_that_reads(self):
        study = load_task("invoices")
        choices = (Serving(), host_for(Serving(), study).choice)
        self.assertEqual([c.model_for(study) for c in choices], ["gpt2-large", "granite-3.3-2b"])


class Python(FolderCase):
    def test_verify(self):
        result = src.verify(BILL, {"total": 48}, schema=SCHEMA)
        self.assertEqual(
            (result.verdict, result.fields["total"].evidence.text), ("accept", "48.00")
        )
        self.assertEqual(src.Verifier(schema=SCHEMA).verify(BILL, {"total": 40}).verdict, "review")

    def test_verify_takes_a_decimal_as_the_number_that_it_is(self):
        self.assertEqual(
            src.verify(BILL, {"total": Decimal("48.00")}, schema=SCHEMA).verdict, "accept"
        )

    def test_a_models_instance_is_taken_as_the_json_that_it_stands_for(self):
        class Timed:
            def model_dump(self, by_alias, mode="python"):
                if mode == "json":
                    return {"total": "48.00", "waits": {"1": "PT90S"}}
                return {"total": Decimal("48.00"), "waits": {1: timedelta(seconds=90)}}

        waits = {"type": "object", "additionalProperties": {"type": "string", "format": "duration"}}
        schema = SCHEMA | {"properties": SCHEMA["properties"] | {"waits": waits}}
        checks = src.verify(BILL, Timed(), schema=schema).fields
        reasons = {path: check.reason for path, check in checks.items()}
        self.assertEqual(reasons, {"total": "supported", "waits.1": "not_in_text"})

    def test_extract_is_silent_unless_asked(self):
        for progress in (False, True):
            with redirect_stderr(io.StringIO()) as printed:
                src.extract([BILL], schema=SCHEMA, mode="rules", progress=progress)
            self.assertEqual(bool(printed.getvalue()), progress)

    def test_extract(self):
        server = self.enterContext(StandIn(reading))
        with self.assertRaisesRegex(src.InputError, "one string"):
            src.extract(BILL, schema=SCHEMA)
        (result,) = src.extract({"a": BILL}, schema=SCHEMA, endpoint=server.url)
        self.assertEqual((result.id, result.values, result.verdict), ("a", {"total": 48}, "accept"))

    def test_a_document_with_no_text_fails(self):
        nullable = closed(total={"type": ["number", "null"]})
        for text in ("", "\f", " \ufeff\n"):
            self.assertEqual(src.extract([text], schema=nullable)[0].verdict, "failed")
            self.assertEqual(src.verify(text, {"total": None}, schema=nullable).verdict, "failed")

    def test_values_that_the_class_refuses_are_not_accepted(self):
        class Small(Bill):
            def __init__(self, total):
                if total > 10:
                    raise ValueError("too much")

        results = [src.verify(BILL, {"total": 48}, schema=Small)]
        for out in (None, self.out):
            results += src.extract([BILL], schema=Small, mode="rules", out=out)
        for result in results:
            self.assertEqual(result.verdict, "failed")
            self.assertIn("too much", result.error)
        self.assertEqual(read_jsonl(self.out / "extracted.jsonl")[0]["verdict"], "failed")
        self.assertEqual(src.extract([BILL], schema=Bill, out=self.out)[0].verdict, "accept")

    def test_batches_add_up_in_one_folder(self):
        with src.Extractor(schema=SCHEMA) as extractor:
            for totals, ids in (([1, 2], ["0", "1"]), ([3], ["2"]), ([3, 1], ["2", "0"])):
                results = extractor.extract([f"Total: {n}.00" for n in totals], out=self.out)
                self.assertEqual([each.id for each in results], ids)
                self.assertEqual([each.values["total"] for each in results], totals)
        saved = read_jsonl(self.out / "extracted.jsonl")
        self.assertEqual([row["values"]["total"] for row in saved], [1, 2, 3])
        self.assertEqual(results[0].to_dict()["values"], json.loads(json.dumps(saved[2]["values"])))

    def test_threads_reach_the_server_together_with_the_given_key(self):
        all_there, keys = threading.Barrier(8, timeout=30), set()

        def answer(call):
            keys.add(call.headers["Authorization"])
            all_there.wait()
            reading(call)

        live = {"endpoint": self.enterContext(StandIn(answer)).url, "mode": "grounded"}
        with src.Extractor(schema=SCHEMA, api_key="k-1", **live) as extractor:
            batches = list(ThreadPoolExecutor(8).map(extractor.extract, [[BILL]] * 8))
        self.assertEqual(
            ([each.verdict for (each,) in batches], keys), (["accept"] * 8, {"Bearer k-1"})
        )

    def test_a_wait_past_the_timeout_ends_that_call_alone(self):
        def answer(call):
            if "busy" in call.text:
                return call.send({"error": "slow down"}, 429, **{"Retry-After": 120})
            return reading(call)

        live = {"endpoint": self.enterContext(StandIn(answer)).url, "mode": "grounded"}
        with src.Extractor(schema=SCHEMA, timeout=20, **live) as extractor:
            for out in (None, self.out):
                self.assertRaises(src.WorkError, extractor.extract, ["busy"], out=out)
            self.assertEqual(extractor.extract([BILL])[0].verdict, "accept")
            self.assertEqual(extractor.verify(BILL, {"total": 40}).verdict, "review")

    def test_a_misspelt_setting_is_refused(self):
        self.assertRaisesRegex(TypeError, "timout", src.extract, [BILL], schema=SCHEMA, timout=1)

    def test_a_class_as_the_schema_gives_an_instance(self):
        (result,) = src.extract([BILL], schema=Bill, mode="rules")
        self.assertEqual((type(result.instance()), result.instance().total), (Bill, 48))
        with self.assertRaisesRegex(src.InputError, "failed"):
            src.verify(BILL, {"total": "48"}, schema=Bill).instance()

    def test_verify_notices_that_its_schema_has_changed(self):
        path, schema, verdicts = self.folder / "s.json", json.loads(json.dumps(SCHEMA)), []
        for kind in ("number", "boolean"):
            schema["properties"]["total"]["type"] = kind
            path.write_text(json.dumps(schema))
            verdicts += [src.verify(BILL, {"total": 48}, schema=s).verdict for s in (path, schema)]
        self.assertEqual(verdicts, ["accept", "accept", "failed", "failed"])


class Cells(FolderCase):
    def test_text_stays_text_and_numbers_stay_numbers(self):
        for text in ("=A1", "+1", "-1", "@x", " =A1", "\t1", "007", "1" * 16, "12E3"):
            self.assertEqual(cell(text), "'" + text)
        self.assertEqual(
            [cell(v) for v in (-1.5, None, True, "a-b", [1])], ["-1.5", "", "true", "a-b", "[1]"]
        )
