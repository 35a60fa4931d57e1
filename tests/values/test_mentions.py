"""What the finders have in common: offsets, locales, and outside data."""

import os
import random
import unittest
from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from src.plumbing.errors import InputError
from src.values.currencies import find_currencies
from src.values.dates import find_dates
from src.values.fractions import find_fractions
from src.values.locales import Locale, check_locale
from src.values.numbers import find_numbers
from src.values.partial_dates import find_partial_dates
from src.values.times import find_times
from tests.helpers.support import read_jsonl

FINDERS = (find_numbers, find_dates, find_currencies)
WITHOUT_LOCALE = (find_times, find_fractions, find_partial_dates)
OUTSIDE = os.environ.get("EXTRACTLAB_TEST_DATA")


class Offsets(unittest.TestCase):
    def test_mentions_quote_any_text_in_order(self):
        rng = random.Random(4)
        words = """0 1 05 12 250 2024 1.727 9,50 $ € USD zł gr RM euros cent mille vingt et un half
            a million and point May mars IV k h tel % CR TEUR MM minus 万 億 円 五 十 時 月 日
            pm noon th İ ß ﬁ ½ 😀 \u0301 \u200b \ud800 \0"""
        pieces = [*words.split(), *" " * 16, *".,-/:'()+\n\u00a0"]
        seen = 0
        for _ in range(2000):
            text = "".join(rng.choices(pieces, k=rng.randint(0, 14)))
            locale = rng.choice([None, "fr", "en-US"])
            for find in FINDERS + WITHOUT_LOCALE:
                found = find(text, locale) if find in FINDERS else find(text)
                seen += len(found)
                for each in found:
                    self.assertTrue(each.text and each.readings, repr(text))
                    self.assertEqual(text[each.start : each.end], each.text, repr(text))
                for first, second in pairwise(found):
                    self.assertLessEqual(first.end, second.start, repr(text))
        self.assertGreater(seen, 1000)

    def test_unseen_characters_do_not_move_offsets(self):
        text = "\ufeffE\u0301che\u0301ance İ\u200b: 1\u200b250,00 €"
        (amount,) = find_numbers(text)
        self.assertEqual((amount.start, amount.readings), (text.index("1"), (1250,)))

    def test_endless_digits_are_no_value(self):
        for text in (
            "9" * 50_000,
            "1," * 25_000,
            "1-" * 25_000,
            "1'" * 25_000,
            "1." + "0" * 50_000,
        ):
            self.assertEqual([find(text) for find in FINDERS + WITHOUT_LOCALE], [[]] * 6)


class Locales(unittest.TestCase):
    def test_what_a_tag_settles(self):
        cases = {
            "en-GB": Locale(".", "dmy"),
            "en_gb.UTF-8": Locale(".", "dmy"),
            "en": Locale("."),
            "en-US": Locale(".", "mdy", "USD"),
            "fr": Locale(",", "dmy"),
            "fr-CA": Locale(",", None, "CAD"),
            "de-CH": Locale(".", "dmy", "CHF"),
            "zh-Hans-CN": Locale(".", "ymd", "CNY"),
        }
        self.assertEqual({tag: check_locale(tag) for tag in cases}, cases)

    def test_an_unusable_tag_is_refused_by_name(self):
        for tag in ("", "english", "xx", "en-UK"):
            for find in FINDERS:
                with self.assertRaisesRegex(InputError, repr(tag)):
                    find("no values here", tag)


def outcomes(name, find, convert):
    """How often the first mention has the label's readings, is absent, or has others."""
    counts = Counter()
    for row in read_jsonl(Path(OUTSIDE, name)):
        labels = row.get("ambiguous") or [row["value"]]
        expected = {convert(str(label)) for label in labels if label is not None}
        found = {reading for first in find(row["text"], None)[:1] for reading in first.readings}
        miss = "missed" if not found else "narrower" if found < expected else "wrong"
        counts["right" if found == expected else miss] += 1
    return counts


@unittest.skipUnless(OUTSIDE, "EXTRACTLAB_TEST_DATA does not name the outside data")
class OutsideData(unittest.TestCase):
    def test_few_are_missed_or_wrong(self):
        for name, find, convert in (
            ("amounts.jsonl", find_numbers, Decimal),
            ("amounts_written.jsonl", find_numbers, Decimal),
            ("dates.jsonl", find_dates, date.fromisoformat),
        ):
            with self.subTest(name):
                counts = outcomes(name, find, convert)
                print(name, dict(counts))
                self.assertGreaterEqual(counts["right"], 0.95 * counts.total())
                self.assertLessEqual(counts["wrong"], 0.02 * counts.total())
