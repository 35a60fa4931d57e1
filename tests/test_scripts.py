"""What preflight.sh, setup.sh and run.sh decide, with stand-ins for Docker and the driver."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from src.plumbing.paths import ROOT
from src.plumbing.system import WINDOWS
from src.weights.build import served_name
from src.weights.lock import locked_models

DOCKER = r"""
echo "$* [$COMPOSE_FILE $SERVER_MODEL_FILE $SERVER_THREADS $SERVER_CONTEXT]" >>"$CALLS"
case $* in *${FAILING:-nothing fails}*) echo "it broke" >&2; exit 7 ;; esac
case $* in
  *NCPU*) echo 8 ;;
  *MemTotal*) echo 17179869184 ;;
  *SecurityOptions*) echo "[name=seccomp ${SECURITY:-}]" ;;
  "compose version"*) echo "${COMPOSE:-2.24.4}" ;;
  *--list-devices) echo "  ${DEVICES:-CUDA0: RTX 3090 (24576 MiB, 24000 MiB free)}" ;;
  *needed_model.py*) while [ "${1##*/}" != needed_model.py ]; do shift; done; echo "${NEEDED-$2}" ;;
  *"src.cli run"*) [ -z "$SIGNAL" ] || kill "-$SIGNAL" 0 ;;
