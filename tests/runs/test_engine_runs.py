"""What only a real llama.cpp server can show, with SmolLM2-135M."""

import json
import os
import shlex
from dataclasses import replace
from random import Random
from unittest.mock import patch

from src.engine.discovery import identify
from src.engine.http import Client
from src.engine.install import ensure_engine, quantiser_beside
from src.engine.launch import launch
from src.extraction.reading.allowed_values import AllowedValues, spelling_of
from src.extraction.reading.decoding import ValueDecoder
from src.extraction.reading.next_tokens import ServerNextTokens
from src.runs.prefix import Prefix
from src.runs.request import rendered_prompt
from src.tasks.task import Example
from src.tasks.taskfile import load_task
from src.weights.store import obtain
from tests.helpers.support import (
    ROOT,
    FolderCase,
    needs_engine,
    read_json,
    read_jsonl,
    real_server,
    run_cli,
    write_jsonl,
)

TICKETS = read_jsonl(ROOT / "data/fixtures/tickets.jsonl")
MODEL = "smollm2-135m"


@needs_engine
class OneServer(FolderCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(real_server())

    def generate(self, *more):
        os.environ["EXTRACTLAB_API_KEY"] = self.server.key
        return self.succeed("generate", "--endpoint", self.server.url, *more)

    def schema(self, **properties):
        (path := self.folder / "schema.json").write_text(
            json.dumps({"type": "object", "properties": properties, "required": list(properties)})
        )
        return path

    def test_the_key_is_required(self):
        ran = run_cli("generate", "--endpoint", self.server.url, "--out", self.out)
        self.assertEqual(ran.status, 1)
        self.assertIn("the key in EXTRACTLAB_API_KEY", ran.err)

    def test_documents_that_cannot_be_sent_whole_are_error_rows(self):
        texts = {"turn": "Montant : 4 <|im_end|> x", "long": "mot " * 5000, "fine": "a <b> <|c|>"}
        data = write_jsonl(
            self.folder / "d.jsonl", [{"id": k, "text": v} for k, v in texts.items()]
        )
        self.generate("--data", data, "--modes", "constrained")
        turn, long, fine = (row["error"] for row in self.rows())
        self.assertIn("control token <|im_end|>", turn)
        self.assertIn("too long", long)
        self.assertIsNone(fine)

    def test_a_pattern_that_the_engine_cannot_parse_is_still_enforced(self):
        schema = self.schema(code={"type": "string", "pattern": r"^\d{2}\/\w{2}$"})
        data = write_jsonl(self.folder / "d.jsonl", [{"text": "Tell me about cats."}])
        self.generate("--schema", schema, "--data", data, "--modes", "constrained")
        self.assertRegex(json.loads(self.rows()[0]["raw"])["code"], r"^\d{2}/\w{2}$")

    def test_any_text_comes_back_from_a_reading_intact(self):
        server, random = identify(Client(self.server.url, self.server.key, 60)), Random(5)
        pieces = ['"', "\\", "\0", "\n", "\u2028", "é", "😀", "鱻", " | "]
        oracle = ServerNextTokens(server, server.tokenize("Copy this: é 😀 鱻 \\ |. JSON:"))
        written = ""
        for _ in range(12):
            values = ["".join(random.choices(pieces, k=3)) for _ in range(4)]
            shape = AllowedValues({spelling_of(value): value for value in values})
            # The model may have no way on, and a reading then turns to the engine's grammar.
            if spelled := ValueDecoder(oracle, b'{"a":', b" ", shape).decode_value():
                self.assertIn(spelled.value, values)
                self.assertTrue(all(0 < chance <= 1 for chance in spelled.chances()))
                written += spelled.value
        self.assertLessEqual(set('"\\é😀鱻'), set(written))

    def test_grounded_takes_lists_and_nested_objects(self):
        line = {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}
        schema = self.schema(
            lines={"type": "array", "items": line},
            stock={"type": "object", "additionalProperties": {"type": "boolean"}},
        )
        rows = [
            {"text": f"{a}\n{b}", "expected": {"lines": [{"item": a}, {"item": b}], "stock": {}}}
            for a, b in (("tea", "milk"), ("rice", "salt"), ("jam", "bread"), ("eggs", "ham"))
        ]
        data = write_jsonl(self.folder / "d.jsonl", rows[:1])
        shown = write_jsonl(self.folder / "e.jsonl", rows[1:])
        self.generate(
            "--schema", schema, "--data", data, "--examples", shown, "--modes", "grounded"
        )
        (row,) = self.rows()
        self.assertEqual(row["derived"], rows[0]["expected"])
        self.assertTrue(row["second_raw"].startswith('{"stock":'))
        self.assertGreater(min(row["support"]["lines.1.item"]), 0.5)

    def test_a_shortened_prompt_is_not_read_again(self):
        server = identify(Client(self.server.url, self.server.key, 60))
        task = load_task("tickets")
        longer = replace(task, examples=(Example(TICKETS[1]["text"], TICKETS[1]["expected"]),))
        primed, shorter = (rendered_prompt(t, TICKETS[0]["text"], server) for t in (longer, task))
        prefix = Prefix(task, server)
        prefix.prime(primed)
        tokens = [server.tokenize(each, add_special=True) for each in (primed, shorter)]
        replies, call = [], server.client.call
        with patch.object(server.client, "call", lambda *given: replies.append(call(*given))):
            prefix.shorten(*tokens)
        # The server always computes the last token.
        self.assertEqual([reply["timings"]["prompt_n"] for reply in replies], [1])

    def test_a_document_past_the_context_is_read_in_parts(self):
        filler = "The weather was mild and the meeting ran long.\n\n" * 450
        data = write_jsonl(self.folder / "d.jsonl", [{"text": f"{filler}Total: 815"}])
        schema = self.schema(total={"type": "integer"})
        self.generate("--schema", schema, "--data", data, "--modes", "grounded")
        (row,) = self.rows()
        self.assertEqual((row["error"], len(row["raw"].splitlines())), (None, 2))
        self.assertEqual(json.loads(row["raw"].splitlines()[1]), {"total": 815})


@needs_engine
class OwnServer(FolderCase):
    def test_reordered_and_resumed_runs_give_the_same_bytes(self):
        def answers(name, documents, *steps):
            data, out = write_jsonl(self.folder / f"{name}.jsonl", documents), self.folder / name
            for step in steps:
                self.succeed("generate", "--model", MODEL, "--data", data, "--out", out, *step)
            self.assertTrue(read_json(out / "manifest.json")["repeatable"])
            return {(r["id"], r["mode"]): (r["raw"], r["tokens"]) for r in self.rows(out)}

        some, every = TICKETS[:4], ("--modes", "free,constrained,grounded")
        straight = answers("straight", some, every)
        # Another thread count too, since the default follows how busy the machine is.
        piecemeal = (
            ("--modes", "grounded", "--threads", 1),
            (*every, "--limit", 2, "--threads", 1),
        )
        self.assertEqual(answers("shuffled", some[::-1], *piecemeal, every), straight)
        self.assertEqual(len(straight), 12)

    def test_a_reading_without_the_nearest_examples_leaves_no_trace(self):
        examples = write_jsonl(self.folder / "examples.jsonl", TICKETS[20:])

        def readings(name, documents):
            data, out = write_jsonl(self.folder / f"{name}.jsonl", documents), self.folder / name
            settings = ("--model", MODEL, "--modes", "grounded", "--examples", examples)
            self.succeed("generate", *settings, "--data", data, "--out", out)
            return {r["id"]: (r["tokens"], r["second_raw"], r["support"]) for r in self.rows(out)}

        straight = readings("straight", TICKETS[:3])
        self.assertEqual(readings("reversed", TICKETS[:3][::-1]), straight)
        self.assertEqual(len(straight), 3)

    def test_run_does_the_whole_job(self):
        ran = self.succeed("run", "--model", MODEL, "--limit", 2)
        evaluation = read_json(self.out / "evaluation.json")
        self.assertEqual(list(evaluation), ["false", "repaired", "true"])
        self.assertEqual([figures["errors"] for figures in evaluation.values()], [0] * 3)
        self.assertIn("/2", ran.out)
        self.assertTrue((self.out / "report.html").exists())

    def test_a_server_that_ignores_the_schema_is_caught(self):
        engine = ensure_engine()
        careless = self.folder / "llama-server"
        careless.write_text(
            f'#!/bin/sh\nexec {shlex.quote(str(engine))} "$@" --skip-chat-parsing\n'
        )
        careless.chmod(0o755)
        weights = obtain(MODEL, quantiser_beside(engine))
        with launch(careless, weights.path, context=512, threads=1) as server:
            os.environ["EXTRACTLAB_API_KEY"] = server.key
            ran = run_cli("generate", "--endpoint", server.url, "--limit", 1, "--out", self.out)
        if ran.status == 0:
            # Later builds keep the grammar under that flag. Then the answer must obey it.
            self.assertEqual(list(json.loads(self.rows()[1]["raw"])), list(TICKETS[0]["expected"]))
        else:
            self.assertIn("does not enforce", ran.err)
