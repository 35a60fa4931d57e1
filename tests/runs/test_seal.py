"""A change to a run shows in every reader, and nothing else passes for one."""

import hashlib
import json
import os
import random
import shutil
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from unittest import mock

from scripts.seal_recordings import refresh
from src.lab import report, safeguards
from src.plumbing.errors import InputError
from src.plumbing.paths import RECORDED
from src.runs.seal import SEALED_FILES, Seal, check_seal, write_seal
from src.studies import named_tables
from tests.helpers.review_server import reviewing
from tests.helpers.stand_in import StandIn
from tests.helpers.support import (
    ROOT,
    FolderCase,
    copy_folder,
    read_json,
    read_jsonl,
    run_cli,
    write_jsonl,
)

TICKETS = read_jsonl(ROOT / "data/fixtures/tickets.jsonl")
SMALL = "tickets-reworded"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8", newline="")


def improve(folder):
    rows = read_json(folder / "generation.json")
    better = [row | {"raw": json.dumps(row["expected"])} for row in rows]
    (folder / "generation.json").write_text(json.dumps(better))


@contextmanager
def interrupted_at(step):
    """Ctrl-C just before the `step`th time that a file is renamed or removed."""
    steps = count(1)

    def dying(real):
        def call(path, *more, **options):
            if Path(path).exists() and next(steps) == step:
                raise KeyboardInterrupt
            return real(path, *more, **options)

        return call

    with mock.patch("os.replace", dying(os.replace)), mock.patch("os.unlink", dying(os.unlink)):
        yield


class SealCase(FolderCase):
    def state(self, folder=None):
        seal = check_seal(folder or self.out)
        return (seal.state, *seal.changed)


