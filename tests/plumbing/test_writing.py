"""No command destroys what it did not write."""

import errno
import json
import os
import random
import shutil
import tracemalloc
import unittest
from contextlib import suppress
from pathlib import Path
from unittest import mock

import src
from src.plumbing.console import silence
from src.plumbing.errors import InputError
from src.plumbing.files import replacing, write_json
from src.plumbing.inputs import guarding, protect
from src.plumbing.ledger import LEDGER, Ledger
from src.plumbing.system import WINDOWS
from tests.helpers.stand_in import StandIn
from tests.helpers.support import FolderCase, read_jsonl, run_cli, write_jsonl

SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
ROW = {"id": "a", "text": "Total: 48.00", "values": {"total": 48}}

needs_links = unittest.skipIf(WINDOWS, "an ordinary user of Windows cannot make symbolic links")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class WritingCase(FolderCase):
    def setUp(self):
        super().setUp()
        self.out.mkdir()
        self.schema = self.folder / "bill.json"
        self.schema.write_text(json.dumps(SCHEMA))
        self.data = write_jsonl(self.folder / "d.jsonl", [ROW])
        self.task = ("--schema", self.schema, "--data", self.data)

    def kept(self, name="*"):
        return [path.read_bytes() for path in sorted(self.out.glob(f"runs/*/{name}"))]


class Inputs(WritingCase):
    def refused(self, *words, out=None):
        before = contents(self.folder)
        rules = () if words[0] in ("prepare", "verify") else ("--modes", "rules")
        ran = run_cli(*words, *rules, "--out", out or self.out)
        self.assertEqual(ran.status, 2, ran.err)
        self.assertIn("choose another --out", ran.err)
        self.assertLessEqual(before.items(), contents(self.folder).items())

    def test_data_under_any_name_that_the_command_writes(self):
        for command, name in [
            ("prepare", "prepared.json"),
            ("generate", "documents.jsonl"),
            ("generate", "journal.jsonl"),
            ("generate", "generation.json"),
            ("run", "evaluation.json"),
            ("extract", "extracted.jsonl"),
            ("verify", "verified.jsonl"),
        ]:
            with self.subTest(name):
                data = write_jsonl(self.out / name, [ROW])
                self.refused(command, "--schema", self.schema, "--data", data)
                shutil.rmtree(self.out)
                self.out.mkdir()

    @needs_links
    def test_links_and_other_spellings(self):
        data = write_jsonl(self.out / "extracted.jsonl", [ROW])
        (self.folder / "soft.jsonl").symlink_to(data)
        (self.folder / "hard.jsonl").hardlink_to(data)
        (self.folder / "alias").symlink_to(self.out)
        for name in (
            "soft.jsonl",
            "hard.jsonl",
            "alias/extracted.jsonl",
            "out/../out/" + data.name,
        ):
            self.refused("extract", "--schema", self.schema, "--data", self.folder / name)
        for out in ("alias", "new/../out"):
            self.refused("extract", "--schema", self.schema, "--data", data, out=self.folder / out)

    @needs_links
    def test_an_output_that_is_a_link_to_the_input(self):
        (self.out / "verified.jsonl").symlink_to(self.data)
        self.refused("verify", *self.task)

    def test_a_label_in_a_folder_of_documents(self):
        (self.out / "evaluation.txt").write_text(ROW["text"])
        (self.out / "evaluation.json").write_text('{"total": 48}')
        self.refused("run", "--schema", self.schema, "--data", self.out)

    def test_the_schema_and_the_corpus_that_a_task_file_names(self):
        task = self.folder / "task.toml"
        shutil.copyfile(self.data, self.out / "extracted.jsonl")
        task.write_text('schema = "bill.json"\ncorpus = "out/extracted.jsonl"')
        self.refused("extract", "--task", task)
        shutil.copyfile(self.schema, self.out / "prepared.json")
        task.write_text('schema = "out/prepared.json"\ncorpus = "d.jsonl"')
        self.refused("run", "--task", task)

    def test_an_input_may_stand_beside_the_outputs(self):
        (self.out / "a.txt").write_text(ROW["text"])
        for _ in range(2):
            self.succeed("extract", "--schema", self.schema, "--data", self.out, "--modes", "rules")
        self.assertEqual(len(read_jsonl(self.out / "extracted.jsonl")), 1)

    def test_a_refusal_after_the_model_has_answered_loses_no_answer(self):
        with StandIn() as server:
            given = ("--data", self.data, "--endpoint", server.url, "--out", self.out)
            in_the_way = shutil.copyfile(self.schema, self.out / "report.html")
            self.assertEqual(run_cli("verify", "--schema", in_the_way, *given).status, 2)
            self.assertEqual(in_the_way.read_bytes(), self.schema.read_bytes())
            asked = len(server.counted)
            self.succeed("verify", "--schema", self.schema, *given)
            self.assertEqual(len(server.counted), max(asked, 2))

    def test_the_python_api(self):
        data = write_jsonl(self.out / "extracted.jsonl", [ROW])
        with self.assertRaisesRegex(InputError, "both the input and the output"):
            src.extract(data, schema=SCHEMA, mode="rules", out=self.out)
        self.assertEqual(read_jsonl(data), [ROW])

    def test_the_writer_refuses_any_input(self):
        with guarding(), self.assertRaises(InputError):
            protect(self.data)
            write_json(self.data, 1)
        self.assertEqual(read_jsonl(self.data), [ROW])


