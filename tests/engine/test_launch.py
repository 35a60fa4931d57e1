"""Finding, starting and stopping the engine, with stand-in programs."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from src.engine.http import CallError, Client
from src.engine.install import ensure_engine
from src.engine.launch import launch
from src.plumbing.errors import WorkError
from tests.helpers.support import ROOT, FolderCase, run_cli

# Answers 501 to everything, which is enough to count as up, and notes its environment.
ENGINE = f"""#!{sys.executable}
import http.server, os, sys
open(sys.argv[0] + ".env", "w").write(" ".join(k for k in os.environ if k.startswith("LLAMA_")))
port = int(sys.argv[sys.argv.index("--port") + 1])
http.server.HTTPServer(("127.0.0.1", port), http.server.BaseHTTPRequestHandler).serve_forever()
"""
HOLDER = """
import sys, time
from pathlib import Path
from src.engine.launch import launch
with launch(Path(sys.argv[1]), Path("m.gguf"), context=8, threads=1) as server:
    print(server.url, flush=True)
    time.sleep(60)
"""


def stops_listening(url):
    for _ in range(500):
        try:
            Client(url, None, 1).call("/health")
        except CallError as error:
            if error.status is None:
                return True
        time.sleep(0.02)
    return False


class Engine(FolderCase):
    def setUp(self):
        super().setUp()
        os.environ["EXTRACTLAB_MODELS"] = str(self.folder / "models")

    def program(self, name, text):
        (path := self.folder / name).write_text(text)
        path.chmod(0o755)
        return path

    def test_gets_a_key_and_no_other_llama_setting(self):
        os.environ["LLAMA_ARG_HOST"] = "0.0.0.0"
        engine = self.program("llama-server", ENGINE)
        with launch(engine, Path("m.gguf"), context=8, threads=1) as server:
            self.assertEqual(Path(f"{engine}.env").read_text(), "LLAMA_API_KEY")
            self.assertNotIn(server.key, " ".join(server.command))
        self.assertTrue(stops_listening(server.url))

    def test_stops_on_ctrl_c_and_even_on_kill(self):
        command = [sys.executable, "-c", HOLDER, self.program("llama-server", ENGINE)]
        for ending in (signal.SIGINT, signal.SIGKILL):
            with subprocess.Popen(
                command,
                cwd=ROOT,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as holder:
                url = holder.stdout.readline().strip()
                holder.send_signal(ending)
            self.assertTrue(stops_listening(url), ending)

    def test_an_early_exit_shows_the_log(self):
        engine = self.program("llama-server", "#!/bin/sh\necho bad magic >&2\nexit 1\n")
        with (
            self.assertRaisesRegex(WorkError, "status 1:\nbad magic"),
            launch(engine, Path("m.gguf"), context=8, threads=1),
        ):
            self.fail("it cannot have started")

    def test_path_first_then_the_pinned_build_once(self):
        script = 'echo "$@" >>"$0.log"; /bin/mkdir -p "$5/bin"; : >"$5/bin/llama-server"'
        installer = self.program("mamba", f"#!/bin/sh\n{script}\n")
        os.environ["PATH"] = str(self.folder)
        installed = [ensure_engine(), ensure_engine()]
        self.assertEqual(installed, [self.folder.resolve() / "models/engine/bin/llama-server"] * 2)
        (call,) = Path(f"{installer}.log").read_text().splitlines()
        self.assertIn("--override-channels --channel conda-forge llama.cpp=9222", call)
        on_path = self.program("llama-server", ENGINE)
        self.assertEqual(ensure_engine(), on_path)

    def test_with_nothing_it_gives_the_install_line_and_no_recording(self):
        self.program("brew", "#!/bin/sh\n")
        os.environ["PATH"] = str(self.folder)
        for ran in (run_cli("run", "--out", self.out), run_cli("doctor")):
            self.assertEqual(ran.status, 1)
            self.assertIn("brew install llama.cpp", ran.out + ran.err)
        self.assertFalse((self.out / "generation.json").exists())

    def test_doctor_sees_missing_vector_instructions(self):
        os.environ["PATH"] = str(self.folder)
        for built_with, advised in (("SSE3 = 1", True), ("SSE3 = 1 | AVX2 = 1", False)):
            self.program("llama-server", f"#!/bin/sh\necho 'system_info: CPU : {built_with} |'\n")
            with mock.patch("src.engine.machine.cpu_fact", return_value="sse3 avx2"):
                self.assertEqual("lacks this CPU's avx2" in run_cli("doctor").out, advised)
