import unittest

from src.evidence import REASONS
from src.extraction.results import doubts_in_words


class DoubtsInWords(unittest.TestCase):
    def test_a_reason_is_said_once_after_its_fields(self):
        reasons = {"total": "ambiguous", "name": "fragment", "lines.0.price": "ambiguous"}
        self.assertEqual(
            doubts_in_words(reasons),
            [
                f"total; lines, item 1, price: {REASONS['ambiguous']}",
                f"name: {REASONS['fragment']}",
            ],
        )

    def test_many_fields_are_counted(self):
        (sentence,) = doubts_in_words(dict.fromkeys("abcdefgh", "check_original"))
        self.assertTrue(sentence.startswith("a; b; c; d; e and 3 more: "))
