"""`evaluate` keeps rows on disk, and gives the figures that it would with all of them in memory."""

import io
import random
import tracemalloc
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import replace
from unittest import mock

from src.analysis.evaluation import CAUSES, evaluate
from src.analysis.scoring import Scorer
from src.analysis.selection import score_run
from src.commands.evaluate import conclude
from src.commands.saved import open_run
from src.plumbing.paths import RECORDED
from src.records import Token, read_run
from src.report.progress import RunProgress
from src.row_files import array_text
from tests.helpers.analysis_runs import ORDERS, answer, order, spoken, write_run
from tests.helpers.support import FolderCase, read_json, run_cli


class OnDisk(FolderCase):
    def test_the_rows_and_the_figures_are_the_same(self):
        folder = RECORDED / "tickets"
        self.assertEqual(read_run(folder, on_disk=True).rows, read_run(folder).rows)
        held = evaluate(score_run(read_run(folder), limit=20, folder=folder))
        self.assertEqual(evaluate(open_run(folder, limit=20)), held)

    def test_each_row_is_scored_once(self):
        documents = [order(n) for n in range(30)]
        write_run(self.out, ORDERS, documents, [answer(d, "free", total=1) for d in documents])
        with mock.patch.object(Scorer, "score", autospec=True, side_effect=Scorer.score) as score:
            self.succeed("evaluate")
        self.assertEqual(score.call_count, 30)

    def test_run_scores_each_row_once_for_its_finding_and_its_page(self):
        documents = [order(n) for n in range(30)]
        rows = [answer(document, "free") for document in documents]
        write_run(self.out, ORDERS, documents, rows)
        with mock.patch.object(Scorer, "score", autospec=True, side_effect=Scorer.score) as score:
            progress = RunProgress(ORDERS, documents)
            for row in rows[:20]:
                progress.on(row)
            with redirect_stdout(io.StringIO()):
                conclude(self.out, known={self.out: progress.scored})
        self.assertEqual(score.call_count, 30)

    def test_memory_does_not_hold_the_answers(self):
        def peak(count):
            documents = [order(n) for n in range(count)]
            rows = [replace(spoken(answer(d, "free"), "x" * 20_000), raw="x") for d in documents]
            folder = write_run(self.folder / str(count), ORDERS, documents, rows)
            tracemalloc.start()
            try:
                self.succeed("evaluate", "--out", folder)
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

        self.assertLess(peak(1200), 1.3 * peak(400))


class Lines(FolderCase):
    """Rows that extractlab laid out are found by their lines, and need not be parsed whole."""

    def written(self, rows):
        documents = [replace(order(1), id=row.id) for row in rows]
        write_run(self.out, ORDERS, documents, rows)
        path = self.out / "generation.json"
        path.write_text(
            "".join(array_text(row.to_line().decode() for row in rows)),
            encoding="utf-8",
            newline="",
        )
        return path

    def test_no_text_in_a_row_misleads_the_reader(self):
        dice = random.Random(5)
        marks = ['"', "\\", "]],", "]]}", "```", "{", "é", "\n", ',"tokens":[[', '},{"id":', "a"]

        def text():
            return "".join(dice.choices(marks, k=dice.randint(1, 3)))

        for _ in range(60):
            row = replace(
                answer(order(1), "free"),
                id=text(),
                expected=dice.choice([None, {"a": 1, "tokens": [[text()]]}]),
                tokens=dice.choice([None, (Token(text(), -1.0), Token(text(), None))]),
                derived=dice.choice([None, [[text()]], {"a": 1, "tokens": [[1]]}]),
            )
            self.written([row])
            self.assertEqual(read_run(self.out).rows, [row])
            (brief,) = read_run(self.out, with_tokens=False).rows
            self.assertEqual(replace(brief, tokens=row.tokens), row)
            self.assertEqual(*(Scorer(ORDERS).score(each).fenced for each in (brief, row)))

    def test_another_layout_gives_the_same_rows_and_damage_is_named(self):
        rows = [answer(order(n), "free") for n in range(3)]
        whole = (path := self.written(rows)).read_text()
        for old, new in (("},\n", "},"), ("\n", "\r\n"), ('"free",', '"free",\n'), ("\n]", "]")):
            path.write_text(whole.replace(old, new), newline="")
            self.assertEqual(read_run(self.out).rows, rows)
        for damaged in (whole[:-3], whole[:-20], whole.replace(':{"total":1102', ":{1102")):
            path.write_text(damaged)
            ran = run_cli("evaluate", "--out", self.out)
            self.assertEqual(ran.status, 2)
            self.assertRegex(ran.err, "row [34] is damaged")


class Large(FolderCase):
    def test_only_the_causes_wait_until_they_are_asked_for(self):
        def figures(*more):
            said = self.succeed("evaluate", "--modes", "free,constrained", *more).err
            return read_json(self.out / "evaluation.json"), "--details works them out" in said

        self.succeed("run", "--recorded", "tickets-granite-3.3-2b", "--modes", "free,constrained")
        whole, _ = figures("--details")
        brief = {mode: entry | dict.fromkeys(CAUSES) for mode, entry in deepcopy(whole).items()}
        for entry in brief.values():
            for test in entry["against"].values():
                test["gained_by_form"] = None
        with mock.patch("src.commands.evaluate._MOST_EXPLAINED", 100):
            self.assertEqual(figures(), (brief, True))
            self.assertEqual(figures("--details"), (whole, False))
            self.assertEqual(figures("--require", "true.acceptance.accepted<=1"), (whole, False))
            self.assertIsNotNone(figures("--limit", "5")[0]["true"]["kinds"])
