"""The production path, from the command line and from Python."""

import csv
import io
import json
from contextlib import redirect_stderr
from datetime import timedelta
from decimal import Decimal

import src
from src.extraction.pipeline import host_for
from src.plumbing.spreadsheet import cell
from src.runs.serving import Serving
from src.tasks.taskfile import load_task
from tests.helpers.stand_in import StandIn, envelope
from tests.helpers.support import FolderCase, read_jsonl, run_cli, write_jsonl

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
            self.succeed("extract", *self.task, "--endpoint", server.url)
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

    def test_a_failed_calibration_does_not_loosen_the_rule(self):
        live = self.calibrated_on_constrained_rows()
        path = self.out / "calibration.json"
        strict = {"rule": {"min_probability": 1}}
        path.write_text(json.dumps(json.loads(path.read_bytes()) | strict))
        ran = run_cli("calibrate", "--modes", "constrained", "--out", self.out)
        self.assertEqual((ran.status, path.exists()), (1, False))
        self.assertIn("calibration.previous.json", self.succeed("extract", *live).err)
        verdicts = {row["verdict"] for row in read_jsonl(self.out / "extracted.jsonl")}
        self.assertEqual(verdicts, {"review"})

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
            self.assertIn("probability >= 0.95 (not calibrated", said)
        named = run_cli("extract", *live, "--calibration", path, "--out", self.folder / "other")
        self.assertEqual(named.status, 2)

    def test_nothing_is_accepted_if_the_held_out_examples_fail_every_threshold(self):
        labels = [
            {"text": f"Bill {n}.\n{BILL}", "expected": {"total": 48 if n % 3 else 40}}
            for n in range(100, 160)
        ]
        examples = ("--examples", write_jsonl(self.folder / "e.jsonl", labels))
        write_jsonl(self.folder / "d.jsonl", [{"text": BILL}])
        live = (*self.task, *examples, "--endpoint", self.enterContext(StandIn(reading)).url)

        def verdict():
            return read_jsonl(self.out / "extracted.jsonl")[0]["verdict"]

        self.assertIn("no document is accepted", self.succeed("extract", *live).err)
        self.assertEqual(verdict(), "review")
        self.succeed("evaluate", "--rejudge")
        self.assertEqual(verdict(), "review")
        self.succeed("calibrate", "--out", self.out / "held-out", "--max-error", "0.7")
        self.succeed("extract", *live, "--calibration", self.out / "held-out/calibration.json")
        self.assertEqual(verdict(), "accept")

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
        self.assertTrue((self.out / "review.html").exists())


class DefaultModel(FolderCase):
    def test_a_calibrated_rule_keeps_its_model_if_that_is_a_locked_one(self):
        path, rule = self.folder / "calibration.json", {"min_probability": 0.9}
        bare = load_task("receipts")
        for made_with, chosen in (("gpt2-large", "gpt2-large"), ("own.gguf", "granite-3.3-2b")):
            saved = {"format": 2, "rule": rule, "made_for": {}, "model": made_with}
            path.write_text(json.dumps(saved))
            self.assertEqual(host_for(Serving(), path).choice.model_for(bare), chosen)

    def test_a_study_keeps_its_model_and_extract_takes_the_one_that_reads(self):
        study, choices = load_task("invoices"), (Serving(), host_for(Serving()).choice)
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
