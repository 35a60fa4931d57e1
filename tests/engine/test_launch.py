"""Finding, starting and stopping the engine, with stand-in programs."""

import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from src.engine.http import CallError, Client
from src.engine.install import ensure_engine
from src.engine.launch import launch
from src.plumbing.errors import WorkError
from src.plumbing.system import WINDOWS
from src.runs.serving import Host, Need, Serving
from src.tasks.taskfile import load_task
from tests.helpers.programs import program
from tests.helpers.support import ROOT, FolderCase, run_cli

# Answers 501 to everything, which is enough to count as up, and notes its environment.
ENGINE = """
import http.server
assert args[1].isascii() and open(args[1]).read() == "weights"
(here / "env").write_text(" ".join(k for k in os.environ if k.startswith("LLAMA_")))
port = int(args[args.index("--port") + 1])
http.server.HTTPServer(("127.0.0.1", port), http.server.BaseHTTPRequestHandler).serve_forever()
"""
INSTALLER = """
with open(here / "calls", "a") as log:
    print(*args, file=log)
for name in ("bin/llama-server", "Library/bin/llama-server.exe"):
    (path := pathlib.Path(args[4], name)).parent.mkdir(parents=True)
    path.touch()
"""
HOLDER = """
import sys
from pathlib import Path
from src.engine.launch import launch
with launch(Path(sys.argv[1]), Path(sys.argv[2]), context=8, threads=1) as server:
    print(server.url, flush=True)
    sys.stdin.read()
    raise KeyboardInterrupt
"""


def stops_listening(url):
    for _ in range(500):
        try:
            Client(url, None, 1).call_once("/health")
        except CallError as error:
            if error.status is None:
                return True
        time.sleep(0.02)
    return False


class Engine(FolderCase):
    def setUp(self):
        super().setUp()
        os.environ["EXTRACTLAB_MODELS"] = str(self.folder / "models")

        self.model = self.folder / "mes modèles" / "m.gguf"
        self.model.parent.mkdir()
        self.model.write_text("weights")

    def program(self, name, source):
        return program(self.folder, name, source)

    def test_gets_a_key_and_no_other_llama_setting(self):
        os.environ["LLAMA_ARG_HOST"] = "0.0.0.0"
        engine = self.program("llama-server", ENGINE)
        with launch(engine, self.model, context=8, threads=1) as server:
            self.assertEqual((self.folder / "env").read_text(), "LLAMA_API_KEY")
            self.assertNotIn(server.key, " ".join(server.command))
        self.assertTrue(stops_listening(server.url))

    def test_stops_on_ctrl_c_and_even_on_kill(self):
        command = [sys.executable, "-c", HOLDER, self.program("llama-server", ENGINE), self.model]
        for killed in (False, True):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as holder:
                url = holder.stdout.readline().strip()
                self.assertIn("http", url)
                if killed:
                    holder.kill()
            self.assertTrue(stops_listening(url), killed)

    def test_an_early_exit_shows_the_log(self):
        engine = self.program("llama-server", "sys.exit('bad magic')")
        with (
            self.assertRaisesRegex(WorkError, "status 1:\nbad magic"),
            launch(engine, Path("m.gguf"), context=8, threads=1),
        ):
            self.fail("it cannot have started")

    def test_path_first_then_the_pinned_build_once(self):
        self.program("mamba", INSTALLER)
        os.environ["PATH"] = str(self.folder)
        installed = ensure_engine()
        self.assertEqual(ensure_engine(), installed)
        self.assertTrue(installed.is_relative_to(self.folder.resolve() / "models" / "engine"))
        (call,) = (self.folder / "calls").read_text().splitlines()
        self.assertIn("--override-channels --channel conda-forge llama.cpp=9222", call)
        on_path = self.program("llama-server", ENGINE)
        self.assertEqual(ensure_engine(), on_path)

    def test_with_nothing_it_gives_the_install_line_and_no_recording(self):
        self.program("brew", "")
        os.environ["PATH"] = str(self.folder)
        for ran in (run_cli("run", "--out", self.out), run_cli("doctor")):
            self.assertEqual(ran.status, 1)
            self.assertIn(f"{'winget' if WINDOWS else 'brew'} install llama.cpp", ran.out + ran.err)
        self.assertFalse((self.out / "generation.json").exists())

    def test_a_run_or_a_calibration_is_served_the_quantisation_that_it_had(self):
        self.program("llama-server", "")
        os.environ["PATH"] = str(self.folder)
        earlier = {"name": "granite-3.3-2b", "quantisation": "Q5_0"}
        for choice, facts, wanted in (
            (Serving("Granite-3.3-2b"), earlier, "granite-3.3-2b:Q5_0"),
            (Serving("granite-3.3-2b:Q6_K"), earlier, "granite-3.3-2b:Q6_K"),
            (Serving("gpt2-large"), earlier, "gpt2-large"),
            (Serving("gpt2-large", default_model="gpt2-large:Q4_0"), None, "gpt2-large:Q4_0"),
        ):
            with mock.patch("src.weights.store.obtain", side_effect=WorkError) as obtain:
                self.assertRaises(
                    WorkError, Host(choice).serving, load_task("tickets"), Need(), facts
                )
            self.assertEqual(obtain.call_args.args[0], wanted)
