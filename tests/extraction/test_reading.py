"""The two readings, against scripted next-token lists. No model is involved."""

import json
import re
import unittest
from random import Random

from src.engine.replies import Reply
from src.evidence import Reader, Support
from src.extraction.reading import parts
from src.extraction.reading.agreement import ReadValue, compared, support_of
from src.extraction.reading.allowed_values import AllowedValues, ValueStart
from src.extraction.reading.choices import Choices
from src.extraction.reading.decoding import ValueDecoder
from src.extraction.reading.first import FirstReading
from src.extraction.reading.next_tokens import Candidate
from src.extraction.reading.second import SecondReading
from src.records import Token
from src.schema.fields import fields_of, leaves, whole
from src.tasks.examples import taught
from src.tasks.task import Example
from src.tasks.taskfile import load_task, task_from_mapping

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
# As a byte-pair tokeniser cuts: words, single digits, runs of punctuation, and bytes.
TOKENS = re.compile(rb" ?[A-Za-z]{1,4}|[0-9]| ?[!-/:-@\[-`{-~]+|.", re.DOTALL)


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def or_null(schema):
    return {"anyOf": [schema, {"type": "null"}]}


class Scripted:
    """It would write each answer with its weight, and goes on with those that fit so far."""

    def __init__(self, answers):
        self.answers, self.steps = {text.encode(): p for text, p in answers.items()}, 0

    def after(self, written, wide=False):
        self.steps += 1
        fitting = {text: p for text, p in self.answers.items() if text.startswith(written)}
        tokens = {}
        for text, weight in fitting.items():
            token = TOKENS.match(text, len(written))[0]
            tokens[token] = tokens.get(token, 0) + weight / sum(fitting.values())
        return [Candidate(*each) for each in sorted(tokens.items(), key=lambda each: -each[1])]

    def value_after(self, written, schema, most):
        text = next(text for text in self.answers if text.startswith(written))[len(written) :]
        raw = text.decode()[: json.JSONDecoder().raw_decode(text.decode())[1]]
        return Reply(raw, "stop", (Token(raw, -0.1),), None, 1)


def backwards(value):
    if isinstance(value, dict):
        return {key: backwards(part) for key, part in reversed(value.items())}
    return [backwards(part) for part in value] if isinstance(value, list) else value


def believing(value):
    return {json.dumps(each, ensure_ascii=False): 1 for each in (value, backwards(value))}


def read(schema, text, answers, allowance=500, examples=()):
    """The values, their support, and the first reading as it is stored."""
    task, model = taught(task_from_mapping(schema, "test"), examples), Scripted(answers)
    draft = FirstReading(model, Choices(Reader(task), text), task, allowance)
    finding = SecondReading(model, allowance).of(draft.value(whole(task.schema)))
    return finding.value, support_of(finding), "".join(token.text for token in draft.tokens)


def random_pair(random, depth=0):
    """A schema and a value that fits it."""
    kind = random.choice(["text", "number", "flag", "enum", "list", "object", "tuple"][: 7 - depth])
    if kind == "text":
        value = "x" + "".join(random.choices('ab é😀,"\\\n}1', k=random.randint(0, 6))) + "y"
        schema = TEXT
    elif kind == "number":
        schema, value = NUMBER, random.choice([0, 7, -12, 125, 3.5, 1200.25])
    elif kind == "flag":
        schema, value = {"type": "boolean"}, random.random() < 0.5
    elif kind == "enum":
        names = ["low", "lower", "lowest", "żółty"]
        schema, value = {"enum": names}, random.choice(names)
    elif kind == "list":
        inner, item = random_pair(random, depth + 1)
        schema, value = {"type": "array", "items": inner}, [item] * random.randint(0, 3)
    else:
        pairs = {key: random_pair(random, depth + 1) for key in "abc"[: random.randint(1, 3)]}
        schemas, value = ({key: pair[n] for key, pair in pairs.items()} for n in (0, 1))
        schema = closed(**schemas)
        if kind == "tuple":
            schema = {"type": "array", "prefixItems": list(schemas.values()), "items": False}
            value = list(value.values())
    if random.random() < 0.3:
        return or_null(schema), random.choice([value, None])
    return schema, value


