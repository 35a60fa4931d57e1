"""What the examples teach the evidence: a field's usual line, and the words of its choices."""

import json
import unittest
from random import Random

from src.evidence import Reader, Support
from src.schema.fields import leaves
from src.tasks.examples import taught
from src.tasks.task import Example
from src.tasks.taskfile import task_from_mapping
from tests.extraction.test_reading import NUMBER, TEXT, backwards, closed, or_null, read

BILL = closed(shop=TEXT, due=NUMBER)
DISH = closed(
    toppings={"type": "array", "items": {"enum": ["olives", "onion", "red onion", "mushroom"]}},
    is_vegan=or_null({"type": "boolean"}),
)


def bill(seed):
    """Its captions are in no language that the evidence knows, and its rows in any order."""
    random = Random(seed)
    brand, shop = ("".join(random.choices("BDFGKLMNPRAEIOU", k=7)) for _ in range(2))
    net, due = random.sample(range(10, 900), 2)
    rows = [f"zorp {net}.00", f"blix {due}.00", "come again"]
    random.shuffle(rows)
    return Example("\n".join([brand, f"{shop} Qq", *rows]), {"shop": f"{shop} Qq", "due": due}), net


def dishes(count=24):
    random = Random(1)
    for number in range(count):
        toppings = random.sample(["olives", "red onion", "mushroom"], random.randint(0, 2))
        is_vegan = random.choice([True, False, None])
        said = {True: " It is vegan.", False: " It is far from vegan.", None: ""}[is_vegan]
        text = f"Dish {number} has {' and '.join(toppings) or 'a crust'}.{said}"
        yield Example(text, {"toppings": toppings, "is_vegan": is_vegan})


def doubts(schema, examples, text, values):
    """By path, for a model that was sure of everything."""
    reader = Reader(taught(task_from_mapping(schema, "test"), examples))
    support = dict.fromkeys([*leaves(values), *values], Support(True, 1.0))
    fields = reader.verify(text, values, support).fields.items()
    return {
        path: (check.reason, check.evidence and check.evidence.text)
        for path, check in fields
        if not check.passed
    }


def weighted(*pairs, order=lambda value: value):
    return {json.dumps(order(value)): weight for value, weight in pairs}


class UsualLines(unittest.TestCase):
    examples = tuple(bill(seed)[0] for seed in range(40))

    def test_a_value_from_the_wrong_sort_of_line_is_doubted_and_the_usual_one_is_shown(self):
        for seed in range(100, 120):
            document, net = bill(seed)
            self.assertEqual(doubts(BILL, self.examples, document.text, document.values), {})
            wrong = {"shop": document.text.split("\n")[0], "due": net}
            self.assertEqual(
                doubts(BILL, self.examples, document.text, wrong),
                {
                    "shop": ("unusual_place", document.values["shop"]),
                    "due": ("unusual_place", f"blix {document.values['due']}.00"),
                },
            )

    def test_few_examples_or_ones_with_no_usual_line_doubt_nothing(self):
        random, pairs = Random(2), [bill(seed) for seed in range(60)]
        fickle = [
            Example(each.text, each.values | {"due": random.choice([net, each.values["due"]])})
            for each, net in pairs
        ]
        document, net = bill(100)
        for examples in (self.examples[:10], fickle):
            for due in (net, document.values["due"]):
                values = document.values | {"due": due}
                self.assertEqual(doubts(BILL, examples, document.text, values), {})

    def test_the_model_is_asked_again_on_the_usual_line_and_may_decline(self):
        document, net = bill(100)
        wrong = {"shop": document.text.split("\n")[0], "due": net}
        for key in wrong:
            mistaken = document.values | {key: wrong[key]}
            for weight, kept in ((0.2, document.values), (0.001, mistaken)):
                answers = weighted((mistaken, 1), (document.values, weight))
                found = read(BILL, document.text, answers, examples=self.examples)[0]
                self.assertEqual(found, kept)

    def test_a_value_under_its_own_label_stays_and_a_part_of_a_figure_does_not(self):
        for rows, first, kept in (
            ("blix 15.00\nDue: 70.00", 70, 70),
            ("zorp 5.00\nblix 15.00", 5, 15),
        ):
            answers = weighted(
                ({"shop": "B Qq", "due": first}, 1), ({"shop": "B Qq", "due": 15}, 0.1)
            )
            found = read(BILL, f"A\nB Qq\n{rows}", answers, examples=self.examples)[0]
            self.assertEqual(found["due"], kept)


