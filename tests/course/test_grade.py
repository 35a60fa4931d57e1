import csv
import json
import random
from dataclasses import asdict

from benchmarks.grade import finished_work
from src.course.work import Work, file_stem, read_work
from src.plumbing.errors import InputError
from tests.helpers.support import FolderCase, run_cli


class GradingCase(FolderCase):
    def hand_in(self, work, file=None, **changes):
        path = self.folder / "in" / (file or f"{file_stem(work.learner)}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        # The counts below are those of format 2, which never change.
        path.write_text(json.dumps(asdict(work) | {"format": min(work.format, 2)} | changes))
        return path

    def grade(self, *words):
        return run_cli("grade", self.folder / "in", *words, "--out", self.out)

    def table(self, name):
        with (self.out / "grades" / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def book(self, *words):
        ran = self.grade(*words)
        self.assertEqual(ran.status, 0, ran.err)
        return {row["file"] or row["learner"]: row for row in self.table("gradebook.csv")}


class Grading(GradingCase):
    def test_marks_are_recomputed_and_a_claimed_score_is_not_read(self):
        self.hand_in(finished_work("ada", 0))
        self.hand_in(Work("bob", answers={"valid-and-wrong": "abcd"}), predictions=17)
        self.hand_in(finished_work("ada", 0), "copied.json", learner="eve")
        book = self.book()
        self.assertEqual([book[f"{n}.json"]["predictions"] for n in ("ada", "bob")], ["14", "0"])
        self.assertLess(int(book["copied.json"]["predictions"]), 12)
        self.assertEqual([book["bob.json"][key] for key in ("valid-and-wrong", "exact")], ["0", ""])
        self.assertEqual(book["ada.json"]["code_reported"], "5")
        feedback = (self.out / "grades/feedback/feedback-bob.txt").read_text(encoding="utf-8")
        self.assertIn("montant is 99999, not 1", feedback)

    def test_feedback_does_not_ask_for_what_is_optional(self):
        self.hand_in(Work("ada"))
        self.book()
        feedback = (self.out / "grades/feedback/feedback-ada.txt").read_text(encoding="utf-8")
        self.assertIn("why-act", feedback)
        self.assertNotIn("code-mask", feedback)

    def test_the_most_missed_comes_first(self):
        for learner in "abc":
            self.hand_in(Work(learner, answers={"wrapped": "yes yes 3", "exact": "9/1"}))
        self.hand_in(Work("d", answers={"exact": "?"}, hints={"exact": 2}))
        self.book()
        first = self.table("missed.csv")[0]
        self.assertEqual(list(first.values()), ["exact", "6", "4", "0", "0", "1"])

    def test_submitted_code_is_not_run(self):
        trace = self.folder / "ran"
        self.hand_in(Work("ada", answers={"code-outcome": f"open({str(trace)!r}, 'w')"}))
        row = self.book()["ada.json"]
        self.assertFalse(trace.exists())
        self.assertEqual((row["code_reported"], row["to_mark"], row["total"]), ("0", "1", ""))

    def test_the_experiment_is_scored_against_the_learners_own_label(self):
        work = finished_work("ada", 0)
        made_up = dict.fromkeys(work.rows[1]["derived"])
        work.rows[1] = work.rows[1] | {"expected": made_up, "derived": made_up}
        self.hand_in(work)
        self.book()
        self.assertRegex(self.table("marking.csv")[-1]["context"], r"(?s)  correct .*  silent ")

    def test_the_capstones_rows_are_scored_again(self):
        for learner in ("ada", "bob", "cy"):
            work = finished_work(learner, 0)
            first, second = work.capstone["modes"]
            labels = [json.loads(each) for each in work.answers["capstone-labels"].splitlines()]
            for row in work.capstone["rows"] if learner == "bob" else ():
                label = labels[int(row["id"]) - 1]["expected"]
                row["raw"] = json.dumps(label) if row["mode"] == second else "{"
            work.answers["capstone-chance"] = "second"
            if learner == "cy":
                work.capstone["rows"][0]["finish_reason"] = [[]]
            self.hand_in(work, format=work.format)
        book = self.book()
        self.assertEqual([book[f"{e}.json"]["status"] for e in ("ada", "bob")], ["graded"] * 2)
        self.assertEqual(book["bob.json"]["capstone-chance"], "1")
        rows = [row for row in self.table("marking.csv") if row["exercise"] == "why-capstone"]
        self.assertRegex(rows[1]["context"], rf"{first} +0 +12 +0\n +{second} +12 +0 +0")

    def test_each_broken_file_gets_its_reason_and_the_rest_are_graded(self):
        good = self.hand_in(Work("ada"))
        for file, changes in {
            "format 99": {"format": 99},
            "`answers`": {"answers": {"exact": 1}},
            "experiment": {"rows": [{}, {}]},
            "an id is": {"learner": " "},
            "limit": {"name": "x" * (1 << 20)},
        }.items():
            self.hand_in(Work("bob"), file, **changes)
        (good.parent / "not JSON").write_text('{"format": 1, "learner": "Cy", "na')
        (good.parent / "UTF-8").write_bytes(b"%PDF\xff")
        book = self.book()
        self.assertEqual(book.pop("ada.json")["status"], "graded")
        self.assertEqual((len(book), book["not JSON"]["learner"]), (7, "cy"))
        for file, row in book.items():
            self.assertEqual((row["status"], row["predictions"]), ("broken", ""))
            self.assertIn(file, row["reason"])

    def test_any_value_anywhere_is_graded_or_refused(self):
        chance, whole = random.Random(6), json.dumps(asdict(finished_work("ada", 3)))
        for number in range(60):
            data = json.loads(whole) | {"learner": f"s{number}"}
            place = chance.choice([data, data["answers"], data["results"], *data["rows"]])
            place[chance.choice(list(place))] = chance.choice(
                [None, -1, 1.5, "", "x", [[]], {"a": []}]
            )
            self.hand_in(Work(f"s{number}"), **data)
        self.assertEqual({row["status"] for row in self.book().values()}, {"graded", "broken"})

    def test_duplicates(self):
        early = {"valid-and-wrong": "yes yes 2"}
        self.hand_in(Work("ada", answers=early), "a/early.json")
        self.hand_in(Work("ADA", answers=early | {"exact": "1/2"}), "b/late.json")
        self.hand_in(Work("bob", answers=early), "one.json")
        self.hand_in(Work("bob", answers={"valid-and-wrong": "no no 0"}), "two.json")
        graded = {file for file, row in self.book().items() if row["status"] != "duplicate"}
        self.assertEqual(graded, {"b/late.json"})

    def test_names_stay_text_and_ids_stay_in_the_folder(self):
        path = self.hand_in(Work("../../x", "=1+1"))
        self.assertEqual(self.book()[path.name]["name"], "'=1+1")
        self.assertEqual(len(list((self.out / "grades" / "feedback").iterdir())), 1)
        path.write_text("[]")
        self.assertRaises(InputError, read_work, path)


class Marking(GradingCase):
    def enter(self, mark):
        """As a spreadsheet in France would save it, sorted another way."""
        rows = [row | {"mark": mark, "comment": "Bien"} for row in self.table("marking.csv")]
        with (self.out / "grades/marking.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows(reversed(rows))

    def test_marks_survive_and_belong_to_the_text_that_earned_them(self):
        self.hand_in(work := finished_work("ada", 0))
        self.assertEqual(self.book()["ada.json"]["total"], "")
        self.enter("0,5")
        for _ in range(2):
            row = self.book()["ada.json"]
            self.assertEqual((row["total"], row["out_of"]), ("17.5", "26"))
        work.answers["why-act"] = "Second thoughts."
        self.hand_in(work)
        row = self.book()["ada.json (download 2)"]
        self.assertEqual((row["marked"], row["to_mark"], row["total"]), ("3", "1", ""))
        self.assertEqual([row["mark"] for row in self.table("marking.csv")].count("0.5"), 7)

    def test_an_impossible_mark_stops_before_anything_is_written(self):
        self.hand_in(Work("ada", answers={"why-act": "Because."}))
        self.book()
        self.enter("3")
        before = (self.out / "grades/marking.csv").read_bytes()
        self.assertIn("row 2: the mark '3' is not a number from 0 to 2", self.grade().err)
        self.assertEqual((self.out / "grades/marking.csv").read_bytes(), before)

    def test_a_row_split_by_a_decimal_comma_is_refused(self):
        self.hand_in(Work("ada", answers={"why-act": "Because."}))
        self.book()
        sheet = self.out / "grades/marking.csv"
        sheet.write_bytes(sheet.read_bytes().replace(b'"","2",""', b"1,5,2,Good"))
        self.assertIn("row 2: its cells have moved", self.grade().err)

    def test_a_row_split_by_a_line_break_is_refused(self):
        self.hand_in(Work("ada", answers={"why-act": "Because."}))
        self.book()
        sheet = self.out / "grades/marking.csv"
        sheet.write_bytes(sheet.read_bytes().replace(b'"","2",""', b"1,2,Good\nbut short"))
        self.assertRegex(self.grade().err, "row 2: .* line break")

    def add_columns(self, *more_rows):
        rows = [
            {"second marker": f"on {row['exercise']}"} | row | {"late": "-1", "sum": "=A1"}
            for row in self.table("marking.csv")
        ]
        with (self.out / "grades/marking.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows([*reversed(rows), *more_rows])
        return rows

    def test_added_columns_stay_in_place_and_with_their_answers(self):
        self.hand_in(finished_work("ada", 0))
        self.book()
        self.enter("1")
        self.book()
        expected = [[*(row | {"sum": "'=A1"}).items()] for row in self.add_columns()]
        for _ in range(2):
            self.book()
            self.assertEqual([[*row.items()] for row in self.table("marking.csv")], expected)
        self.assertFalse((self.out / "grades/runs").exists())

    def test_an_added_cell_outlives_its_answer_as_a_mark_does(self):
        self.hand_in(Work("ada", answers={"why-act": "First."}))
        self.book()
        self.add_columns()
        self.hand_in(Work("ada", answers={"why-act": "Second."}))
        self.book()
        rows = [(row["answer"], row["late"]) for row in self.table("marking.csv")]
        self.assertEqual(rows, [("Second.", ""), ("First.", "-1")])

    def test_a_sheet_is_kept_if_it_says_what_the_new_one_cannot(self):
        self.hand_in(Work("ada", answers={"why-act": "Because."}))
        self.book()
        sheet = self.out / "grades/marking.csv"
        self.add_columns({"answer": "Ask Ada about this"})
        edits = [sheet.read_bytes()]
        self.assertIn("marking.csv has been edited", self.grade().err)
        edits.append(sheet.read_bytes().replace(b"Because.", b"Because. [why?]"))
        sheet.write_bytes(edits[1])
        self.book()
        kept = sorted(self.out.glob("grades/runs/*/marking.csv"))
        self.assertEqual([path.read_bytes() for path in kept], edits)


class InstructorsFiles(GradingCase):
    def test_a_roster_is_never_written_over(self):
        self.hand_in(Work("ada"))
        (self.out / "grades").mkdir(parents=True)
        for name in ("gradebook.csv", "roster-marked.csv", "marking.csv", "missed.csv"):
            (roster := self.out / "grades" / name).write_text("id\nada\n")
            self.assertIn("both the input and the output", self.grade("--roster", roster).err)
            self.assertEqual(
                [path.read_text() for path in roster.parent.glob("[!.]*")], ["id\nada\n"]
            )
            roster.unlink()

    def test_only_our_own_unedited_feedback_is_ever_deleted(self):
        _, *withdrawn = (self.hand_in(Work(learner)) for learner in ("ada", "bob", "cy"))
        self.book()
        folder = self.out / "grades/feedback"
        for name in ("ada", "bob", "general"):
            (folder / f"feedback-{name}.txt").write_text(f"For {name}")
        for path in withdrawn:
            path.unlink()
        self.assertIn("feedback-general.txt", self.grade("--fresh").err)
        left = sorted(path.name for path in folder.iterdir())
        self.assertEqual(left, ["feedback-ada.txt", "feedback-general.txt"])
        self.assertEqual((folder / left[1]).read_text(), "For general")
        kept = sorted(self.out.glob("grades/runs/*/feedback/*"))
        self.assertEqual([path.read_text() for path in kept], ["For ada", "For bob"])


class Rosters(GradingCase):
    def setUp(self):
        super().setUp()
        self.hand_in(Work("007", answers={"valid-and-wrong": "yes yes 2"}, format=1))
        self.roster = self.folder / "roster.csv"

    def marked(self, text, *words):
        self.roster.write_bytes(text.encode())
        self.last_book = self.book("--roster", self.roster, *words)
        return (self.out / "grades/roster-marked.csv").read_bytes().decode()

    def test_other_columns_come_back_as_they_were(self):
        lines = [
            "\ufeffClass 3B",
            "",
            "Nom;N°;Tél;Note",
            '"Zoé; J";007;+33 6 12;-1,5',
            " Li ;008;;",
        ]
        marked = self.marked("\r\n".join(lines) + "\r\n").split("\r\n")
        self.assertEqual(marked[:2], lines[:2])
        self.assertTrue(marked[2].startswith(f"{lines[2]};extractlab_status;"))
        self.assertEqual(marked[3:5], [f"{lines[3]};graded;1;0;0;1;29", f"{lines[4]};missing;;;;;"])
        self.assertEqual(self.last_book["'008"]["status"], "missing")

    def test_rows_that_sum_up_the_list_are_nobody(self):
        for foot in ("Total,,13", "Total: 2,,", "MOYENNE,,6\n,,\nGrand Total,,13", "Count,2,"):
            marked = self.marked(f"name,id,quiz\nZoé,007,6\nMean,mean1,7\nLi,li,\n{foot}\n")
            self.assertEqual(marked.count("missing"), 2)
            self.assertIn(foot.splitlines()[-1], marked)
            marked = self.marked(f"id,name,quiz\n007,Zoé,6\nmean1,,7\n{foot}\n")
            self.assertEqual(marked.count("missing"), 1)

    def test_a_marked_roster_can_be_given_again(self):
        once = self.marked("id,name\n007,Zoé\n")
        self.assertEqual(self.marked(once), once)

    def test_a_formula_becomes_text(self):
        self.assertIn("007,'=A1,'@SUM(1),", self.marked("id,a,b\n007,=A1,@SUM(1)\n"))

    def test_a_near_miss_is_pointed_out_and_not_matched(self):
        self.assertIn(
            "0007,missing", self.marked("Student ID\n0007\n", "--id-column", "student id")
        )
        self.assertIn("not on the roster", self.last_book["007.json"]["reason"])

    def test_an_unclear_roster_is_refused(self):
        for text, why in (
            ("id,name\n1,Zoé\n", "--id-column"),
            ("id,partner\n007,008\n008,007\n", "two columns"),
            ("007,Zoé\n", "no header"),
            ('id,name\n007,"Zoé\n008,Li\n', "quote"),
        ):
            self.roster.write_text(text, encoding="utf-8")
            ran = self.grade("--roster", self.roster)
            self.assertEqual(ran.status, 2)
            self.assertIn(why, ran.err)