esac
"""
NVIDIA_SMI = """
[ "$1" = "--id=${HAS_GPU:-0}" ] || exit
case $2 in *name*) printf 'RTX 3090, ' ;; esac
echo "${DRIVER:-570.86.10}"
"""
STAND_INS = {
    "docker": DOCKER,
    "nvidia-smi": NVIDIA_SMI,
    "python3": '[ "$1" = -c ] && exit; echo "python3 $*" >>"$CALLS"; echo "in $EXTRACTLAB_MODELS."',
    "id": "echo 1234",
}
# EXTRACTLAB_MODELS as written in .env, and the folder that Compose makes of it.
MODEL_FOLDERS = {
    "~/m": "{home}/m",
    "${HOME}/my models # big": "{home}/my models",
    "$BASE/it's": "{home}/base/it's",
    '"${UNSET:-${BASE}}/a # \\"b\\"" # c': '{home}/base/a # "b"',
    "'$HOME'": "{root}/$HOME",
    "big#1": "{root}/big#1",
    "./a$$b": "{root}/a$b",
    "": "{root}/models",
}
CPU = {"HAS_GPU": "none"}


@unittest.skipIf(WINDOWS or not shutil.which("bash"), "the scripts need a POSIX system with bash")
class ScriptCase(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root, self.log = self.scratch / "my project", self.scratch / "calls"
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        (self.root / "configs").mkdir()
        for name in ("compose.yaml", "configs/models.lock.json"):
            shutil.copy(ROOT / name, self.root / name)
        (self.scratch / "bin").mkdir()
        for name, script in STAND_INS.items():
            (self.scratch / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.scratch / "bin" / name).chmod(0o755)

    def call(self, script, *words, status=0, cwd=None, **settings):
        self.log.write_text("")
        settings |= {"PATH": f"{self.scratch}/bin:{os.environ['PATH']}", "CALLS": str(self.log)}
        done = subprocess.run(
            [self.root / "scripts" / script, *words],
            cwd=cwd or self.root,
            env=settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,  # The stand-in signals its group, as a terminal would.
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def calls(self, containing=""):
        return [line for line in self.log.read_text().splitlines() if containing in line]


class PreflightTest(ScriptCase):
    def test_a_good_machine_passes_and_nothing_is_written(self):
        before = sorted(self.root.rglob("*"))
        self.assertIn("CUDA starts in a container: RTX 3090", self.call("preflight.sh"))
        self.assertRegex(self.calls("--gpus")[0], "device=0 .*server-cuda-b9445@sha256:39f4.*52 --")
        self.assertEqual(sorted(self.root.rglob("*")), before)

    def test_the_device_comes_from_the_environment_then_from_the_settings(self):
        (self.root / ".env").write_bytes(b'GPU_DEVICE="GPU-3f2a" # the big one\r\n')
        self.call("preflight.sh", HAS_GPU="GPU-3f2a")
        self.assertTrue(self.calls("--gpus device=GPU-3f2a "))
        self.call("preflight.sh", HAS_GPU="1", GPU_DEVICE="1")

    def test_each_failure_is_named(self):
        for settings, message in (
            ({"FAILING": "info"}, "no Docker engine answers"),
            ({"FAILING": "version"}, "plugin is not installed"),
            ({"COMPOSE": "v2.9.0"}, "older than 2.24.4"),
            ({"DOCKER_HOST": "ssh://stand-in"}, "over the network"),
            ({"GPU_DEVICE": "0,1"}, "one index or one UUID"),
            ({"GPU_DEVICE": "3"}, "cannot use GPU 3"),
            ({"FAILING": "--gpus"}, "Container Toolkit installed? it broke"),
            ({"DEVICES": "(none)"}, "CUDA did not start"),
            ({"DEVICES": "CUDA0: GTX 1650 (4096 MiB, 3900 MiB free)"}, "3900 MiB free"),
        ):
            with self.subTest(message):
                self.assertIn(message, self.call("preflight.sh", status=1, **settings))

    def test_the_cuda_test_decides_about_an_old_driver(self):
        self.assertIn("warn  NVIDIA driver 535", self.call("preflight.sh", DRIVER="535.1"))
        self.call("preflight.sh", status=1, DRIVER="535.1", DEVICES="(none)")

    def test_a_missed_margin_or_an_unnumbered_compose_does_not_fail(self):
        said = self.call(
            "preflight.sh", COMPOSE="dev", DEVICES="CUDA0: RTX 3070 (8192 MiB, 7900 MiB free)"
        )
        self.assertIn("warn  Free GPU memory: 7 GiB", said)


class SetupTest(ScriptCase):
    def settings(self, *words, **environment):
        self.call("setup.sh", *words, **environment)
        return dict(line.split("=", 1) for line in (self.root / ".env").read_text().splitlines())

    def test_it_decides_again_and_keeps_the_key_and_the_users_lines(self):
        gpu = self.settings()
        self.assertEqual((gpu["COMPOSE_FILE"], gpu["SERVER_MODEL"]), ("compose.yaml", "qwen2.5-7b"))
        self.assertEqual((gpu["RUN_AS"], gpu["SERVER_THREADS"]), ("1234:1234", "4"))
        self.assertRegex(gpu["SERVER_KEY"], "^[0-9a-f]{48}$")
        self.assertEqual((self.root / ".env").stat().st_mode & 0o777, 0o600)
        self.assertTrue((self.root / "models").is_dir() and (self.root / "outputs").is_dir())
        with (self.root / ".env").open("a") as file:
            file.write("SERVER_MEMORY=6g")
        cpu = self.settings("--cpu")
        self.assertEqual(cpu["COMPOSE_FILE"], "compose.yaml:configs/compose.cpu.yaml")
        kept = (cpu["SERVER_MODEL"], cpu["SERVER_KEY"], cpu["SERVER_MEMORY"])
        self.assertEqual(kept, ("smollm2-360m", gpu["SERVER_KEY"], "6g"))

    def test_a_failed_gpu_check_changes_nothing_unless_the_cpu_was_chosen(self):
        self.assertIn("setup.sh --cpu", self.call("setup.sh", status=1, FAILING="--gpus"))
        self.assertFalse((self.root / ".env").exists())
        self.assertEqual(self.settings()["GPU_NAME"], "RTX 3090, driver 570.86.10")
        self.assertTrue((self.root / "models" / "cuda-cache").is_dir())
        working = (self.root / ".env").read_bytes()
        for fault in (CPU, {"FAILING": "info"}, {"DEVICES": "CUDA0: X (8192 MiB, 900 MiB free)"}):
            self.call("setup.sh", status=1, **fault)
            self.assertEqual((self.root / ".env").read_bytes(), working)
        self.assertEqual(self.settings("--cpu"), self.settings(**CPU))

    @unittest.skipIf(shutil.which("nvidia-smi"), "this machine has a GPU")
    def test_a_machine_with_no_driver_gets_the_cpu(self):
        (self.scratch / "bin" / "nvidia-smi").unlink()
        self.assertEqual(self.settings()["SERVER_MODEL"], "smollm2-360m")

    def test_the_server_is_given_the_file_that_fetch_makes(self):
        for model in locked_models().values():
            file = self.settings("--cpu", model.name)["SERVER_MODEL_FILE"]
            self.assertEqual(file, f"{model.folder}/{served_name(model, quantised=False)}")

    def test_both_scripts_read_the_models_folder_as_compose_does(self):
        home = self.scratch / "home"
        for written, meant in MODEL_FOLDERS.items():
            with self.subTest(written):
                folder = Path(meant.format(home=home, root=self.root))
                lines = f"BASE=$HOME/base\r\nexport EXTRACTLAB_MODELS={written}\r\n"
                (self.root / ".env").write_text(lines)
                self.call("setup.sh", "--cpu", HOME=str(home))
                folder.rmdir()
                self.call("run.sh", cwd=self.scratch, HOME=str(home))
                self.assertTrue(folder.is_dir())
                native = self.call("run.sh", cwd=self.scratch, HOME=str(home), FAILING="info")
                self.assertIn(f"in {folder}.", native)

    def test_a_rootless_engine_maps_its_root_to_the_user(self):
        self.assertEqual(self.settings("--cpu", SECURITY="name=rootless")["RUN_AS"], "0:0")

    def test_an_unknown_model_writes_nothing(self):
        self.assertIn("gpt2-large", self.call("setup.sh", "gpt2", status=2))
        self.assertFalse((self.root / ".env").exists())


class RunTest(ScriptCase):
    def steps(self):
        names = (
            "build",
            "needed_model.py",
            "pull",
            "fetch",
            " up ",
            "src.cli run",
            "logs",
            " down",
        )
        return [name.strip() for call in self.calls("--progress") for name in names if name in call]

    def test_a_gpu_gets_r4_as_published(self):
        self.assertIn(
            "Compose: qwen2.5-7b on the GPU",
            self.call("run.sh", "--limit", "3", FAILING="image inspect"),
        )
        everything = ["build", "needed_model.py", "pull", "fetch", "up", "src.cli run", "down"]
        self.assertEqual(self.steps(), everything)
        self.assertIn("run --limit 3 [compose.yaml q4/qwen", self.calls("src.cli run")[0])
        self.assertFalse((self.root / ".env").exists())

    def test_the_cpu_server_follows_the_options(self):
        words = ("--model=GPT2-large", "--threads", "99", "--concurrency", "2")
        said = self.call("run.sh", *words, NEEDED="gpt2-large", **CPU)
        self.assertIn("Compose: gpt2-large on the CPU", said)
        served = "cpu.yaml gpt2-large/gpt2-large-unquantised.gguf 8 8192]"
        self.assertIn(served, self.calls(" up ")[0])
        self.assertNotIn("pull", self.steps())
        self.assertNotIn("--timeout", self.calls("src.cli run")[0])  # It would fix the limit.

    def test_several_models_are_served_in_turn(self):
        words = ("--model", "smollm2-135m,gpt2-large", "--modes", "all", "--concurrency", "2")
        self.call("run.sh", *words, NEEDED=words[1], **CPU)
        self.assertEqual(self.steps()[2:], [*["fetch", "up", "src.cli run"] * 2, "down"])
        for name, call in zip(words[1].split(","), self.calls("src.cli run"), strict=True):
            self.assertRegex(call, f"--modes all .* --model {name}, .*/{name}-unq.* 8192]")

    def test_it_goes_native_and_says_why(self):
        for words, settings, reason in (
            ((), {"FAILING": "info"}, "no Docker engine answers"),
            (("--help",), {}, "no model is needed"),
            (("--recorded",), {}, "no model is needed"),
            (("--endpoint", "stand-in"), {}, "the containers have no way out"),
            ((), {"EXTRACTLAB_ENDPOINT": "stand-in"}, "the containers have no way out"),
            (("--model", "own.gguf"), {}, "the containers serve only locked models"),
            (("--model", "gpt2-large,gpt2-large:Q4_0"), {}, "the containers serve only locked"),
            (("--model", "gpt2-large,gpt2-medium", "--modes", "all"), {"FAILING": "info"}, "no D"),
            (("--out", "a:b"), CPU, "Docker cannot mount a path with a colon"),
            (("--data", "/tmp"), CPU, "the container has a /tmp of its own"),
            ((), {"FAILING": "build", **CPU}, "the image could not be built"),
        ):
            with self.subTest(reason):
                self.assertIn(f"natively: {reason}", self.call("run.sh", *words, **settings))
                self.assertEqual(self.calls()[-1], " ".join(("python3 -P -m src.cli run", *words)))

    def test_only_the_named_paths_are_mounted_and_only_the_output_is_writable(self):
        work = self.scratch / "my work"
        (work / "tasks").mkdir(parents=True)
        (work / "tasks" / "t.toml").write_text("schema = 's.json'\ncorpus = \"../own.csv\"\n")
        for name in ("tasks/s.json", "own.csv", "more.csv", "a.csv", "b c.csv"):
            (work / name).touch()
        given = ("--data=more.csv", "--examples", "a.csv", "--examples=b c.csv")
        self.call("run.sh", "--task", "tasks/t.toml", *given, "--out", "o", cwd=work)
        mounted = self.calls("src.cli run")[0].partition(" app ")[0].split(" --volume ")[1:]
        read = ("more.csv", "a.csv", "b c.csv", "tasks/t.toml", "tasks/s.json", "tasks/../own.csv")
        wanted = [f"{work}/{name}:{work}/{name}:ro" for name in read]
        self.assertEqual(mounted, [f"{work}/o:{work}/o:rw", *wanted])

    def test_a_failure_keeps_its_status_and_the_containers_go(self):
        for failing, status, last in (
            ("needed_model.py", 7, "needed_model.py"),
            ("--wait", 1, "logs"),
            ("src.cli run", 7, "src.cli run"),
        ):
            self.call("run.sh", status=status, FAILING=failing, **CPU)
            self.assertEqual(self.steps()[-2:], [last, "down"])

    def test_rules_alone_start_no_server(self):
        self.call("run.sh", "--modes", "rules", NEEDED="", **CPU)
        self.assertEqual(self.steps(), ["build", "needed_model.py", "src.cli run", "down"])

    def test_the_containers_go_whatever_the_signal(self):
        # A shell cannot trap a signal that it inherits as ignored, as a background job does.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, before)
        for name, status in (("INT", 130), ("TERM", -15), ("KILL", -9)):
            self.call("run.sh", status=status, SIGNAL=name, **CPU)
            deadline = time.monotonic() + 30
            while not self.calls(" down"):
                self.assertLess(time.monotonic(), deadline, f"no `down` after {name}")
                time.sleep(0.01)


class NeededModelTest(unittest.TestCase):
    def test_the_option_then_the_task_then_the_default_and_bad_input_first(self):
        for words, answer in (
            ("--task invoices --model SmolLM2-1.7B", (0, "smollm2-1.7b\n")),
            ("--task invoices", (0, "gpt2-large\n")),
            ("", (0, "default\n")),
            ("--modes rules", (0, "")),
            ("--modes all --model gpt2-large,gpt2-medium", (0, "gpt2-large,gpt2-medium\n")),
            ("--modes fre", (2, "")),
            ("--data absent.jsonl", (2, "")),
        ):
            command = [sys.executable, ROOT / "scripts/needed_model.py", "default", *words.split()]
            done = subprocess.run(command, capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stdout), answer, done.stderr)
