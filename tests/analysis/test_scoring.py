import json
import unittest
from dataclasses import replace

from src.analysis.kinds import Kinds
from src.analysis.metrics import Tally
from src.analysis.scoring import Scorer
from src.records import Document, Row
from src.tasks.task import Task
from src.tasks.taskfile import load_task
from tests.helpers.analysis_runs import ORDERS, answer, order, spoken

LABEL = {"categorie": "facturation", "priorite": "basse", "montant": 1}
TICKETS = Scorer(load_task("tickets"))


def ticket(raw=None, **changes):
    row = Row("t", "free", LABEL, raw or json.dumps(LABEL), finish_reason="stop")
    return TICKETS.score(replace(row, **changes))


class R4(unittest.TestCase):
    def test_worked_example(self):
        wrong = json.dumps(LABEL | {"montant": 2})
        figures = Tally([ticket(), ticket(), ticket(wrong), ticket("{")]).metrics()
        self.assertEqual(figures["field_accuracy"], 8 / 12)
        self.assertEqual((figures["exact"], figures["valid"], figures["n"]), (0.5, 0.75, 4))

    def test_a_perfect_object_is_exact_only_with_a_normal_ending(self):
        for changes, reason in (
            ({"finish_reason": "length"}, "truncated"),
            ({"finish_reason": None}, "unfinished"),
            ({"error": "timed out"}, "error"),
        ):
            scored = ticket(**changes)
            self.assertEqual((scored.loud, scored.outcome, scored.exact), (reason, "loud", False))
            self.assertEqual(scored.fields_correct, 3)

    def test_a_failed_call_stays_in_the_denominator(self):
        figures = Tally(
            [ticket(), TICKETS.score(Row("u", "free", LABEL, error="timed out"))]
        ).metrics()
        self.assertEqual([figures[k] for k in ("valid", "field_accuracy", "exact")], [0.5] * 3)
        self.assertEqual(figures["errors"], 1)

    def test_fields_count_in_an_invalid_object(self):
        for extra, right in (({"montant": 1.0}, 2), ({"montant": True}, 2), ({"note": 1}, 3)):
            scored = ticket(json.dumps(LABEL | extra))
            self.assertEqual((scored.loud, scored.fields_correct), ("invalid", right))
            self.assertEqual(sum(field.correct for field in scored.fields), right)

    def test_null_and_a_list_decode(self):
        for raw in ("null", "[]"):
            self.assertEqual((ticket(raw).parseable, ticket(raw).loud), (True, "invalid"))

    def test_derived_is_what_is_scored(self):
        self.assertTrue(ticket('{"montant": "un"}', mode="grounded", derived=LABEL).exact)
        self.assertFalse(ticket(mode="grounded", error="no candidate").parseable)
        self.assertTrue(TICKETS.score(Row("t", "rules", LABEL, derived=LABEL)).exact)

    def test_any_mode_is_scored_on_derived_if_it_has_one(self):
        self.assertTrue(ticket("```", mode="my-repair", derived=LABEL).exact)
        self.assertEqual(ticket("```", mode="my-repair").loud, "undecodable")
        self.assertTrue(TICKETS.score(Row("t", "claimed", LABEL, json.dumps(LABEL))).exact)

    def test_a_repaired_cut_is_silent_if_wrong_and_never_exact(self):
        cut = {"mode": "repaired", "finish_reason": "length"}
        wrong = ticket('{"montant": 1', derived=LABEL | {"priorite": None}, **cut)
        right = ticket('{"montant": 1', derived=LABEL, **cut)
        self.assertEqual((wrong.outcome, right.outcome), ("silent", "loud"))
        figures = Tally([wrong, right]).metrics()
        self.assertEqual((figures["truncated"], figures["exact"]), (2, 0))

    def test_a_fence_is_counted_and_never_stripped(self):
        fenced = ticket(f"```json\n{json.dumps(LABEL)}\n```")
        self.assertEqual((fenced.fenced, fenced.loud), (True, "undecodable"))
        tokens = spoken(fenced.row, "```json\n", json.dumps(LABEL), "```").tokens
        self.assertTrue(ticket(tokens=tokens).fenced)
        self.assertFalse(ticket('{"a": "```"}').fenced)

    def test_without_a_label_there_is_no_accuracy(self):
        figures = Tally([ticket(expected=None), ticket("{", expected=None)]).metrics()
        self.assertEqual(
            [figures[k] for k in ("valid", "field_accuracy", "exact")], [0.5, None, None]
        )


