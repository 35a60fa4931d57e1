"""Modes as data: what each one sends, what they share, and what a change to one costs."""

import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from itertools import pairwise
from threading import Barrier

from src.plumbing.paths import CONFIGS, RECORDED
from src.records import Document, read_manifest
from src.runs.answers import answerer
from src.runs.generate import generate
from src.runs.identity import Job
from src.runs.seal import Seal, check_seal, write_seal
from src.runs.serving import Host, Serving
from src.structure import SCHEMA
from src.tasks.modes import select_modes
from src.tasks.taskfile import load_task
from tests.helpers.stand_in import PERFECT, StandIn, envelope, obedient, schema_in
from tests.helpers.support import FolderCase, copy_folder, read_json, run_cli, write_jsonl

NEARLY = 'Voici :\n```json\n{"Catégorie": "facturation", "priorite": "basse", "montant": "1",}\n```'
LABEL = json.loads(PERFECT)
USAGE = {"usage": {"prompt_tokens": 50, "completion_tokens": 20, "total_tokens": 70}}
SETTINGS = "free,repaired,retried,json,described,tool,forced,constrained,described-constrained"


def capable(call):
    """It gives all that a mode can ask for. Left free, it is nearly right until corrected."""
    if "tools" in call.body:
        message = {"content": None, "tool_calls": [{"function": {"arguments": PERFECT}}]}
        call.send({"choices": [{"message": message, "finish_reason": "tool_calls"}]})
    elif schema_in(call.body):
        obedient(call, **USAGE)
    elif "response_format" in call.body or call.text.startswith("Correct your JSON"):
        call.send(envelope() | USAGE)
    else:
        call.send(envelope(NEARLY) | USAGE)


class ModeCase(FolderCase):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(StandIn(capable, capable))
        documents = [{"id": f"d{n}", "text": f"Ticket {n}", "expected": LABEL} for n in range(3)]
        self.data = write_jsonl(self.folder / "data.jsonl", documents)

    def generate(self, modes, *more):
        """The requests that were sent for documents."""
        self.server.counted.clear()
        where = ("--endpoint", self.server.url, "--data", self.data)
        self.ran = self.succeed("generate", "--modes", modes, *where, *more)
        return list(self.server.counted)

    def first(self, mode):
        return next(row for row in self.rows() if row["mode"] == mode)

    def task(self, tables):
        shutil.copy(CONFIGS / "tasks" / "tickets.schema.json", self.folder)
        head = 'schema = "tickets.schema.json"\ninstruction = "Extract."\n'
        (self.folder / "task.toml").write_text(head + tables, encoding="utf-8")
        return "--task", self.folder / "task.toml"


