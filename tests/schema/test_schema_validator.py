import json
import os
import random
import re
import unittest
from collections import Counter
from pathlib import Path

from src import structure
from src.plumbing.errors import InputError
from src.plumbing.paths import ROOT
from src.schema.keywords import check_keywords
from src.schema.validator import violations
from src.tasks.contract import is_valid, same
from src.tasks.task import Task
from tests.helpers.task_files import closed

SUITE = Path(os.environ.get("EXTRACTLAB_TEST_DATA", "absent")) / "json-schema-suite"


class OfficialSuite(unittest.TestCase):
    @unittest.skipUnless(SUITE.is_dir(), "EXTRACTLAB_TEST_DATA has no json-schema-suite")
    def test_every_case_passes_or_its_schema_is_refused_by_name(self):
        counts = Counter()
        for file in sorted(SUITE.rglob("*.json")):
            for group in json.loads(file.read_bytes()):
                try:
                    check_keywords(group["schema"])
                except InputError as error:
                    keyword = re.search("`(.+?)`", str(error))[1]
                    self.assertIn(f'"{keyword}"', json.dumps(group["schema"]))
                    counts["refused"] += len(group["tests"])
                    continue
                for case in group["tests"]:
                    with self.subTest(group=group["description"], case=case["description"]):
                        found = violations(group["schema"], case["data"])
                        self.assertEqual(not found, case["valid"])
                    counts["passed"] += 1
        page = " ".join((ROOT / "docs" / "tasks.md").read_text("utf-8").split())
        self.assertIn(f"passes {counts['passed']} of {counts.total()} cases", page)
        self.assertIn(f"The other {counts['refused']} ", page)


class AgainstTheHandWrittenChecker(unittest.TestCase):
    def test_they_differ_only_on_a_whole_float(self):
        rng, seen = random.Random(17), Counter()
        odd = [None, True, False, 0, 7, 1.0, 1.5, "1", "", "Basse", "haute", "technique", [], {}]
        for _ in range(4000):
            ticket = {
                "categorie": rng.choice(["facturation", "technique", None]),
                "priorite": rng.choice(["basse", "haute", None]),
                "montant": rng.choice([None, -3, 10**30]),
            }
            for key in rng.sample([*ticket, "autre"], rng.randint(0, 2)):
                ticket[key] = rng.choice(odd)
                if rng.random() < 0.2:
                    del ticket[key]
            value = ticket if rng.random() < 0.95 else rng.choice([*odd, [ticket]])
            by_schema, by_hand = not violations(structure.SCHEMA, value), structure.valid(value)
            if by_schema != by_hand:
                self.assertEqual((by_schema, repr(value["montant"])), (True, "1.0"))
            seen[by_schema, by_hand] += 1
        self.assertEqual(set(seen), {(True, True), (False, False), (True, False)})


class Keywords(unittest.TestCase):
    def test_each_keyword_passes_one_value_and_names_itself_for_another(self):
        for keyword, demand, good, bad in [
            ("type", "integer", 1.0, True),
            ("type", "number", 1.5, float("nan")),
            ("enum", [1, None], 1.0, True),
            ("const", [0], [0.0], [False]),
            ("minimum", 1, 1, 0.5),
            ("maximum", 100, 100, 250),
            ("exclusiveMinimum", 0, 0.1, 0),
            ("exclusiveMaximum", 1, "2", 1),
            ("multipleOf", 0.01, 0.07, 0.075),
            ("minLength", 2, "ab", "😀"),
            ("maxLength", 1, "😀", "ab"),
            ("pattern", "^a$", "a", "a\n"),
            ("minItems", 1, [0], []),
            ("maxItems", 1, [0], [0, 0]),
            ("uniqueItems", True, [1, True], [{"a": 1}, {"a": 1.0}]),
            ("required", ["a"], {"a": None}, {}),
            ("additionalProperties", False, {}, {"a": 1}),
            ("anyOf", [{"type": "null"}, {"type": "string"}], None, 1),
            ("oneOf", [{"type": "integer"}, {"type": "number"}], 1.5, 1),
            ("format", "date", "2024-02-29", "2023-02-29"),
            ("format", "date", "2024-02-29", "20240229"),
            ("format", "time", "23:59:00", "24:00:00"),
            ("format", "date-time", "2024-02-29T10:00:00+01:00", "2024-02-30T10:00:00"),
            ("format", "duration", "-P1Y35DT1.5S", "PT"),
            ("format", "duration", "P1W", "P1D2H"),
            ("format", "duration", "PT1H2S", "PT2S1H"),
            ("format", "ipv4", "10.0.0.255", "10.0.0.256"),
            ("format", "ipv4", "0.0.0.0", "10.0.0.01"),
            ("format", "ipv6", "::ffff:10.0.0.1", "1::2::3"),
            ("format", "ipv6", "fe80::1", "fe80::1%eth0"),
            ("format", "hostname", "a-1.example.org", "a-.example.org"),
            ("format", "hostname", "a" * 63, "a" * 64),
            ("minProperties", 1, {"a": 1}, {}),
            ("maxProperties", 0, {}, {"a": 1}),
            ("format", "email", "a@example.org", "a at example.org"),
            ("format", "uri", "https://example.org/a", "example org"),
            ("format", "uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
        ]:
            with self.subTest(keyword=keyword, bad=bad):
                self.assertEqual(violations({keyword: demand}, good), [])
                self.assertEqual([v.keyword for v in violations({keyword: demand}, bad)], [keyword])

    def test_a_violation_inside_an_optional_object_has_its_own_path(self):
        lines = {"type": "array", "items": closed(price={"type": "number"})}
        schema = closed(order={"anyOf": [closed(lines=lines), {"type": "null"}]})
        [found] = violations(schema, {"order": {"lines": [{"price": 1}, {"price": "2"}]}})
        self.assertEqual(str(found), 'order.lines.1.price: "2" is not of type "number"')

    def test_recursion_is_followed_and_a_loop_ends(self):
        tree = {"type": "array", "items": {"$ref": "#"}}
        self.assertEqual(violations(tree, [[], [[]]]), [])
        self.assertEqual([found.path for found in violations(tree, [[], [[1]]])], ["1.0.0"])
        loop = {"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}
        self.assertEqual([found.keyword for found in violations(loop, 1)], ["$ref"])


class Contract(unittest.TestCase):
    by_schema = Task("t", structure.SCHEMA, "")
    r4 = Task("t", structure.SCHEMA, "", checker="r4")

    def test_only_r4_refuses_a_whole_float(self):
        answer = {"categorie": None, "priorite": None, "montant": 1.0}
        self.assertTrue(is_valid(self.by_schema, answer))
        self.assertFalse(is_valid(self.r4, answer))

    def test_sameness(self):
        for actual, expected, by_schema, by_r4 in [
            (1, 1, True, True),
            (1.0, 1, True, False),
            (True, 1, False, False),
            ("1", 1, False, False),
            (" a \n b", "a b", True, False),
            ("ab", "a b", False, False),
            ("", None, False, False),
        ]:
            with self.subTest(actual=actual, expected=expected):
                self.assertEqual(same(self.by_schema, actual, expected), by_schema)
                self.assertEqual(same(self.r4, actual, expected), by_r4)