class Readings(unittest.TestCase):
    def test_a_sure_model_gets_back_what_it_believes_whatever_the_schema(self):
        random = Random(5)
        for _ in range(150):
            (one, first), (other, second) = random_pair(random), random_pair(random)
            value = {"one": first, "other": second}
            text = " ".join(str(leaf) for leaf in leaves(value).values())
            found, support, raw = read(closed(one=one, other=other), text, believing(value))
            self.assertEqual((found, json.loads(raw)), (value, value))
            self.assertLessEqual(leaves(value).keys(), support.keys())
            self.assertEqual({tuple(entry) for entry in support.values()}, {(True, 1, 1)}, value)

    def test_a_list_at_the_top_level_and_a_map(self):
        rows = {"type": "array", "items": closed(name=TEXT, n=NUMBER)}
        value = [{"name": "Ann", "n": 1}, {"name": "Bo", "n": 2}]
        self.assertEqual(read(rows, "Ann 1 Bo 2", believing(value))[0], value)
        scores = closed(by={"type": "object", "additionalProperties": NUMBER})
        found, support, _ = read(scores, "Ann 1", believing({"by": {"Ann": 1}}))
        self.assertEqual((found, support["by.Ann"][0]), ({"by": {"Ann": 1}}, True))

    def test_a_list_with_stray_properties_is_still_read(self):
        stray = {"type": "array", "items": NUMBER, "properties": {"b": NUMBER}}
        self.assertEqual(read(closed(a=stray), "5", believing({"a": [5]}))[0], {"a": [5]})

    def test_a_value_that_changes_with_the_order_is_not_agreed(self):
        answers = {'{"a": 12, "b": 5}': 0.999, '{"a": 30, "b": 5}': 0.001}
        answers |= {'{"b": 5, "a": 30}': 0.8, '{"b": 5, "a": 12}': 0.2}
        found, support, _ = read(closed(a=NUMBER, b=NUMBER), "12 30 5", answers)
        self.assertEqual(found, {"a": 12, "b": 5})
        self.assertEqual(support, {"a": [False, 0.999, 0.2], "b": [True, 1, 1]})

    def test_a_list_that_the_second_reading_would_lengthen_is_not_agreed(self):
        schema = closed(a={"type": "array", "items": NUMBER}, b=NUMBER)
        _, support, _ = read(schema, "1 2 3", {'{"a": [1], "b": 3}': 1, '{"b": 3, "a": [1, 2]}': 1})
        self.assertEqual((support["a"][0], support["a.0"][0]), (False, True))

    def test_spellings_of_one_value_count_together(self):
        answers = {'{"a": 12.5}': 0.5, '{"a": 12.50}': 0.3, '{"a": 12.55}': 0.2}
        self.assertEqual(read(closed(a=NUMBER), "12.50", answers)[1]["a"], [True, 0.8, 0.8])

    def test_the_order_of_a_set_is_no_doubt(self):
        schema = closed(a={"type": "array", "items": {"enum": ["red", "blue"]}})
        answers = {'{"a": ["red", "blue"]}': 0.6, '{"a": ["blue", "red"]}': 0.4}
        self.assertEqual(read(schema, "red, blue", answers)[1]["a.0"], [True, 1, 1])

    def test_a_number_may_be_copied_as_printed_and_the_raw_answer_keeps_that(self):
        found, _, raw = read(closed(a=NUMBER), "Total $11,113.79", {'{"a": 11,113.79}': 1})
        self.assertEqual((found, raw), ({"a": 11113.79}, '{"a": "11,113.79"}'))

    def test_a_number_that_the_cues_leave_open_may_end_in_zeros(self):
        task = load_task("receipts")
        choices = Choices(Reader(task), "Tea 2.50, bun 3.50, so 6 in all")
        model = Scripted({"6.0}": 0.5, "6.00}": 0.3, "6}": 0.2})
        decoded = ValueDecoder(
            model, b"", b"", choices.shape(fields_of(task.schema)[-1])
        ).decode_value()
        self.assertEqual(decoded.value, 6)
        self.assertAlmostEqual(min(decoded.chances()), 1)

    def test_a_number_under_a_cue_is_taken_if_the_model_finds_it_plausible(self):
        task = load_task("receipts")
        total = fields_of(task.schema)[-1]
        choices = Choices(Reader(task), "TEA 2.50\nTOTAL 8.00\nTOTAL 9.00\nPOINTS 47.00")
        for weight, taken in ((0.2, 9), (0.001, 47)):
            model = Scripted({"47.0}": 1 - weight, "9.0}": weight})
            first = ValueDecoder(model, b"", b"", choices.shape(total)).decode_value()
            self.assertEqual((first.value, choices.settled(total, first).value), (47, taken))

    def test_a_code_that_the_cues_give_another_role_gives_way(self):
        task = load_task("invoices")
        (number,) = (field for field in fields_of(task.schema) if field.path == "invoice_number")
        model = Scripted({'"A-77"}': 0.8, '"B-12"}': 0.19, "null}": 0.01})
        for text, taken in (
            ("Here is our bill under contract A-77.", None),
            ("Here is invoice B-12, under contract A-77.", "B-12"),
            ("Here is invoice A-77, under contract A-77.", "A-77"),
            ("Here is A-77.", "A-77"),
        ):
            choices = Choices(Reader(task), text)
            first = ValueDecoder(model, b"", b"", choices.shape(number)).decode_value()
            self.assertEqual((first.value, choices.settled(number, first).value), ("A-77", taken))

    def test_the_model_is_asked_even_where_the_cues_explain_everything(self):
        task = load_task("tickets")
        text = "Catégorie : facturation. Priorité : basse. Montant : 12."
        label = {"categorie": "facturation", "priorite": "basse", "montant": 12}
        nulls = dict.fromkeys(label)
        for belief in (label, nulls):
            model = Scripted(believing(belief))
            first = FirstReading(model, Choices(Reader(task), text), task, 500)
            self.assertEqual(first.value(whole(task.schema)).value, belief)

    def test_a_null_is_vetoed_where_the_tasks_words_name_a_value(self):
        task, text = load_task("tickets"), "Mon imprimante est en panne."
        nulls = {"categorie": None, "priorite": None, "montant": None}
        named = nulls | {"categorie": "technique"}
        for weight, taken in ((0.3, named), (0.001, nulls)):
            model = Scripted({json.dumps(nulls): 1 - weight, json.dumps(named): weight})
            first = FirstReading(model, Choices(Reader(task), text), task, 500)
            self.assertEqual(first.value(whole(task.schema)).value, taken)
        sure = dict.fromkeys(nulls, Support(True, 1.0))
        self.assertEqual(
            Reader(task).verify(text, nulls, sure).fields["categorie"].reason, "missed_value"
        )

    def test_a_currency_that_is_not_printed_is_null_with_the_models_own_probability(self):
        schema = closed(total=NUMBER, currency={"enum": ["EUR", "USD", None]})
        answers = {
            '{"total": 5, "currency": "EUR"}': 0.999,
            '{"total": 5, "currency": null}': 0.001,
        }
        answers['{"currency": null, "total": 5}'] = 1
        found, support, _ = read(schema, "Total: 5", answers)
        self.assertEqual((found["currency"], support["currency"][1]), (None, 0.001))
        self.assertEqual(read(schema, "Total: 5 €", answers)[0]["currency"], "EUR")

    def test_the_only_printed_value_is_not_forced_on_a_model_that_finds_it_unlikely(self):
        task = taught(
            task_from_mapping(closed(year={"type": "integer"}), "citations"),
            [Example(f"Ng ({year}). Reefs.", {"year": year}) for year in range(2001, 2008)],
        )
        model = Scripted({'{"year": 1990}': 0.999, '{"year": 23}': 0.001})
        first = FirstReading(model, Choices(Reader(task), "Lee (MCMXC). Notes 23."), task, 500)
        self.assertEqual(first.value(whole(task.schema)).value, {"year": 1990})

    def test_with_no_examples_a_description_is_read_again_but_is_no_part_of_the_answer(self):
        schema = closed(a=NUMBER | {"description": "The net\namount"}, b=NUMBER)
        reminded = {'{\n  // The net amount\n  "a": 4, "b": 5}': 1, '{"b": 5, "a": 4}': 1}
        found, support, raw = read(schema, "4 and 5", reminded)
        self.assertEqual((found, raw), ({"a": 4, "b": 5}, '{"a": 4, "b": 5}'))
        self.assertEqual(support["a"], [True, 1, 1])

    def test_a_date_may_be_copied_as_printed(self):
        schema = closed(a={"type": "string", "format": "date"})
        found = read(schema, "Due 24.04.2022", {'{"a": "24.04.2022"}': 1})[0]
        self.assertEqual(found, {"a": "2022-04-24"})

    def test_a_string_that_is_not_in_the_text_gives_way_to_a_likely_one_that_is(self):
        schema, text = closed(a=or_null(TEXT)), "From Acme Ltd"
        for rival, weight, kept in (
            ('"Acme Ltd"', 0.3, "Acme Ltd"),
            ("null", 0.3, None),
            ('"Acme Ltd"', 0.001, "Acme Limited"),
        ):
            answers = {'{"a": "Acme Limited"}': 1 - weight, f'{{"a": {rival}}}': weight}
            found, support, _ = read(schema, text, answers)
            self.assertEqual(found, {"a": kept})
            self.assertAlmostEqual(support["a"][1], weight if weight > 0.1 else 1 - weight)

    def test_a_printed_value_takes_no_probability_from_one_that_begins_like_it(self):
        schema = closed(a={"type": "string", "format": "date"})
        answers = {'{"a": "2025-02-05"}': 0.9, '{"a": "2025-01-05"}': 0.1}
        found, support, _ = read(schema, "We met on 5 January 2025, and ship in a month.", answers)
        self.assertEqual((found, support["a"][1]), ({"a": "2025-01-05"}, 0.1))

    def test_an_unlikely_choice_that_the_text_does_not_print_gives_way_to_null(self):
        schema = closed(a={"enum": ["low", "high", None]})
        answers = {'{"a": "unknown"}': 0.6, '{"a": "high"}': 0.3, '{"a": null}': 0.1}
        found, support, _ = read(schema, "Please call me.", answers)
        self.assertEqual(found, {"a": None})
        self.assertAlmostEqual(support["a"][1], 0.1)
        self.assertEqual(read(schema, "It is high.", answers)[0], {"a": "high"})
        likely = {'{"a": "unknown"}': 0.3, '{"a": "high"}': 0.6, '{"a": null}': 0.1}
        self.assertEqual(read(schema, "Please hurry.", likely)[0], {"a": "high"})

    def test_a_value_that_the_model_did_not_want_has_its_own_low_probability(self):
        answers = {'{"a": "medium"}': 0.9, '{"a": "high"}': 0.1}
        found, support, _ = read(closed(a={"enum": ["low", "high"]}), "so-so", answers)
        self.assertEqual((found, support["a"][1]), ({"a": "high"}, 0.1))

    def test_an_optional_key_with_no_value_is_left_out_and_still_supported(self):
        schema = closed(a=NUMBER, b=NUMBER) | {"required": ["a"]}
        found, support, _ = read(schema, "5", believing({"a": 5, "b": None}))
        self.assertEqual((found, support["b"]), ({"a": 5}, [True, 1, 1]))

    def test_a_field_that_runs_on_costs_only_itself(self):
        answers = believing({"a": "la " * 200, "b": 5}) | believing({"a": None, "b": 5})
        answers[json.dumps({"a": None, "b": 5})] = 0.1
        found, support, _ = read(closed(a=or_null(TEXT), b=NUMBER), "5", answers, allowance=40)
        self.assertEqual(
            (found, support["a"], support["b"][0]), ({"a": None, "b": 5}, [False], True)
        )