class OtherPeoplesFiles(WritingCase):
    def test_each_command_keeps_them_with_a_word_and_leaves_no_litter(self):
        rules = (*self.task, "--modes", "rules")
        self.succeed("generate", *rules)
        for name, *command in (
            ("prepared.json", "prepare", *self.task),
            ("evaluation.json", "evaluate"),
            ("report.html", "report"),
            ("extracted.csv", "extract", *rules),
            ("negatives.json", "negatives"),
            ("exercise.json", "exercise"),
        ):
            with self.subTest(name):
                (self.out / name).write_text("mine")
                self.assertRegex(self.succeed(*command).err, f"kept as .*runs.*{name}")
                self.assertNotIn("kept as", self.succeed(*command).err)
                self.assertEqual(self.kept(name), [b"mine"])
        self.assertEqual(len(self.kept()), 6)

    def test_a_first_run_names_what_was_in_its_way(self):
        (self.out / "report.html").write_text("mine")
        self.assertIn("report.html", self.succeed("run", *self.task, "--modes", "rules").err)
        self.assertEqual(self.kept(), [b"mine"])

    def test_our_own_result_is_replaced_though_it_changes(self):
        for count in (1, 2):
            write_jsonl(self.data, [ROW | {"id": number} for number in range(count)])
            self.succeed("prepare", *self.task)
        self.assertEqual(json.loads((self.out / "prepared.json").read_bytes())["tickets"], 2)
        self.assertFalse((self.out / "runs").exists())

    def test_a_folder_with_no_ledger_keeps_just_what_changes(self):
        extract = ("extract", *self.task, "--modes", "rules")
        self.succeed(*extract)
        (self.out / LEDGER).unlink()
        (self.out / "extracted.csv").write_text("corrected")
        self.succeed(*extract)
        self.assertEqual(self.kept(), [b"corrected"])

    def test_notes_added_to_a_runs_rows(self):
        generate = ("generate", *self.task, "--modes", "rules")
        self.succeed(*generate)
        noted = json.dumps([row | {"note": "checked"} for row in self.rows()]).encode()
        (self.out / "generation.json").write_bytes(noted)
        self.succeed(*generate)
        self.assertEqual((self.out / "generation.json").read_bytes(), noted)
        self.succeed(*generate, "--locale", "de")
        self.assertIn(noted, [path.read_bytes() for path in self.out.glob("runs/*/gen*")])

    def test_an_edited_copy_of_a_recording(self):
        replay = ("run", "--recorded", "tickets-reworded")
        self.succeed(*replay)
        (self.out / "documents.jsonl").write_text("edited")
        self.succeed(*replay)
        self.assertEqual(self.kept(), [b"edited"])

    def test_the_python_api_warns(self):
        src.extract([ROW["text"]], schema=SCHEMA, mode="rules", out=self.out)
        (self.out / "extracted.csv").write_text("corrected")
        with self.assertWarnsRegex(UserWarning, "extracted.csv has been edited"):
            src.extract([ROW["text"]], schema=SCHEMA, mode="rules", out=self.out)
        self.assertEqual(self.kept(), [b"corrected"])

    def test_a_folder_or_a_pipe_in_the_way_is_left_alone(self):
        (self.out / "negatives.json").mkdir()
        getattr(os, "mkfifo", os.mkdir)(self.out / "exercise.json")  # Windows has no such pipe.
        for command in ("negatives", "exercise"):
            self.assertIn("no plain file", run_cli(command, "--out", self.out).err)
        self.assertEqual(len(list(self.out.iterdir())), 2)

    def test_evaluate_on_a_read_only_folder(self):
        self.succeed("generate", "--modes", "rules", "--limit", "3")
        opened = Path.open

        def read_only(path, mode="r", *args, **more):
            if "r" not in mode:
                raise OSError(errno.EROFS, "Read-only file system")
            return opened(path, mode, *args, **more)

        with mock.patch.object(Path, "open", read_only):
            ran = self.succeed("evaluate")
        self.assertIn(f"Could not save {self.out / 'evaluation.json'}: Read-only", ran.err)
        self.assertEqual(ran.out, self.succeed("evaluate").out)


