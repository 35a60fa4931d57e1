"""Which examples each reading is shown, and the search for the nearest ones."""

import json
import unittest
from random import Random

from src.extraction.reading.nearest import TextIndex
from src.extraction.reading.prompts import Prompts
from src.tasks.examples import taught
from src.tasks.task import Example
from src.tasks.taskfile import load_task, task_from_mapping
from tests.helpers.stand_in import StandIn, obedient
from tests.helpers.support import FolderCase, write_jsonl

SCHEMA = {
    "type": "object",
    "properties": {"shop": {"type": "string"}, "note": {"type": "string"}},
    "required": ["shop"],
}
TASK = task_from_mapping(SCHEMA, "receipts")


def shop(number):
    return "".join(Random(number).choices("abcdefghijklmnopqrstuvwxyz", k=12))


def receipt(number, total=5):
    return Example(f"{shop(number)} Ltd\nTotal: {total}.00\nThank you", {"shop": shop(number)})


class Nearest(unittest.TestCase):
    def test_a_senders_text_is_found_among_thousands_whatever_its_figures(self):
        index = TextIndex([receipt(number).text for number in range(3000)])
        for number in Random(3).sample(range(3000), 30):
            self.assertEqual(index.nearest(receipt(number, total=8127).text)[0], number)

    def test_japanese_is_matched_on_pairs_of_characters(self):
        self.assertEqual(TextIndex(["大阪の天気", "東京で会議"]).nearest("明日は東京へ"), [1])

    def test_texts_with_nothing_in_common_are_not_near(self):
        self.assertEqual(TextIndex(["", "apples"]).nearest("zzz"), [])
        self.assertEqual(TextIndex([]).nearest("apples"), [])


class Examples(unittest.TestCase):
    def test_one_correction_is_shown_last_for_that_senders_next_document(self):
        task = taught(TASK, map(receipt, range(200)), picked=[receipt(777)])
        nearest = Prompts(task).nearest(receipt(777, total=31).text)
        self.assertEqual(nearest[-1].text, receipt(777).text)

    def test_a_correction_does_not_change_what_other_modes_are_shown(self):
        before = taught(TASK, map(receipt, range(200)))
        after = taught(TASK, map(receipt, range(200)), picked=[receipt(777)])
        self.assertEqual(after.shown_examples, before.shown_examples)

    def test_a_correction_replaces_the_label_that_its_text_had_among_the_examples(self):
        task = taught(TASK, map(receipt, range(200)))
        for old in (task.shown_examples[-1], task.examples[-1]):
            corrected = taught(task, [], picked=[Example(old.text, {"shop": "mended"})])
            prompts = Prompts(corrected)
            shown = (*prompts.shared.examples, *prompts.nearest(old.text.replace("5.00", "9.00")))
            labels = [each.values["shop"] for each in shown if each.text == old.text]
            self.assertEqual(labels, ["mended"])
            self.assertEqual(corrected.evidence_inputs, task.evidence_inputs)

    def test_a_few_corrections_are_all_shared(self):
        prompts = Prompts(taught(TASK, [], picked=map(receipt, range(5))))
        self.assertEqual((len(prompts.shared.examples), prompts.nearest(receipt(1).text)), (5, ()))

    def test_no_document_meets_its_own_label(self):
        prompts = Prompts(taught(TASK, map(receipt, range(100))))
        for number in range(100):
            text = receipt(number).text.upper()
            shown = (*prompts.shared_for(text).examples, *prompts.nearest(text))
            self.assertGreater(len(shown), 10)
            self.assertNotIn(shop(number), [example.values["shop"] for example in shown])

    def test_every_key_is_shown_and_some_examples_are_in_reverse(self):
        shown = Prompts(taught(TASK, map(receipt, range(6)))).shared.examples
        orders = [tuple(example.values) for example in shown]
        self.assertEqual((orders.count(("note", "shop")), orders[-1]), (2, ("shop", "note")))

    def test_a_tasks_own_examples_give_way_to_a_short_context(self):
        task = load_task("tickets")
        texts = [example.text for example in task.grounded_examples]
        self.assertEqual([each.text for each in Prompts(task).shared.examples], texts)
        few = [each.text for each in Prompts(task, context=512).shared.examples]
        self.assertTrue(0 < len(few) < len(texts))
        self.assertEqual(few, texts[-len(few) :])


class TwoReadings(FolderCase):
    def test_only_the_first_reading_sees_the_nearest_examples(self):
        examples = [receipt(number) for number in range(200)]
        shared = {each.text for each in Prompts(taught(TASK, examples)).shared.examples}
        number = next(n for n, example in enumerate(examples) if example.text not in shared)
        (self.folder / "s.json").write_text(json.dumps(SCHEMA), encoding="utf-8")
        labelled = [{"text": each.text, "expected": each.values} for each in examples]
        with StandIn(obedient) as server:
            self.succeed(
                *("generate", "--modes", "grounded", "--endpoint", server.url),
                *("--schema", self.folder / "s.json"),
                *("--examples", write_jsonl(self.folder / "e.jsonl", labelled)),
                *(
                    "--data",
                    write_jsonl(self.folder / "d.jsonl", [{"text": receipt(number, 9).text}]),
                ),
            )
        first, second = ([turn["content"] for turn in call["messages"]] for call in server.counted)
        self.assertEqual(first[-3], examples[number].text)
        self.assertEqual(set(second[1:-1:2]), shared)
