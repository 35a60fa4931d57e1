"""The grammar that offers become, and what is made of the model's choice."""

import json
import re
import unittest
from random import Random
from types import SimpleNamespace

from stand_in import StandIn, envelope
from support import FolderCase, run_cli, write_jsonl

from src.engine import gbnf
from src.engine.http import CallError
from src.engine.replies import Reply
from src.evidence.reader import Candidate, Offer
from src.runs import grounded
from src.tasks.fields import fields_of
from src.tasks.task import Task


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def as_regex(expression):
    """An independent reading of the GBNF that `one_of` writes. It refuses any other syntax."""
    escapes = r'\\U([0-9a-f]{8})|\\(["\\])'
    pattern = ""
    for token in re.findall(r'"(?:[^"\\\n]|\\["\\U])*"|\S', expression):
        if len(token) > 1:
            text = re.sub(escapes, lambda m: m[2] or chr(int(m[1], 16)), token[1:-1])
            pattern += re.escape(text)
        else:
            pattern += {"(": "(?:", ")": ")", "|": "|", "?": "?"}[token]
    return re.compile(pattern)


class Grammar(unittest.TestCase):
    def test_one_of_matches_its_texts_and_no_others(self):
        random = Random(3)
        alphabet = ['"', "\\", "\n", "a", "b", "|", ")", " ", "é", "😀", "\u2028", "#"]

        def text():
            return "".join(random.choices(alphabet, k=random.randint(1, 3)))

        for _ in range(200):
            texts = {text() for _ in range(random.randint(1, 12))}
            pattern = as_regex(gbnf.one_of(texts))
            for trial in (*texts, *(text() for _ in range(20)), *(t[:-1] for t in texts)):
                self.assertEqual(bool(pattern.fullmatch(trial)), trial in texts, (texts, trial))

    def test_a_nul_never_reaches_the_server(self):
        with self.assertRaises(ValueError):
            gbnf.literal("a\0b")


class Choices(unittest.TestCase):
    schema = closed(
        seller=closed(name={"type": "string"}, address=closed(city={"type": ["string", "null"]})),
        total={"type": "number"},
    )

    def offers(self, *totals):
        name, city, total = fields_of(self.schema)
        return [
            Offer(name, (Candidate('A "B"', 'A "B"', 0, 5),), False, False),
            Offer(city, (), True, False),
            Offer(total, tuple(Candidate(*pair, 0, 1) for pair in totals), False, False),
        ]

    def ask(self, offers, *raws, finish="stop"):
        replies, bodies, calls = iter(raws), [], []

        def complete(_path, body):
            bodies.append(body)
            return Reply(next(replies), finish, None, 1, 1)

        task, server = Task("t", self.schema, ""), SimpleNamespace(complete=complete)
        return grounded.ask_by_field(task, "P", offers, server, calls), bodies, calls

    def test_the_model_is_asked_only_where_there_is_a_choice(self):
        offers = self.offers(("11,113.79", 11113.79), ("11", 11))
        reply, (body,), calls = self.ask(offers, ' "11,113.79"}')
        before = '{"seller": {"name": "A \\"B\\"", "address": {"city": null}}, "total":'
        self.assertEqual((body["prompt"], reply.raw), ("P" + before, before + ' "11,113.79"}'))
        self.assertEqual("".join(token.text for token in reply.tokens), reply.raw)
        self.assertEqual(calls, [{"field": "total", "raw": ' "11,113.79"}', "offered": 2}])
        self.assertEqual(grounded.chosen_values(reply.raw, offers)["total"], 11113.79)

    def test_a_settled_document_still_meets_the_model(self):
        reply, bodies, _ = self.ask(self.offers(("5", 5)), ' "A \\"B\\"",')
        self.assertEqual((len(bodies), json.loads(reply.raw)["total"]), (1, 5))

    def test_a_printed_form_is_never_taken_for_another_value(self):
        offer = self.offers(("1.500", 1500), ("1,5", 1.5))[2]
        expected = {"1500": 1500, '"1.500"': 1500, "1.5": 1.5, '"1,5"': 1.5}
        self.assertEqual(grounded.spellings(offer), expected)

    def test_a_value_that_was_not_on_offer_is_an_error(self):
        offers = self.offers(("12", 12), ("125", 125))
        for raw in (" 13}", " null}", " The total is"):
            with self.subTest(raw=raw), self.assertRaisesRegex(CallError, "ignored the grammar"):
                grounded.chosen_values(self.ask(offers, raw)[0].raw, offers)


class OnAServerWithNoGrammar(FolderCase):
    def generate(self, server, schema, text):
        (path := self.folder / "s.json").write_text(json.dumps(schema))
        data = write_jsonl(self.folder / "d.jsonl", [{"text": text}])
        words = ("--schema", path, "--data", data, "--modes", "grounded,rules", "--out", self.out)
        return run_cli("generate", "--endpoint", server.url, *words)

    def test_offers_go_as_a_schema_and_the_raw_answer_stays(self):
        server = self.enterContext(StandIn(lambda c: c.send(envelope('{"total": "1 250,50"}'))))
        self.generate(server, closed(total={"type": "number"}), "Total: 1 250,50 EUR")
        sent = server.counted[0]["response_format"]["json_schema"]["schema"]
        self.assertEqual(sent["properties"], {"total": {"enum": [1250.5, "1 250,50"]}})
        row = self.rows()[0]
        self.assertEqual((row["raw"], row["derived"]), ('{"total": "1 250,50"}', {"total": 1250.5}))

    def test_no_candidate_fails_loudly_with_no_call(self):
        self.generate(
            server := self.enterContext(StandIn()), closed(total={"type": "number"}), "Hi"
        )
        self.assertEqual(server.counted, [])
        for row in self.rows():
            self.assertIn("total", row["error"])
            self.assertNotIn("derived", row)

    def test_an_optional_key_with_no_value_is_left_out(self):
        schema = closed(total={"type": "number"})
        schema["properties"]["due"] = {"type": "string", "format": "date"}
        schema["properties"]["discount"] = {"type": "number"}
        text = "Total: 5.50\nWe shipped 3 boxes on pallet 17."
        self.generate(self.enterContext(StandIn()), schema, text)
        self.assertEqual([row["derived"] for row in self.rows()], [{"total": 5.5}] * 2)

    def test_a_nullable_object_with_nothing_in_it_is_null(self):
        server = self.enterContext(StandIn())
        for kind in ("integer", ["integer", "null"]):
            address = {"anyOf": [closed(zip={"type": kind}), {"type": "null"}]}
            schema = closed(total={"type": "number"}, address=address)
            for text, found in (("", None), ("\nZip: 75011", {"zip": 75011})):
                self.generate(server, schema, f"Total: 5.50{text}")
                expected = {"total": 5.5, "address": found}
                self.assertEqual([row["derived"] for row in self.rows()], [expected] * 2)

    def test_an_array_is_refused_by_name(self):
        schema = closed(lines={"type": "array", "items": {"type": "number"}})
        ran = self.generate(self.enterContext(StandIn()), schema, "1")
        self.assertEqual(ran.status, 2)
        self.assertIn("`lines` is an array", ran.err)
