import json
import unittest
from dataclasses import replace

from analysis_runs import ORDERS, answer, call, manifest_of, order, spoken, write_run
from support import FolderCase

from src.analysis.acceptance import DEFAULT_RULE, Rule, judge
from src.analysis.calibration import CALIBRATION, load_rule, split
from src.analysis.scoring import Scorer
from src.errors import InputError
from src.evidence.reader import Reader

DOCUMENTS = [order(n) for n in range(40)]


def grounded(document, probability=0.99, *, mislabelled=False):
    """Where the label is changed, the text supports an answer that is wrong."""
    total = (f" {document.expected['total']}", probability)
    row = spoken(answer(document, "grounded"), '{"total":', total, ', "due_date": "2024-03-15"}')
    return replace(row, expected=row.expected | {"total": 1}) if mislabelled else row


class Judging(unittest.TestCase):
    def judge(self, row, rule=DEFAULT_RULE):
        return judge(Reader(ORDERS), ORDERS, DOCUMENTS[0].text, row, rule)

    def test_an_accepted_row(self):
        judged = self.judge(grounded(DOCUMENTS[0], mislabelled=True))
        self.assertEqual((judged["verdict"], judged["doubts"]), ("accept", []))
        self.assertEqual(judged["values"], DOCUMENTS[0].expected)
        self.assertEqual(judged["fields"]["total"]["evidence"]["text"], "1100")

    def test_a_loud_row_fails_whatever_it_holds(self):
        judged = self.judge(replace(grounded(DOCUMENTS[0]), finish_reason="length"))
        self.assertEqual((judged["verdict"], judged["values"]), ("failed", None))
        self.assertIn("cut short", judged["error"])

    def test_doubts(self):
        for row, rule, doubt in (
            (grounded(DOCUMENTS[0], 0.3), Rule(0.5), "total: the model gave"),
            (answer(DOCUMENTS[0], "grounded"), Rule(0.5), "the server gave none"),
            (answer(DOCUMENTS[0], "grounded", total=555), Rule(0, True), "total: rules alone"),
        ):
            judged = self.judge(row, rule)
            self.assertEqual(judged["verdict"], "review")
            self.assertIn(doubt, judged["doubts"][0])


class Calibrating(FolderCase):
    def setUp(self):
        super().setUp()
        self.path = self.out / CALIBRATION

    def calibrate(self, rows, max_error="0.2", documents=DOCUMENTS):
        write_run(self.out, ORDERS, documents, rows)
        return call("calibrate", "--out", self.out, "--max-error", max_error)

    def halves(self, rows):
        scored = map(Scorer(ORDERS).score, rows, DOCUMENTS)
        return [{response.row.id for response in half} for half in split(list(scored))]

    def test_the_split_ignores_outcomes(self):
        choosing, checking = self.halves([grounded(d) for d in DOCUMENTS])
        self.assertEqual((len(choosing), len(checking), choosing & checking), (20, 20, set()))
        wrong = [grounded(d, mislabelled=True) for d in DOCUMENTS]
        self.assertEqual(self.halves(wrong), [choosing, checking])

    def test_it_finds_the_rule_that_separates_wrong_from_right(self):
        rows = [grounded(d, 0.3, mislabelled=True) for d in DOCUMENTS[:6]]
        rows += [grounded(d) for d in DOCUMENTS[6:]]
        status, printed = self.calibrate(rows)
        self.assertEqual(status, 0, printed)
        self.assertIn("documents like the labelled", " ".join(printed.split()))
        self.assertEqual(load_rule(self.path, manifest_of(ORDERS, rows), "grounded"), Rule(0.5))

    def test_a_failed_check_gets_no_second_try_and_leaves_no_rule(self):
        rows = [grounded(d) for d in DOCUMENTS]
        self.assertEqual(self.calibrate(rows)[0], 0)
        spoiled = sorted(self.halves(rows)[1])[:3]
        rows = [
            grounded(d, 0.3, mislabelled=True) if d.id in spoiled else grounded(d)
            for d in DOCUMENTS
        ]
        status, printed = self.calibrate(rows)
        self.assertEqual((status, self.path.exists()), (1, False))
        self.assertIn("3 of 20 accepted answers were wrong", printed)

    def test_too_few_labels(self):
        status, printed = self.calibrate([grounded(d) for d in DOCUMENTS], "5%")
        self.assertEqual((status, self.path.exists()), (1, False))
        self.assertRegex(printed, "59 acceptances.*118 documents")

    def test_copies_of_a_text_count_once(self):
        copies = [replace(DOCUMENTS[0], id=f"c{n}") for n in range(40)]
        self.assertIn(
            "has 1 distinct", self.calibrate(list(map(grounded, copies)), documents=copies)[1]
        )

    def test_a_limit_that_is_no_share(self):
        for limit in ("5", "0", "nan"):
            self.assertEqual(self.calibrate([], limit)[0], 2)

    def test_a_rule_is_only_for_what_it_was_made_for(self):
        rows = [grounded(d) for d in DOCUMENTS]
        self.calibrate(rows)
        manifest = manifest_of(ORDERS, rows)

        def load(mode="grounded", **changes):
            return load_rule(
                self.path, replace(manifest, identity=manifest.identity | changes), mode
            )

        self.assertEqual(load(corpus="new documents"), DEFAULT_RULE)
        for part in ("task", "model", "evidence", "mode"):
            with self.assertRaisesRegex(InputError, f"another {part}"):
                load(**{part: "other"})
        saved = json.loads(self.path.read_bytes())
        for damage in ({"format": 2}, {"rule": {"min_probability": "high"}}, {"made_for": None}):
            self.path.write_text(json.dumps(saved | damage))
            self.assertRaises(InputError, load)
