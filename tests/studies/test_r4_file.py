"""A bare generation.json in r4's own shape, made here from the answers of our recording."""

import json

from src.plumbing.paths import RECORDED
from tests.helpers.support import ROOT, FolderCase, read_json, read_jsonl, run_cli, write_jsonl

TICKETS = read_jsonl(ROOT / "data/fixtures/tickets.jsonl")[:10]
OURS = [
    row
    for row in read_json(RECORDED / "tickets/generation.json")
    if row["mode"] in ("free", "constrained") and row["id"] <= TICKETS[-1]["id"]
]


def as_r4(duration="duration_ms"):
    return [
        {key: row[key] for key in ("id", "expected", "raw", "error", "finish_reason")}
        | {"mode": row["mode"] == "constrained", duration: row["latency_ms"], "tokens": 37}
        for row in OURS
    ]


class BareRows(FolderCase):
    def save(self, rows):
        self.out.mkdir(exist_ok=True)
        self.file = self.out / "generation.json"
        self.file.write_text(json.dumps(rows, indent=2))

    def figures(self, *more):
        self.succeed("evaluate", *more)
        return read_json(self.out / "evaluation.json")

    def test_the_figures_are_those_of_the_same_rows_in_our_shape(self):
        self.save(OURS)
        ours = self.figures()
        for duration in ("latency_ms", "duration_ms", "seconds"):
            self.save(as_r4(duration))
            for key, entry in self.figures().items():
                self.assertEqual(entry["counts"], ours[key]["counts"])
                known = None if duration == "seconds" else ours[key]["mean_latency_ms"]
                self.assertEqual((entry["mean_latency_ms"], entry["n"]), (known, 10))

    def test_an_empty_error_or_latency_is_none(self):
        self.save(as_r4())
        plain = self.figures()
        for empty in ({"error": ""}, {"error": False}, {"latency_ms": None}):
            self.save([row | empty for row in as_r4()])
            self.assertEqual(self.figures(), plain, empty)
        self.save([row | {"raw": None, "error": ""} for row in as_r4()])
        self.assertEqual(self.figures()["true"]["errors"], 10)

    def test_every_reader_takes_it_says_what_is_unknown_and_leaves_it_alone(self):
        self.save(as_r4("seconds"))
        before = self.file.stat()
        data = write_jsonl(self.folder / "texts.jsonl", TICKETS)
        for texts in ((), ("--data", data)):
            for words in (
                ("evaluate", "--out", self.file),
                ("evaluate", "--details", "--rejudge", "--out", self.out),
                ("show", "test-000", "--out", self.out),
                ("reproduce", "r4", "--out", self.file),
                ("compare", self.file, "tickets"),
                ("report", "--out", self.file),
            ):
                ran = run_cli(*words, *texts)
                self.assertEqual(ran.status, 0, ran.err)
                page = self.out / "report.html"
                said = (
                    page.read_text(encoding="utf-8")
                    if "report" in words
                    else " ".join(ran.out.split())
                )
                self.assertIn("Not known: the model", said)
                self.assertIn("20 of 20 rows have no", said)
                if words[0] in ("show", "report"):
                    self.assertEqual("Dossier fictif 0. Cat" in said, bool(texts))
        self.assertEqual(self.file.stat().st_mtime_ns, before.st_mtime_ns)
        self.assertFalse((self.out / "manifest.json").exists())

    def test_texts_bring_families_kinds_and_acceptance(self):
        self.save(as_r4())
        parts = ("by_family", "kinds", "acceptance")
        self.assertFalse(any(self.figures()["true"][part] for part in parts))
        entry = self.figures("--rejudge", "--data", ROOT / "data/fixtures/tickets.jsonl")["true"]
        self.assertTrue(all(entry[part] for part in parts))
        self.assertEqual((entry["n"], entry["complete"]), (10, True))

    def test_other_texts_are_refused(self):
        self.save(as_r4())
        relabelled = [t | {"expected": t["expected"] | {"montant": -1}} for t in TICKETS]
        for documents, why in ((TICKETS[:9], "no document 'test-009'"), (relabelled, "made from")):
            data = write_jsonl(self.folder / "texts.jsonl", documents)
            ran = run_cli("evaluate", "--out", self.out, "--data", data)
            self.assertEqual(ran.status, 2)
            self.assertIn(why, ran.err)
        ran = run_cli("show", "test-000", "--out", RECORDED / "tickets", "--data", data)
        self.assertIn("its own documents", ran.err)

    def test_no_row_leaves_the_count_unseen(self):
        rows = as_r4()
        self.save(rows[1:])
        self.assertIn("rows may be missing", " ".join(self.succeed("evaluate").out.split()))
        for bad, why in (
            (rows[0], "two rows"),
            (rows[0] | {"mode": 2}, "`mode`"),
            (rows[0] | {"duration_ms": "n/a"}, "not a number"),
            ({"id": "a", "mode": True, "answer": "{}"}, "neither `raw` nor `error`"),
        ):
            self.save([*rows, bad])
            ran = run_cli("evaluate", "--out", self.out)
            self.assertEqual(ran.status, 2)
            self.assertIn(why, ran.err)
