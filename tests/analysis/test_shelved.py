"""`evaluate` keeps rows on disk, and gives the figures that it would with all of them in memory."""

import tracemalloc
from dataclasses import replace
from unittest import mock

from src.analysis.evaluation import evaluate
from src.analysis.scoring import Scorer
from src.commands.saved import open_run
from src.plumbing.paths import RECORDED
from src.records import read_run
from tests.helpers.analysis_runs import ORDERS, answer, order, spoken, write_run
from tests.helpers.support import FolderCase


class Shelved(FolderCase):
    def test_the_rows_and_the_figures_are_the_same_in_any_batches(self):
        folder = RECORDED / "tickets"
        self.assertEqual(read_run(folder, shelved=True).rows, read_run(folder).rows)
        held = evaluate(open_run(folder, limit=20))
        with mock.patch("src.analysis.tally._BATCH", 3):
            self.assertEqual(evaluate(open_run(folder, limit=20, shelved=True)), held)

    def test_each_row_is_scored_once(self):
        documents = [order(n) for n in range(30)]
        write_run(self.out, ORDERS, documents, [answer(d, "free", total=1) for d in documents])
        with mock.patch.object(Scorer, "score", autospec=True, side_effect=Scorer.score) as score:
            self.succeed("evaluate")
        self.assertEqual(score.call_count, 31, "one more, for the failure that it points to")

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
