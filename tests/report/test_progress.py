import unittest
from dataclasses import replace

from src.plumbing.paths import DATA
from src.records import Document, read_run
from src.report.progress import RunProgress
from src.tasks.task import Task


class RunProgressTest(unittest.TestCase):
    def setUp(self):
        run = read_run(DATA / "recorded" / "tickets")
        self.task, self.documents = Task.from_json(run.task), list(run.documents.values())
        asked = (row for row in run.rows if row.mode in ("free", "constrained"))
        self.rows = sorted(asked, key=lambda row: row.id)  # As they arrive.

    def test_the_first_two_documents_are_shown_and_a_quick_run_says_no_more(self):
        progress = RunProgress(self.task, self.documents, clock=lambda: 0)
        said = [progress.on(row) for row in self.rows]
        self.assertEqual([bool(each) for each in said], [True] * 4 + [False] * 196)
        self.assertIn(self.documents[0].text, said[0])
        self.assertIn("free: a loud failure", said[0])
        self.assertIn(" ".join(self.rows[1].raw.split()), said[1])
        self.assertNotIn(self.documents[0].text, said[1])

    def test_a_slow_run_gives_the_score_so_far(self):
        seconds = iter(range(0, 10**6, 30))
        progress = RunProgress(self.task, self.documents, clock=lambda: next(seconds))
        said = [progress.on(row) for row in self.rows]
        self.assertEqual(said[-1], "Exact so far: free 0/100, constrained 47/100")

    def test_an_answer_with_no_label_is_only_called_valid_and_a_long_text_is_cut(self):
        row = replace(self.rows[1], expected=None)
        said = RunProgress(self.task, [Document(row.id, "字" * 5000)]).on(row)
        self.assertIn("constrained: valid\n", said)
        self.assertIn("字" * 200 + " ...\n", said)
