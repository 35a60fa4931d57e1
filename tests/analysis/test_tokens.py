import json
import random
import unittest
from dataclasses import replace

from src.analysis.scoring import Scorer
from src.analysis.tokens import attributions, confidence, tokens_of
from src.plumbing.paths import RECORDED
from src.records import read_run
from src.schema.fields import leaves
from src.schema.spans import value_spans
from tests.helpers.analysis_runs import ORDERS, answer, order, spoken

ROW = replace(answer(order(0), "constrained"), expected={"total": 11113.79, "due_date": None})
START, MIDDLE, END = '{"total":', ' "due_date":', (" null", "}")


def spelled(text):
    return {path: text[start:end] for path, (start, end) in value_spans(text).items()}


def chosen(*pieces, task=ORDERS, free=None, **changes):
    row = replace(spoken(ROW, *pieces), **changes)
    return attributions(task, Scorer(task).score(row), free and replace(ROW, raw=free))


class Spans(unittest.TestCase):
    def random_value(self, chance, depth):
        def word():
            return "".join(chance.choices('ab ,:"{}[]\\\né', k=chance.randrange(5)))

        if depth and chance.random() < 0.5:
            parts = [self.random_value(chance, depth - 1) for _ in range(chance.randint(1, 3))]
            return parts if chance.random() < 0.5 else {word(): part for part in parts}
        return chance.choice([word(), None, True, -1.5e-9, chance.randrange(999)])

    def test_every_leaf_of_any_object_is_found(self):
        chance = random.Random(1)
        for _ in range(300):
            value = {"x": self.random_value(chance, 3), "y": self.random_value(chance, 1)}
            text = json.dumps(value, indent=chance.choice([None, 1]), ensure_ascii=False)
            found = spelled(f"```json\n{text}\n```")
            self.assertEqual({k: json.loads(v) for k, v in found.items()}, leaves(value), text)

    def test_any_text_is_survived(self):
        chance = random.Random(2)
        for _ in range(1000):
            text = "{" + "".join(chance.choices(['"a":', *'{}[]",:\\ 1\n'], k=chance.randrange(20)))
            self.assertTrue(all(spelled(text).values()), text)
        self.assertEqual(spelled('{"a":' + "[" * 100_000), {})

    def test_an_amount_copied_as_printed_is_seen_whole(self):
        self.assertEqual(
            spelled('{"a": 11,113.79, "b": 1 951,01}'), {"a": "11,113.79", "b": "1 951,01"}
        )


class WhoChose(unittest.TestCase):
    def test_a_comma_that_the_model_meant_as_part_of_a_number_cuts_it(self):
        pieces = (START, " 11", ",", (MIDDLE, 0.01, "113"), *END)
        choice = chosen(*pieces, free='{"total": 11,113.79, "due_date": null}')["total"]
        self.assertEqual(choice.by, "ended")
        for part in ("11,113.79", "a comma ends a number", "'113'"):
            self.assertIn(part, choice.why)

    def test_an_override_inside_the_value(self):
        choice = chosen(START, (" 7", 0.02, " USD"), ",", MIDDLE, *END)["total"]
        self.assertEqual(choice.by, "grammar")
        self.assertIn("' USD'", choice.why)

    def test_a_value_that_the_grammar_ended(self):
        self.assertEqual(chosen(START, " 1", (",", 0.1, " 951"), MIDDLE, *END)["total"].by, "ended")

    def test_a_whole_value_is_not_called_cut(self):
        def by(value, wanted, label):
            pieces = (START, " 1,", MIDDLE, ' "', value, ('"', 0.3, wanted), "}")
            return chosen(*pieces, expected={"total": 1, "due_date": label})["due_date"].by

        self.assertEqual(by("facturation", " ou", "technique"), "model")
        self.assertEqual(by("Halden", " GmbH", "Halden GmbH"), "ended")
        self.assertEqual(chosen(START, " 7", (",", 0.1, " EUR"), MIDDLE, *END)["total"].by, "model")

    def test_a_held_back_line_break_is_given_to_its_own_token(self):
        run = read_run(RECORDED / "invoices-gpt2-medium")
        mended = 0
        for row in run.rows:
            texts = [token.text for token in tokens_of(row)]
            self.assertNotIn("", texts[:-1], row.id)
            self.assertEqual("".join(texts), row.raw, row.id)
            mended += any(not token.text for token in row.tokens[:-1])
        self.assertGreater(mended, 40)

    def test_a_quote_forced_in_place_of_null(self):
        pieces = (START, " 11113.79", ",", MIDDLE, (' "', 0.1, " null"), "2024-01-01", '"}')
        self.assertEqual(chosen(*pieces)["due_date"].by, "grammar")

    def test_a_line_break_that_the_server_reports_a_token_late(self):
        ended = (START, " 1", ("", 0.1, " 951"), "\n,", MIDDLE, *END)
        self.assertEqual(chosen(*ended)["total"].by, "ended")
        opened = (START, ("", 0.1, " USD"), "\n7", ",", MIDDLE, *END)
        self.assertEqual(chosen(*opened)["total"].by, "grammar")

    def test_layout_fences_and_the_ending_are_set_aside(self):
        pieces = ((START, 0.1, "Here"), ("7", 0.1, " 7"), (",", 0.1, "}"), MIDDLE, *END)
        self.assertEqual(chosen(*pieces, ("", 0.1, "More"))["total"].by, "model")

    def test_what_cannot_be_told(self):
        forced = (START, (" 7", 0.02, " 8"), ",", MIDDLE, *END)
        accented = (START, " 11113.79", ",", MIDDLE, ' "', "é", '"}')
        for choice, cause in (
            (chosen(*forced, tokens=None)["total"], "no token probabilities"),
            (chosen(*forced, task=replace(ORDERS, temperature=0.7))["total"], "Sampling"),
            (chosen(START, (" 7", None), ",", MIDDLE, *END)["total"], "part of this value"),
            (chosen(*accented, completion_tokens=8)["due_date"], "split"),
        ):
            self.assertEqual(choice.by, "unknown")
            self.assertIn(cause, choice.why)

    def test_a_value_that_a_repair_changed_is_not_put_down_to_the_model(self):
        derived = {"total": 11, "due_date": "2024-01-01"}
        row = replace(ROW, raw='{"total": 11,113.79, "due_date": "2024-01-01"}', derived=derived)
        found = attributions(ORDERS, Scorer(ORDERS).score(row), grammar=False)
        self.assertEqual((found["total"].by, found["due_date"].by), ("unknown", "model"))

    def test_confidence_is_of_the_value_alone(self):
        row = spoken(ROW, (START, 0.01), (" 1", 0.5), ("1", 0.5), (",", 0.01), MIDDLE, *END)
        self.assertAlmostEqual(confidence(row)["total"], 0.25)
        self.assertIsNone(confidence(ROW))


class OtherServers(unittest.TestCase):
    def test_no_forced_token_proves_nothing_if_probabilities_may_follow_the_grammar(self):
        row = spoken(ROW, START, " 11", ",", MIDDLE, *END)
        for before_grammar, chooser in ((True, "model"), (False, "unknown")):
            found = attributions(ORDERS, Scorer(ORDERS).score(row), before_grammar=before_grammar)
            self.assertEqual(found["total"].by, chooser)
