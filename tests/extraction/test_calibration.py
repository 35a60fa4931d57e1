import json
import unittest
from dataclasses import replace

from src.analysis.scoring import Scorer
from src.extraction.acceptance import ACCEPT_NOTHING, Judge, Rule
from src.extraction.calibration import CALIBRATION, calibrate, load_rule
from src.plumbing.errors import InputError
from tests.helpers.analysis_runs import ORDERS, answer, call, manifest_of, order, spoken, write_run
from tests.helpers.support import FolderCase

DOCUMENTS = [order(n) for n in range(40)]


def grounded(document, probability=0.999, *, mislabelled=False):
    """Where the label is changed, the text supports an answer that is wrong."""
    support = {"total": [True, probability, 1], "due_date": [True, 1, 1]}
    row = replace(answer(document, "grounded"), support=support)
    return replace(row, expected=row.expected | {"total": 1}) if mislabelled else row


class Judging(unittest.TestCase):
    def judge(self, row, rule=None):
        return Judge(ORDERS).verdict(DOCUMENTS[0].text, row, rule)

    def test_an_accepted_row(self):
        judged = self.judge(grounded(DOCUMENTS[0], mislabelled=True))
        self.assertEqual((judged["verdict"], judged["doubts"]), ("accept", []))
        self.assertEqual(judged["values"], DOCUMENTS[0].expected)
        self.assertEqual(judged["fields"]["total"]["evidence"]["text"], "1100")

    def test_a_loud_row_fails_whatever_it_holds(self):
        judged = self.judge(replace(grounded(DOCUMENTS[0]), finish_reason="length"))
        self.assertEqual((judged["verdict"], judged["values"]), ("failed", None))
        self.assertIn("cut short", judged["error"])

    def test_each_field_has_its_own_pass_and_confidence(self):
        fields = self.judge(grounded(DOCUMENTS[0], 0.7))["fields"]
        told = {path: (c["reason"], c["passed"], c["confidence"]) for path, c in fields.items()}
        self.assertEqual(told["total"], ("improbable", False, 0.7))
        self.assertEqual(told["due_date"], ("supported", True, 1))

    def test_a_threshold_on_a_single_reading(self):
        row, total = answer(DOCUMENTS[0], "constrained"), f" {DOCUMENTS[0].expected['total']}"
        unsure = spoken(row, '{"total":', (total, 0.3), ', "due_date": "2024-03-15"}')
        for each, doubt in ((unsure, "total: the model gave"), (row, "the server gave none")):
            judged = self.judge(each, Rule(0.5))
            self.assertEqual(judged["verdict"], "review")
            self.assertIn(doubt, judged["doubts"][0])


class Calibrating(FolderCase):
    def setUp(self):
        super().setUp()
        self.path = self.out / CALIBRATION

    def calibrate(self, rows, max_error="0.2", documents=DOCUMENTS):
        write_run(self.out, ORDERS, documents, rows)
        return call("calibrate", "--out", self.out, "--max-error", max_error)

    def test_it_finds_the_most_generous_rule_that_separates_wrong_from_right(self):
        rows = [grounded(d, 0.6, mislabelled=True) for d in DOCUMENTS[:6]]
        rows += [grounded(d, 0.85) for d in DOCUMENTS[6:]]
        status, printed = self.calibrate(rows)
        self.assertEqual(status, 0, printed)
        self.assertIn("documents like the labelled", " ".join(printed.split()))
        rule, bound = load_rule(self.path, manifest_of(ORDERS, rows), "grounded")
        # Five thresholds share the 5% risk.
        self.assertEqual((rule, round(bound, 6)), (Rule(0.8), round(1 - 0.01 ** (1 / 34), 6)))

    def test_without_proof_the_threshold_can_only_rise(self):
        for wrong, least in ((0, 0.9), (3, 0.95)):
            rows = [grounded(d, 0.92, mislabelled=True) for d in DOCUMENTS[:wrong]]
            rows += [grounded(d) for d in DOCUMENTS[wrong:]]
            scored = list(map(Scorer(ORDERS).score, rows, DOCUMENTS))
            calibration = calibrate(ORDERS, scored, "grounded", 0.05)
            self.assertEqual((calibration.chosen.rule, calibration.passed), (Rule(least), False))

    def test_a_threshold_that_failed_or_was_never_reached_is_not_chosen(self):
        for sure in (0.92, 0.999):
            rows = [grounded(d, sure, mislabelled=n < 9) for n, d in enumerate(DOCUMENTS)]
            scored = list(map(Scorer(ORDERS).score, rows, DOCUMENTS))
            rule = calibrate(ORDERS, scored, "grounded", 0.05).chosen.rule
            self.assertEqual(rule, ACCEPT_NOTHING)
        certain = grounded(DOCUMENTS[0], 1)
        self.assertEqual(
            Judge(ORDERS).verdict(DOCUMENTS[0].text, certain, rule)["verdict"], "review"
        )

    def test_one_wrong_acceptance_among_few_leads_to_the_strictest_threshold(self):
        rows = [grounded(d, 0.92, mislabelled=n == 0) for n, d in enumerate(DOCUMENTS[:10])]
        scored = list(map(Scorer(ORDERS).score, rows, DOCUMENTS))
        self.assertEqual(calibrate(ORDERS, scored, "grounded", 0.05).chosen.rule, Rule(0.99))

    def test_a_failed_check_leaves_no_rule(self):
        self.assertEqual(self.calibrate([grounded(d) for d in DOCUMENTS])[0], 0)
        rows = [grounded(d, mislabelled=n < 9) for n, d in enumerate(DOCUMENTS)]
        status, printed = self.calibrate(rows)
        self.assertEqual((status, self.path.exists()), (1, False))
        self.assertIn("9 of 40 accepted answers were wrong", printed)

    def test_of_thresholds_that_accept_the_same_it_takes_the_strictest(self):
        rows = [grounded(d, 0.92 if n % 9 else 0.999) for n, d in enumerate(DOCUMENTS)]
        self.assertIn("Chosen: probability >= 0.9.", self.calibrate(rows)[1])

    def test_rows_of_another_verdict_give_no_rule(self):
        rows = [grounded(d) for d in DOCUMENTS]
        older = manifest_of(ORDERS, rows).identity | {"evidence": "older"}
        write_run(self.out, ORDERS, DOCUMENTS, rows, identity=older)
        status, printed = call("calibrate", "--out", self.out, "--max-error", "0.2")
        self.assertEqual((status, self.path.exists()), (2, False))
        self.assertIn("another verdict", printed)

    def test_too_few_labels(self):
        status, printed = self.calibrate([grounded(d) for d in DOCUMENTS], "5%")
        self.assertEqual((status, self.path.exists()), (1, False))
        self.assertIn("90 acceptances", printed)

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

        self.assertEqual(load(corpus="new documents")[0], Rule(0.99))
        for part in ("task", "model", "evidence", "mode"):
            with self.assertRaisesRegex(InputError, f"another {part}"):
                load(**{part: "other"})
        saved = json.loads(self.path.read_bytes())
        for damage in ({"format": 3}, {"rule": {"min_probability": "high"}}, {"made_for": None}):
            self.path.write_text(json.dumps(saved | damage))
            self.assertRaises(InputError, load)
