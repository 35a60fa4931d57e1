import csv
import io
import random
import shutil
import tomllib
from unittest import mock

from src.course.assignment_file import learners_copy, read_assignment
from src.course.kinds import Prediction
from src.course.work import Work
from src.plumbing.errors import InputError
from src.plumbing.paths import LESSON
from tests.helpers.support import FIXTURES, FolderCase, read_json, run_cli

ONE_HOUR = LESSON / "one-hour.toml"
FORMAT_1 = FIXTURES / "course_format1"  # Written by the first release, and never edited.
FORMAT_2 = FIXTURES / "course_format2"  # Likewise, by the second.


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class AssignmentCase(FolderCase):
    def written(self, text):
        (path := self.folder / "a.toml").write_text(text, encoding="utf-8")
        return path

    def learn(self, *words, typed=""):
        with mock.patch("sys.stdin", io.StringIO(typed)):
            return run_cli("learn", *words, "--out", self.out)


class TheFile(AssignmentCase):
    def names(self, text):
        return [
            each.name for each in read_assignment(self.written(f'title = "T"\n{text}')).exercises
        ]

    def test_what_it_chooses(self):
        self.assertEqual(len(self.names("")), len(read_assignment(None).exercises))
        chosen = self.names(
            'episodes = [3, 2]\nexercises = ["Wrapped"]\nwithout = ["repair-ticket"]'
        )
        self.assertEqual((chosen[0], chosen[-1]), ("absent-amount", "wrapped"))
        self.assertNotIn("repair-ticket", chosen)
        self.assertEqual(
            self.names('exercises = ["why-result"]'),
            ["reword", "relabel", "forecast", "why-result"],
        )
        self.assertEqual(self.names('episodes = []\n[questions.mine]\nask = "Why?"'), ["mine"])

    def test_a_mistake_is_named_by_its_line_or_key(self):
        for text, why in (
            ("episodes = [1,", "end of document"),
            ("\ndue = 1 March", "line 3"),
            ('due = "2027-03-01"', "`due` must be a date with no quotes"),
            ("episode = [1]", "did you mean `episodes`"),
            ("episodes = [77]", "`episodes`: .*not 77"),
            ('exercises = ["wraped"]', "`exercises`: .*did you mean `wrapped`"),
            ('without = ["forecast"]', "`why-result` needs `forecast`"),
            ('exercises = ["reword"]', "nothing in it earns a mark"),
            ("format = 3", "upgrade"),
            ("[late]\npercent = 110", r"\[late\]: `percent` must be"),
            ("[late]\ndue = 2027-03-01", "`due` belongs at the top"),
            ("[marks]\nwrapped = nan", r"\[marks\]: `wrapped` must be"),
            ("episodes = [1]\n[marks]\nwrapped = 2", "`wrapped` is not among"),
            ('[bonus]\nask = "Why?"', r"write \[questions.bonus\]"),
            ('[questions]\nask = "Why?"', "a table with a name"),
            ("[questions.q]\nmarks = 2", r"\[questions.q\]: `ask` is missing"),
            ('[questions.Exact]\nask = "?"', "taken"),
            ('[questions.q]\nask = "?"\nwhy = "x"', "`written` has no `why`"),
            ('[questions.q]\nask = "?"\nchoices = ["x", "x "]', "the same"),
            ('[questions.q]\nask = "?"\nchoices = ["x", "y"]\nanswer = "b"', "text of a choice"),
        ):
            with self.subTest(text):
                self.assertRaisesRegex(InputError, f"a.toml.*{why}", self.names, text)

    def test_any_value_under_any_key_is_read_or_refused(self):
        chance, lines = random.Random(13), learners_copy(read_assignment(ONE_HOUR)).splitlines()
        values = ["0", "-1", "1.5", "inf", "true", '""', '"x"', "[]", "[[]]", "{}", "12:00:00"]
        outcomes = set()
        for _ in range(300):
            changed = list(lines)
            at = chance.choice([at for at, line in enumerate(lines) if " = " in line])
            changed[at] = f"{lines[at].split(' = ')[0]} = {chance.choice(values)}"
            try:
                outcomes.add(read_assignment(self.written("\n".join(changed))).out_of > 0)
            except InputError:
                outcomes.add("refused")
        self.assertEqual(outcomes, {True, "refused"})

    def test_the_learners_copy_lacks_only_the_answers(self):
        source = ONE_HOUR.read_text() + '[questions."été"]\nask = "\\"a\\"\\n\\u007f 😀"\n'
        expected = tomllib.loads(source)
        del (
            expected["questions"]["who-notices"]["answer"],
            expected["questions"]["who-notices"]["why"],
            expected["questions"]["at-work"]["rubric"],
        )
        self.assertEqual(
            tomllib.loads(learners_copy(read_assignment(self.written(source)))), expected
        )


