"""How readings, places and the schema make a verdict."""

import doctest
import random
import unicodedata
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

from src.evidence import REASONS, Reader, Span, Support
from src.evidence.field_settings import FieldSettings
from src.plumbing.errors import InputError
from src.plumbing.paths import CONFIGS
from src.tasks.task import Task
from src.tasks.taskfile import load_task
from tests.helpers.evidence import (
    DATE,
    FLAG,
    NUMBER,
    TEXT,
    doubts,
    one_of,
    reader_of,
    rows_of,
    sure,
)


class Readings(unittest.TestCase):
    reader = reader_of({"weight": NUMBER})

    def check(self, support, value=31, **options):
        return self.reader.verify("Pesa 31 kilos.", {"weight": value}, support, **options).fields[
            "weight"
        ]

    def test_agreement_probability_and_a_place_pass_in_any_language(self):
        check = self.check({"weight": Support(True, 0.95)})
        self.assertEqual(check, ("supported", Span(5, 7, "31"), 0.95))
        self.assertEqual(
            check.to_json(),
            {
                "reason": "supported",
                "evidence": {"start": 5, "end": 7, "text": "31"},
                "passed": True,
                "confidence": 0.95,
            },
        )

    def test_the_threshold_is_named_only_when_it_is_the_sole_obstacle(self):
        for support, value, reason, confidence in (
            (Support(True, 0.5), 31, "improbable", 0.5),
            (Support(False, 0.5), 31, "readings_differ", 0.0),
            (Support(False, 0.5), 13, "not_in_text", 0.0),
        ):
            check = self.check({"weight": support}, value)
            self.assertEqual((check.reason, check.confidence), (reason, confidence))
            self.assertFalse(check.passed)

    def test_agreement_alone_counts_with_no_probability_or_no_threshold(self):
        self.assertTrue(self.check({"weight": Support(True, None)}).passed)
        self.assertTrue(self.check({"weight": Support(True, 0.1)}, threshold=None).passed)
        self.assertFalse(self.check({"weight": Support(False, None)}, threshold=None).passed)

    def test_a_value_that_the_readings_omit_does_not_pass(self):
        self.assertEqual(self.check({}).reason, "readings_differ")

    def test_choices_and_nulls_rest_on_the_readings(self):
        reader = reader_of({"pet": one_of("dog", "cat"), "chipped": FLAG, "born": DATE})
        values = {"pet": "dog", "chipped": True, "born": None}
        checks = reader.verify("A Labrador with a chip.", values, sure(values)).fields
        self.assertEqual([c.reason for c in checks.values()], ["implied", "implied", "absent"])
        self.assertEqual(len(doubts(reader.verify("A Labrador with a chip.", values))), 3)

    def test_a_doubtful_length_makes_the_document_doubtful(self):
        reader, values = reader_of({"pets": rows_of(name=TEXT)}), {"pets": [{"name": "Rex"}]}
        for length, expected in (
            (Support(True, 0.99), {}),
            (Support(True, 0.4), {"pets": "improbable"}),
            (Support(False), {"pets": "readings_differ"}),
        ):
            verified = reader.verify("Rex and Tom", values, sure(values) | {"pets": length})
            self.assertEqual(doubts(verified), expected)
            self.assertEqual(verified.verdict, "review" if expected else "accept")

    def test_a_key_that_is_left_out_is_checked_like_null(self):
        reader = reader_of({"buyer": {"type": "object", "properties": {"city": TEXT}}})
        support = {"buyer": Support(True, 1.0)}
        self.assertEqual(reader.verify("Hello", {}, support).verdict, "accept")
        self.assertEqual(
            doubts(reader.verify("City: Lyon", {}, support)), {"buyer.city": "missed_value"}
        )

    def test_a_list_at_the_top_level(self):
        reader = Reader(Task("test", {"type": "array", "items": {"type": "string"}}, ""))
        values = ["Rex", "Bob"]
        verified = reader.verify("Rex and Tom", values, sure(values) | {"": Support(False)})
        self.assertEqual(doubts(verified), {"1": "not_in_text", "": "readings_differ"})

    def test_a_free_judgement_is_unchecked_and_a_choice_needs_its_readings(self):
        tables = {"summary": {"judgement": True}, "mood": {"judgement": True}}
        reader = reader_of({"summary": TEXT, "mood": one_of("glad", "cross")}, fields=tables)
        values = {"summary": "A complaint", "mood": "cross"}
        self.assertEqual(reader.verify("Never again!", values).verdict, "accept")
        self.assertEqual(
            doubts(reader.verify("Never again!", values, {})), {"mood": "readings_differ"}
        )