class Nested(unittest.TestCase):
    ITEM = {"type": "object", "properties": {"price": {"type": "number"}}}
    PROPERTIES = {
        "name": {"type": "string"},
        "note": {"type": ["string", "null"]},
        "items": {"type": "array", "items": ITEM},
        "tags": {"type": "array"},
    }
    LABEL = {"name": "A  B", "items": [{"price": 1}, {"price": 2}], "tags": ["x"]}

    def score(self, label=None, **changes):
        task = Task("n", {"type": "object", "properties": self.PROPERTIES}, "")
        raw = json.dumps(self.LABEL | changes)
        return Scorer(task).score(Row("n", "free", self.LABEL | (label or {}), raw, None, "stop"))

    def test_numbers_by_value_and_strings_without_runs_of_space(self):
        self.assertTrue(self.score(name="A\nB", items=[{"price": 1.0}, {"price": 2}]).exact)

    def test_items_go_by_position(self):
        scored = self.score(items=[{"price": 2}, {"price": 1}])
        self.assertEqual([field.path for field in scored.wrong], ["items.0.price", "items.1.price"])

    def test_anything_extra_is_not_exact(self):
        items = self.LABEL["items"]
        for changes in (
            {"items": [*items, {"price": 3}]},
            {"items": [*items, {}]},
            {"tags": ["x", "y"]},
            {"tags": ["x", None]},
            {"note": "invented"},
        ):
            scored = self.score(**changes)
            self.assertEqual((scored.outcome, scored.fields_correct), ("silent", 4), changes)

    def test_an_empty_list_is_one_leaf(self):
        self.assertTrue(self.score({"items": []}, items=[]).exact)
        self.assertFalse(self.score({"items": []}).exact)
        self.assertEqual(len(self.score(items=[]).wrong), 2)

    def test_an_optional_key_left_out_says_null(self):
        self.assertTrue(self.score({"note": None}).exact)
        self.assertTrue(self.score(note=None).exact)


class KindsOfMistake(unittest.TestCase):
    TEXT = "Order 4821 of 2 March 2024. Total: USD 11,113.79, or 1500 now. Due 15.04.2024."

    def kind(self, field, expected, actual):
        document = Document("k", self.TEXT, {"total": None, "due_date": None, field: expected})
        scored = Scorer(ORDERS).score(answer(document, "constrained", **{field: actual}), document)
        return Kinds(ORDERS).of(scored)

    def test_each_kind(self):
        for field, expected, actual, kind in (
            ("total", 11113.79, 11, "cut_at_separator"),
            ("total", 11113.79, 11113, "cut_at_separator"),
            ("total", 11113.79, 111, "other"),
            ("total", 1500, 1, "other"),
            ("total", 11113.79, 4821, "other_value_in_text"),
            ("total", None, 4821, "other_value_in_text"),
            ("total", 11113.79, 77, "copied_from_example"),
            ("total", None, 9, "invented"),
            ("total", 11113.79, None, "null_where_stated"),
            ("total", 11113.79, "11,113.79", "wrong_form"),
            ("total", None, "null", "wrong_form"),
            ("due_date", "2024-04-15", "15.04.2024", "wrong_form"),
            ("due_date", "2024-04-15", "2024-03-02", "other_value_in_text"),
            ("due_date", "2024-04-15", "1504-20-24", "impossible_date"),
            ("due_date", None, "2020-05-06", "copied_from_example"),
        ):
            self.assertEqual(self.kind(field, expected, actual), {field: kind}, actual)

    def test_a_missing_key_and_an_unreadable_answer(self):
        document = order(0)
        for raw, kinds in (('{"total": 1100}', {"due_date": "left_out"}), ("{", {})):
            scored = Scorer(ORDERS).score(replace(answer(document, "free"), raw=raw), document)
            self.assertEqual(Kinds(ORDERS).of(scored), kinds)