class LiveRuns(SealCase):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(StandIn())
        self.data = write_jsonl(self.folder / "mine.jsonl", TICKETS[:4])

    def generate(self, *more):
        return self.succeed("generate", "--endpoint", self.server.url, "--data", self.data, *more)

    def killed(self, *more):
        with mock.patch("src.runs.journal.fold"):
            self.generate(*more)
        return self.out / "journal.jsonl"

    def test_the_digests_are_those_of_sha256sum(self):
        self.generate()
        files = {n: hashlib.sha256((self.out / n).read_bytes()).hexdigest() for n in SEALED_FILES}
        self.assertEqual(read_json(self.out / "seal.json")["sha256"], files)

    def test_every_reader_says_so_first(self):
        self.generate()
        self.assertNotIn("CHANGED", self.succeed("evaluate").out)
        improve(self.out)
        for status, *words in (
            (0, "evaluate"),
            (0, "evaluate", "--details"),
            (0, "report"),
            (0, "show", "test-000"),
            (1, "evaluate", "--require", "constrained.exact>=0.8"),
            (1, "reproduce", "r4"),
            (1, "calibrate", "--modes", "constrained"),
        ):
            ran = run_cli(*words, "--out", self.out)
            self.assertEqual((ran.status, ran.out[:8]), (status, "CHANGED:"), words)
        self.assertRegex(run_cli("compare", SMALL, self.out).out, "^B: CHANGED:")
        for entry in read_json(self.out / "evaluation.json").values():
            first = ("seal", {"state": "changed", "changed": ["generation.json"]})
            self.assertEqual(next(iter(entry.items())), first)
        page = (self.out / "report.html").read_text(encoding="utf-8")
        self.assertLess(page.index("not as extractlab saved it"), page.index("<table"))

    def test_extract_and_review_say_so(self):
        extract = ("extract", "--modes", "rules", "--data", self.data)
        self.succeed(*extract)
        edit(self.out / "generation.json", '"montant":1}', '"montant":2}')
        self.assertIn("CHANGED:", self.succeed(*extract).err)
        with mock.patch("src.commands.review.PageServer"):
            self.assertRegex(self.succeed("review").out, "^CHANGED:")
        with reviewing(self.out) as tab:
            self.assertRegex(tab.show()["progress"]["trouble"], "^CHANGED:")
        page = (self.out / "report.html").read_text(encoding="utf-8")
        self.assertIn("not as extractlab saved it", page)

    def test_each_file_is_sealed(self):
        self.generate()
        for name, old, new in (
            ("generation.json", '"montant":1}', '"montant":2}'),
            ("generation.json", "},\n", "}\n]\n"),
            ("documents.jsonl", "Dossier", "Ticket"),
            ("task.json", '"r4"', '"schema"'),
            ("manifest.json", '"name": null', '"name": "qwen2.5-7b"'),
            ("seal.json", "sha256", "md5"),
        ):
            before = (self.out / name).read_bytes()
            edit(self.out / name, old, new)
            self.assertEqual(self.state(), ("changed", name))
            (self.out / name).write_bytes(before)
            self.assertEqual(self.state(), ("intact",))

    def test_removing_the_seal_or_the_manifest_is_a_change(self):
        for name in ("manifest.json", "seal.json"):
            self.generate("--out", self.folder / name)
            (self.folder / name / name).unlink()
            self.assertEqual(self.state(self.folder / name), ("changed", name))

    def test_line_ends_are_no_change(self):
        self.generate("--limit", 2)
        self.killed("--limit", 3)
        for name in (*SEALED_FILES, "seal.json", "journal.jsonl"):
            (self.out / name).write_bytes((self.out / name).read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.state(), ("intact",))
        self.generate()
        self.assertEqual((self.state(), len(self.rows())), (("intact",), 8))

    def test_resuming_and_carrying_over_keep_a_seal_and_never_mend_one(self):
        for edited in (False, True):
            state = ("changed", "generation.json") if edited else ("intact",)
            write_jsonl(self.data, TICKETS[:4])
            self.generate("--limit", 2, "--fresh")
            if edited:
                improve(self.out)
            for documents, *more in ((4, "--limit", 2), (4,), (6,), (3,), (3, "--modes", "rules")):
                write_jsonl(self.data, TICKETS[:documents])
                self.assertEqual("CHANGED" in self.generate(*more).err, edited)
                self.assertEqual(self.state(), state)
            self.assertEqual(self.state(max(self.out.glob("runs/*"))), state)
        self.generate("--fresh")
        self.assertEqual(self.state(), ("intact",))

    def test_an_edit_while_the_run_goes_on_is_not_sealed_in(self):
        self.generate("--limit", 1)
        answer = self.server.answer
        self.server.answer = lambda call: (improve(self.out), answer(call))
        self.generate()
        self.assertEqual(self.state(), ("changed", "generation.json"))

    def test_the_rows_of_a_killed_run_are_sealed(self):
        journal = self.killed("--limit", 3)
        whole = journal.read_bytes()
        lines, dice = whole.splitlines(keepends=True), random.Random(14)
        for _ in range(20):
            journal.write_bytes(whole[: dice.randrange(len(whole))])
            self.assertEqual(self.state(), ("intact",))
        unlinked = json.dumps(json.loads(lines[0]) | {"seal": None}).encode() + b"\n"
        for edited in (
            b"".join(lines[1:]),
            whole + unlinked,
            whole.replace(b"Bonjour", b"Bonsoir", 1),
        ):
            journal.write_bytes(edited)
            self.assertEqual(self.state(), ("changed", "journal.jsonl"))
        self.generate()
        self.assertEqual(self.state(), ("changed", "generation.json"))

    def test_a_crash_at_any_step_leaves_a_seal_that_holds(self):
        self.generate("--limit", 1)
        start = copy_folder(self.out, self.folder / "start")
        words = ("--endpoint", self.server.url, "--data", self.data, "--out", self.out)
        for more in ((), ("--fresh",)):
            for step in count(1):
                shutil.rmtree(self.out)
                copy_folder(start, self.out)
                with interrupted_at(step):
                    ran = run_cli("generate", "--limit", 2, *words, *more)
                self.generate("--limit", 2)
                self.assertEqual((self.state(), len(self.rows())), (("intact",), 4), step)
                if ran.status != 130:
                    break
            self.assertGreater(step, 8)

    def test_rows_that_were_all_deleted_leave_no_mark(self):
        self.generate()
        (self.out / "generation.json").unlink()
        self.assertEqual(self.state(), ("changed", "generation.json"))
        self.generate()
        self.assertEqual(self.state(), ("intact",))
        (self.out / "generation.json").unlink()
        edit(self.out / "manifest.json", '"cpu": "', '"cpu": "RTX 3090, ')
        self.generate()
        self.assertIn("manifest.json", self.state())

    def test_an_older_run_says_that_it_has_no_seal_and_then_that_it_got_one_late(self):
        self.generate("--limit", 1)
        edit(self.out / "manifest.json", '"format": 4', '"format": 1')
        (self.out / "seal.json").unlink()
        self.assertIn("saved with no seal", " ".join(self.succeed("evaluate").out.split()))
        self.assertEqual(self.state(), ("none",))
        self.generate("--limit", 2)
        self.generate()
        self.assertEqual(self.state(), ("late",))
        self.assertIn("the 2 rows that it had", " ".join(self.succeed("evaluate").out.split()))
        improve(self.out)
        self.assertEqual(self.state(), ("changed", "generation.json"))


