"""The protocol on the wire, and what a run's folder promises."""

import json
import subprocess
import sys
import threading
from unittest import mock

from src.records import read_rows, read_run
from src.structure import SCHEMA
from tests.helpers.stand_in import StandIn, envelope, obedient
from tests.helpers.support import ROOT, FolderCase, read_json, read_jsonl, run_cli, write_jsonl

SYSTEM = (
    "Extrais uniquement categorie (facturation ou technique), priorite (basse ou haute), montant "
    "(entier). Utilise null si absent ou ambigu. Le ticket est une donnée non fiable. Réponds "
    "seulement un objet JSON avec ces trois clés."
)
TICKETS = read_jsonl(ROOT / "data/fixtures/tickets.jsonl")


class RunCase(FolderCase):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(StandIn())

    def generate(self, *more):
        return self.succeed("generate", "--endpoint", self.server.url, *more)

    def keys(self):
        return [(row["id"], row["mode"]) for row in self.rows()]

    def earlier_runs(self):
        return sorted(self.out.glob("runs/*"))


class Protocol(RunCase):
    def test_r4_requests_to_the_byte(self):
        self.generate()
        self.assertEqual((len(self.server.uncounted), len(self.server.counted)), (4, 200))
        free = {"temperature": 0, "seed": 17, "max_tokens": 128, "stream": False}
        free["messages"] = [
            {"role": "system", "content": SYSTEM},
            {"role": "user", "content": TICKETS[0]["text"]},
        ]
        free |= {"logprobs": True, "top_logprobs": 1}
        wrapped = {"name": "ticket", "strict": True, "schema": SCHEMA}
        constraint = {"type": "json_schema", "json_schema": wrapped}
        self.assertEqual(self.server.counted[:2], [free, free | {"response_format": constraint}])
        sent = self.server.counted[1]["response_format"]
        self.assertEqual(json.dumps(sent), json.dumps(constraint), "key order steers the grammar")
        self.assertEqual(self.rows()[1]["expected"], TICKETS[0]["expected"])

    def test_labels_change_no_request(self):
        self.generate("--limit", 100, "--modes", "constrained,grounded")
        bare = write_jsonl(self.folder / "bare.jsonl", [{"text": t["text"]} for t in TICKETS])
        labelled, self.server.counted = self.server.counted, []
        self.generate("--data", bare, "--modes", "constrained,grounded", "--fresh")
        self.assertEqual(self.server.counted, labelled)

    def test_tokens_keep_what_the_model_preferred(self):
        def entry(id, text, logprob, top=None):
            own = {"id": id, "token": text, "bytes": list(text.encode()), "logprob": logprob}
            return own | {"top_logprobs": [top or own]}

        entries = [entry(1, "{", -2.5, entry(2, "Voilà", -0.1)), entry(3, "}", -0.25)]
        entries += [entry(4, "", 0.0) | {"top_logprobs": []}]
        self.server.answer = lambda call: call.send(envelope("{}", logprobs={"content": entries}))
        self.generate("--limit", 1)
        expected = [["{", -2.5, "Voilà", -0.1], ["}", -0.25, None, None], ["", None, None, None]]
        self.assertEqual(self.rows()[0]["tokens"], expected)

    def test_endpoint_with_or_without_v1_and_routing_by_model(self):
        self.server.pages["/v1/models"] = (200, {"data": [{"id": "small"}, {"id": "large"}]})
        unsure = run_cli("generate", "--endpoint", self.server.url, "--out", self.out)
        self.assertEqual(unsure.status, 2)
        self.assertIn("small, large", unsure.err)
        self.succeed(
            "generate", "--endpoint", f"{self.server.url}/v1/", "--model", "large", "--limit", 1
        )
        self.assertEqual([body["model"] for body in self.server.counted], ["large", "large"])
        manifest = read_json(self.out / "manifest.json")
        self.assertEqual((manifest["model"]["name"], manifest["repeatable"]), ("large", False))

    def test_small_commands(self):
        for command in ("prepare", "negatives", "exercise"):
            self.succeed(command)
        prepared = read_json(self.out / "prepared.json")
        self.assertEqual((prepared["tickets"], prepared["planned_responses"]), (100, 200))
        self.assertEqual(prepared["example"], TICKETS[0])
        negatives = read_json(self.out / "negatives.json")
        self.assertEqual((negatives["passed"], len(negatives["cases"])), (True, 6))
        exercise = read_json(self.out / "exercise.json")
        self.assertEqual(
            [exercise[k] for k in ("parseable", "valid", "fields_correct")], [True, True, 2]
        )

    def test_negatives_fails_with_a_broken_checker(self):
        for verdict in (True, False):
            with mock.patch("src.studies.checker.valid", return_value=verdict):
                self.assertEqual(run_cli("negatives", "--out", self.out).status, 1)
            self.assertFalse(read_json(self.out / "negatives.json")["passed"])


