"""From a school's download to its upload."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import unittest
import zipfile
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from unittest import mock
from urllib.parse import unquote

from benchmarks.grade import detection, finished_work, predicted
from src.course.grade import download
from src.course.work import Work
from src.plumbing.paths import LESSON
from tests.documents.test_workbooks import workbook
from tests.helpers.browser import Browser
from tests.helpers.school import (
    CANVAS,
    MOODLE,
    SHORT,
    SchoolCase,
    canvas_import,
    moodle_import,
    rows_of,
    solved,
    zipped,
)
from tests.helpers.support import needs_browser, read_json, run_cli

ADA, BOB = solved("ada", "wrapped", "exact"), solved("bob", "wrapped")
IN_CANVAS = {"ownerada_101_9001_submission-ada.json": ADA, "copierbob_LATE_102_9002_x.json": BOB}
IN_MOODLE = {
    "Ada Owner_501_assignsubmission_file/submission-ada.json": ADA,
    "Bob Copier_502_assignsubmission_file_/submission-bob.json": BOB,
}
HOSTILE = '<img src=x onerror="document.title=1"></td><script>alert(1)</script>'


def with_answers(work, **answers):
    named = {name.replace("_", "-"): text for name, text in answers.items()}
    return replace(work, answers=work.answers | named)


class Canvas(SchoolCase):
    def test_the_export_comes_back_with_the_marks_and_no_other_assignment(self):
        self.assertIn("fills 2 and leaves 1 as exported", self.grade(IN_CANVAS, CANVAS).out)
        expected = (
            "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (4711),Current Score\n"
            ",,,,,Manual Posting,\n"
            "    Points Possible,,,,,25.00,(read only)\n"
            '"Owner, Ada",101,007,ada,A,20,80.00\n'
            '"Copier, Bob",102,008,bob,A,12.5,\n'
            '"Åström, Cy",103,009,cy,,3.00,20.00\n'
        )
        self.assertEqual(self.upload().decode(), expected)
        imported = canvas_import(self.upload())
        self.assertEqual(imported["4711"], {"101": 20, "102": 12.5, "103": 3})
        self.assertEqual(list(imported), ["4711"])
        self.assertEqual([row["status"] for row in self.table()], ["graded", "graded", "missing"])

    def test_the_teachers_notes_are_not_imported_again(self):
        export = "Student,ID,Section,Notes,Lab 1 (4711)\nPoints Possible,,,,25\nAda,101,A,Ill,\n"
        self.grade(IN_CANVAS, export)
        self.assertEqual(canvas_import(self.upload()), {"4711": {"101": 20}})

    def test_other_layouts(self):
        for export in (
            "LastName,FirstName,ID,Section,Lab 1 (4711)\nPoints Possible,,,,25\nOwner,Ada,101,A,\n",
            "\ufeffStudent;ID;Section;Lab 1 (4711)\r\n"
            " Points Possible;;;25,00\r\nOwner, Ada;101;;\r\n",
            "Student,ID,Section,Lab 1 (4711),Lab 1 Current Score\n"
            "Points Possible,,,25,(read only)\nA,101,,,\n",
        ):
            self.grade(IN_CANVAS, export)
            self.assertEqual(self.canvas(), {"101": 20})

    def test_an_export_that_was_saved_as_a_workbook(self):
        self.roster = self.folder / "export.xlsx"
        rows = [[cell or None for cell in row] for row in rows_of(CANVAS.encode())]
        self.roster.write_bytes(workbook({"Grades": rows}))
        self.grade(IN_CANVAS)
        self.assertEqual(self.canvas(), {"101": 20, "102": 12.5, "103": 3})

    def test_several_assignments_are_asked_about_by_name(self):
        self.grade(IN_CANVAS, CANVAS)
        ran = self.grade(None, CANVAS.replace("Lab 1", "Week 2"), status=2)
        self.assertIn("--column with one of 'Essay (4710)', 'Week 2 (4711)'", ran.err)
        self.assertFalse((self.grades / "upload.csv").exists())
        for name in ("week 2", "Week 2 (4711)", "4711"):
            self.grade(None, None, "--column", name)
            self.assertEqual(self.canvas()["101"], 20)
        self.assertIn("Week 2", self.grade(None, None, "--column", "Week 2 (471)", status=2).err)

    def test_the_only_column_is_not_taken_if_it_holds_another_assignments_marks(self):
        export = "Student,ID,Section,Essay (4711)\nPoints Possible,,,25\nAda,101,A,{}\n"
        self.assertIn("--column", self.grade(IN_CANVAS, export.format(9), status=2).err)
        self.assertFalse((self.grades / "upload.csv").exists())
        self.grade(None, None, "--column", "Essay")
        self.assertEqual(self.canvas(), {"101": 20})
        self.grade(None, export.format(""))
        self.assertEqual(self.canvas(), {"101": 20})

    def test_a_name_with_combining_marks_still_says_who_and_whether_late(self):
        for name in ("शर्माbob", "a\u030astro\u0308mcy", "åström".encode().decode("cp437")):
            self.grade({f"{name}_LATE_102_9002_x.json": solved("nickname")}, CANVAS)
            self.assertEqual(self.book()["bob"]["days_late"], "1")

    def test_points_are_never_guessed(self):
        self.assertIn("--points", self.grade(IN_CANVAS, CANVAS.replace("25.00", ""), status=2).err)
        self.grade(None, None, "--points", "5")
        self.assertEqual(self.canvas()["101"], 4)
        self.assertIn("out of 25", self.grade(None, CANVAS, "--points", "5", status=2).err)

    def test_who_waits_for_marking_or_was_excused_in_canvas_keeps_the_cell(self):
        files = {"a_101_1_x.json": ADA, "c_103_2_x.json": with_answers(Work("cy"), why_valid="So.")}
        self.grade(files, CANVAS.replace("40.00,,", "40.00,EX,"))
        self.assertEqual(self.canvas(), {"101": "EX", "102": "", "103": 3})

    def test_the_name_outranks_the_id_that_was_typed(self):
        self.grade({"ownerada_101_1_x.json": solved("my nickname", "wrapped")}, CANVAS)
        self.assertEqual(self.canvas()["101"], 12.5)
        self.assertIn("typed the id 'my nickname'", self.book()["ada"]["reason"])

    def test_resubmissions(self):
        self.assignment.write_text(f"{SHORT}[late]\npercent = 10")
        first = with_answers(ADA, exact="9/1")
        self.grade(
            {
                "a_101_20_x.json": first,
                "a_101_100_x-1.json": ADA,
                "b_102_5_x.json": BOB,
                "b_LATE_102_6_x-1.json": BOB,
            },
            CANVAS,
        )
        self.assertEqual(self.canvas(), {"101": 20, "102": 12.5, "103": 3})
        self.decide("ada,file,a_101_20_x.json")
        self.grade()
        self.assertEqual(self.canvas()["101"], 12.5)

    def test_an_unzipped_download_or_a_folder_that_holds_it(self):
        self.grade(IN_CANVAS, CANVAS)
        expected, archive = self.upload(), self.download
        shutil.rmtree(self.out)
        self.download = self.folder / "unzipped"
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(self.download)
        self.grade()
        self.assertEqual(self.upload(), expected)
        shutil.rmtree(self.out)
        self.download = self.folder / "downloads"
        self.download.mkdir()
        archive.rename(self.download / archive.name)
        self.grade()
        self.assertEqual(self.upload(), expected)

    def test_anonymous_files_go_by_the_id_in_them(self):
        self.grade({"anon_x7Kp2_1_x.json": ADA, "anon_Qq11z_2_x.json": BOB}, CANVAS)
        self.assertEqual(self.canvas(), {"101": 20, "102": 12.5, "103": 3})

    def test_a_sender_who_has_left_the_course_takes_nobodys_place(self):
        self.grade({"gone_999_1_x.json": ADA, "copierbob_102_2_x.json": BOB}, CANVAS)
        self.assertEqual(self.canvas()["101"], "")
        self.assertIn("not on the roster", self.book()["gone 999"]["reason"])


class Moodle(SchoolCase):
    def test_the_worksheet_takes_marks_and_feedback(self):
        self.grade(IN_MOODLE, MOODLE)
        taken = moodle_import(self.upload())
        self.assertEqual([mark for mark, _ in taken.values()], [80, 50, 30])
        self.assertRegex(taken["502"][1], r"(?s)^Come and see me\.\n<pre>.*Total: 5 of 10")
        before, after = rows_of(MOODLE.encode()), rows_of(self.upload())
        self.assertEqual([r[:4] + r[5:-1] for r in after], [r[:4] + r[5:-1] for r in before])
        self.assertEqual((after[0], after[3]), (before[0], before[3]))

    def test_a_second_round_replaces_only_our_own_comment(self):
        self.grade(IN_MOODLE, MOODLE)
        once = self.upload()
        for exported in (once.decode(), once.decode().replace("<pre>", "").replace("</pre>", "")):
            self.grade(None, exported)
            self.assertEqual(self.upload(), once)

    def test_a_learners_text_stays_text_in_the_comment(self):
        self.grade({"A_501_assignsubmission_file_x.json": with_answers(ADA, exact=HOSTILE)}, MOODLE)
        self.assertEqual(moodle_import(self.upload())["501"][1].count("<"), 2)

    def test_a_worksheet_in_german(self):
        self.assignment.write_text(f"{SHORT}[late]\npercent_per_day = 2.5")
        export = (
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),"
            "Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
            'Teilnehmer/in501,Ada Owner,Zur Bewertung abgegeben,,"10,00",'
            '"Montag, 1. März 2027, 17:01",-,\n'
        )
        self.grade(IN_MOODLE, export)
        row = rows_of(self.upload())[1]
        self.assertEqual(row[3], "7,75")
        self.assertIn("late by 1 day,", row[7])

    def test_lateness(self):
        extended = "Extension granted until: Tuesday, 2 March 2027, 11:00 PM"
        for assignment, export, days in (
            (SHORT, MOODLE, "2"),
            (SHORT.replace("due =", "# due ="), MOODLE, "2"),
            (SHORT, MOODLE.replace("1 day 1 hour late", extended), "0"),
        ):
            self.assignment.write_text(assignment)
            self.grade(IN_MOODLE, export)
            self.assertEqual([row["days_late"] for row in self.table()], ["0", days, ""])

    def test_a_worksheet_that_cannot_take_these_marks(self):
        other = MOODLE.replace("Participant 5", "Participant 9")
        self.assertIn("same assignment", self.grade(IN_MOODLE, other, status=2).err)
        self.assertIn(
            "scale", self.grade(None, MOODLE.replace("100.00", "Fail Pass"), status=2).err
        )

    def test_a_gradebook_export_is_matched_by_name(self):
        export = (
            "First name,Last name,ID number,Email address,Assignment: Lab 1 (Real),"
            "Assignment: Lab 1 (Feedback),Course total (Real)\n"
            "Ada,Owner,,owner@example.org,-,,-\nCy,Åström,,cy@example.org,-,,-\n"
        )
        self.assertIn("--points", self.grade(IN_MOODLE, export, status=2).err)
        self.grade(None, None, "--points", "20")
        header, ada, cy = rows_of(self.upload())
        self.assertEqual((len(header), ada[4], cy[4:]), (7, "16", ["-", "", "-"]))
        self.assertIn("Total: 8 of 10", ada[5])


class WrongFiles(SchoolCase):
    def test_a_worksheet_or_a_zipped_folder_is_graded(self):
        sheet = f"format: 2\nlearner: ada\nwrapped: {ADA.answers['wrapped']}\nexact: half\n"
        project = zipped(
            {
                "extractlab/outputs/course/progress.json": BOB,
                "extractlab/outputs/course/submission-bob.json": BOB,
                "extractlab/outputs/course/outcome.py": "pass",
                "extractlab/tests/handed-in/submission-ada.json": ADA,
            }
        )
        files = {"a_101_1_worksheet.txt": sheet, "b_102_2_all.zip": project}
        self.grade(files | {"c_103_3_c.ZIP": zipped({"mine.json": solved("cy", "exact")})}, CANVAS)
        self.assertEqual(self.canvas(), {"101": 12.5, "102": 12.5, "103": 7.5})
        flags = {row["flags"] for row in self.table()}
        self.assertEqual(flags, {"", "these answers could not be read: exact"})

    def test_a_share_may_be_a_percentage_or_a_decimal(self):
        hits, of = map(int, ADA.answers["exact"].split("/"))
        for typed in (f"{hits / of:.0%}", f"{hits / of:.3f}", f"{2 * hits} of {2 * of}"):
            self.grade({"a.txt": f"format: 2\nlearner: ada\nexact: {typed}\nexcat: 1"})
            self.assertEqual(self.book()["ada"]["exact"], "1", typed)
        self.assertIn("Could not be read: line 4", self.feedback("ada"))

    def test_a_stray_line_under_a_worksheets_format_stops_nobody(self):
        sheet = f"format: 2\n  my answers\nlearner: ada\nwrapped: {ADA.answers['wrapped']}\n"
        self.grade({"a_101_1_worksheet.txt": sheet}, CANVAS)
        self.assertEqual(self.canvas()["101"], 12.5)

    def test_a_worksheet_that_learn_never_took_counts_unless_it_changes_an_answer(self):
        sheet = "format: 2\nlearner: ada\n" + "".join(f"{k}: {v}\n" for k, v in ADA.answers.items())
        for saved, mark, is_flagged in (
            (solved("ada"), 20, False),
            (solved("ada", "wrapped"), 20, False),
            (with_answers(solved("ada"), wrapped="another answer"), 0, True),
        ):
            folder = zipped({"course/progress.json": saved, "course/worksheet.txt": sheet})
            self.grade({"a_101_1_course.zip": folder}, CANVAS)
            self.assertEqual(self.canvas()["101"], mark)
            self.assertEqual(bool(self.book()["ada"]["flags"]), is_flagged)

    def test_each_gets_advice_that_fits_and_keeps_the_cell(self):
        for name, content, advice in (
            ("1_answers.pdf", b"%PDF\xff", "a document"),
            ("text.html", "<p>Done</p>", "typed into the page"),
            ("1_outcome.py", "pass", "code"),
            ("1_x.json", "", "empty"),
            ("1_worksheet.txt", "learner: cy\nwrapped:\n", "no answer"),
            ("1_worksheet.txt", "learner: cy\nwraped: a\n", "line 2"),
            ("1_x.zip", zipped({"a.pdf": "x"}), "no submission in it"),
            ("1_x.zip", b"PK", "no whole zip"),
            ("1_x.json", " " * (2 << 20), "limit of 1 MiB"),
        ):
            self.grade({f"cy_103_{name}": content}, CANVAS)
            row = self.book()["cy"]
            self.assertEqual((row["status"], self.canvas()["103"]), ("broken", 3))
            self.assertIn(advice, row["reason"])

    def test_nothing_is_unpacked_to_disk(self):
        self.grade({"../up.json": ADA, str(self.folder / "root.json"): BOB, "__MACOSX/._x": "x"})
        self.assertEqual([row["total"] for row in self.table()], ["8", "5"])
        written = [path for path in self.folder.rglob("*.json") if path.name[0] != "."]
        self.assertEqual({path.parent for path in written}, {self.grades})

    def test_a_download_of_too_many_files_is_not_read(self):
        with (
            mock.patch.object(download, "MAX_FILES", 1),
            mock.patch.object(download, "_unpacked") as read,
        ):
            self.assertIn("over 1 files", self.grade(IN_CANVAS, status=2).err)
        read.assert_not_called()

    def test_a_damaged_download_is_refused_or_read_as_far_as_it_goes(self):
        chance, whole, statuses = random.Random(13), zipped(IN_CANVAS), set()
        for _ in range(80):
            data = bytearray(whole)
            for _ in range(3):
                data[chance.randrange(len(data))] = chance.randrange(256)
            self.download.write_bytes(data)
            statuses.add(run_cli("grade", self.download, "--fresh", "--out", self.out).status)
        self.assertEqual(statuses, {0, 2})

    def test_a_class_is_not_marked_out_of_the_wrong_total(self):
        self.download.write_bytes(zipped({"a.json": replace(ADA, assignment="Lab 2")}))
        self.assertIn("--assignment", run_cli("grade", self.download, "--out", self.out).err)
        self.grade()
        self.assertIn("did the assignment 'Lab 2'", self.book()["ada"]["flags"])


class Copying(SchoolCase):
    def assert_both_flagged_and_the_owner_graded(self):
        ada, bob = (self.book()[each] for each in ("ada", "bob"))
        self.assertEqual((ada["status"], ada["total"], bob["status"]), ("graded", "8", "held"))
        self.assertIn("bob handed in", ada["flags"])
        self.assertIn("id of ada", bob["flags"])

    def test_a_neighbours_file_displaces_nobody(self):
        fuller = with_answers(ADA, why_valid="More.")
        self.grade({"ownerada_101_1_x.json": ADA, "copierbob_102_2_x.json": fuller}, CANVAS)
        self.assert_both_flagged_and_the_owner_graded()
        self.assertEqual(self.canvas(), {"101": 20, "102": "", "103": 3})
        self.assertEqual([p.name for p in self.grades.glob("feedback/*")], ["feedback-ada.txt"])
        self.assertNotIn("bob", (self.grades / "feedback/feedback-ada.txt").read_text())
        self.decide("bob,checked", "bob,why-valid,0")
        self.grade()
        self.assertEqual(self.canvas(), {"101": 20, "102": 20, "103": 3})

    def test_nor_does_it_with_a_plain_list(self):
        roster = "id,last,first\nada,Owner,Ada\nbob,Copier,Bob\n"
        for files in (
            {
                "Ada Owner_1_assignsubmission_file/x.json": ADA,
                "Bob Copier_2_assignsubmission_file/x.json": ADA,
            },
            {"submission-ada.json": ADA, "submission-bob.json": ADA},
            {"1.json": replace(ADA, name="Ada Owner"), "2.json": replace(ADA, name="Bob Copier")},
        ):
            self.grade(files, roster)
            self.assert_both_flagged_and_the_owner_graded()

    def test_with_no_roster_both_senders_are_graded_and_flagged(self):
        self.grade({"ownerada_101_1_x.json": ADA, "copierbob_102_2_x.json": ADA})
        rows = [(row["learner"], row["total"], "same id" in row["flags"]) for row in self.table()]
        self.assertEqual(rows, [("copierbob 102", "8", True), ("ownerada 101", "8", True)])

    def test_answers_that_fit_a_neighbours_questions_and_equal_explanations(self):
        self.assignment.write_text('title = "All"')
        works = {f"s{n}": finished_work(f"s{n}", n) for n in range(8)}
        works["eve"] = replace(predicted("s2", 2), learner="eve")
        works["s4"].answers["why-act"] = works["s3"].answers["why-act"].upper()
        works["s5"].answers["why-act"] = works["s6"].answers["why-act"] = "I do not know."
        self.grade({f"{name}.json": work for name, work in works.items()})
        flags = {row["learner"]: row["flags"] for row in self.table() if row["flags"]}
        self.assertEqual(set(flags), {"eve", "s2", "s3", "s4"})
        self.assertIn("right for the questions of s2", flags["eve"])
        self.assertEqual(flags["s3"], "wrote the same as s4 for why-act")
        self.assertEqual({row["status"] for row in self.table()}, {"graded"})

    def test_only_documents_that_were_added_to_the_capstone_are_compared(self):
        self.assignment.write_text('title = "All"')
        works = {name: finished_work(name, 0) for name in ("ada", "bob", "cy", "di", "ed")}
        for name, thing in (("ada", "birthday"), ("bob", "Birthday"), ("cy", "wedding")):
            text = f"We are 9 adults and no children, for a {thing}. Ask for Zoë."
            row = {"text": text, "expected": {}}
            works[name].answers["capstone-labels"] += json.dumps(row) + "\n"
        self.grade({f"{name}.json": work for name, work in works.items()})
        flags = {row["learner"]: row["flags"] for row in self.table() if row["flags"]}
        self.assertEqual(set(flags), {"ada", "bob"})
        self.assertEqual(flags["ada"], "wrote the same as bob for capstone-labels")

    def test_guessers_are_not_flagged(self):
        counts = detection(30, learners=240)
        self.assertEqual(counts["false"], 0)
        self.assertGreater(counts["caught"], counts["copiers"] / 2)


class Decisions(SchoolCase):
    def setUp(self):
        super().setUp()
        self.assignment.write_text(f"{SHORT}[late]\npercent = 10\npercent_per_day = 10")

    def test_each_survives_every_regrade_and_the_file_is_never_rewritten(self):
        self.grade(IN_CANVAS, CANVAS)
        self.assertEqual((self.book()["bob"]["penalty"], self.canvas()["102"]), ("2", 7.5))
        for lines, expected in (
            (["bob,extension,,ill", "101,exact,1.5", "009,excused"], [16.25, 12.5, "EX"]),
            (["BOB,Late,3 days", "bob,extension,1", 'cy,mark,"0,5"'], [20, 5, 1.25]),
            (["bob,late,3", "bob,extension,2027-03-04", "ada,mark,10"], [25, 12.5, 3]),
            (["bob,late,13", "bob,extension,3/13/2027"], [20, 7.5, 3]),
            (["bob,late,30"], [20, 0, 3]),
            (["bob,late,3.00", "bob,extension,1.0"], [20, 5, 3]),
        ):
            self.decide(*lines)
            written = (self.grades / "decisions.csv").read_bytes()
            for _ in range(2):
                self.grade()
                self.assertEqual(list(self.canvas().values()), expected)
            self.assertEqual((self.grades / "decisions.csv").read_bytes(), written)

    def test_a_corrected_id_keeps_its_questions_and_its_marking(self):
        typo = with_answers(solved("adda", "wrapped"), why_valid="Shape only.")
        self.grade({"a.json": typo, "b.json": BOB}, "id\nada\nbob\n")
        marking = self.grades / "marking.csv"
        marking.write_bytes(marking.read_bytes().replace(b'"","2"', b'"1","2"'))
        self.decide("adda,id,ada", "adda,exact,3")
        self.assertIn("nothing says when", self.grade().err)
        self.assertEqual(
            [row["extractlab_total"] for row in self.table("roster-marked.csv")], ["9", "5"]
        )

    def test_a_mistake_stops_before_anything_is_written(self):
        for line, why in (
            ("ada,excuse", "did you mean `excused`"),
            ("ada,mark,11", "from 0 to 10"),
            ("ada,mark,7,5", "write 7.5"),
            ("ada,mark", "needs a value"),
            ("ada,excused,no", "delete the row"),
            ("ada,extension,05/03/2027", "2027-03-05"),
            ("x,id,nobody", "not on the roster"),
            ("ada,file,y.json", "no readable file"),
            ("102,late,1", "twice"),
        ):
            self.decide("bob,late,2", line)
            self.assertRegex(self.grade(IN_CANVAS, CANVAS, status=2).err, f"line 3: .*{why}")
            self.assertFalse((self.grades / "gradebook.csv").exists())

    def test_those_about_another_assignment_are_not_applied(self):
        self.grade(IN_CANVAS, CANVAS)
        self.assignment.write_text(SHORT.replace("Lab 1", "Essay"))
        self.grade()
        self.decide("ada,mark,0,")
        self.assignment.write_text(SHORT)
        self.assertIn("of 'Essay', and this is 'Lab 1'", self.grade(status=2).err)
        (self.grades / "assignment.json").unlink()
        self.grade()
        self.assertEqual(self.canvas()["101"], 0)

    def test_edits_that_were_saved_as_a_workbook_are_not_passed_over(self):
        self.grade(IN_CANVAS, CANVAS)
        for name in ("decisions", "marking"):
            (book := self.grades / f"{name}.xlsx").write_bytes(workbook({"S": [["learner"]]}))
            os.utime(book.with_suffix(".csv"), (1000, 1000))
            self.assertIn(f"{name}.xlsx is newer", self.grade(status=2).err)
            os.utime(book, (500, 500))
            self.grade()

    def test_one_about_nobody_is_pointed_out(self):
        self.decide("addda,excused")
        self.assertRegex(self.grade(IN_CANVAS, CANVAS).err, r"`excused`\s+was\s+not\s+applied")


class ClassPage(SchoolCase):
    def setUp(self):
        super().setUp()
        choice = f"[questions.q]\nask = '?'\nchoices = ['yes', '{HOSTILE}']\nanswer = 'yes'"
        self.assignment.write_text(SHORT + choice, encoding="utf-8")
        ada = with_answers(ADA, q=HOSTILE, why_valid=HOSTILE, wrapped="a b c d")
        self.grade(
            {
                "a_101_1_x.json": ada,
                "b_102_2_x.json": ada,
                f"{HOSTILE}.json": Work(HOSTILE, HOSTILE, assignment="Lab 1"),
            },
            CANVAS,
        )
        self.page = self.grades / "class.html"

    def test_it_says_what_is_left_and_what_was_missed(self):
        page = self.page.read_text(encoding="utf-8")
        for text in (
            ">1 answer<",
            "Every answer passed the schema",
            "2 flagged",
            "said readable",
            "never sees the document",
            "nothing was handed in",
            "&lt;img",
        ):
            self.assertIn(text, page)
        self.assertNotRegex(page, "<img|<script")

    def test_each_link_leads_to_a_learners_work(self):
        links = set(re.findall('href="(work/[^"#]*)', self.page.read_text(encoding="utf-8")))
        self.assertEqual(len(links), 3)
        for link in links:
            page = (self.grades / unquote(link)).read_text(encoding="utf-8")
            self.assertIn("Every answer passed the schema", page)
            self.assertNotRegex(page, "<img|<script")

    @needs_browser
    def test_in_a_browser(self):
        with closing(Browser()) as browser:
            for width in (1280, 360):
                browser.open(self.page, width=width)
                self.assertEqual(browser.value("document.documentElement.scrollWidth"), width)
            self.assertIn(HOSTILE, browser.texts(".counted bdi"))
            self.assertEqual(browser.value("getComputedStyle(document.body).margin"), "0px")
            with browser.loading():
                browser.click(".answer a")
            self.assertIn(HOSTILE, browser.texts("blockquote"))
            self.assertEqual(browser.value("document.documentElement.scrollWidth"), 360)
            self.assertEqual(browser.problems, [])


@unittest.skipIf(os.name == "nt", "Gradescope runs the bundle's scripts in bash, on Linux")
class Gradescope(SchoolCase):
    def results(self, work, metadata):
        """Lay the bundle out as Gradescope does, and run it."""
        root = self.folder / "autograder"
        with zipfile.ZipFile(self.out / "assignment/autograder.zip") as bundle:
            bundle.extractall(root / "source")
        (root / "submission").mkdir(exist_ok=True)
        (root / "submission/x.json").write_text(json.dumps(asdict(work)) if work else "{")
        (root / "submission_metadata.json").write_text(json.dumps(metadata))
        (root / "run_autograder").write_bytes((root / "source/run_autograder").read_bytes())
        env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        for script in ("source/setup.sh", "run_autograder"):
            subprocess.run(["bash", script], cwd=root, env=env, check=True, capture_output=True)
        return read_json(root / "results/results.json")

    def test_the_bundle_grades_the_whole_course_by_itself(self):
        self.succeed("assign")
        results = self.results(finished_work("ada", 0), {})
        scored = [test for test in results["tests"] if "score" in test]
        self.assertEqual(results["score"], sum(test["max_score"] for test in scored))
        self.assertIn("marked by hand", results["tests"][-1]["name"])
        self.assertEqual({test["visibility"] for test in results["tests"]}, {"after_published"})

    def test_an_assignment_a_late_rule_and_a_classmates_id(self):
        self.assignment.write_text(f"{SHORT}[late]\npercent_per_day = 10")
        self.assertIn("Out of 10", self.succeed("assign", self.assignment).out)
        metadata = {
            "created_at": "2027-03-02T01:00:00.365935-07:00",
            "assignment": {"due_date": "2027-03-01T23:00:00.000000-07:00"},
            "users": [{"email": "bob@example.org", "id": 1, "name": "Bob"}],
        }
        results = self.results(ADA, metadata)
        self.assertEqual((results["score"], results["tests"][-1]["visibility"]), (7, "hidden"))
        self.assertEqual(sum(test.get("score", 0) for test in results["tests"]), 7)
        self.assertRegex(self.results(None, metadata)["output"], "x.json: not JSON")

    def test_the_learners_copy_has_no_answer(self):
        self.succeed("assign", LESSON / "one-hour.toml")
        self.assertNotIn("answer =", (self.out / "assignment/assignment.toml").read_text())