class AOneHourClass(AssignmentCase):
    def test_it_is_marked_out_of_its_own_total(self):
        assignment, work = read_assignment(ONE_HOUR), Work("ada")
        handout = self.written(learners_copy(assignment))
        self.learn("--id", "ada", "--assignment", handout, "--worksheet")
        answers = {each.name: each.question(work).right for each in assignment.of_kind(Prediction)}
        lettered = assignment.find("who-notices").lettered(work)
        answers["who-notices"] = next(key for key in lettered if "silent" in lettered[key]).upper()
        text = (sheet := self.out / "course/worksheet.txt").read_text(encoding="utf-8")
        for name, answer in answers.items():
            text = text.replace(f"\n{name}: \n", f"\n{name}: {answer}\n")
        sheet.write_text(text, encoding="utf-8")
        for _ in range(2):
            ran = self.learn("--answers", sheet)
            self.assertRegex(ran.out, "(?s)4 of 7 exercises done.*by 2030-03-01 17:00")
            self.assertNotIn("stands", ran.out)
        (self.folder / "in").mkdir()
        shutil.copy(self.out / "course/submission-ada.json", self.folder / "in")
        grade = ("grade", self.folder / "in", "--out", self.out, "--assignment")
        self.assertIn("has no `answer`", run_cli(*grade, handout).err)
        self.succeed(*grade, ONE_HOUR)
        (row,) = table(self.out / "grades/gradebook.csv")
        self.assertEqual((row["total"], row["out_of"], row["who-notices"]), ("4", "10", "1"))

    def test_at_the_terminal(self):
        ran = self.learn(
            "--id", "ada", "--assignment", ONE_HOUR, "who-notices", typed="hint\nz\na\n"
        )
        self.assertRegex(ran.out, "(?s)no hint.*Not counted.*A schema removes the errors")
        self.assertIn("first answer stands", self.learn("who-notices", typed="b\n").out)
        self.assertIn("in the assignment", self.learn("wrapped").err)
        self.assertEqual(self.learn("--assignment", self.out / "course/assignment.toml").status, 0)


class StoredByTheFirstRelease(AssignmentCase):
    def test_submissions_and_marking_give_the_same_gradebook(self):
        (self.out / "grades").mkdir(parents=True)
        shutil.copy(FORMAT_1 / "marking.csv", self.out / "grades")
        self.succeed("grade", FORMAT_1 / "handed-in")
        for name in ("gradebook.csv", "marking.csv"):
            for then, now in zip(
                table(FORMAT_1 / name), table(self.out / "grades" / name), strict=True
            ):
                self.assertEqual({key: now[key] for key in then}, then)

    def test_progress_carries_on_with_its_own_questions(self):
        (self.out / "course").mkdir(parents=True)
        shutil.copy(FORMAT_1 / "progress.json", self.out / "course")
        ran = self.learn(typed="no no 0\nquit\n")
        self.assertIn("8 of 26 exercises done; 6 of 7 predictions right", ran.out)
        self.assertEqual(read_json(self.out / "course/submission-s2.json")["format"], 1)

    def test_a_worksheet_is_taken_but_never_mixed_with_other_questions(self):
        self.assertIn("3 of 3 predictions", self.learn("--answers", FORMAT_1 / "worksheet.txt").out)
        shutil.rmtree(self.out)
        self.learn("--id", "s3")
        self.assertIn("other questions", self.learn("--answers", FORMAT_1 / "worksheet.txt").err)


class StoredByTheSecondRelease(AssignmentCase):
    def regraded(self, case, *words):
        then, now = FORMAT_2 / case / "grades", self.out / "grades"
        shutil.copytree(then, now, copy_function=shutil.copyfile)
        self.succeed(
            "grade",
            then.parent / "handed-in",
            "--roster",
            FORMAT_2 / "export.csv",
            *words,
            "--column",
            "Lab",
        )
        self.assertEqual(table(now / "upload.csv"), table(then / "upload.csv"))
        for old, new in zip(*(table(each / "gradebook.csv") for each in (then, now)), strict=True):
            self.assertEqual({key: new[key] for key in old}, old)
        return {(row["learner"], row["mark"], row["comment"]) for row in table(now / "marking.csv")}

    def test_the_whole_course_keeps_its_questions_and_marks(self):
        self.assertEqual(self.regraded("whole"), {("s1", "0.5", "To s1"), ("s1", "1", "To s1")})

    def test_a_row_that_two_learners_shared_gives_both_the_mark_and_neither_the_comment(self):
        rows = self.regraded("set", "--assignment", FORMAT_2 / "one-hour.toml")
        self.assertLess({("s3", "0.5", ""), ("s1, s3", "0.5", "To s1, s3")}, rows)
