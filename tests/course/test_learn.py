import csv
import hashlib
import io
import re
import shlex
import shutil
import unittest
from collections import Counter
from unittest import mock

from benchmarks.grade import repaired
from src.analysis.metrics import Tally
from src.analysis.scoring import Scorer
from src.course import experiment
from src.course.assignment import whole_course
from src.course.exercises import coding, puzzles, shares
from src.course.exercises.format1 import CHECKS
from src.course.exercises.questions import COUNTS, FRACTION, LETTERS, OUTCOME, judged
from src.course.kinds import Code, Prediction, Repair, Written
from src.course.work import Work
from src.lab.grammar import Grammar
from src.lab.scenes import scene_named
from src.plumbing.errors import WorkError
from src.plumbing.paths import LESSON, PROGRAM, RECORDED
from src.plumbing.system import WINDOWS
from src.records import read_run
from src.tasks.taskfile import load_task
from tests.helpers.support import FIXTURES, FolderCase, read_json, run_cli

LEARNERS = [Work(f"s{number}") for number in range(12)]
ADA = Work("ada")
find, of_kind = whole_course().find, whole_course().of_kind


class Questions(unittest.TestCase):
    def test_the_first_always_shows_r4s_answer(self):
        for work in LEARNERS:
            question = find("1").question(work)
            (letter,) = re.findall(r'(?m)^  (.) .*"montant": 99999', question.text)
            self.assertIn(letter, question.right)

    def test_every_result_is_as_likely_as_any_other(self):
        everyone = [Work(f"s{number}") for number in range(300)]
        for exercise in of_kind(Prediction):
            questions = [exercise.question(work) for work in everyone]
            counts = Counter(each.form.read(each.right) for each in questions)
            self.assertNotIn(None, counts)
            copying = sum(n * (n - 1) for n in counts.values()) / (300 * 299)
            self.assertLess(copying, 1.15 / len(counts), exercise.name)

    def test_questions_change_only_with_the_format(self):
        for work_format, expected in (
            (1, "61348bf53d31"),
            (2, "aa33a2259769"),
            (3, "aa33a2259769"),
        ):
            asked = [
                (question.text, question.right)
                for exercise in whole_course(work_format).of_kind(Prediction)
                for question in (exercise.question(Work(id, format=work_format)) for id in "ab")
            ]
            self.assertEqual(hashlib.sha256(repr(asked).encode()).hexdigest()[:12], expected)

    def test_a_response_is_judged_as_evaluate_would(self):
        rows, scorer = read_run(RECORDED / "tickets").rows, Scorer(load_task("tickets"))
        ours, theirs = [judged(r, r.expected) for r in rows], [scorer.score(r) for r in rows]
        self.assertEqual({each.outcome for each in ours}, {"correct", "loud", "silent"})
        self.assertEqual(*([(e.outcome, e.loud) for e in some] for some in (ours, theirs)))
        self.assertEqual(shares.fields_among(ours), tuple(Tally(theirs).rates()["field_accuracy"]))

    def test_spellings_of_one_answer(self):
        for form, spellings in (
            (CHECKS, ["yes no 2", "Y, N, 2", "true/false/2", " (True, False, 2). "]),
            (LETTERS, ["a c", "C, A", "ac", "a and c."]),
            (COUNTS, ["2 2 0", "2,2,0", "220", "2, 2 and 0"]),
            (FRACTION, ["8/12", "2 / 3", "8 of 12", "8 out of 12."]),
            (FRACTION, ["1/4", "25%", "0.25", "0,25"]),
            (OUTCOME, ["silent", '"Silent"', "SILENT."]),
        ):
            readings = {form.read(typed) for typed in spellings}
            self.assertEqual(len(readings), 1)
            self.assertNotIn(None, readings)
        forms = (CHECKS, LETTERS, COUNTS, FRACTION, OUTCOME)
        for typed in (
            "",
            "a e",
            "2 2 4",
            "yes yes",
            "yes yes 4",
            "yes yes -2",
            "1/0",
            "25",
            "not silent",
        ):
            self.assertEqual([form.read(typed) for form in forms], [None] * 5)

    def test_a_wrong_part_is_explained_by_its_rule(self):
        question = find("duplicate-key").question(ADA)
        self.assertEqual(question.right, "b d")
        (marked,) = (line for line in question.explain("a b d").splitlines() if "you said" in line)
        self.assertRegex(marked, "a  not readable .*duplicate key 'montant'")
        self.assertEqual(question.mistakes("abd"), ["a key twice, with one value: said readable"])

    def test_a_share_may_be_rounded_and_a_decimal_keeps_its_point(self):
        question = find("silent-share").question(ADA)
        hits, of = map(int, question.right.split("/"))
        self.assertTrue(question.is_right(f"{hits / of:.0%}"))
        self.assertFalse(question.is_right(f"{hits / of + 0.02:.0%}"))
        self.assertIn("said 0.5;", find("threshold").question(ADA).mistakes("0.5")[0])

    def test_what_is_not_silent_is_called_loud_or_correct(self):
        told = find("valid-and-wrong").question(ADA).explain("c")
        self.assertRegex(told, "a  not silent: it is loud, .*\n  b  not silent: it is correct, ")