class BundledModes(ModeCase):
    def test_no_request_is_sent_twice_and_each_prompt_is_finished_before_the_next(self):
        sent = self.generate(SETTINGS)
        self.assertEqual(len({json.dumps(body) for body in sent}), len(sent))
        self.assertEqual((len(sent), len(self.rows())), (3 * 8, 3 * 9))
        prompts = [(body["messages"][0]["content"], "tools" in body) for body in sent]
        changes = sum(a != b for a, b in pairwise(prompts))
        self.assertEqual(changes, 2)
        self.assertEqual(list(read_manifest(self.out).modes), SETTINGS.split(","))

    def test_each_mode_differs_from_free_in_one_thing(self):
        free = self.generate("free")[0]
        for mode, keys in {
            "json": {"response_format"},
            "constrained": {"response_format"},
            "tool": {"tools", "tool_choice"},
            "described": {"messages"},
        }.items():
            body = self.generate(mode)[0]
            self.assertEqual({key for key in body if body[key] != free.get(key)}, keys)
        system = body["messages"][0]["content"]
        self.assertTrue(system.startswith(free["messages"][0]["content"]))
        self.assertEqual(json.loads(system.splitlines()[-1]), SCHEMA)
        self.assertEqual(self.first("tool")["raw"], PERFECT)

    def test_a_repair_makes_no_call_and_leaves_raw_alone(self):
        self.generate("free")
        self.assertEqual(self.generate("repaired"), [])
        self.assertEqual(
            self.first("repaired"), self.first("free") | {"mode": "repaired", "derived": LABEL}
        )

    def test_a_retry_shows_the_answer_and_its_fault_and_counts_both_calls(self):
        self.generate("free")
        sent = self.generate("retried")
        self.assertEqual(len(sent), 3)
        *_, answer, complaint = sent[0]["messages"]
        self.assertEqual(answer, {"role": "assistant", "content": NEARLY})
        self.assertIn("Invalid JSON", complaint["content"])
        row = self.first("retried")
        self.assertEqual(
            (row["raw"], [each["raw"] for each in row["attempts"]]), (PERFECT, [NEARLY])
        )
        self.assertEqual((row["prompt_tokens"], row["completion_tokens"]), (100, 40))
        self.assertGreater(row["latency_ms"], self.first("free")["latency_ms"])

    def test_a_valid_answer_or_a_failed_call_is_not_retried(self):
        self.server.answer = lambda call: call.send(envelope(), 200 if "0" in call.text else 500)
        self.assertEqual(len(self.generate("free,retried")), 3)
        self.assertEqual([row for row in self.rows() if "attempts" in row], [])

    def test_free_is_taken_from_the_rows_that_already_hold_its_answer(self):
        for holder in ("repaired", "retried"):
            self.generate(holder, "--fresh")
            self.assertEqual(self.generate("free"), [])
            free = self.first("free")
            self.assertEqual((free["raw"], free["prompt_tokens"]), (NEARLY, 50))
            self.assertFalse(free.keys() & {"derived", "attempts"})

    def test_a_mode_that_the_server_cannot_give_is_named_and_the_others_run(self):
        self.server.trial = obedient
        self.generate("free,json,tool")
        manifest = read_manifest(self.out)
        self.assertEqual(
            (list(manifest.unavailable), manifest.planned), (["json", "tool"], {"free": 3})
        )
        self.assertIn("Mode tool cannot be run here", self.ran.err)
        self.assertEqual({row["mode"] for row in self.rows()}, {"free"})
        alone = run_cli(
            "generate", "--modes", "tool", "--endpoint", self.server.url, "--out", self.out
        )
        self.assertEqual((alone.status, len(self.rows())), (1, 3))
        self.server.trial = capable
        self.generate("json")
        self.assertEqual(list(read_manifest(self.out).unavailable), ["tool"])

    def test_a_run_of_format_3_is_continued(self):
        self.generate("free,constrained")
        before, manifest = self.rows(), read_json(self.out / "manifest.json")
        for key in ("modes", "unavailable", "as_published"):
            del manifest[key]
        manifest["identity"]["evidence"] = None
        (self.out / "manifest.json").write_text(json.dumps(manifest | {"format": 3}))
        write_seal(self.out, Seal())
        self.assertEqual(len(self.generate("free,repaired,described,constrained")), 3)
        self.assertEqual(
            [row for row in self.rows() if row["mode"] in ("free", "constrained")], before
        )

    def test_a_copy_of_a_recording_keeps_its_rows_when_a_mode_is_added(self):
        copy_folder(RECORDED / "tickets", self.out)
        before = [row for row in self.rows() if row["mode"] != "rules"]
        self.succeed("generate", "--modes", "rules")
        self.assertEqual([row for row in self.rows() if row["mode"] != "rules"], before)
        self.assertEqual(check_seal(self.out).changed, ())


