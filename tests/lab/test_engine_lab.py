"""The lab and `try` on a real llama.cpp: one that answers, one that dies and one that hangs."""

import html
import json
import os
import re
import signal
import threading
import unittest
from contextlib import contextmanager
from unittest import mock

from src.course.assignment import whole_course
from src.engine import launch
from src.lab.checker import spelled_schema
from src.lab.playground import Playground
from src.lab.progress_files import ProgressFiles
from src.lab.routes import Lab
from src.plumbing.console import silence
from src.plumbing.system import WINDOWS
from src.runs.answers import Answerer
from src.runs.serving import Host, Serving
from src.web import PageServer
from tests.helpers import lab_server
from tests.helpers.support import FolderCase, needs_engine, read_json, real_server, run_cli

TYPED = {"instruction": "Extract.", "schema": spelled_schema(), "label": ""}


@needs_engine
class Answering(FolderCase):
    def test_a_typed_ticket_is_answered_and_stepped_through(self):
        os.environ["EXTRACTLAB_API_KEY"] = "k"
        server = self.enterContext(real_server(key="k"))
        lab = self.enterContext(lab_server.running_lab(self.out, "--endpoint", server.url))
        ran = run_cli("try", "Montant : 7.", "--modes", "constrained", "--endpoint", server.url)
        self.assertRegex(ran.out, r"(?s)valid: yes.*Overruled tokens: [1-9].*the model wanted")
        form = "Catégorie : technique. Priorité : haute. Montant : 7."
        self.assertIn(
            "second reading", lab.post("run", text=form, modes="grounded", **TYPED)["result"]
        )
        stepped = lab.post("trace", text="Montant : 7.", **TYPED)["result"]
        free, constrained = (
            {
                candidate[-1]
                for step in json.loads(html.unescape(data))["steps"]
                for candidate in step[-1]
            }
            for data in re.findall('data-trace="(.*?)"', stepped)
        )
        self.assertEqual(free, {True})
        self.assertIn(False, constrained)


@needs_engine
class Failing(FolderCase):
    """The lab runs in this process, so that the test knows which engine is its own."""

    def setUp(self):
        super().setUp()
        self.engines, real_launch = [], launch.launch

        @contextmanager
        def remembered(*arguments, **options):
            with real_launch(*arguments, **options) as started:
                self.engines.append(started.pid)
                yield started

        self.enterContext(mock.patch.object(launch, "launch", remembered))
        self.enterContext(silence())
        self.host = self.enterContext(Host(Serving("smollm2-135m", threads=1)))
        playground = Playground(self.host)
        playground.model = "smollm2-135m"
        routes = Lab(ProgressFiles(self.out, whole_course()), playground).routes()
        server = self.enterContext(PageServer(routes))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        self.lab = lab_server.Lab(server.address)
        self.lab.post("enrol", id="ada", name="")
        steps = {"reword": "Montant : 5.", "relabel": "null null 5", "forecast": "silent"}
        for name, typed in steps.items():
            self.lab.submit(name, typed=typed)

    def run_experiment(self, mishap=None):
        """`mishap` befalls the engine after the control, and before the learner's ticket."""
        real_rows, pending = Answerer.rows, [mishap] if mishap else []

        def rows(answerer, document, *more):
            if document.id == "mine" and pending:
                pending.pop()(answerer)
            return real_rows(answerer, document, *more)

        with mock.patch.object(Answerer, "rows", rows):
            return self.lab.submit("why-result", "measure", how="constrained")

    def assert_no_result_until_run_again(self, reply):
        self.assertIn("again", reply["error"])
        self.assertEqual(read_json(self.out / "progress.json")["rows"], [])
        self.assertIn("constrained: {", html.unescape(self.run_experiment()["form"]))
        rows = read_json(self.out / "progress.json")["rows"]
        self.assertEqual([row["finish_reason"] for row in rows], ["stop", "stop"])

    def test_an_engine_that_dies_is_started_again(self):
        def die(_):
            os.kill(self.engines[-1], signal.SIGTERM if WINDOWS else signal.SIGKILL)

        self.assert_no_result_until_run_again(self.run_experiment(die))
        self.assertEqual(len(self.engines), 2)

    @unittest.skipIf(WINDOWS, "Windows has no signal that freezes a process")
    def test_an_engine_that_hangs_times_out(self):
        def freeze(answerer):
            answerer.server.client.timeout = 1
            os.kill(self.engines[-1], signal.SIGSTOP)

        self.assert_no_result_until_run_again(self.run_experiment(freeze))