class Puzzles(unittest.TestCase):
    def test_the_tokens_are_sorted_as_the_engines_grammar_sorts_them(self):
        grammar = Grammar(scene_named("key").traces()[1].grammar)
        for written, allowed, refusals in find("next-token").rows:
            refused = dict(refusals)
            self.assertEqual(
                list(filter(grammar.after(written).allows, [*allowed, *refused])), allowed
            )

    def test_the_real_answers_are_the_recordings_own(self):
        copies = [row for rows in puzzles.real_answers().values() for row in rows]
        runs = {name: read_run(RECORDED / name) for name in {row["recording"] for row in copies}}
        for copy in copies:
            run = runs[copy["recording"]]
            (row,) = (r for r in run.rows if (r.id, r.mode) == (copy["id"], "constrained"))
            self.assertEqual((row.raw, row.expected), (copy["raw"], copy["expected"]))
            self.assertEqual(run.documents[row.id].text, copy["text"])

    def test_one_threshold_alone_is_the_cheapest(self):
        for work in (Work(str(number)) for number in range(100)):
            question = find("threshold").question(work)
            groups = re.findall(r"(?m)^  (\S+) to .* (\d+)$", question.text)
            review, mistake = map(int, re.findall(r"costs (\d+)", question.text))
            worth_it = [low for low, wrong in groups if int(wrong) * mistake < 100 * review]
            as_good = [low for low, wrong in groups if int(wrong) * mistake <= 100 * review]
            self.assertEqual([worth_it[-1], as_good[-1]], [question.right] * 2)

    def test_a_schemas_starter_fails_and_its_solution_passes(self):
        for exercise in of_kind(Repair):
            for learner in "abcdef":
                work = Work(learner)
                tries = {
                    "{": False,
                    exercise.starter.read_text(): False,
                    repaired(exercise, work): True,
                }
                for source, passes in tries.items():
                    work.answers[exercise.name] = source
                    self.assertEqual(exercise.is_right(work), passes)

    def test_the_right_mask_cuts_the_amount(self):
        told, _ = find("code-mask").tried(ADA, LESSON / "solutions/mask.py", "")
        self.assertRegex(told, r'no mask +\[11,113.79,"USD"]\n.*your mask +\[11,"USD"]')


class CodingTasks(FolderCase):
    def test_starters_fail_and_solutions_pass(self):
        for exercise in of_kind(Code):
            cases = [case for learner in LEARNERS for case in exercise.cases(learner)]
            for folder, passes in (("starters", False), ("solutions", True)):
                results, _ = coding.run_file(LESSON / folder / exercise.starter.name, cases)
                self.assertEqual(not coding.failures(exercise.function, cases, results), passes)

    def results(self, source):
        (path := self.folder / "f.py").write_text(source)
        return coding.run_file(path, [coding.CodeCase(0, "0")])[0]

    def test_an_exception_is_a_result_with_its_line(self):
        (result,) = self.results("def f(x):\n    return 1 / x\n")
        self.assertRegex(result, r"ZeroDivisionError.*line 2")

    def test_a_file_that_gives_no_results_says_why(self):
        for source, why in (("def f(:", "SyntaxError"), ("", "named f"), ("exit()", "ended")):
            self.assertRaisesRegex(WorkError, why, self.results, source)
        with mock.patch.object(coding, "TIME_LIMIT_S", 0.1):
            self.assertRaisesRegex(WorkError, "loop", self.results, "while True: pass")


