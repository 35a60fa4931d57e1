"""What mode `repaired` mends, and what it leaves broken."""

import json
import random
import unittest

from src.runs.lenient_json import read_leniently
from src.runs.repair import repaired
from src.schema.fields import whole
from src.structure import SCHEMA

TICKET = {"categorie": "technique", "priorite": None, "montant": 120}
ORDER = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {
            "unit_price": {"type": "number"},
            "code": {"type": ["string", "null"]},
            "paid": {"type": "boolean"},
            "grade": {"enum": ["A", "A-"]},
        },
    },
}


def random_value(dice, depth=0):
    kind = dice.randrange(6 if depth < 3 else 4)
    if kind == 4:
        return [random_value(dice, depth + 1) for _ in range(dice.randrange(4))]
    if kind == 5:
        return {random_text(dice): random_value(dice, depth + 1) for _ in range(dice.randrange(4))}
    return [None, dice.random() < 0.5, dice.choice([-7, 0, 2.5, 1e30]), random_text(dice)][kind]


def random_text(dice):
    return "".join(dice.choices("ab é😀\"'\\/{}[],:#\n\t“", k=dice.randrange(6)))


class Repairs(unittest.TestCase):
    def test_the_usual_faults_of_form(self):
        plain = json.dumps(TICKET)
        for raw in (
            f"```json\n{plain}\n```",
            f"Fill in {{these}}:\n```\n{plain}\n```",
            f"Voici : {plain} Merci.",
            f"[{plain}]",
            plain + plain,
            plain[:-1],
            plain[:-1] + ",}",
            plain.replace(",", ""),
            repr(TICKET),
            "{categorie: technique, // why\n priorite: None, /* no */ montant: 120.0}",
            '{"Catégorie": "Technique", "PRIORITE": "null", "montant": "120", "id": 4}',
        ):
            with self.subTest(raw):
                self.assertEqual(json.dumps(repaired(raw, whole(SCHEMA))), plain)

    def test_nothing_is_made_up_or_translated(self):
        for raw, meant in {
            "Bonjour !": None,
            '{"category": "technique", "montant": "12 euros"}': {"montant": "12 euros"},
            '{"montant": 1.5, "priorite": "high"}': {"montant": 1.5, "priorite": "high"},
            '{"montant": 1, "Montant": 2}': {"montant": 1},
            '{"montant": NaN}': {"montant": "NaN"},
            '{"montant": 1e999}': {"montant": "1e999"},
        }.items():
            self.assertEqual(repaired(raw, whole(SCHEMA)), meant)

    def test_a_cut_or_a_space_leaves_a_valid_and_wrong_number(self):
        self.assertEqual(repaired(json.dumps(TICKET)[:-2], whole(SCHEMA)), TICKET | {"montant": 12})
        self.assertEqual(read_leniently('{"a": 6 541,86, "b": 1,200}'), {"a": 6, "b": "1,200"})

    def test_lists_and_open_objects(self):
        raw = "So: [{'Unit Price': '2.50', code: 17, paid: 'True', grade: 'a-', note: 'null'}, ...]"
        item = {"unit_price": 2.5, "code": "17", "paid": True, "grade": "A-", "note": "null"}
        self.assertEqual(repaired(raw, whole(ORDER)), [item])
        self.assertEqual(repaired('{"code": "null"}', whole(ORDER)), [{"code": "null"}])

    def test_strict_json_is_read_as_itself_and_no_damage_makes_it_fail(self):
        dice = random.Random(20)
        for _ in range(1500):
            value = {"v": random_value(dice)}
            text = json.dumps(
                value, ensure_ascii=dice.random() < 0.5, indent=dice.choice([None, 1])
            )
            self.assertEqual(read_leniently(text), value, text)
            at = dice.randrange(1, len(text))
            damaged = text[:at] + random_text(dice) + text[at + dice.randrange(40) :]
            self.assertIsInstance(read_leniently(damaged), dict, damaged)
        self.assertIsNone(read_leniently('{"a":' * 10_000))
