"""Locks, renaming, children and the terminal behave alike on Windows and elsewhere."""

import os
import subprocess
import sys
import threading
import unittest
from unittest import mock

from src.plumbing import system
from src.plumbing.errors import WorkError
from src.plumbing.files import holding, sole_writer, write_json
from src.plumbing.paths import ROOT
from tests.helpers.support import FolderCase

PIPES = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
HOLD = """
import sys, time, pathlib
from src.plumbing.files import sole_writer
with sole_writer(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    time.sleep(120)
"""
PARENT = "import subprocess, sys; subprocess.run([sys.executable, '-c', *sys.argv[1:]])"
OWNER = """
import sys
from src.plumbing.system import child
with child([sys.executable, "-c", *sys.argv[1:]], stdout=sys.stdout) as process:
    process.wait()
"""


class Children(FolderCase):
    """A process that is alive is seen by the lock that it holds."""

    def assert_held(self, process):
        self.assertEqual(process.stdout.readline().strip(), b"held")
        with self.assertRaisesRegex(WorkError, "another run"), sole_writer(self.folder):
            pass

    def assert_let_go(self):
        def take():
            with holding(self.folder / ".lock"):
                pass

        waiter = threading.Thread(target=take, daemon=True)
        waiter.start()
        waiter.join(60)
        self.assertFalse(waiter.is_alive())

    def test_a_childs_child_ends_with_the_block(self):
        command = [sys.executable, "-c", PARENT, HOLD, self.folder]
        with system.child(command, cwd=ROOT, **PIPES) as process:
            self.assert_held(process)
        self.assert_let_go()

    def test_a_child_ends_when_its_owner_is_killed(self):
        command = [sys.executable, "-c", OWNER, HOLD, self.folder]
        with subprocess.Popen(command, cwd=ROOT, **PIPES) as owner:
            self.assert_held(owner)
            owner.kill()
        self.assert_let_go()


class Threads(FolderCase):
    def test_they_take_turns_and_a_refusal_leaves_the_lock_held(self):
        order = []

        def second():
            with holding(self.folder / ".lock", refused.set):
                order.append("second")

        refused, thread = threading.Event(), threading.Thread(target=second)
        with sole_writer(self.folder):
            thread.start()
            refused.wait(60)
            other = subprocess.run([sys.executable, "-c", HOLD, self.folder], cwd=ROOT, **PIPES)
            order.append("first")
        thread.join()
        self.assertEqual((order, other.stdout), (["first", "second"], b""))


class Replacing(FolderCase):
    def test_a_reader_that_soon_lets_go_is_waited_for(self):
        path = self.folder / "résumé à moi.json"
        write_json(path, 1)
        closing = threading.Timer(0.2, path.open("rb").close)
        closing.start()
        write_json(path, [2])
        closing.join()
        self.assertEqual(path.read_bytes(), b"[\n  2\n]\n")

    def test_a_file_that_stays_open_is_named_and_left_whole(self):
        path = self.folder / "a.json"
        write_json(path, 1)
        if not system.WINDOWS:  # Only Windows refuses to replace an open file, so act that out.
            self.enterContext(mock.patch.object(system, "WINDOWS", True))
            refusal = PermissionError(13, "Access is denied")
            self.enterContext(mock.patch.object(type(path), "replace", side_effect=refusal))
        with (
            path.open("rb"),
            mock.patch.object(system, "_READER_PATIENCE_S", 0),
            self.assertRaisesRegex(OSError, "open in another program.*a.json"),
        ):
            write_json(path, 2)
        self.assertEqual(path.read_bytes(), b"1\n")
        self.assertEqual(list(self.folder.glob("*.tmp")), [])


class Terminal(unittest.TestCase):
    def test_any_text_is_printed_under_an_ascii_locale(self):
        code = "from src.plumbing import system; system.prepare_process(); print('\\u0142')"
        done = subprocess.run(
            [sys.executable, "-c", code],
            cwd=ROOT,
            env=os.environ | {"PYTHONIOENCODING": "ascii"},
            **PIPES,
        )
        self.assertEqual(done.stdout, "ł\n".encode() if system.WINDOWS else b"\\u0142\n")

    def test_a_command_line_is_quoted_for_the_systems_shell(self):
        words = ["--out", r"C:\é\a", "my run", "it's $5"]
        with mock.patch.object(system, "WINDOWS", True):
            self.assertEqual(system.command_line(words), r"""--out C:\é\a "my run" 'it''s $5'""")
        with mock.patch.object(system, "WINDOWS", False):
            self.assertEqual(system.command_line(words[::2]), "--out 'my run'")
