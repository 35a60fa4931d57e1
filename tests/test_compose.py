"""The documented steps and run.sh on a real Docker engine, on the CPU, in a copy of the project."""

import ipaddress
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from src.plumbing.paths import LESSON, ROOT
from src.structure import SCHEMA
from src.weights.store import obtain
from tests.test_scripts import MODEL_FOLDERS

MODEL = "smollm2-135m"
APP = "docker compose run --rm --no-deps app"
# As root, the steps are taken as they would be through sudo, so that ownership can be seen.
USER = (os.getuid() if os.name == "posix" else 0) or 1234
# What a container can say of itself, with nothing but a shell.
FACTS = """id -u; grep -E '^(CapBnd|NoNewPrivs)' /proc/self/status | cut -f2
grep '^[^ ]* / ' /proc/mounts | cut -d' ' -f4 | cut -d, -f1
grep '/models ' /proc/mounts | cut -d' ' -f4 | cut -d, -f1"""
# From the engine's own network, since the engine may have a namespace to itself.
VISIT = "docker run --rm --network host tutorial-json:r4 -c"
GET = """import sys, urllib.request as web
print(web.build_opener(web.ProxyHandler({})).open(sys.argv[1]).read().decode())"""
POST = """import sys, urllib.request as web
request = web.Request(sys.argv[1], sys.argv[2].encode(), {"Content-Type": "application/json"})
print(web.build_opener(web.ProxyHandler({})).open(request).read().decode())"""


needs_docker = unittest.skipUnless(
    os.environ.get("EXTRACTLAB_TEST_DOCKER") == "1",
    "needs a Docker engine: set EXTRACTLAB_TEST_DOCKER=1",
)