class TheLedger(WritingCase):
    def setUp(self):
        super().setUp()
        self.enterContext(silence())
        self.enterContext(mock.patch("warnings.warn"))
        self.path = self.out / "result.json"

    def test_no_edit_is_lost_whatever_crashes_and_whatever_becomes_of_the_ledger(self):
        chance, edits = random.Random(11), set()
        steps = ("shutil.copyfileobj", "shutil.copystat", "pathlib.Path.replace")
        steps += ("src.plumbing.ledger.Ledger.__exit__",)
        for turn in range(120):
            match chance.randrange(4):
                case 0 if not self.path.exists() or self.path.read_bytes() not in edits:
                    self.path.write_bytes(edit := b"edit %d" % turn)
                    edits.add(edit)
                case 1:
                    damage = ["", "[]", '{"format": 1, "sha256": 1}', '{"format": 2}', "\0"]
                    (self.out / LEDGER).write_text(chance.choice(damage))
                case 2:
                    with (
                        mock.patch(chance.choice(steps), side_effect=KeyboardInterrupt),
                        suppress(KeyboardInterrupt),
                    ):
                        write_json(self.path, turn)
                case 3:
                    write_json(self.path, turn)
            self.assertLessEqual(edits, set(contents(self.out).values()))
        self.assertGreater(len(edits), 10)

    def test_removing_keeps_an_edited_file(self):
        for edit in ("", "a note"):
            write_json(self.path, 1)
            self.path.write_bytes(f"1\n{edit}".encode())
            with Ledger(self.out) as ledger:
                self.assertEqual(ledger.is_edited(self.path), bool(edit))
                ledger.remove(self.path)
            self.assertFalse(self.path.exists())
        self.assertEqual(self.kept(), [b"1\na note"])

    def test_a_large_file_is_never_held_in_memory(self):
        self.path.write_bytes(bytes(8 << 20))
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        with replacing(self.path) as file:
            file.writelines("x" * 4096 for _ in range(2048))
        self.assertLess(tracemalloc.get_traced_memory()[1], 4 << 20)
        self.assertEqual(len(self.kept()[0]), 8 << 20)