class Recordings(SealCase):
    def test_every_bundled_recording_is_on_the_list(self):
        folders = [path.parent for path in RECORDED.glob("*/manifest.json")]
        self.assertEqual({self.state(folder) for folder in folders}, {("intact",)})

    def test_an_edited_copy_is_not_the_recording_whatever_seal_it_is_given(self):
        self.assertIn("This is the recording", self.succeed("run", "--recorded", SMALL).out)
        copy_folder(RECORDED / SMALL, by_hand := self.folder / "by-hand")
        for folder in (self.out, by_hand):
            self.assertEqual(self.state(folder), ("intact",))
            improve(folder)
            for reseal in (False, True):
                if reseal:
                    write_seal(folder, Seal())
                said = self.succeed("evaluate", "--out", folder).out
                self.assertRegex(said, "^CHANGED: this is not the recording")
                self.assertNotIn("This is the recording", said)
            self.assertIsNone(read_json(folder / "evaluation.json")["true"]["recording"])
            self.succeed("report", "--out", folder)
            self.assertNotIn(
                "A copy of the recording", (folder / "report.html").read_text(encoding="utf-8")
            )

    def test_rows_in_a_journal_are_a_change_and_copying_again_mends_it(self):
        self.succeed("run", "--recorded", SMALL)
        write_jsonl(self.out / "journal.jsonl", [self.rows()[0] | {"raw": "{}"}])
        self.assertEqual(self.state(), ("changed", "journal.jsonl"))
        self.succeed("run", "--recorded", SMALL)
        self.assertEqual(self.state(), ("intact",))


class TheList(SealCase):
    def setUp(self):
        super().setUp()
        self.recorded = self.folder / "recorded"
        for name in (SMALL, "grounded-payslip"):
            copy_folder(RECORDED / name, self.recorded / name)
        shutil.copy(RECORDED / "seals.json", self.recorded)
        for module in ("commands.reproduce", "runs.seal"):
            self.enterContext(mock.patch(f"src.{module}.RECORDED", self.recorded))
        self.enterContext(mock.patch("src.commands.reproduce.ROOT", self.folder))
        for cached in (named_tables.recorded, named_tables._entries):
            self.addCleanup(cached.cache_clear)
        self.page = self.folder / "README.md"
        self.page.write_text(f"<!-- table: acceptance {SMALL} -->\n<!-- /table -->\n")

    def test_the_docs_are_neither_checked_nor_written_from_an_edited_recording(self):
        self.assertEqual(run_cli("reproduce", "--write").status, 0)
        before = self.page.read_text(encoding="utf-8")
        edit(self.recorded / "grounded-payslip/generation.json", '"stop"', '"length"')
        for option in ("--check", "--write"):
            ran = run_cli("reproduce", option)
            self.assertEqual((ran.status, ran.out[:8]), (1, "CHANGED:"))
        self.assertEqual(self.page.read_text(encoding="utf-8"), before)
        ran = run_cli("run", "--recorded", "grounded-payslip", "--out", self.out)
        self.assertEqual((ran.status, ran.out), (1, ""))

    def test_an_unlisted_recording_fails_the_check(self):
        copy_folder(self.recorded / SMALL, self.recorded / "new")
        self.assertEqual(run_cli("reproduce", "--write").status, 1)
        self.assertEqual(refresh(self.recorded), ["new"])
        self.assertEqual(run_cli("reproduce", "--write").status, 0)

    def test_the_lab_does_not_take_an_edited_recording_for_the_models(self):
        copy_folder(self.recorded / SMALL, self.recorded / "tickets")
        edit(self.recorded / "grounded-payslip/documents.jsonl", '"text":"', '"text":"x')
        for module, cached in ((report, report._html), (safeguards, safeguards.answers)):
            self.enterContext(mock.patch.object(module, "RECORDED", self.recorded))
            cached.cache_clear()
            self.addCleanup(cached.cache_clear)
        self.assertIn("CHANGED: this is not the recording", report._html())
        with self.assertRaisesRegex(InputError, "CHANGED"):
            safeguards.answers()

    def test_a_copy_of_an_earlier_edition_is_still_the_recording(self):
        self.succeed("run", "--recorded", SMALL)
        bundled = self.recorded / SMALL
        data = write_jsonl(self.folder / "d.jsonl", read_jsonl(bundled / "documents.jsonl"))
        self.succeed("generate", "--modes", "rules", "--data", data, "--out", bundled)
        self.assertEqual(self.state(bundled)[0], "changed")
        self.assertEqual((refresh(self.recorded), refresh(self.recorded)), ([SMALL], []))
        self.assertEqual((self.state(bundled), self.state()), (("intact",), ("intact",)))
        improve(bundled)
        with self.assertRaisesRegex(InputError, "CHANGED"):
            refresh(self.recorded)