class Shapes(unittest.TestCase):
    def test_a_value_ends_where_json_says_whatever_follows(self):
        random, shape = Random(2), AllowedValues({b"null": None}, any_string=True, any_number=True)
        for _ in range(300):
            text = "".join(random.choices('a"\\\n,} é', k=random.randint(0, 5)))
            value = random.choice(
                [text, None, random.randint(-99, 999), random.randint(1, 999) / 8]
            )
            spelling = json.dumps(value, ensure_ascii=random.random() < 0.5).encode()
            for ending in (b",", b"}", b'], "', b"\n"):
                self.assertEqual(shape.cut(spelling + ending), ValueStart(spelling, True))
            self.assertEqual(shape.value(spelling), value)
            self.assertTrue(all(shape.cut(spelling[:n]) for n in range(1, len(spelling))))

    def test_an_ending_on_a_listed_word_means_that_word_unless_it_starts_another(self):
        shape = AllowedValues({b'"cup"': "cup", b'"low"': "low", b'"lowest"': "lowest"})
        self.assertEqual(shape.cut(b'"cups'), ValueStart(b'"cup"', True))
        self.assertEqual([shape.cut(text) for text in (b'"cupboard', b'"lows')], [None, None])

    def test_what_is_not_on_offer_is_refused(self):
        shape = AllowedValues({b'"low"': "low", b"1": 1})
        for text in (b'"lox', b'"lo"', b"null", b"12", b"1.5", b"[", b"true"):
            self.assertIsNone(shape.cut(text), text)


