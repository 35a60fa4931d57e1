import json
import random
import unittest
from itertools import permutations

from src.analysis.assignment import MAX_EXACT_PAIRS, best_pairs
from src.analysis.scoring import Scorer
from src.records import Row
from src.tasks.task import Task
from tests.helpers.task_files import closed

NUMBERS = {"type": "array", "items": {"type": "integer"}}
LINE = {"properties": {"name": {"type": "string"}, "count": {}, "sizes": NUMBERS}}
SCHEMA = closed(lines={"type": "array", "items": LINE})


def scored(label, answer, unordered=("lines",)):
    row = Row("a", "free", {"lines": label}, json.dumps({"lines": answer}), finish_reason="stop")
    return Scorer(Task("t", SCHEMA, "", unordered=unordered)).score(row)


def faults(response):
    return [(field.path, field.actual, field.expected) for field in response.wrong]


def line(name, count):
    return {"name": name, "count": count}


class Unordered(unittest.TestCase):
    def test_order_counts_unless_the_task_says_otherwise(self):
        label = [line("a", 1), line("b", 2)]
        self.assertTrue(scored(label, label[::-1]).exact)
        self.assertEqual(scored(label, label[::-1], unordered=()).fields_correct, 0)

    def test_a_fault_is_named_by_the_answers_own_position(self):
        a, b, c = line("a", 1), line("b", 2), line("c", 3)
        self.assertEqual(faults(scored([a, b], [line("b", 9), a])), [("lines.0.count", 9, 2)])
        extra = [("lines.0.name", "c", None), ("lines.0.count", 3, None)]
        self.assertEqual(faults(scored([a], [c, a])), extra)
        missing = [("lines.1.name", None, "a"), ("lines.1.count", None, 1)]
        self.assertEqual(faults(scored([a, b], [b])), missing)

    def test_a_repeated_item_counts_each_time(self):
        a, b = line("a", 1), line("b", 2)
        self.assertEqual(scored([a, a, b], [b, a, b]).fields_correct, 4)

    def test_items_are_the_same_as_their_leaves_are(self):
        label = [line("a  b", None), line("c", 1), line("c", True)]
        self.assertTrue(scored(label, [line("c", True), line("c", 1.0), {"name": "a b"}]).exact)

    def test_an_inner_list_keeps_its_order_unless_it_is_named_too(self):
        label = [{"sizes": [1, 2]}, {"sizes": [3, 4]}]
        answer = [{"sizes": [4, 3]}, {"sizes": [1, 2]}]
        self.assertEqual(scored(label, answer).fields_correct, 2)
        self.assertTrue(scored(label, answer, ("lines", "lines.*.sizes")).exact)

    def test_an_answer_of_another_shape_is_scored_and_wrong(self):
        for answer in (None, [], {"0": line("a", 1)}, [[1], "a"]):
            self.assertFalse(scored([line("a", 1)], answer).exact)

    def test_a_long_shuffled_list_with_a_fault_in_every_item(self):
        label = [line(f"n{n}", n % 3) | {"sizes": [1]} for n in range(2000)]
        answer = [item | {"count": 7} for item in random.Random(17).sample(label, len(label))]
        self.assertGreater(len(label) ** 2, MAX_EXACT_PAIRS)
        self.assertEqual({path[-5:] for path, *_ in faults(scored(label, answer))}, {"count"})

    def test_no_order_of_the_answer_would_score_better(self):
        rng = random.Random(17)
        for _ in range(60):
            label, answer = (
                [line(rng.choice("abc"), rng.randrange(3)) for _ in range(rng.randint(3, 4))]
                for _ in range(2)
            )
            padded = answer + [{}] * (len(label) - len(answer))
            best = max(
                scored(label, list(each), ()).fields_correct for each in permutations(padded)
            )
            self.assertEqual(scored(label, answer).fields_correct, best)

    def test_no_pairing_shares_more_traits(self):
        rng = random.Random(17)
        for _ in range(200):
            ones, others = (
                [rng.sample(range(9), rng.randint(0, 6)) for _ in range(count)]
                for count in (rng.randint(0, 5), 5)
            )
            shared = [[len({*one} & {*other}) for other in others] for one in ones]
            totals = (
                sum(row[at] for row, at in zip(shared, order, strict=False))
                for order in permutations(range(5))
            )
            pairs = best_pairs(ones, others)
            self.assertEqual(len(set(pairs.values())), len(ones))
            self.assertEqual(sum(shared[one][other] for one, other in pairs.items()), max(totals))
