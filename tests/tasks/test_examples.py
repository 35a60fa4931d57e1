"""--examples: which are shown, and that no text meets its own label."""

import json
import unittest
from dataclasses import replace
from random import Random

from src.tasks.examples import PROMPT_TOKENS, Variants, taught
from src.tasks.task import Example, Task
from src.tasks.taskfile import load_task, task_from_mapping
from tests.helpers.stand_in import StandIn, envelope, obedient
from tests.helpers.support import FolderCase, run_cli, write_jsonl

SCHEMA = {
    "type": "object",
    "properties": {"total": {"type": "number"}, "note": {"type": "string"}},
    "required": ["total"],
}
TASK = task_from_mapping(SCHEMA, "bills")


def bill(number):
    return Example(f"Bill\nTotal: {number}.00", {"total": number})


def copying(call):
    """Answers with the figure in the text."""
    call.send(envelope(json.dumps({"total": float(call.text.split()[-1])})))


class Choosing(unittest.TestCase):
    def test_the_choice_does_not_depend_on_the_order_of_the_file(self):
        examples = [bill(n) for n in range(300)]
        first = taught(TASK, examples)
        Random(1).shuffle(examples)
        self.assertEqual(taught(TASK, [*examples, *examples]), first)
        self.assertEqual(Task.from_json(json.loads(json.dumps(first.to_json()))), first)

    def test_a_text_that_a_task_shows_twice_meets_neither_copy(self):
        task = replace(TASK, examples=(bill(1), bill(1), bill(2)))
        self.assertEqual(Variants(task).for_text(bill(1).text).examples, (bill(2),))

    def test_a_rare_kind_is_shown(self):
        padding = " word" * 100
        rare = Example(f"Total: 1.00. Note: fragile{padding}", {"note": "fragile", "total": 1})
        common = [Example(bill(n).text + padding, {"total": n}) for n in range(30)]
        shown = taught(TASK, [*common, rare]).shown_examples
        self.assertLess(len(shown), 20)
        self.assertIn('{"total": 1, "note": "fragile"}', [example.answer for example in shown])

    def test_a_long_example_keeps_the_sentences_with_its_values(self):
        filler = "Nothing of note happens here. " * PROMPT_TOKENS
        long = Example(f"Bill. {filler}The total is 815. {filler}", {"total": 815})
        task = taught(TASK, [long])
        self.assertLess(len(task.examples[0].text), len(filler) / 10)
        self.assertIn("The total is 815.", task.examples[0].text)
        self.assertEqual(Variants(task).for_text(long.text).examples, ())


class GroundedExamples(FolderCase):
    def test_only_grounded_is_shown_them_and_never_with_their_own_text(self):
        own = load_task("tickets").grounded_examples
        texts = {"new": "Une question.", "same": own[1].text.upper()}
        data = write_jsonl(
            self.folder / "d.jsonl", [{"id": k, "text": t} for k, t in texts.items()]
        )
        with StandIn(obedient) as server:
            modes = ("--modes", "constrained,grounded")
            self.succeed("generate", "--data", data, *modes, "--endpoint", server.url)
        turns = {text: [] for text in texts.values()}
        for call in server.counted:
            turns[call["messages"][-1]["content"]].append(len(call["messages"]))
        with_examples = 2 + 2 * len(own)
        self.assertEqual(turns[texts["new"]], [2, with_examples, with_examples])
        self.assertEqual(turns[texts["same"]], [2, with_examples - 2, with_examples - 2])


class Running(FolderCase):
    def setUp(self):
        super().setUp()
        (self.folder / "s.json").write_text(json.dumps(SCHEMA))
        self.server = self.enterContext(StandIn(copying, obedient))

    def words(self, data, examples):
        rows = [
            [{"text": bill(n).text, "expected": bill(n).values} for n in numbers]
            for numbers in (data, examples)
        ]
        return (
            *("--schema", self.folder / "s.json", "--endpoint", self.server.url),
            *("--data", write_jsonl(self.folder / "d.jsonl", rows[0])),
            *("--examples", write_jsonl(self.folder / "e.jsonl", rows[1])),
        )

    def test_no_document_is_shown_its_own_label(self):
        self.succeed("generate", *self.words(range(9), range(6)), "--modes", "constrained,grounded")
        self.assertEqual(len(self.server.counted), 27)
        for body in self.server.counted:
            *shown, text = (turn["content"] for turn in body["messages"][1::2])
            self.assertNotIn(text, shown)
            self.assertIn(len(shown), (3, 5, 6))

    def test_examples_are_part_of_the_identity(self):
        for examples, sent in ((range(3), 1), (range(3), 1), (range(1, 4), 2)):
            self.succeed("generate", *self.words([9], examples), "--modes", "constrained")
            self.assertEqual(len(self.server.counted), sent)

    def test_examples_need_labels(self):
        words = self.words([1], [2])
        write_jsonl(self.folder / "e.jsonl", [{"text": "Total: 2"}])
        ran = run_cli("extract", *words, "--out", self.out)
        self.assertEqual(ran.status, 2)
        self.assertIn("e.jsonl has no labels", ran.err)
