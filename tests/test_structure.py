import json
import unittest
from random import Random

from src.structure import decode, score, valid

LABEL = {"categorie": "facturation", "priorite": "basse", "montant": 1}


def random_value(random, depth=0):
    scalars = [None, True, random.randint(-(10**20), 10**20), random.uniform(-1e9, 1e9), 'é"\\\n']
    if depth > 3 or random.random() < 0.5:
        return random.choice(scalars)
    parts = [random_value(random, depth + 1) for _ in range(random.randrange(4))]
    return parts if random.random() < 0.5 else {f"k{n}": part for n, part in enumerate(parts)}


class Decode(unittest.TestCase):
    def test_refuses_what_is_not_strict_json(self):
        refused = (
            *("", "```json\n{}\n```", '{"a": 1', "{} {}", '{"a": 1,}', "{'a': 1}", "\ufeff{}"),
            *("NaN", "Infinity", "-Infinity", "1e999", "[-1e999]", "01", '"a\nb"'),
            *('{"a": 1, "a": 1}', '[{"b": {"a": 1, "\\u0061": 2}}]'),
            *("[" * 100_000, '{"a":' * 100_000, "9" * 5000, "9" * 5000 + ".5"),
        )
        for raw in refused:
            with self.subTest(raw=raw[:30]), self.assertRaises(ValueError):
                decode(raw)

    def test_any_json_value_decodes(self):
        self.assertEqual([decode(raw) for raw in ("[]", "null", " 1.0\n")], [[], None, 1.0])

    def test_round_trips_and_never_mends_a_cut(self):
        random = Random(1)
        for _ in range(300):
            value = [random_value(random)]
            raw = json.dumps(value, indent=random.choice([None, 2]))
            self.assertEqual(decode(raw), value)
            with self.assertRaises(ValueError):
                decode(raw[: random.randrange(len(raw))])


class Valid(unittest.TestCase):
    def test_accepts_nulls_any_order_and_any_integer(self):
        for obj in (
            dict.fromkeys(LABEL),
            dict(reversed(LABEL.items())),
            LABEL | {"montant": -(10**30)},
        ):
            self.assertTrue(valid(obj), obj)

    def test_refuses_each_breach(self):
        changes = [{"montant": wrong} for wrong in (True, "1", 1.0, [1])]
        changes += [
            {"categorie": []},
            {"priorite": "null"},
            {"priorite": "Basse"},
            {"devise": None},
        ]
        for obj in ([], None, {"montant": 1}, *(LABEL | change for change in changes)):
            self.assertFalse(valid(obj), obj)


class Score(unittest.TestCase):
    def test_stages(self):
        cases = [
            (json.dumps(LABEL), (True, True, 3)),
            (json.dumps(LABEL | {"montant": 99999}), (True, True, 2)),
            (json.dumps(LABEL | {"montant": True}), (True, False, 2)),
            (json.dumps(LABEL | {"montant": 1.0}), (True, False, 2)),
            (json.dumps(LABEL | {"devise": "EUR"}), (True, False, 3)),
            ("[]", (True, False, 0)),
            ("{", (False, False, 0)),
            (None, (False, False, 0)),
        ]
        for raw, expected in cases:
            self.assertEqual(tuple(score(raw, LABEL).values()), expected, raw)

    def test_a_missing_key_is_not_null(self):
        self.assertEqual(score("{}", dict.fromkeys(LABEL))["fields_correct"], 0)
