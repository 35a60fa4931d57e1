"""Which loud failures had the right values, and how an unreadable answer is explained."""

import random
import unittest
from dataclasses import replace

from src.analysis.evaluation import evaluate
from src.analysis.form import only_form_is_wrong
from src.analysis.scoring import Scorer
from src.commands.saved import open_run
from src.plumbing.paths import RECORDED
from src.records import Row
from src.report.document import why_unreadable
from tests.helpers.analysis_runs import ORDERS

LABEL = {"total": 11113.79, "due_date": "2024-03-15"}


def only_form(raw, label=LABEL, finish_reason="stop", task=ORDERS):
    return only_form_is_wrong(Scorer(task).score(Row("a", "free", label, raw, None, finish_reason)))


class OnlyForm(unittest.TestCase):
    def test_right_values_in_another_form(self):
        for raw in (
            '{"sum": 11113.79, "pay_by": "2024-03-15"}',
            '{"Due Date": "15 March 2024", "TOTAL": "11113.79"}',
            'Here:\n```json\n{"total": 11,113.79, "due_date": "2024-03-15",}\n```',
            '{"order": {"total": 11113.79, "due_date": "2024-03-15"}}',
            '{"total": 11113.79, "due_date": "2024-03-15", "note": "thanks"}',
            "{'total': 11113.79, 'due_date': '2024-03-15'}",
            "{total: 11113.79, due_date: '2024-03-15'}",
        ):
            self.assertTrue(only_form(raw), raw)
        self.assertTrue(only_form('{"total": 5}', {"total": 5, "due_date": None}))

    def test_a_wrong_value_is_never_put_down_to_form(self):
        for raw in (
            '{"sum": 11, "pay_by": "2024-03-15"}',
            '{"sum": 11113.79}',
            '{"total": "11113.79 or 5", "due_date": "2024-03-15"}',
            '{"total": 5, "sum": 11113.79, "due_date": "2024-03-15"}',
            '{"total": 11113.79, "due_date": "2024-03-15"}',
            "I cannot tell.",
        ):
            self.assertFalse(only_form(raw), raw)
        self.assertFalse(only_form('{"total": 5, "x": "May"}', {"total": 5, "due_date": None}))
        self.assertFalse(only_form('{"sum": 11113.79, "by": "2024-03-15"', LABEL, "length"))

    def test_swapped_values_and_extra_items_are_wrong(self):
        task = replace(ORDERS, schema={"type": "object"})
        self.assertFalse(only_form('```{"x": 2, "y": 1}', {"net": 1, "tax": 2}, task=task))
        self.assertFalse(only_form('```{"items": [1, 2]}', {"items": [1]}, task=task))

    def test_granites_free_answers_are_right_under_other_keys(self):
        folder = RECORDED / "tickets-granite-3.3-2b"
        figures = evaluate(open_run(folder, modes=["free", "constrained"]))
        self.assertEqual(figures["false"]["only_form"], 73)
        self.assertEqual(figures["true"]["against"]["free"]["gained_by_form"], 70)


class Unreadable(unittest.TestCase):
    def test_each_common_fault_has_plain_words(self):
        for raw, words in {
            "": "empty",
            '```json\n{"a": 1}\n```': "Markdown fence",
            'Sure: {"a": 1}': "words come before",
            '{"a": 1} Done.': "more text follows",
            '{"a": 1,}': "comma comes before",
            "[1, 2, ]": "comma comes before",
            "{'a': 1}": "single quotes",
            '{"a": 1,951}': "a number has",
            '{"a": "x': "ends before",
            '{"a": 1, "a": 2}': "duplicate key",
            '{"a": None}': 'cannot go on with "None}"',
        }.items():
            self.assertIn(words, why_unreadable(raw), raw)
        self.assertIsNone(why_unreadable("[]"))

    def test_any_text_is_survived(self):
        chance = random.Random(3)
        for _ in range(1000):
            raw = "{" + "".join(
                chance.choices(['"a":', *"{}[]\",:\\ 1'\n"], k=chance.randrange(12))
            )
            self.assertFalse(only_form(raw), raw)
            self.assertNotEqual(why_unreadable(raw), "")
