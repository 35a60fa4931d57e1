"""An instructor's own questions, from the file to the marks, and regrading one for the class."""

import random
import unittest
from fractions import Fraction

from src.course.assignment_file import learners_copy, read_assignment
from src.course.numbers import read_number, read_share, same_number
from src.course.work import Work
from src.plumbing.errors import InputError
from tests.helpers.school import SchoolCase, solved
from tests.helpers.support import read_json, run_cli

QUIZ = """title = "Quiz"
exercises = ["exact"]
[questions.share]
ask = "What share?"
answer = "1/3"
[questions.cost]
ask = "What cost?"
answer = 1250
tolerance = 5
[questions.word]
ask = "Which outcome?"
answer = ["silent", "a silent failure"]
[questions.checks]
ask = "Which pass?"
choices = ["readable", "valid", "correct"]
answer = ["valid", "readable"]
[questions.essay]
ask = "Why does it matter?"
rubric = ["Names a cost.", "Gives an example."]
marks = 2
"""


class Numbers(unittest.TestCase):
    def test_every_spelling_of_a_share_is_one_answer(self):
        for typed in ("25%", "25 %", "0.25", ".25", "0,250", "1/4", "2 of 8", "¼", "25 percent."):
            self.assertEqual(read_share(typed), Fraction(1, 4), typed)

    def test_what_is_no_number_or_could_be_two(self):
        for typed in ("", "-", "%", "1/0", "1,250", "1½", "2²", "1 2", "half", "1.2.3", "9" * 999):
            self.assertIsNone(read_number(typed), typed)
        self.assertIsNone(read_share("25"))

    def test_only_a_fraction_may_be_rounded(self):
        self.assertFalse(same_number("0.25", "0.254") or same_number("0.6", "4/7"))
        chance = random.Random(1)
        for _ in range(300):
            hits, of, places = chance.randint(0, 20), chance.randint(20, 30), chance.randint(0, 3)
            typed = f"{hits / of:.{places}%}"
            self.assertTrue(same_number(typed, f"{hits}/{of}"))
            self.assertFalse(same_number(typed, f"{hits + 1}/{of}"))


class Quiz(SchoolCase):
    def setUp(self):
        super().setUp()
        self.assignment.write_text(QUIZ)
        self.quiz = read_assignment(self.assignment)

    def worksheet(self, learner, checks=("readable", "valid"), **answers):
        lettered = self.quiz.find("checks").lettered(Work(learner))
        answers["checks"] = ", ".join(key for key in lettered if lettered[key] in checks)
        lines = (f"{name}: {answer}" for name, answer in answers.items())
        return "\n".join([f"learner: {learner}", "assignment: Quiz", *lines])

    def two_learners(self):
        ada = self.worksheet("ada", share="33%", cost="1254", word='"A silent  Failure."')
        bob = self.worksheet("bob", ["valid"], share="0.3", cost="a lot", word="quiet", essay="So.")
        self.grade({"ada.txt": ada, "bob.txt": bob})

    def test_each_kind_is_marked(self):
        self.two_learners()
        for learner, mark in (("ada", "1"), ("bob", "0")):
            row = self.book()[learner]
            self.assertEqual(
                [row[each] for each in ("share", "cost", "word", "checks")], [mark] * 4
            )
        self.assertIn("a lot\nThat could not be read. It should be a number", self.feedback("bob"))
        (row,) = self.table("marking.csv")
        self.assertEqual(row["question"], "Why does it matter?")
        self.assertEqual(row["rubric"], "Names a cost.\nGives an example.")
        for page in ("class.html", "work/work-bob.html"):
            text = (self.grades / page).read_text(encoding="utf-8")
            self.assertRegex(text, "(?s)Why does it matter.*Names a cost.*>So.<")

    def test_the_learners_copy_keeps_each_kind_and_gives_nothing_away(self):
        copy = self.folder / "copy.toml"
        copy.write_text(learners_copy(self.quiz))
        self.assertNotRegex(copy.read_text(), "answer|1250|tolerance|Names a cost")
        kinds = [each.kind for each in read_assignment(copy).exercises]
        self.assertEqual(kinds, ["prediction", "number", "number", "text", "several", "written"])
        sheet = self.folder / "sheet.txt"
        sheet.write_text(self.worksheet("ada", share="half", word="Silent") + "\nnonsense\n")
        ran = run_cli("learn", "--assignment", copy, "--answers", sheet, "--out", self.out)
        self.assertRegex(ran.err, "(?s)line 6: write .*line 3: type a number")
        saved = read_json(self.out / "course/submission-ada.json")
        self.assertEqual(saved["answers"], {"word": "Silent", "checks": "readable\nvalid"})

    def test_a_mistake_in_a_question_is_named(self):
        for keys, why in (
            ('answer = "x"\ntolerance = 1', "`text` has no `tolerance`"),
            ('kind = "number"\nanswer = "many"', "must be a number"),
            ('kind = "several"', "`choices` is missing"),
            ('choices = ["x", "y"]\nanswer = ["x", "z"]', "text of a choice"),
            ("answer = nan", "must be a number"),
            ("answer = []", "`answer` must be"),
        ):
            self.assignment.write_text(f'title = "T"\n[questions.q]\nask = "?"\n{keys}')
            self.assertRaisesRegex(
                InputError, f"questions.q.*{why}", read_assignment, self.assignment
            )

    def test_one_decision_regrades_a_question_for_the_class(self):
        self.two_learners()
        for lines, expected in (
            ([], [("4", "7"), ("0", "7")]),
            (["*,word,accept Quiet", "*,share,accept 30%"], [("4", "7"), ("2", "7")]),
            (["*,checks,accept valid"], [("4", "7"), ("1", "7")]),
            (["*,exact,1", "bob,exact,0.5"], [("5", "7"), ("0.5", "7")]),
            (["*,cost,drop"], [("3", "6"), ("0", "6")]),
        ):
            self.decide("*,essay,0", *lines)
            self.grade()
            self.assertEqual([(row["total"], row["out_of"]) for row in self.table()], expected)
        self.assertIn("cost was dropped", self.feedback("bob"))
        for line, why in (
            ("*,exact,accept 1/2", "no one answer"),
            ("*,checks,accept vaild", "did you mean"),
            ("ada,cost,drop", "whole class"),
            ("*,mark,0", "one learner at a time"),
        ):
            self.decide(line)
            self.assertRegex(self.grade(status=2).err, f"line 2: .*{why}")

    def test_who_was_never_asked_them_is_held(self):
        ran = self.grade({"a.json": solved("ada", "exact")})
        self.assertRegex(ran.out, "ada +held +worked without --assignment")
        self.decide("ada,checked")
        self.assertIn("1 graded", self.grade().out)