class Breaches(unittest.TestCase):
    reader = Reader(load_task("tickets"))

    def test_what_is_no_object_fails(self):
        for values in (None, [], "{}"):
            verified = self.reader.verify("Montant : 1.", values)
            self.assertEqual(verified.verdict, "failed")
            self.assertEqual(set(doubts(verified).values()), {"not_an_object"})

    def test_each_breach_is_named_and_the_other_fields_are_still_checked(self):
        verified = self.reader.verify("Montant : 1.", {"categorie": "vente", "montant": 1})
        self.assertEqual(verified.verdict, "failed")
        self.assertEqual(
            doubts(verified), {"categorie": "breaks_schema", "priorite": "missing_key"}
        )
        self.assertEqual(verified.fields["montant"].reason, "supported")

    def test_tickets_take_neither_true_nor_a_float_for_one(self):
        for one in (True, 1.0):
            values = {"categorie": None, "priorite": None, "montant": one}
            verified = self.reader.verify("Montant : 1.", values)
            self.assertEqual(doubts(verified), {"montant": "breaks_schema"})

    def test_mistakes_in_a_fields_table_are_named(self):
        for table, message in (
            ({"cuse": ["sum"]}, "cues"),
            ({"cues": "sum"}, "must be a list"),
            ({"synonyms": {"a": ["b"]}}, "only an enum"),
            ({"kind": "date"}, "only a string"),
        ):
            with self.assertRaisesRegex(InputError, message):
                reader_of({"total": NUMBER}, fields={"total": table})


class AnyText(unittest.TestCase):
    reader = Reader(load_task("tickets"))
    text = "Catégorie : technique.\nPriorité : haute.\nMontant : 1 260."

    def test_how_a_file_was_saved_changes_nothing(self):
        values = {"categorie": "technique", "priorite": "haute", "montant": 1260}
        for text in (
            unicodedata.normalize("NFD", self.text),
            self.text.replace("\n", "\r\n"),
            self.text.replace(" ", "\u00a0"),
            f"\ufeff{self.text.upper()}",
        ):
            verified = self.reader.verify(text, values)
            self.assertEqual(verified.verdict, "accept", text)
            start, end, quoted = verified.fields["montant"].evidence
            self.assertEqual(text[start:end].split(), ["1", "260"])
            self.assertEqual(text[start:end], quoted)

    def test_shuffled_words_give_known_reasons_and_true_spans(self):
        spaced = """Total : Item Price | 1,250.00 -5 € 3/4 or not > ~~ Due date 03/04/2025 Nov 28
            Acme Ltd A-17 yes red 合計 é \u200b ( ) 10:20 ?"""
        pieces = [*spaced.split(), "\n", "\n", "\t"]
        properties = {"total": NUMBER, "due_date": DATE, "company": TEXT, "order_id": TEXT}
        reader = reader_of(
            properties | {"colour": one_of("red"), "items": rows_of(name=TEXT, price=NUMBER)}
        )
        dice = random.Random(3)
        for _ in range(300):
            text = " ".join(dice.choices(pieces, k=dice.randrange(30)))
            values = reader.rules(text)
            for support in (None, sure(values)):
                for reason, span, _ in reader.verify(text, values, support).fields.values():
                    self.assertIn(reason, REASONS)
                    self.assertTrue(span is None or text[span.start : span.end] == span.text)

    def test_threads_share_a_reader(self):
        texts = [f"Montant : {n}." for n in range(100)] * 2
        with ThreadPoolExecutor(8) as pool:
            amounts = [values["montant"] for values in pool.map(self.reader.rules, texts)]
        self.assertEqual(amounts, [*range(100)] * 2)

    def test_four_hundred_fields_each_find_their_own_label(self):
        values = {f"field_{n}": n + 0.5 for n in range(400)}
        reader = reader_of(dict.fromkeys(values, NUMBER))
        text = "\n".join(f"Field {n}: {n}.50" for n in range(400))
        self.assertEqual(reader.rules(text), values)
        swapped = values | {"field_7": 8.5}
        self.assertEqual(doubts(reader.verify(text, swapped)), {"field_7": "wrong_role"})


class Manual(unittest.TestCase):
    def test_its_session_gives_the_output_shown(self):
        page = (CONFIGS.parent / "docs" / "evidence.md").read_text("utf-8").replace("```", "")
        session = doctest.DocTestParser().get_doctest(page, {}, "evidence.md", None, 0)
        self.assertEqual(tuple(doctest.DocTestRunner().run(session)), (0, 3))

    def test_it_lists_every_reason_and_key(self):
        page = (CONFIGS.parent / "docs" / "evidence.md").read_text("utf-8")
        for name in (*REASONS, *(key.name for key in fields(FieldSettings))):
            self.assertIn(f"| `{name}` |", page)
