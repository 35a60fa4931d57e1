"""What `run` and `generate` offer an experimenter: several models, r4's own timing, a task copy."""

import json
import subprocess
import sys
from unittest import mock

from src.analysis.scoring import Scorer
from src.records import read_manifest
from src.tasks.taskfile import load_task
from tests.helpers.stand_in import StandIn, envelope, obedient, schema_in
from tests.helpers.support import ROOT, FolderCase, read_json, run_cli


class ExperimentCase(FolderCase):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(StandIn())
        self.where = ("--endpoint", self.server.url, "--limit", 3, "--out", self.out)


class SeveralModels(ExperimentCase):
    def listed(self):
        return read_json(self.out / "models.json")["models"]

    def test_each_model_gets_its_own_run_and_one_page_shows_all(self):
        said = self.succeed("run", "--model", "small,org/Large:7b", *self.where).out
        self.assertEqual(self.listed(), ["small", "org-large-7b"])
        models = [body["model"] for body in self.server.counted]
        self.assertEqual(models, ["small"] * 6 + ["org/Large:7b"] * 6)
        modes = {row["mode"] for row in self.rows(self.out / "models" / "small")}
        self.assertEqual(modes, {"free", "repaired", "constrained"})
        self.assertIn("--modes all", said)
        self.assertIn("org-large-7b", (self.out / "report.html").read_text(encoding="utf-8"))

    def test_a_later_model_joins_the_others_and_a_plain_run_leaves_them_be(self):
        self.succeed("generate", "--model", "a,b", *self.where)
        self.succeed("generate", "--model", "c", *self.where)
        self.assertEqual((self.listed(), len(self.server.counted)), (["a", "b", "c"], 18))
        self.succeed("generate", *self.where)
        self.succeed("evaluate")
        self.assertEqual(read_json(self.out / "evaluation.json")["true"]["n"], 3)
        self.succeed("generate", "--model", "a,b", *self.where)
        self.assertEqual((self.listed(), len(self.server.counted)), (["a", "b"], 24))

    def test_a_plain_run_is_not_asked_again_when_other_models_join_it(self):
        self.succeed("generate", "--model", "a", *self.where)
        self.succeed("generate", "--model", "a,b", *self.where)
        self.assertEqual([body["model"] for body in self.server.counted], ["a"] * 6 + ["b"] * 6)
        self.assertNotIn("CHANGED", self.succeed("evaluate").out)

    def test_a_model_that_fails_costs_only_itself(self):
        self.server.trial = lambda call: (
            call.send(envelope("Prose.")) if call.body["model"] == "a" else obedient(call)
        )
        ran = run_cli("generate", "--model", "a,b", *self.where)
        self.assertEqual((ran.status, self.listed()), (1, ["b"]))
        self.assertIn("no whole run for a", ran.err)

    def test_a_slip_in_the_last_name_is_told_before_any_model_starts(self):
        ran = run_cli("generate", "--model", "smollm2-135m,smolm2-360m", "--out", self.out)
        self.assertEqual((ran.status, self.out.exists()), (2, False))
        self.assertIn("did you mean `smollm2-360m`", ran.err)

    def test_a_run_goes_to_its_end_without_a_mode_that_the_server_lacks(self):
        for modes in ("free,tool", "all"):
            self.assertIn("tool", self.succeed("run", "--modes", modes, *self.where).out)


class LiveRun(ExperimentCase):
    def test_each_row_is_scored_once(self):
        with mock.patch.object(Scorer, "score", autospec=True, side_effect=Scorer.score) as score:
            self.succeed("run", *self.where, "--limit", 20)
        self.assertEqual((len(self.rows()), score.call_count), (60, 60))


class AsPublished(ExperimentCase):
    def test_only_r4s_own_fields_are_sent_and_a_mode_at_a_time(self):
        self.succeed("generate", "--as-published", *self.where)
        sent = self.server.counted
        self.assertEqual(set(sent[0]), {"temperature", "seed", "max_tokens", "stream", "messages"})
        self.assertEqual([bool(schema_in(body)) for body in sent], [False] * 3 + [True] * 3)
        self.assertTrue(read_manifest(self.out).as_published)

    def test_its_times_are_never_mixed_with_those_of_a_usual_run(self):
        self.succeed("generate", *self.where)
        self.assertIn("--as-published", self.succeed("generate", "--as-published", *self.where).err)
        self.assertEqual(len(self.server.counted), 12)

    def test_what_r4_did_not_send_is_refused(self):
        for more in (("--modes", "json"), ("--task", "invoices"), ("--concurrency", 2)):
            ran = run_cli("generate", "--as-published", *more, *self.where)
            self.assertEqual((ran.status, self.server.uncounted), (2, []))


class CopyOfATask(ExperimentCase):
    def test_a_copy_of_tickets_continues_the_bundled_tasks_run(self):
        self.succeed("generate", *self.where)
        self.succeed("init", "--task", "tickets", "--out", self.folder / "mine")
        copy = self.folder / "mine" / "tickets.toml"
        with copy.open("a", encoding="utf-8") as file:
            file.write("[mode.second]\nseed = 2\n")
        self.succeed("generate", "--task", copy, "--modes", "free,second", *self.where)
        self.assertEqual([body["seed"] for body in self.server.counted[6:]], [2] * 3)
        self.assertEqual(run_cli("init", "--task", "tickets", "--out", copy.parent).status, 2)

    def test_a_copy_of_a_users_task_reads_the_same_files(self):
        self.succeed("init", "--task", "invoices", "--out", self.folder / "first")
        first = self.folder / "first" / "invoices.toml"
        self.succeed("init", "--task", first)
        self.assertEqual(load_task(str(self.out / first.name)), load_task(str(first)))


class Starting(ExperimentCase):
    def python(self, code, *words):
        command = [sys.executable, "-c", code, *map(str, words)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)

    def test_an_old_python_is_told_what_it_needs(self):
        ran = self.python("import sys; sys.version_info = (3, 9, 0); import src.cli")
        self.assertEqual((ran.returncode, ran.stderr.count("\n")), (1, 1))
        self.assertIn("needs Python 3.11", ran.stderr)

    def test_r4s_generate_loads_no_other_wing(self):
        code = "import json, sys, src.cli; src.cli.main(); print(json.dumps([*sys.modules]))"
        loaded = json.loads(self.python(code, "generate", *self.where).stdout.splitlines()[-1])
        self.assertIn("src.runs.generate", loaded)
        wings = ("src.evidence", "src.extraction", "src.course", "src.lab")
        self.assertEqual([name for name in loaded if name.startswith(wings)], [])
