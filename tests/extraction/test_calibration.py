import json
import unittest
from dataclasses import replace

from src.extraction.acceptance import ACCEPT_NOTHING, Judge
from src.extraction.calibration import CALIBRATION, Trial, estimated, find_calibration
from src.plumbing.errors import InputError
from src.tasks.examples import taught
from src.tasks.task import Example
from tests.helpers.analysis_runs import ORDERS, answer, call, manifest_of, order, spoken, write_run
from tests.helpers.support import FolderCase

DOCUMENTS = [order(n) for n in range(40)]


def grounded(document, probability=0.999, *, mislabelled=False):
    """Where the label is changed, the text supports an answer that is wrong."""
    support = {"total": [True, probability, 1], "due_date": [True, 1, 1]}
    row = replace(answer(document, "grounded"), support=support)
    return replace(row, expected=row.expected | {"total": 1}) if mislabelled else row


class Judging(unittest.TestCase):
    def judge(self, row, threshold=None):
        return Judge(ORDERS).verdict(DOCUMENTS[0].text, row, threshold)

    def test_agreement_alone_accepts_only_at_a_threshold_that_labels_have_chosen(self):
        row = replace(grounded(DOCUMENTS[0]), support={"total": [True], "due_date": [True]})
        self.assertEqual([self.judge(row, t)["verdict"] for t in (None, 0)], ["review", "accept"])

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

    def test_ten_given_examples_lower_the_default_and_a_folders_corrections_do_not(self):
        # The task has one of its own.
        examples = [Example(each.text, each.expected) for each in DOCUMENTS[1:10]]
        for task, verdict in (
            (taught(ORDERS, examples), "accept"),
            (taught(ORDERS, examples[1:]), "review"),
            (taught(ORDERS, (), picked=examples), "review"),
        ):
            judged = Judge(task).verdict(DOCUMENTS[0].text, grounded(DOCUMENTS[0], 0.7))
            self.assertEqual(judged["verdict"], verdict)

    def test_a_threshold_on_a_single_reading(self):
        row, total = answer(DOCUMENTS[0], "constrained"), f" {DOCUMENTS[0].expected['total']}"
        unsure = spoken(row, '{"total":', (total, 0.3), ', "due_date": "2024-03-15"}')
        for each, doubt in ((unsure, "total: the model gave"), (row, "the server gave none")):
            judged = self.judge(each, 0.5)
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
        self.assertIn("a random sample of yours", " ".join(printed.split()))
        saved = find_calibration(self.out)
        threshold, bound = saved.threshold, saved.saved["upper_bound"]
        # Five thresholds share the 5% risk.
        self.assertEqual((threshold, round(bound, 6)), (0.8, round(1 - 0.01 ** (1 / 34), 6)))

    def test_without_a_bound_the_threshold_moves_only_where_the_labels_say_so(self):
        for counts, chosen in (
            ([(30, 0), (22, 0), (20, 0), (9, 0)], 0.9),  # Too few would be added to tell.
            ([(45, 0), (22, 0), (20, 0), (9, 0)], 0.5),
            ([(60, 3), (40, 0), (20, 0), (9, 0)], 0.8),
            ([(45, 5), (30, 4), (20, 3), (9, 0)], 0.99),
            ([(10, 1), (10, 1), (10, 1), (0, 0)], 0.99),  # One may be a slip in the labels.
            ([(40, 9), (40, 9), (40, 9), (0, 0)], ACCEPT_NOTHING),
        ):
            pairs = zip((0.5, 0.8, 0.9, 0.99), counts, strict=True)
            tried = [Trial(threshold, 60, *count, None) for threshold, count in pairs]
            self.assertEqual(estimated(tried, 0.9, 0.05).threshold, chosen, counts)

    def test_a_failed_check_tightens_the_threshold_and_keeps_the_earlier_file(self):
        self.assertEqual(self.calibrate([grounded(d) for d in DOCUMENTS])[0], 0)
        earlier = self.path.read_bytes()
        rows = [grounded(d, mislabelled=n < 19) for n, d in enumerate(DOCUMENTS)]
        status, printed = self.calibrate(rows)
        self.assertEqual((status, find_calibration(self.out).threshold), (1, ACCEPT_NOTHING))
        self.assertIn("19 of 40 accepted answers were wrong", printed)
        self.assertEqual(
            [p.read_bytes() for p in self.out.glob("runs/*/calibration.json")], [earlier]
        )
        judged = Judge(ORDERS).verdict(DOCUMENTS[0].text, grounded(DOCUMENTS[0], 1), ACCEPT_NOTHING)
        self.assertEqual(judged["verdict"], "review")

    def test_of_thresholds_that_accept_the_same_it_takes_the_strictest(self):
        rows = [grounded(d, 0.92 if n % 9 else 0.999) for n, d in enumerate(DOCUMENTS)]
        self.assertIn("Chosen: probability >= 0.9.", self.calibrate(rows)[1])

    def test_too_few_labels(self):
        status, printed = self.calibrate([grounded(d) for d in DOCUMENTS], "5%")
        self.assertEqual((status, self.path.exists()), (1, False))
        self.assertIn("90 acceptances", printed)

    def test_copies_of_a_text_count_once(self):
        copies = [replace(DOCUMENTS[0], id=f"c{n}") for n in range(40)]
        self.assertIn(
            "1 distinct", self.calibrate(list(map(grounded, copies)), documents=copies)[1]
        )

    def test_a_limit_that_is_no_share(self):
        for limit in ("5", "0", "nan"):
            self.assertEqual(self.calibrate([], limit)[0], 2)

    def test_a_rule_is_only_for_what_it_was_made_for(self):
        rows = [grounded(d) for d in DOCUMENTS]
        self.calibrate(rows)
        manifest = manifest_of(ORDERS, rows)

        def load(mode="grounded", task=ORDERS, **changes):
            changed = replace(manifest, identity=manifest.identity | changes)
            return find_calibration(None, self.path).applied(task, changed, [mode])[0]

        self.assertEqual(load(corpus="new documents"), {"grounded": 0.99})
        wider = replace(ORDERS, schema=ORDERS.schema | {"title": "Other"})
        for part, change in (("schema", {"task": wider}), ("model", {"model": "m2"})):
            with self.assertRaisesRegex(InputError, f"another {part}"):
                load(**change)
        self.assertRaisesRegex(InputError, "another mode", load, "free")
        saved = json.loads(self.path.read_bytes())
        for damage in ({"format": 3}, {"rule": {"min_probability": "high"}}, {"made_for": None}):
            self.path.write_text(json.dumps(saved | damage))
            self.assertRaises(InputError, load)
