"""Constants are from SciPy 1.17.1, statsmodels 0.15.0 and NumPy, or from Newcombe's own table."""

import math
import random
import unittest
from collections import Counter

from src.analysis import intervals, pairs
from src.analysis.metrics import Rate
from src.extraction.calibration import clean_acceptances_needed


class Intervals(unittest.TestCase):
    def test_wilson(self):
        # proportion_confint(hits, of, method="wilson")
        for counts, (low, high) in {
            (0, 10): (0.0, 0.2775327999),
            (1, 1): (0.2065493144, 1.0),
            (80, 100): (0.7111708344, 0.8666330667),
            (11, 150): (0.0414388152, 0.1265357934),
            (99999, 100000): (0.9999433529, 0.9999982348),
        }.items():
            self.assertAlmostEqual(intervals.wilson(*counts)[0], low, 9)
            self.assertAlmostEqual(intervals.wilson(*counts)[1], high, 9)

    def test_upper_bound(self):
        # beta.ppf(0.95, hits + 1, of - hits)
        for counts, bound in {
            (0, 58): 0.0503393383,
            (0, 59): 0.0495076099,
            (1, 93): 0.0499939784,
            (2, 100): 0.0616192004,
            (9, 10): 0.9948838031,
            (4000, 100000): 0.0410341895,
            (7, 7): 1.0,
        }.items():
            self.assertAlmostEqual(intervals.upper_bound(*counts), bound, 9)

    def test_labels_needed_are_the_fewest_that_meet_the_bound(self):
        self.assertEqual(clean_acceptances_needed(0.05, 1), 59)
        for limit in (0.5, 0.1, 0.02, 0.001):
            needed = clean_acceptances_needed(limit, 1)
            self.assertLessEqual(intervals.upper_bound(0, needed), limit)
            self.assertGreater(intervals.upper_bound(0, needed - 1), limit)

    def test_nothing_counted_has_no_interval(self):
        self.assertIsNone(intervals.wilson(0, 0))
        self.assertIsNone(intervals.upper_bound(0, 0))
        self.assertIsNone(intervals.bootstrap([Rate(0, 0)]))

    def test_percentile(self):
        self.assertEqual(intervals.percentile([1, 2, 4, 8, 100], 0.5), 4)
        self.assertAlmostEqual(intervals.percentile([1, 2, 4, 8, 100], 0.95), 81.6)
        self.assertEqual(intervals.percentile([7], 0.95), 7)

    def test_bootstrap(self):
        # scipy.stats.bootstrap(method="percentile", n_resamples=20000) on each document's share
        for scores, expected, tolerance in (
            ({3: 85, 2: 4, 1: 7, 0: 4}, (0.8467, 0.9467), 0.007),
            ({3: 5000, 2: 3000, 0: 2000}, (0.6925, 0.7073), 0.001),
        ):
            documents = [Rate(hits, 3) for hits in Counter(scores).elements()]
            found = intervals.bootstrap(documents)
            self.assertLess(math.dist(found, expected), tolerance)
            random.Random(1).shuffle(documents)
            self.assertEqual(intervals.bootstrap(documents), found)

    def test_a_perfect_score_does_not_claim_certainty(self):
        self.assertEqual(intervals.bootstrap([Rate(3, 3)] * 10), intervals.wilson(10, 10))


class Pairs(unittest.TestCase):
    def test_mcnemar(self):
        # mcnemar(table, exact=True).pvalue
        for counts, p in {
            (5, 0): 0.0625,
            (6, 0): 0.03125,
            (1, 7): 0.0703125,
            (17, 12): 0.4582583196,
            (3, 3): 1.0,
            (0, 0): 1.0,
            (5200, 5000): 0.04878796313,
            (100_000, 0): 0.0,
        }.items():
            self.assertAlmostEqual(pairs.mcnemar(*counts), p, 9)

    def test_holm(self):
        # multipletests(p, method="holm")
        found = pairs.holm([0.01, 0.04, 0.03, 0.005, 0.6])
        self.assertLess(math.dist(found, [0.04, 0.09, 0.09, 0.025, 0.6]), 1e-12)

    def test_newcombe(self):
        # Statistics in Medicine 17:2635 (1998), table III, method 10, as other projects quote it.
        for cells, (low, high) in {
            (36, 12, 2, 0): (0.0569, 0.3404),
            (20, 12, 2, 16): (0.0562, 0.3292),
            (18, 12, 2, 18): (0.0562, 0.3290),
            (36, 14, 0, 0): (0.1528, 0.4167),
            (35, 14, 0, 1): (0.1461, 0.4175),
            (2, 97, 1, 0): (0.8721, 0.9854),
            (0, 30, 0, 0): (0.8395, 1.0),
            (54, 0, 0, 0): (-0.0664, 0.0664),
            (27, 0, 0, 27): (-0.0351, 0.0351),
        }.items():
            self.assertAlmostEqual(pairs.newcombe(*cells)[0], low, 4)
            self.assertAlmostEqual(pairs.newcombe(*cells)[1], high, 4)

    def test_80_against_85_of_100_is_never_significant(self):
        for lost in range(16):
            moves = {
                ("correct", "correct"): 80 - lost,
                ("correct", "silent"): lost,
                ("loud", "correct"): 5 + lost,
                ("loud", "silent"): 15 - lost,
            }
            pair = pairs.Pair("free", "constrained", Counter(moves))
            figures = pairs.statistics(pair, *pairs.corrected_p_values([pair]))
            self.assertAlmostEqual(figures["difference"], 0.05)
            self.assertFalse(figures["significant"])
            self.assertIn("chance could explain", figures["sentence"])

    def test_the_sentence_keeps_the_side_of_the_figures(self):
        pair = pairs.Pair("a", "b", Counter({("correct", "loud"): 9}))
        self.assertIn("a is exact more", pairs.statistics(pair.reversed(), 0.01)["sentence"])
        for side in (pair,):
            self.assertIn(
                "b is exact less often than a (0 gained, 9 lost",
                pairs.statistics(side, 0.01)["sentence"],
            )
