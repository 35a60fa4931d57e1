"""Run the programs of the episode "At work" on a real Ollama, and check what the lesson says.

    python3 -m scripts.check_at_work PYTHON OLLAMA [--record]

PYTHON has the packages of lesson/at_work/requirements.txt, and OLLAMA is Ollama's program.
Another processor may word an answer differently, so this checks the claims and not the bytes.
With --record, it also saves what the programs printed, for the lesson to show.
"""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from src.engine.discovery import wait_until_ready
from src.engine.http import Client
from src.engine.install import ensure_engine, quantiser_beside
from src.plumbing.paths import DATA, LESSON
from src.structure import score
from src.weights.store import obtain
from tests.helpers.stand_in import StandIn, envelope

FOLDER = LESSON / "at_work"
# For each program: what the lesson says of it, and a pattern that its output must then hold.
CLAIMS = {
    "with_pydantic": {
        "only the default takes true for 1": r"(?m)^true +1 +refused$",
        'only the default takes "1" for 1': r'(?m)^"1" +1 +refused$',
        "only the default ignores an extra key": r'(?m)"EUR" +1 +refused$',
        "both keep the last duplicate key": r"(?m): 99999 +99999 +99999$",
    },
    "with_openai": {
        "a plain ticket is right": r"\Acategorie='technique' priorite='haute' montant=260\n",
        "a cut-off answer raises": r"\nloud: LengthFinishReasonError\n",
        "a greeting gets values": r"\ncategorie=(?!None priorite=None montant=None).*\n\Z",
    },
    "with_ollama": {
        "a plain ticket ends normally": r"\A.*260.*'stop'\)\n",
        "a cut-off answer is returned, and nothing is raised": r"\n[^}]*'length'\)\n\Z",
    },
    "with_instructor": {
        "three calls give the true amount, and then it raises": r"\A(.*260.*\n){3}loud: .*\n\Z",
    },
}


@contextmanager
def ollama_server(program: Path) -> Iterator[str]:
    """The address of an Ollama with a home of its own, which serves SmolLM2-360M on one thread."""
    model = obtain("smollm2-360m", quantiser_beside(ensure_engine())).path
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as home:
        settings = {"HOME": home, "PATH": os.environ["PATH"], "OLLAMA_HOST": url}
        settings["OLLAMA_NO_CLOUD"] = "1"
        Path(home, "Modelfile").write_text(f"FROM {model}\nPARAMETER num_thread 1\n")
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            [program, "serve"], env=settings, stdout=quiet, stderr=quiet
        ) as server:
            try:
                wait_until_ready(Client(url, None, 10), to_listen=60, to_load=60)
                create = [program, "create", "smollm2:360m"]
                subprocess.run(create, cwd=home, env=settings, capture_output=True, check=True)
                yield url
            finally:
                server.terminate()


def printed(python: Path, url: str, name: str, *arguments: Path) -> str:
    settings = {"PATH": os.environ["PATH"], "OLLAMA_HOST": url, "PYTHONUTF8": "1"}
    command = [python, "-B", FOLDER / f"{name}.py", *arguments]
    return subprocess.check_output(command, env=settings, encoding="utf-8", timeout=900)


def refusal_is_loud(python: Path) -> bool:
    """Ollama never refuses, so a stand-in sends the reply that OpenAI's reference describes."""
    refusal = envelope(message={"role": "assistant", "content": None, "refusal": "I cannot."})
    with StandIn(lambda call: call.send(refusal, **{"Content-Type": "application/json"})) as server:
        return set(printed(python, server.url, "with_openai").splitlines()) == {"loud: I cannot."}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path)
    parser.add_argument("ollama", type=Path)
    parser.add_argument("--record", action="store_true")
    args = parser.parse_args()
    with ollama_server(args.ollama.resolve()) as url:
        outputs = {f"{name}.txt": printed(args.python, url, name) for name in CLAIMS}
        tickets = DATA / "fixtures" / "tickets.jsonl"
        outputs["answers.jsonl"] = printed(args.python, url, "save_answers", tickets)
    results = {
        f"{name}: {claim}": bool(re.search(pattern, outputs[f"{name}.txt"]))
        for name, claims in CLAIMS.items()
        for claim, pattern in claims.items()
    }
    results["with_openai: a refusal is loud"] = refusal_is_loud(args.python)
    rows = [json.loads(line) for line in outputs["answers.jsonl"].splitlines()]
    scores = [score(row["raw"], row["expected"]) for row in rows]
    results["save_answers: all 20 are valid"] = sum(each["valid"] for each in scores) == 20
    exact = sum(each["fields_correct"] == 3 for each in scores)
    results["save_answers: some are right, and too few for the guard"] = 0 < exact < 18
    for claim, holds in results.items():
        print("holds " if holds else "FAILS ", claim)
    if args.record:
        for name, text in outputs.items():
            (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