class OwnModes(ModeCase):
    def test_changing_one_mode_redoes_that_mode_and_keeps_a_copy(self):
        tables = '[mode.warm]\nfrom = "constrained"\ntemperature = 0.7\nseed = {}\n'
        self.generate("free,warm", *self.task(tables.format(1)))
        before = self.rows()
        sent = self.generate("free,warm", *self.task(tables.format(2)))
        self.assertEqual(
            [(b["seed"], b["temperature"], bool(schema_in(b))) for b in sent], [(2, 0.7, True)] * 3
        )
        self.assertEqual(self.first("free"), before[0])
        self.assertEqual(self.rows(next((self.out / "runs").iterdir())), before)

    def test_two_names_for_one_request_share_its_answer(self):
        self.assertEqual(len(self.generate("free,same", *self.task("[mode.same]\nseed = 17\n"))), 3)

    def test_a_further_retry_goes_on_from_the_saved_one(self):
        self.server.answer = lambda call: call.send(envelope("No.") | USAGE)
        task = self.task("[mode.twice]\nretries = 2\n")
        self.generate("retried", *task)
        self.assertEqual([len(body["messages"]) for body in self.generate("twice", *task)], [6] * 3)
        self.assertEqual(self.first("twice")["completion_tokens"], 60)

    def test_a_reasoning_field_is_asked_for_and_not_scored(self):
        wider = SCHEMA | {
            "properties": {"why": {"enum": ["because"]}} | SCHEMA["properties"],
            "required": ["why", *SCHEMA["required"]],
        }
        (self.folder / "wider.json").write_text(json.dumps(wider))
        task = self.task('[mode.reasoned]\nfrom = "constrained"\nschema = "wider.json"\n')
        self.generate("reasoned", *task)
        row = self.first("reasoned")
        self.assertEqual((json.loads(row["raw"])["why"], row["derived"]), ("because", LABEL))
        self.succeed("evaluate")
        self.assertEqual(read_json(self.out / "evaluation.json")["reasoned"]["exact"], 1)

    def test_a_modes_own_line_is_shown_with_its_figures(self):
        self.generate("free,warm", *self.task("[mode.warm]\nabout = 'a little heat'\nseed = 1\n"))
        self.assertIn("warm: a little heat.", self.succeed("evaluate").out)

    def test_a_document_is_never_shown_its_own_example(self):
        task = self.task(f"[[mode.shown.examples]]\ntext = 'Ticket 1'\njson = '{PERFECT}'\n")
        turns = {
            b["messages"][-1]["content"]: len(b["messages"]) for b in self.generate("shown", *task)
        }
        self.assertEqual(turns, {"Ticket 0": 4, "Ticket 1": 2, "Ticket 2": 4})

    def test_a_bad_table_names_its_key_before_any_request(self):
        (self.folder / "narrow.json").write_text(
            '{"type": "object", "properties": {"a": {"type": "string"}}}'
        )
        for tables, named in {
            "[mode.a]\nretrys = 1": "`retrys`",
            "[mode.a]\nretries = -1": "`retries`",
            "[mode.a]\nenforce = 'grammar'": "`enforce`",
            "[mode.a]\nrepair = 'yes'": "`repair`",
            "[mode.a]\nfrom = 'a'": "`from`",
            "[mode.a]\nfrom = 'grounded'": "`from`",
            "[mode.a]\nschema = 'narrow.json'": "`categorie`",
            "[mode.a]\nallow_null = false": "`allow_null`",
            "[mode.a]\nlocale = 'fr-FR'": "`locale`",
            "[[mode.a.examples]]\ntext = 'x'\njson = '{}'": "`examples`",
            "[mode.free]\nseed = 1": "[mode.free]",
            "[mode.true]": "[mode.true]",
            "[mode.'A b']": "[mode.A b]",
            "mode = 'free'": "`mode`",
            "modes = ['descibed']": "did you mean `described`",
        }.items():
            with self.subTest(tables):
                where = ("--endpoint", self.server.url, "--data", self.data, "--out", self.out)
                ran = run_cli("generate", *self.task(tables), *where)
                self.assertEqual((ran.status, self.server.uncounted), (2, []))
                self.assertIn(named, ran.err)


class FromPython(ModeCase):
    def setUp(self):
        super().setUp()
        self.tickets = load_task("tickets")
        self.free = select_modes(self.tickets, ["free"])
        self.choice = Serving(endpoint=self.server.url)

    def test_only_some_documents_are_asked_about_and_an_unread_one_never_is(self):
        documents = [Document("a", "A"), Document("b", "B"), Document("c", "", error="a scan")]
        job = Job(self.tickets, "x", documents, self.free, only={"b", "c"})
        with redirect_stderr(io.StringIO()) as said:
            generate(job, self.out, self.choice)
        self.assertIn("a scan", said.getvalue())
        self.assertNotIn("--retry-errors", said.getvalue())
        self.assertEqual(
            [(row["id"], row["error"]) for row in self.rows()], [("b", None), ("c", "a scan")]
        )
        self.assertEqual(
            (len(self.server.counted), read_manifest(self.out).planned), (1, {"free": 2})
        )

    def test_threads_are_answered_at_once_with_no_folder(self):
        all_in_flight = Barrier(4, timeout=20)

        def echo(call):
            all_in_flight.wait()
            call.send(envelope(call.text))

        self.server.answer = echo
        with Host(self.choice) as host, ThreadPoolExecutor(4) as threads:
            answer = answerer(host, self.tickets, self.free).answer
            answers = threads.map(answer, [Document(text, text) for text in "abcd"])
            self.assertEqual([row.raw for (row,) in answers], list("abcd"))