@needs_docker
class SettingsTest(unittest.TestCase):
    def test_compose_mounts_the_folder_that_the_scripts_prepare(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        shutil.copy(ROOT / "compose.yaml", root)
        needed = dict.fromkeys(("RUN_AS", "SERVER_KEY", "SERVER_MODEL", "SERVER_MODEL_FILE"), "1")
        settings = {k: v for k, v in os.environ.items() if k != "EXTRACTLAB_MODELS"} | needed
        config = ["docker", "compose", "--profile", "acquisition", "config", "--format", "json"]
        for written, meant in MODEL_FOLDERS.items():
            (root / ".env").write_text(f"BASE=$HOME/base\r\nexport EXTRACTLAB_MODELS={written}\r\n")
            services = json.loads(subprocess.check_output(config, cwd=root, env=settings))
            mounts = {
                name: (mount["type"], mount["source"].replace("$$", "$"), "read_only" in mount)
                for name, service in services["services"].items()
                for mount in service["volumes"]
                if mount["target"].endswith("/models")
            }
            folder = meant.format(home=Path.home(), root=root)
            wanted = {
                name: ("bind", folder, name != "fetch") for name in ("fetch", "server", "app")
            }
            self.assertEqual(mounts, wanted, written)


@needs_docker
class ComposeTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.root = cls.scratch / "compose test"
        left_out = {"models", "outputs", ".env", ".git", ".venv", ".mypy_cache", ".ruff_cache"}
        shutil.copytree(ROOT, cls.root, ignore=lambda at, _: left_out if Path(at) == ROOT else ())
        cls.weights = obtain(MODEL, None)
        (cls.root / "models" / MODEL).mkdir(parents=True)
        for built in (cls.weights.path, cls.weights.path.with_suffix(".json")):
            shutil.copy(built, cls.root / "models" / MODEL)
        cls.environment = {k: v for k, v in os.environ.items() if not k.startswith("EXTRACTLAB_")}
        cls.environment |= {"SUDO_UID": str(USER), "SERVER_THREADS": "1", "GPU_DEVICE": "99"}
        cls.shell(f"sh scripts/setup.sh --cpu {MODEL}")
        cls.addClassCleanup(cls.shell, "docker compose --profile acquisition down")
        cls.shell("docker compose build")

    @classmethod
    def shell(cls, command, *words, status=0, cwd=None):
        done = subprocess.run(
            ["sh", "-c", f'{command} "$@"', "sh", *words],
            cwd=cwd or cls.root,
            env=cls.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode != status:
            raise AssertionError(
                f"{command}: {done.returncode}\n{done.stdout}{done.stderr[-9000:]}"
            )
        return done

    def json_from(self, command):
        return json.loads(self.shell(command).stdout)

    def output(self, name):
        return json.loads((self.root / "outputs" / name).read_bytes())

    def rendered(self, settings=""):
        config = "docker compose --profile acquisition config --format json"
        return self.json_from(f"env -u LLAMA_IMAGE {settings} {config}")["services"]

    def test_the_gpu_configuration(self):
        server = self.rendered("COMPOSE_FILE=compose.yaml GPU_DEVICE=GPU-3f2a")["server"]
        self.assertRegex(server["image"], ":server-cuda-b9445@sha256:[0-9a-f]{64}$")
        wanted = {"driver": "nvidia", "device_ids": ["GPU-3f2a"], "capabilities": ["gpu"]}
        self.assertEqual(server["deploy"]["resources"]["reservations"]["devices"], [wanted])
        self.assertEqual(server["environment"]["LLAMA_ARG_DEVICE"], "CUDA0")
        [cache] = [mount for mount in server["volumes"] if not mount.get("read_only")]
        kept = (str(self.root / "models" / "cuda-cache"), server["environment"]["CUDA_CACHE_PATH"])
        self.assertEqual((cache["source"], cache["target"]), kept)

    def test_the_cpu_configuration(self):
        services = self.rendered()
        self.assertRegex(services["server"]["image"], ":server-b9445@sha256:[0-9a-f]{64}$")
        self.assertNotIn("nvidia", json.dumps(services))
        self.assertEqual([mount["read_only"] for mount in services["server"]["volumes"]], [True])
        self.assertEqual(services["app"]["image"], "tutorial-json:r4")
        networks = {name: list(service["networks"]) for name, service in services.items()}
        self.assertEqual(
            networks, {"app": ["inference"], "server": ["inference"], "fetch": ["acquisition"]}
        )
        for service in services.values():
            self.assertTrue(service["read_only"] and service["cap_drop"] == ["ALL"])
            self.assertTrue(service["mem_limit"] and service["cpus"] and service["pids_limit"])
            self.assertNotIn("ports", service)

    def test_the_unit_tests_pass_in_the_container(self):
        self.shell(f"{APP} -m unittest discover -s tests")

    def test_the_documented_steps(self):
        self.shell("docker compose --profile acquisition run --rm --no-deps fetch")
        self.shell(f"{APP} -m src.cli prepare")
        self.assertEqual(self.output("prepared.json")["planned_responses"], 200)
        self.addCleanup(self.shell, "docker compose down")
        self.shell("docker compose up -d server")
        self.shell(f"{APP} -m src.cli generate --limit 2")
        self.assert_confined()
        for command in ("negatives", "evaluate", "exercise"):
            self.shell(f"{APP} -m src.cli {command}")
        self.assertEqual([row["error"] for row in self.output("generation.json")], [None] * 4)
        self.assertEqual(self.output("evaluation.json")["true"]["n"], 2)
        model = self.output("manifest.json")["model"]
        self.assertEqual(model["sha256"], self.weights.sha256)
        self.assertEqual(model["quantisation"], "unquantised BF16")
        self.assert_owned(self.root / "outputs")

    def assert_confined(self):
        [server] = self.json_from("docker inspect $(docker compose ps -q server)")
        [name] = server["NetworkSettings"]["Networks"]
        [network] = self.json_from(f"docker network inspect {name}")
        self.assertTrue(network["Internal"])
        subnet = ipaddress.ip_network(network["IPAM"]["Config"][0]["Subnet"])
        for inside in (
            "docker compose exec server sh -c",
            "docker compose run --rm --no-deps --entrypoint sh app -c",
        ):
            facts = self.shell(inside, FACTS).stdout.split()
            self.assertEqual(facts, [str(USER), "0" * 16, "1", "ro", "ro"])
            routes = self.shell(inside, "cat /proc/net/route").stdout.splitlines()[1:]
            self.assertTrue(routes)
            # Older engines keep a default route, to a gateway on the network that forwards nothing.
            for _, destination, gateway, *_ in map(str.split, routes):
                next_hop = int(gateway, 16) or int(destination, 16)
                self.assertIn(ipaddress.ip_address(next_hop.to_bytes(4, sys.byteorder)), subnet)

    def assert_owned(self, folder):
        self.assertEqual({path.stat().st_uid for path in folder.rglob("*")}, {USER})

    def lab_address(self, logs):
        wait = f"until {logs} | grep -o 'http://127.*'; do sleep 1; done"
        return self.shell("timeout 90 sh -c", wait).stdout.strip()

    def post(self, url, status=0, **values):
        return self.shell(VISIT, POST, url, json.dumps(values), status=status)

    def test_the_lab_is_published_on_loopback_alone(self):
        self.addCleanup(self.shell, "docker compose --profile lab down")
        self.shell("docker compose up -d lab")
        address = self.lab_address("docker compose logs lab")
        [lab] = self.json_from("docker inspect $(docker compose ps -q lab)")
        published = [each for each in lab["NetworkSettings"]["Ports"].values() if each]
        self.assertEqual(published, [[{"HostIp": "127.0.0.1", "HostPort": "8765"}]])
        facts = self.shell("docker compose exec lab sh -c", FACTS).stdout.split()
        self.assertEqual(facts, [str(USER), "0" * 16, "1", "ro", "ro"])
        self.post(address + "enrol", id="ada", name="")
        self.assertEqual(self.output("course/progress.json")["learner"], "ada")
        solution = (LESSON / "solutions" / "decode.py").read_text()
        page = self.shell(VISIT, GET, address + "04-the-checker").stdout
        seen = re.search(r'(?s)id="code-decode".*?name="seen" value="(\w+)"', page)[1]
        checked = self.post(address + "answer", exercise="code-decode", seen=seen, typed=solution)
        self.assertIn("11 of 11 cases pass", checked.stdout)
        self.assertIn("403", self.post("http://127.0.0.1:8765/enrol", status=1).stderr)

    def test_the_lab_reaches_the_model(self):
        self.addCleanup(self.shell, "docker compose --profile lab down --remove-orphans")
        self.shell("docker compose up -d server")
        start = "docker compose run -d --service-ports lab --endpoint http://server:8080"
        address = self.lab_address(f"docker logs {self.shell(start).stdout.strip()}")
        typed = {"text": "Montant : 7.", "instruction": "Extract.", "label": ""}
        typed["schema"] = json.dumps(SCHEMA)
        ran = self.post(address + "run", modes="constrained", **typed)
        self.assertIn("Overruled tokens: ", ran.stdout)
        self.assertIn("data-trace", self.post(address + "trace", **typed).stdout)

    def test_an_edited_ticket_is_seen_without_a_rebuild(self):
        tickets = self.root / "data" / "fixtures" / "tickets.jsonl"
        original = tickets.read_bytes()
        self.addCleanup(tickets.write_bytes, original)
        tickets.write_bytes(original.replace(b"Dossier fictif 0.", b"Dossier revu 0."))
        self.shell(f"{APP} -m src.cli prepare --out outputs/edited")
        self.assertIn("Dossier revu 0.", str(self.output("edited/prepared.json")["example"]))

    def test_run_with_the_users_own_files(self):
        work = self.scratch / "my work"
        (work / "tasks").mkdir(parents=True)
        schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
        (work / "tasks" / "s.json").write_text(json.dumps(schema))
        (work / "own.jsonl").write_text('{"id": "a", "text": "n is 7.", "expected": {"n": 7}}\n')
        task = f'format = 1\nschema = "s.json"\ncorpus = "../own.jsonl"\nmodel = "{MODEL}"\n'
        (work / "tasks" / "t.toml").write_text(task)
        run = f"'{self.root}/scripts/run.sh' --task tasks/t.toml --out result"
        refusal = self.shell(f"{run} --data absent.jsonl", status=2, cwd=work).stderr
        self.assertIn("absent.jsonl", refusal)
        said = self.shell(f"{run} --modes constrained", cwd=work).stderr
        self.assertIn(f"Running under Compose: {MODEL} on the CPU", said)
        [row] = json.loads((work / "result" / "generation.json").read_bytes())
        self.assertEqual((row["id"], row["error"]), ("a", None))
        self.assert_owned(work / "result")
        self.shell(f"{run} --modes free --model {MODEL}, --out grid", cwd=work)
        self.assertEqual(json.loads((work / "grid/models.json").read_bytes())["models"], [MODEL])
        for listing in ("docker ps --all", "docker network ls"):
            self.assertEqual(self.shell(f"{listing} -q -f name=extractlab-run").stdout, "")