class Learning(FolderCase):
    def learn(self, *words, typed=""):
        with mock.patch("sys.stdin", io.StringIO(typed)):
            return run_cli("learn", *words, "--out", self.out)

    def saved(self):
        return read_json(self.out / "course" / "progress.json")

    def put_in_course(self, folder):
        shutil.copytree(
            folder, self.out / "course", copy_function=shutil.copyfile, dirs_exist_ok=True
        )

    def sheet(self, text):
        (path := self.folder / "answers.txt").write_bytes(text.encode())
        return self.learn("--answers", path)

    def test_it_resumes_and_shows_no_result_before_the_prediction(self):
        first = self.learn(typed=" Ada \nAda L.\nhint\nmaybe\na b\n\nquit\n").out
        self.assertLess(first.index("Not counted"), first.index("The answer is c d"))
        self.assertEqual(self.saved()["answers"], {"valid-and-wrong": "a b"})
        self.assertEqual(self.saved()["hints"], {"valid-and-wrong": 1})
        second = self.learn().out
        self.assertIn("absent-amount", second)
        self.assertNotIn("99999", second)
        self.assertNotIn("The answer is", second)
        self.assertEqual(read_json(self.out / "course" / "submission-ada.json"), self.saved())

    def test_practice_does_not_replace_the_first_answer(self):
        self.learn("--id", "ada", "wrapped", typed="a b\nagain\nb\n\n")
        self.assertIn("Practice", self.learn("wrapped", typed="b\n").out)
        self.assertEqual(self.saved()["answers"], {"wrapped": "a b"})

    def test_ctrl_c_keeps_half_a_paragraph(self):
        with mock.patch("builtins.input", side_effect=["One line.", KeyboardInterrupt]):
            self.assertEqual(self.learn("--id", "ada", "why-valid").status, 130)
        self.assertEqual(self.saved()["answers"], {"why-valid": "One line."})

    def test_q_is_an_answer_where_it_is_a_choice(self):
        choices = [f"choice {number}" for number in range(20)]
        (path := self.folder / "a.toml").write_text(
            f'title = "T"\n[questions.long]\nask = "?"\nchoices = {choices}'
        )
        self.learn("--id", "ada", "--assignment", path, "long", typed="q\n")
        self.assertIn(self.saved()["answers"]["long"], choices)

    def test_a_line_too_many_leaves_the_paragraph_as_it_was(self):
        self.learn("--id", "ada", "why-valid", typed=f"One.\n{'x' * 10_000}\nTwo.\n\n")
        self.assertEqual(self.saved()["answers"], {"why-valid": "One.\nTwo."})

    def test_another_id_or_a_damaged_file_loses_nothing(self):
        self.learn("--id", "ada", typed="c d\n")
        self.assertEqual(self.learn("--id", "bob").status, 2)
        self.assertEqual(self.saved()["learner"], "ada")
        (self.out / "course" / "progress.json").write_text("{")
        self.assertEqual(self.learn().status, 2)
        self.assertTrue(read_json(self.out / "course" / "submission-ada.json")["answers"])

    def test_with_no_progress_file_it_carries_on_from_the_submission(self):
        self.learn("--id", "ada", typed="c d\n")
        folder = self.out / "course"
        handed_in = (folder / "submission-ada.json").read_bytes()
        for words, typed, classmate in (([], "", 0), (["--id", "Ada"], "", 1), ([], "ada\n\n", 1)):
            if classmate:
                (folder / "submission-bob.json").write_bytes(handed_in.replace(b"ada", b"bob"))
            (folder / "progress.json").unlink()
            self.assertIn("1 of 20 exercises done", self.learn(*words, typed=typed).out)
            self.assertEqual((folder / "submission-ada.json").read_bytes(), handed_in)

    def test_lost_code_comes_back_as_it_was_last_checked(self):
        self.put_in_course(LESSON / "solutions")
        self.learn("--id", "ada", "code-outcome")
        (self.out / "course" / "outcome.py").unlink()
        self.assertIn("9 of 9 cases pass", self.learn("code-outcome").out)

    def test_with_no_terminal_and_no_id_it_names_the_worksheet(self):
        self.assertIn("--worksheet", self.learn().err)

    def test_an_unreadable_line_costs_only_itself(self):
        for line, why in (
            ("exact: most", "type a share"),
            ("exakt: 1/2", "did you mean `exact`"),
            ("c d", "exercise: answer"),
        ):
            ran = self.sheet(f"learner: ada\nvalid-and-wrong: c d\n{line}\n")
            self.assertRegex(ran.err, f"line 3: .*{why}")
            self.assertEqual(self.saved()["answers"], {"valid-and-wrong": "c d"})

    def test_a_sheet_as_people_type_it(self):
        self.sheet("\ufeffLearner : ADA\r\nValid and wrong = C, D\r\nwhy-act: a\r\n\tb: c\r\n")
        answers = {"valid-and-wrong": "C, D", "why-act": "a\nb: c"}
        self.assertEqual(self.saved()["answers"], answers)
        self.assertIn("first answer stands", self.sheet("valid-and-wrong: b").out)
        self.assertEqual(self.saved()["answers"], answers)

    def test_all_but_the_last_episodes_from_a_worksheet_with_no_model(self):
        self.learn("--id", "ada", "--worksheet")
        self.assertEqual(self.learn("--worksheet").status, 2)
        text = (self.out / "course" / "worksheet.txt").read_text(encoding="utf-8")
        answers = {each.name: each.question(ADA).right for each in of_kind(Prediction)}
        answers |= {each.name: "Because." for each in of_kind(Written)}
        answers |= {"reword": "Bonjour.", "relabel": "null null null", "forecast": "correct"}
        for name, answer in answers.items():
            text = text.replace(f"\n{name}: \n", f"\n{name}: {answer}\n")
        self.put_in_course(LESSON / "solutions")
        for name in ("date.schema.json", "capstone.toml"):
            (self.out / "course" / name).unlink()
        (self.out / "course" / "ticket.schema.json").write_text(
            repaired(find("repair-ticket"), ADA)
        )
        printed = self.sheet(text).out
        self.assertNotIn("why-result", self.saved()["answers"])
        for line in printed.splitlines():
            if line.strip().startswith(f"{PROGRAM} generate"):
                self.succeed(*shlex.split(line.strip().removeprefix(PROGRAM), posix=not WINDOWS))
        self.assertIn(
            "15 of 20 exercises done, and 13 of 17 optional ones; 13 of 13", self.sheet(text).out
        )
        before, after = self.saved()["rows"]
        self.assertEqual(before["derived"], experiment.ticket_of("ada").label)
        self.assertEqual(set(after["derived"].values()), {None})
        self.assertEqual(experiment.account(Work(**self.saved())).count("  correct ("), 2)

    def test_a_new_wording_must_be_labelled_before_the_forecast(self):
        self.learn("--id", "ada", "reword", typed="Priorité : haute.\n")
        self.assertIn("comes after `relabel`", self.learn("forecast", typed="correct\n").out)
        said = self.learn("relabel", typed="same\nnull haute null\n").out
        self.assertRegex(said, "(?s)Not counted.*changed the facts")
        self.learn("reword", typed="Priorité : basse.\n")
        self.assertEqual(self.saved()["answers"], {"reword": "Priorité : basse."})

    def test_the_header_counts_as_the_standing_does(self):
        self.assertRegex(self.learn("--id", "ada").out, "(?s)Exercise 1 of 20: .*One try.*0 of 20 ")

    def test_work_of_earlier_releases_keeps_its_questions_and_marks(self):
        # Each release printed these figures for the work that it wrote.
        for release, standing, out_of in (
            ("834fe52", "8 of 26", "29"),
            ("c79aeb8", "9 of 24", "26"),
        ):
            self.out = self.folder / release
            self.put_in_course(FIXTURES / f"progress_{release}")
            before = self.saved()
            self.assertIn(f"{standing} exercises done; 1 of 3 predictions right", self.learn().out)
            self.assertEqual(self.saved(), before | {"assignment": ""})
            self.succeed("grade", self.out / "course" / "submission-ada.json")
            with (self.out / "grades/gradebook.csv").open(encoding="utf-8-sig") as file:
                (row,) = csv.DictReader(file)
            self.assertEqual((row["predictions"], row["out_of"]), ("1", out_of))
        self.assertIn("You said: Correct\nRight.", self.learn("--read", "1", typed="\n\n").out)

    def test_an_experiment_begun_in_format_1_needs_no_label(self):
        Work("ada", answers={"reword": "Oui."}, format=1).save(self.out / "course/progress.json")
        self.learn("forecast", typed="silent\n")
        self.assertEqual(self.saved()["answers"]["forecast"], "silent")