class WholeAnswers(unittest.TestCase):
    def test_agreement_alone_without_probabilities(self):
        first, second = {"a": [1, 2], "b": "x"}, {"c": 3, "b": "x", "a": [1]}
        self.assertEqual(
            support_of(compared(whole(closed(d=TEXT)), first, second, ((), ()))),
            {"a": [False], "a.0": [True], "a.1": [False], "b": [True], "c": [False], "d": [True]},
        )

    def test_a_value_has_the_product_of_its_tokens(self):
        tokens = [Token('{"a":', -9), Token(" 1", -0.1), Token("2", -0.2), Token("}", -9)]
        support = support_of(
            compared(whole(closed(a=NUMBER)), {"a": 12}, {"a": 12}, (tokens, tokens))
        )
        self.assertEqual(support, {"a": [True, 0.74082, 0.74082]})


class Parts(unittest.TestCase):
    schema = closed(total=NUMBER, lines={"type": "array", "items": TEXT})

    def merged(self, *values):
        findings = [compared(whole(self.schema), value, value, ((), ())) for value in values]
        finding = parts.merged(whole(self.schema), findings)
        return finding.value, {
            path for path, (agreed,) in support_of(finding).items() if not agreed
        }

    def test_parts_fit_and_are_the_whole_text(self):
        random = Random(8)
        for _ in range(100):
            text = "".join(random.choices(["word ", "x" * 30, ". ", "\n", "\n\n"], k=200))
            pieces = parts.cut(text, room := random.randint(20, 900), len)
            self.assertEqual("".join(pieces), text)
            self.assertLessEqual(max(map(len, pieces)), room)

    def test_a_cut_falls_between_paragraphs_where_it_can(self):
        pieces = parts.cut("One. Two. Three.\n\n" * 100, 700, len)
        self.assertTrue(all(piece.endswith("\n\n") for piece in pieces))

    def test_a_part_that_says_nothing_is_no_rival_and_lists_join(self):
        said = self.merged({"total": None, "lines": ["a"]}, {"total": 5, "lines": ["b"]})
        self.assertEqual(said, ({"total": 5, "lines": ["a", "b"]}, set()))

    def test_parts_that_disagree_or_repeat_an_item_mean_review(self):
        said = self.merged({"total": 4, "lines": ["a"]}, {"total": 5, "lines": ["a"]})
        self.assertEqual(said[1], {"total", "lines"})

    def test_a_union_with_a_list_keeps_its_single_value(self):
        either = whole({"anyOf": [NUMBER, TEXT, {"type": "array", "items": TEXT}]})
        for value in (5, "Ann", None):
            found = [ReadValue(None, True), ReadValue(value, True)]
            self.assertEqual(parts.merged(either, found).value, value)

    def test_a_list_of_choices_loses_no_item_unseen(self):
        self.schema = closed(votes={"type": "array", "items": {"enum": ["yes", "no"]}})
        said = self.merged({"votes": ["yes", "yes"]}, {"votes": ["no"]})
        self.assertEqual(said, ({"votes": ["yes", "yes", "no"]}, set()))
        said = self.merged({"votes": ["yes"]}, {"votes": ["yes", "no"]})
        self.assertEqual(said, ({"votes": ["yes", "no"]}, {"votes"}))

    def test_a_part_with_no_probability_does_not_hide_a_low_one(self):
        found = [ReadValue(None, True), ReadValue(5, True, (0.4, 0.5))]
        self.assertEqual(parts.merged(whole(NUMBER), found).chances, (0.4, 0.5))

    def test_a_merged_value_is_no_surer_than_the_least_sure_part(self):
        found = [ReadValue(None, True, (0.6, 0.9)), ReadValue(5, True, (1, 1))]
        total = parts.merged(whole(NUMBER), found)
        self.assertEqual((total.value, total.chances), (5, (0.6, 0.9)))
