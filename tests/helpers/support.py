"""Shared by the tests: the command line in-process, scratch folders, and a real engine."""

import io
import json
import os
import shutil
import tempfile
import unittest
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from src import cli
from src.engine.install import ensure_engine, quantiser_beside
from src.engine.launch import launch
from src.weights.store import obtain

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"

needs_browser = unittest.skipUnless(
    os.environ.get("EXTRACTLAB_TEST_BROWSER") == "1",
    "set EXTRACTLAB_TEST_BROWSER=1 to use Chromium",
)
needs_engine = unittest.skipUnless(
    os.environ.get("EXTRACTLAB_TEST_ENGINE") == "1",
    "needs llama.cpp and a model download: set EXTRACTLAB_TEST_ENGINE=1",
)


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def run_cli(*words):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = cli.main([str(word) for word in words])
        except SystemExit as leaving:
            status = leaving.code
    return Ran(status, out.getvalue(), err.getvalue())


def copy_folder(source, target):
    """Not with shutil's default way of copying, which Wine lacks."""
    return shutil.copytree(source, target, copy_function=shutil.copyfile)


def read_json(path):
    return json.loads(path.read_bytes())


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


class FolderCase(unittest.TestCase):
    """Gives each test an empty folder, and hides a server that the environment may name."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"
        self.enterContext(mock.patch.dict(os.environ))
        for name in ("EXTRACTLAB_ENDPOINT", "EXTRACTLAB_API_KEY", "EXTRACTLAB_LOCAL_MODELS"):
            os.environ.pop(name, None)

    def succeed(self, *words):
        ran = run_cli(*words, *(() if "--out" in words else ("--out", self.out)))
        self.assertEqual(ran.status, 0, ran.err)
        return ran

    def rows(self, folder=None):
        return read_json((folder or self.out) / "generation.json")


@contextmanager
def real_server(model="smollm2-135m", threads=1, key=None):
    engine = ensure_engine()
    weights = obtain(model, quantiser_beside(engine))
    with launch(
        engine, weights.path, context=min(weights.context, 4096), threads=threads, key=key
    ) as server:
        yield server
