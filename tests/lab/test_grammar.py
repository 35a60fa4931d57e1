import json
import random
import re
import unittest

from src.lab.grammar import Grammar
from src.lab.scenes import TRACES, scenes


def both_ways(chance, depth=0):
    """A random expression, in GBNF and as a regular expression."""
    kind = chance.randrange(5 if depth < 3 else 2)
    if kind < 2:
        text, group = chance.choice(["a", "ab", "c"]), chance.choice(["[ab]", "[^a]", "[a-c]", "."])
        return [(f'"{text}"', text), (group, group)][kind]
    (a, x), (b, y) = both_ways(chance, depth + 1), both_ways(chance, depth + 1)
    if kind == 4:
        times = chance.choice(["?", "*", "+", "{2}", "{0,2}", "{1,}"])
        return f"({a}){times}", f"(?:{x}){times}"
    return (f"{a} {b}", x + y) if kind == 2 else (f"({a} | {b})", f"(?:{x}|{y})")


class Reading(unittest.TestCase):
    def test_it_agrees_with_regular_expressions(self):
        chance, matched = random.Random(1), 0
        for _ in range(150):
            source, pattern = both_ways(chance)
            grammar = Grammar(f"root ::= {source}")
            for text in ("".join(chance.choices("abc", k=chance.randrange(5))) for _ in range(12)):
                fits = bool(re.fullmatch(pattern, text))
                self.assertEqual(grammar.after(text).complete, fits, (source, text))
                matched += fits
                if fits:
                    self.assertTrue(all(grammar.allows(text[:n]) for n in range(len(text))))
        self.assertGreater(matched, 200)

    def test_escapes_comments_and_rules_within_rules(self):
        grammar = Grammar(
            'root ::= "[" root "]" | x-1 # "a"\nx-1 ::= [\\x00-\\x1F\\]#] "\\"\\u00e9"'
        )
        self.assertTrue(grammar.after('[[\n"é]]').complete)
        self.assertEqual([grammar.allows(text) for text in ("]", "#", "a")], [True, True, False])

    def test_what_is_no_grammar_is_refused(self):
        for source in (
            '"a"',
            'a ::= "a"',
            'root ::= ("a"',
            'root ::= "a',
            "root ::= *",
            "root ::= b",
        ):
            self.assertRaises(ValueError, Grammar, source)


class Recordings(unittest.TestCase):
    def test_the_engine_wrote_the_likeliest_token_that_we_allow(self):
        for scene in scenes().values():
            self.assertEqual(
                json.loads((TRACES / f"{scene.name}.json").read_bytes())["text"], scene.text
            )
            self.assertEqual([trace.mode for trace in scene.traces()], scene.modes)
            for trace in scene.traces():
                self.assertEqual(trace.before(len(trace.steps)), trace.raw)
                self.assertIn(scene.at, trace.raw)
                grammar = Grammar(trace.grammar or "root ::= .*")
                for step in trace.steps:
                    ours = [
                        grammar.allows(c.text) if c.text else grammar.complete
                        for c in step.candidates
                    ]
                    self.assertEqual(ours.index(True), step.taken)
                    for candidate, allowed in zip(step.candidates, ours, strict=True):
                        self.assertIn(candidate.allowed, (allowed, None))
                    grammar = grammar.after(step.text)
