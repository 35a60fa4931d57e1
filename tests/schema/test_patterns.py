import json
import random
import re
import shutil
import subprocess
import unittest

from src.plumbing.errors import InputError
from src.schema.enginepattern import engine_pattern
from src.schema.matching import matches
from src.schema.patterns import parse

ATOMS = [*'ab1."é😀-', *(f"\\{each}" for each in "dwsSWn/.\\")]
ATOMS += ["[^a]", "[a-c1]", r"[\d\-.]", r"[\]^]", r"\u00e9", r"\x41"]
COUNTS = ["", "", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}", "+?", "{0}"]
LETTERS = 'aab1 ."\\é😀\n/-ABÉ]٣\xa0'
IN_NODE = """
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(([p, f, texts]) => texts.map(t => RegExp(p, f).test(t)))));
"""


def random_pattern(rng, depth=0):
    pattern = ""
    for _ in range(rng.randint(0 if depth else 1, 3)):
        roll = rng.random() if depth < 2 else 1
        if roll < 0.04:
            pattern += rng.choice([r"\b", r"\B", "^", "$"])
        elif roll < 0.1:
            pattern += f"(?{rng.choice(['=', '!', '<=', '<!'])}{random_pattern(rng, depth + 1)})"
        elif roll < 0.3:
            inside = "|".join(random_pattern(rng, depth + 1) for _ in range(rng.randint(1, 2)))
            pattern += f"({rng.choice(['', '?:'])}{inside}){rng.choice(COUNTS)}"
        else:
            pattern += rng.choice(ATOMS) + rng.choice(COUNTS)
    return pattern


def random_cases():
    rng = random.Random(17)
    for number in range(300):
        pattern = random_pattern(rng)
        texts = ["".join(rng.choices(LETTERS, k=rng.randint(0, 3))) for _ in range(20)]
        yield f"^{pattern}$" if number % 4 else pattern, texts


class Matching(unittest.TestCase):
    @unittest.skipUnless(shutil.which("node"), "Node.js, the reference for ECMA-262, is absent")
    def test_agrees_with_javascript(self):
        cases = [(p, flags, texts) for flags in ("u", "ui", "us") for p, texts in random_cases()]
        output = subprocess.check_output(["node", "-e", IN_NODE], input=json.dumps(cases).encode())
        for (body, flags, texts), wanted in zip(cases, json.loads(output), strict=True):
            pattern = f"(?{flags[1:]}){body}" if flags[1:] else body
            self.assertEqual([matches(text, pattern) for text in texts], wanted, pattern)

    def test_where_python_reads_a_pattern_otherwise(self):
        for pattern, text, wanted in [
            ("^a$", "a\n", False),
            (r"^\d$", "٣", False),
            (r"^\w$", "é", False),
            (r"^\s$", "\ufeff", True),
            ("^.$", "\r", False),
            ("^[^]$", "\n", True),
            (r"^\p{Lu}\P{Lu}$", "Łą", True),
            (r"^(?<year>\u{1F600})\ud83d\ude00$", "😀😀", True),
            ("(?<=a+)b", "aab", True),
        ]:
            with self.subTest(pattern):
                self.assertEqual(matches(text, pattern), wanted)

    def test_flags_and_anchors_as_pydantic_reads_them(self):
        for pattern, good, bad in [
            (r"(?i)^inv-\d+$", "InV-12", "inv-"),
            ("^(?i:a)b$", "Ab", "AB"),
            ("^(a(?i)b)c$", "aBc", "aBC"),
            ("(?i)^a(?-i:b)$", "Ab", "AB"),
            ("(?i)^[^k]$", "a", "K"),
            (r"(?i)^[\W]$", "-", "s"),
            ("(?i)^σß$", "ςẞ", "ΣSS"),
            (r"(?s)\Aa.\z", "a\n", "a\n\n"),
        ]:
            with self.subTest(pattern):
                self.assertEqual((matches(good, pattern), matches(bad, pattern)), (True, False))

    def test_a_pattern_that_would_backtrack_for_ever(self):
        self.assertFalse(matches("Acme" * 30 + ".", r"^(\w+ ?)+$"))
        self.assertTrue(matches("aaa", "^(a?){999999999}$"))

    def test_what_cannot_be_read_is_named(self):
        for pattern, cause in [
            (r"(a)\1", r"`\1`"),
            ("(?ix)a", "`(?ix`"),
            ("(?i)*", "nothing to repeat"),
            (r"a\G", r"`\G`"),
            ("[[:alpha:]]", "[:alpha:]"),
            (r"\p{Script=Greek}", "Greek"),
            ("a{,3}", "{,3}"),
            ("a**", "nothing to repeat"),
            ("[b-a]", "out of order"),
            ("(a", "no `)`"),
            ("a)", "no `(`"),
            ("[a", "no `]`"),
            ("(" * 500, "nested"),
        ]:
            with self.subTest(pattern), self.assertRaisesRegex(InputError, re.escape(cause)):
                parse(pattern)

    def test_noise_is_read_or_refused(self):
        rng, read = random.Random(17), 0
        for _ in range(1500):
            pattern = "".join(rng.choices("\\()[]{}^$|?*+-,.:<=!au1dpis", k=rng.randint(1, 7)))
            try:
                engine_pattern(pattern)
            except InputError:
                continue
            read += 1
        self.assertIn(read, range(100, 1400))


class ForTheEngine(unittest.TestCase):
    def test_it_matches_the_json_spelling_of_just_the_texts_that_the_pattern_matches(self):
        matched = 0
        for pattern, texts in random_cases():
            if (sent := engine_pattern(pattern)) is None:
                continue
            self.assertNotRegex(sent, r"\\[^xu]|\(\?", "the engine misreads such a form")
            self.assertIsNone(re.fullmatch(sent, 'a"'), "a bare quote would close the string")
            for text in texts:
                found = re.fullmatch(sent, json.dumps(text, ensure_ascii=False)[1:-1])
                self.assertEqual(bool(found), matches(text, pattern), (pattern, sent, text))
                matched += bool(found)
        self.assertGreater(matched, 100)

    def test_rewritten(self):
        for pattern, sent in [
            ("^[0-9]{4}-[0-9]{2}$", "^[0-9]{4}-[0-9]{2}$"),
            (r"^FV\/\d+\.\w?$", "^FV/[0-9]+[.][0-9A-Z_a-z]?$"),
            ("^(?:a|é+)$", "^(a|[é]+)$"),
            ("(?i)^ab1$", "^[Aa][Bb]1$"),
            ("^a$|^b$", "^(a|b)$"),
        ]:
            self.assertEqual(engine_pattern(pattern), sent)

    def test_left_out(self):
        for pattern in ["a", "^a", "^a|b$", "^(?!0)[0-9]+$", "^a{2000}$", "^(a*)*$", r"^a\b$"]:
            self.assertIsNone(engine_pattern(pattern), pattern)