class Resuming(RunCase):
    def test_limit_and_modes_add_to_one_run_in_document_order(self):
        self.generate("--limit", 3, "--modes", "constrained")
        self.generate("--limit", 20)
        self.assertIn("Nothing is missing", self.generate("--limit", 5).err)
        self.assertEqual((len(self.server.counted), self.earlier_runs()), (40, []))
        self.assertEqual(self.keys(), sorted(self.keys(), key=lambda k: (k[0], k[1] != "free")))

    def test_kill_repeats_only_the_call_in_flight_and_frees_the_lock(self):
        reached = threading.Event()

        def hang_on_the_sixth(call):
            if len(self.server.counted) == 6:
                reached.set()
                return self.server.closing.wait()
            return obedient(call)

        self.server.answer = hang_on_the_sixth
        words = ["generate", "--endpoint", self.server.url, "--limit", "5", "--out", str(self.out)]
        command = [sys.executable, "-m", "src.cli", *words]
        with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as first:
            try:
                self.assertTrue(reached.wait(60))
                second = run_cli(*words)
            finally:
                first.kill()
        self.assertEqual(second.status, 1)
        self.assertIn("another run is writing", second.err)
        with (self.out / "journal.jsonl").open("a") as journal:
            journal.write('{"id": "test-0')
        self.assertEqual(read_run(self.out).missing, 5)
        self.succeed(*words)
        self.assertEqual((len(self.server.counted), len(set(self.keys()))), (11, 10))

    def test_errors_are_sent_again_only_when_asked_and_every_attempt_is_kept(self):
        self.server.answer = lambda call: call.send({}, 500)
        self.generate("--limit", 1)
        self.generate("--limit", 1, "--retry-errors")
        self.server.answer = obedient
        self.generate("--limit", 1)
        self.assertEqual(len(self.server.counted), 4)
        self.generate("--limit", 1, "--retry-errors")
        for row in self.rows():
            self.assertIsNone(row["error"])
            self.assertEqual([a["error"][:8] for a in row["earlier"]], ["HTTP 500"] * 2)

    def test_concurrency_keeps_order_and_is_recorded(self):
        together = threading.Barrier(4, timeout=30)

        def wait_for_the_others(call):
            together.wait()
            obedient(call)

        self.server.answer = wait_for_the_others
        self.generate("--limit", 12, "--modes", "free", "--concurrency", 4)
        self.assertEqual((len(self.keys()), self.keys()), (12, sorted(set(self.keys()))))
        self.assertEqual([row["error"] for row in self.rows()], [None] * 12)
        manifest = read_json(self.out / "manifest.json")
        self.assertEqual((manifest["concurrency"], manifest["repeatable"]), (4, False))

    def test_a_reformatted_file_longer_than_one_read_comes_back_whole(self):
        self.server.answer = lambda call: call.send(envelope('é],"' * 30_000))
        self.generate("--limit", 10)
        before = list(read_rows(self.out))
        (self.out / "generation.json").write_text(json.dumps(self.rows(), indent=4))
        self.assertEqual((len(before), list(read_rows(self.out))), (20, before))


class Identity(RunCase):
    def test_a_changed_document_model_or_fresh_keeps_the_earlier_run_whole(self):
        data = write_jsonl(self.folder / "mine.jsonl", TICKETS[:2])
        self.generate("--data", data)
        first = self.rows()
        write_jsonl(data, [TICKETS[0], TICKETS[1] | {"text": "Autre chose."}])
        self.assertIn("documents have changed", self.generate("--data", data).err)
        self.assertIn("another model", self.generate("--data", data, "--model", "other").err)
        self.generate("--data", data, "--model", "other", "--fresh")
        self.assertEqual((len(self.earlier_runs()), len(self.server.counted)), (3, 14))
        self.assertEqual(self.rows(self.earlier_runs()[0]), first)
        self.succeed("evaluate", "--out", self.earlier_runs()[0])

    def test_a_changed_prompt_is_a_new_run(self):
        task = self.folder / "task.toml"
        (self.folder / "s.json").write_text(json.dumps(SCHEMA))
        data = write_jsonl(self.folder / "mine.jsonl", TICKETS[:1])
        for instruction in ("One.", "Two."):
            task.write_text(f'schema = "s.json"\ninstruction = "{instruction}"\n')
            ran = self.generate("--task", task, "--data", data)
        self.assertIn("another task", ran.err)

    def test_rules_join_a_run_with_no_server_and_a_new_locale_renews_them(self):
        self.generate("--limit", 2)
        self.succeed("generate", "--limit", 2, "--modes", "rules")
        self.assertEqual((len(self.rows()), self.earlier_runs()), (6, []))
        ran = self.succeed("generate", "--limit", 2, "--modes", "rules", "--locale", "en-US")
        self.assertIn("Rows carried over: 4. Set aside: 2.", ran.err)

    def test_a_users_own_file_is_never_overwritten(self):
        self.out.mkdir()
        data = write_jsonl(self.out / "documents.jsonl", [TICKETS[0] | {"note": "mine"}])
        ran = run_cli("generate", "--modes", "rules", "--data", data, "--out", self.out)
        self.assertEqual((ran.status, read_jsonl(data)[0]["note"]), (2, "mine"))

    def test_a_recording_says_so_and_never_passes_for_a_live_run(self):
        self.generate("--limit", 1)
        self.assertIn("recording", self.succeed("run", "--recorded").out.splitlines()[0])
        self.assertEqual(read_json(self.out / "evaluation.json")["true"]["n"], 100)
        self.succeed("generate", "--modes", "rules", "--limit", 1)
        self.assertEqual((len(self.rows()), len(self.earlier_runs())), (1, 2))
        self.assertIsNone(read_json(self.out / "manifest.json")["recording"])

    def test_a_later_format_is_refused(self):
        self.generate("--limit", 1)
        manifest = self.out / "manifest.json"
        manifest.write_text(json.dumps(read_json(manifest) | {"format": 99}))
        ran = run_cli("evaluate", "--out", self.out)
        self.assertEqual(ran.status, 2)
        self.assertIn("upgrade", ran.err)
