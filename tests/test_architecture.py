"""The code is laid out as docs/architecture.md says."""

import ast
import re
import subprocess
import sys
import tempfile
import unittest
from importlib.util import resolve_name

from tests.helpers.support import ROOT

SRC = ROOT / "src"
OUTSIDE_THE_HARNESS = {"evidence", "extraction", "course", "lab", "api", "commands", "cli"}


def table():
    """Each place in the page's order, with its wing."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\w+) \| `(\w+)(?:/|\.py)` \|", page, re.MULTILINE)
    return {place: wing for wing, place in rows}


def place_of(module):
    """`src.course.grade.roster.Roster` is in `course`. The version is in no place."""
    name = module.split(".")[1]
    return None if name.startswith("__") else name


def imported_by(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


class Wings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.table, cls.imports, cls.outside = table(), {}, set()
        for file in SRC.rglob("*.py"):
            package = ".".join(file.parent.relative_to(ROOT).parts)
            if not (place := place_of(f"{package}.{file.stem}")):
                continue
            used = cls.imports.setdefault(place, set())
            for name in imported_by(file.read_bytes(), package):
                if name.startswith("src."):
                    used |= {place_of(name)} - {place, None}
                else:
                    cls.outside.add(name.partition(".")[0])

    def test_the_table_lists_every_place(self):
        self.assertEqual(set(self.table), set(self.imports))

    def test_a_place_imports_only_from_above_so_there_is_no_cycle(self):
        order = list(self.table)
        for number, place in enumerate(order):
            self.assertEqual(self.imports[place] - set(order[:number]), set(), place)

    def test_the_harness_imports_nothing_from_extraction_or_the_course(self):
        for place in self.imports.keys() - OUTSIDE_THE_HARNESS:
            self.assertEqual(self.imports[place] & OUTSIDE_THE_HARNESS, set(), place)

    def test_extraction_imports_nothing_from_the_course(self):
        for place in ("evidence", "extraction"):
            self.assertEqual(self.imports[place] & {"course", "lab"}, set(), place)

    def test_r4s_commands_load_the_harness_alone(self):
        script = """
import sys
from src.cli import main
from tests.helpers.stand_in import StandIn, obedient
with StandIn(obedient) as server:
    generate = ["generate", "--limit", "2", "--endpoint", server.url]
    for words in (["prepare"], generate, ["negatives"], ["evaluate"], ["exercise"]):
        assert main([*words, "--out", sys.argv[1]]) == 0
print(*sys.modules)
"""
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, "-c", script, out]
            printed = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
        modules = printed.splitlines()[-1].decode().split()
        loaded = {place_of(name) for name in modules if name.startswith("src.")}
        self.assertEqual(loaded & OUTSIDE_THE_HARNESS, {"cli", "commands"})

    def test_nothing_else_is_imported_but_the_standard_library(self):
        self.assertEqual(self.outside - sys.stdlib_module_names, set())

    def test_each_folder_tells_where_every_module_comes_in_its_reading_order(self):
        for init in SRC.glob("*/**/__init__.py"):
            if init.parent.name != "commands":  # `--help` lists those.
                told = re.findall(r"`(\w+)`", ast.get_docstring(ast.parse(init.read_bytes())))
                modules = {file.stem for file in init.parent.glob("[a-z]*.py")}
                self.assertEqual(modules - set(told), set(), init)

    def test_each_folder_of_tests_is_found_and_hides_no_module(self):
        # Discovery passes over a folder that is no package, and imports the others by bare name.
        for folder in {file.parent for file in ROOT.glob("tests/*/test_*.py")}:
            self.assertTrue((folder / "__init__.py").exists(), folder)
            self.assertTrue((SRC / folder.name).is_dir(), folder)
            self.assertNotIn(folder.name, sys.stdlib_module_names)