class ChoiceWords(unittest.TestCase):
    examples = tuple(dishes())

    def test_a_choice_without_its_word_and_a_word_without_its_choice_are_doubted(self):
        for text, toppings, is_vegan, expected in (
            ("With mushrooms and red onions.", ["mushroom", "red onion"], None, {}),
            ("With olives.", ["olives"], True, {"is_vegan": ("not_in_text", None)}),
            ("With olives.", ["olives", "onion"], None, {"toppings.1": ("not_in_text", None)}),
            ("Olives, mushrooms.", ["olives"], None, {"toppings": ("missed_value", "mushrooms")}),
            ("Olives.", [], None, {"toppings": ("missed_value", "Olives")}),
            ("For vegans.", [], None, {"is_vegan": ("missed_value", "vegans")}),
        ):
            values = {"toppings": toppings, "is_vegan": is_vegan}
            self.assertEqual(doubts(DISH, self.examples, text, values), expected, text)

    def test_a_rule_that_the_examples_break_does_not_apply(self):
        implied = Example("Only plants go into it.", {"toppings": [], "is_vegan": True})
        others = [Example(f"{implied.text} {n}", implied.values) for n in range(3)]
        self.assertEqual(doubts(DISH, [*self.examples, *others], "No meat.", implied.values), {})

    def test_a_list_ends_when_no_choice_is_left_and_an_invented_flag_is_null(self):
        wanted = {"toppings": ["olives"], "is_vegan": None}
        answers = weighted(
            ({"toppings": ["olives", "olives", "onion"], "is_vegan": True}, 1),
            ({"toppings": ["olives"], "is_vegan": True}, 0.01),
            (wanted, 0.001),
        )
        found, support, _ = read(DISH, "With olives.", answers, examples=self.examples)
        self.assertEqual(found, wanted)
        self.assertLess(support["toppings"][1], 0.02)

    def test_a_named_choice_is_added_only_if_the_model_finds_it_plausible(self):
        short = {"toppings": ["olives"], "is_vegan": None}
        whole = {"toppings": ["olives", "mushroom"], "is_vegan": True}
        text = "Vegan, with olives and mushrooms."
        for weight, kept in ((0.2, whole), (0.001, short)):
            answers = weighted(
                (short, 1), (whole | {"is_vegan": None}, weight), (whole, weight / 5)
            )
            self.assertEqual(read(DISH, text, answers, examples=self.examples)[0], kept)

    def test_a_denied_choice_is_not_added_and_nor_is_one_past_the_limit(self):
        short, long = {"toppings": ["olives"]}, {"toppings": ["olives", "mushroom"]}
        examples = [
            Example(each.text, {"toppings": each.values["toppings"]})
            for each in dishes(60)
            if len(each.values["toppings"]) < 2
        ]
        for text, limit, kept in (
            ("Olives, and mushrooms.", 2, long),
            ("Olives, no mushrooms.", 2, short),
            ("Olives, and mushrooms.", 1, short),
        ):
            schema = closed(toppings=DISH["properties"]["toppings"] | {"maxItems": limit})
            answers = weighted((short, 1), (long, 0.1))
            self.assertEqual(read(schema, text, answers, examples=examples)[0], kept, text)

    def test_the_examples_never_overrule_a_second_reading(self):
        first = {"toppings": [], "is_vegan": True}
        answers = weighted((first, 1))
        answers |= weighted((first | {"is_vegan": None}, 1), (first, 0.01), order=backwards)
        support = read(DISH, "It is vegan.", answers, examples=self.examples)[1]
        self.assertFalse(support["is_vegan"][0])
