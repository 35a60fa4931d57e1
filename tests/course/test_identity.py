"""Whose a file is, whatever it is called and in however many downloads it came."""

import json
import random
import shutil
import unittest
from dataclasses import asdict, replace
from unittest import mock

from src.course.grade.senders import CANVAS as BY_CANVAS
from src.course.grade.senders import MOODLE as BY_MOODLE
from src.course.grade.senders import Sender, named_sender
from src.course.kinds import Prediction
from src.course.work import Work
from tests.helpers.school import (
    CANVAS,
    MOODLE,
    SHORT,
    SchoolCase,
    moodle_import,
    rows_of,
    solved,
    zipped,
)
from tests.helpers.support import read_json, run_cli

ADA, BOB, CY = solved("ada", "wrapped", "exact"), solved("bob", "wrapped"), solved("cy", "exact")
TEAMS = """Identifier,Full name,Email address,Status,{group},Grade,Maximum Grade,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Ada Owner,ada@example.org,Submitted for grading,R&D_1,,10.00,-,-,
Participant 12,Bob Mate,bob@example.org,Submitted for grading,R&D_1,,10.00,-,-,
Participant 13,Cy Other,cy@example.org,No submission,Default group,,10.00,-,-,
"""


def explained(work, text="A schema sees the shape of an answer and never the document itself."):
    return replace(work, answers=work.answers | {"why-valid": text})


class Names(unittest.TestCase):
    def test_who_a_name_says_sent_it(self):
        for name, sender in {
            "ownerada_101_9001_a_1_2_b.json": (BY_CANVAS, "ownerada", "101", False, 9001),
            "de_la_cruz_LATE_7_8_x.zip/a.json": (BY_CANVAS, "de_la_cruz", "7", True, 8),
            "_101_9001_x.json": (BY_CANVAS, "", "101", False, 9001),
            "åströmcy_103_text.html": (BY_CANVAS, "åströmcy", "103", False),
            "LATE_anon_x7Kp2_55_assignsubmission_": (BY_CANVAS, "anon_x7Kp2", "", True, 55),
            "C1-Lab-9/Cy Å_503_assignsubmission_file_a_1_2_b.json": (BY_MOODLE, "Cy Å", "503"),
            "Default group_assignsubmission_file/a.json": (BY_MOODLE, "Default group", ""),
            "cs_101_2027_spring/submission-ada.json": None,
        }.items():
            self.assertEqual(named_sender(name), sender and Sender(*sender), name)

    def test_the_learners_own_part_of_a_name_changes_nothing(self):
        chance = random.Random(4)
        pieces = [
            "_",
            "_",
            "101",
            "7",
            "LATE",
            "assignsubmission",
            "file",
            "anon",
            "a",
            "text.html",
        ]
        starts = ["bob_102_9002_", "bob_LATE_102_9002_", "anon_Zq_5_", "bob_102_9002_x.zip/"]
        starts += ["Bob C_502_assignsubmission_file_", "Bob C_502_assignsubmission_file/"]
        for _ in range(3000):
            start, own = chance.choice(starts), "".join(chance.choices(pieces, k=9))
            self.assertEqual(named_sender(start + own), named_sender(f"{start}x.json"), start + own)


class OneKindOfDownload(SchoolCase):
    def totals(self):
        return {learner: row["total"] for learner, row in self.book().items()}

    def test_numbers_in_a_plain_folders_names_merge_nobody(self):
        for pattern in (
            "2027_03_01_lab/submission-{id}.json",
            "cs_101_2027_spring/submission-{id}.json",
            "20270301_1405_submission-{id}.json",
            "lab_20270301_14{n}0_{id}.json",
            "lab_101_7_{id}.json",
            "{id}_2027_12_work.json",
            "101/{n}.json",
            "lab_{month}_{n}1_{id}.json",
        ):
            works = enumerate((ADA, BOB, CY))
            files = {
                pattern.format(id=work.learner, n=n + 1, month=11 + n // 2): work
                for n, work in works
            }
            with self.subTest(pattern):
                self.grade(files, CANVAS)
                self.assertEqual(self.totals(), {"ada": "8", "bob": "5", "cy": "3"})

    def test_one_name_like_a_schools_makes_no_download(self):
        for forged in ("ownerada_101_1_x{}.json", "Ada Owner_501_assignsubmission_file/{}.json"):
            bobs = {f"bob/{forged.format(n)}": BOB for n in range(5)}
            self.grade({"ada/x.json": ADA, "cy/x.json": CY} | bobs, CANVAS)
            self.assertEqual(self.totals(), {"ada": "8", "bob": "5", "cy": "3"})

    def test_a_canvas_file_named_like_moodles_stays_its_senders_and_late(self):
        forged = "copierbob_LATE_102_9002_x_101_assignsubmission_.json"
        self.grade({"ownerada_101_9001_s.json": ADA, forged: explained(ADA)}, CANVAS)
        ada, bob = self.book()["ada"], self.book()["bob"]
        self.assertEqual((ada["total"], bob["status"], bob["days_late"]), ("8", "held", "1"))

    def test_a_download_is_not_matched_with_the_other_systems_numbers(self):
        files = {"Bob Copier_101_assignsubmission_file/x.json": BOB}
        self.assertIn("nobody who is named", self.grade(files, CANVAS, status=2).err)


class Groups(SchoolCase):
    def marks(self):
        return [mark for mark, _ in moodle_import(self.upload(), 10).values()]

    def test_every_member_gets_the_mark_from_one_row(self):
        for heading in ("Group", "Gruppe"):
            shutil.rmtree(self.out, ignore_errors=True)
            files = {"RD 1_13_assignsubmission_file/x.json": explained(ADA)}
            self.grade(files, TEAMS.format(group=heading))
            self.assertEqual([row["learner"] for row in self.table("marking.csv")], ["RD 1"])
            self.mark(**{"RD 1": (1, "Good")})
            self.grade()
            self.assertEqual(self.marks(), [9, 9, None])
            self.assertFalse(any(row["flags"] for row in self.table()))
        self.add({"Default group_assignsubmission_file/x.json": CY})
        self.decide("bob,mark,4")
        self.grade()
        self.assertEqual(self.marks(), [9, 4, 3])

    def test_a_groups_number_is_never_a_participants(self):
        files = {"Team Red_503_assignsubmission_file/x.json": ADA}
        self.assertIn("Group column", self.grade(files, MOODLE, status=2).err)

    def test_blind_marking_goes_by_the_number(self):
        self.grade({"Participant_502_assignsubmission_file/x.json": BOB}, MOODLE)
        self.assertEqual(moodle_import(self.upload())["502"][0], 50)


class SecondDownload(SchoolCase):
    def test_it_adds_to_the_first(self):
        self.grade({"ownerada_101_1_x.json": explained(ADA), "cy_103_2_x.pdf": "%PDF"}, CANVAS)
        self.mark(ada=(2, "Good"))
        self.assertIn("earlier downloads", self.add({"bob_LATE_102_3_x.json": BOB}).err)
        self.assertEqual(self.canvas(), {"101": 25, "102": 12.5, "103": 3})
        self.assertEqual([row["status"] for row in self.table()], ["graded", "graded", "broken"])
        self.assertIn("Good", self.feedback("ada"))
        self.grade(None, None, "--fresh")
        self.assertEqual(self.book()["ada"]["status"], "missing")

    def test_a_new_version_counts_even_if_the_first_download_is_graded_again(self):
        name = "Ada Owner_501_assignsubmission_file/x.json"
        self.grade({name: explained(ADA, "First.")}, MOODLE)
        for text in ("Second.", "First."):
            self.add({name: explained(ADA, text)})
            self.assertEqual([row["answer"] for row in self.table("marking.csv")], ["Second."])
        self.decide(f"ada,file,{name}")
        self.grade()
        self.assertEqual([row["answer"] for row in self.table("marking.csv")], ["First."])

    def test_other_first_answers_under_a_classmates_id_do_not_replace_theirs_unseen(self):
        self.grade({"x.json": ADA}, CANVAS)
        self.add({"x.json": replace(BOB, learner="ada", answers=BOB.answers | {"exact": "9/1"})})
        self.assertEqual((self.book()["ada"]["status"], self.canvas()["101"]), ("held", ""))
        self.decide("ada,file,x.json")
        self.grade()
        self.assertEqual(self.canvas()["101"], 20)

    def test_a_broken_new_version_is_pointed_out(self):
        self.grade({"ownerada_101_1_x.json": ADA}, CANVAS)
        self.assertIn("came later", self.add({"ownerada_101_2_x.pdf": "%PDF"}).out)
        self.assertEqual(self.canvas()["101"], 20)

    def test_a_decision_about_other_work_holds_the_mark(self):
        self.decide("bob,mark,0,nothing came", "cy,checked", "ada,exact,1")
        self.grade({"ownerada_101_1_x.json": ADA, "cy_103_2_x.json": CY}, CANVAS)
        self.add({"a_101_5_x.json": explained(ADA), "b_102_3_x.json": BOB, "c_103_4_x.json": CY})
        self.assertEqual(
            [self.book()[e]["status"] for e in ("ada", "bob", "cy")], ["graded", "held", "graded"]
        )
        self.assertEqual(self.canvas()["102"], "")
        self.decide("bob,mark,0,too late")
        self.grade()
        self.assertEqual(self.canvas()["102"], 0)

    def test_another_assignments_work_is_not_added(self):
        self.grade({"ownerada_101_1_x.json": ADA})
        self.assignment.write_text(SHORT.replace("Lab 1", "Lab 2"))
        self.assertIn("another --out", self.add({"bob_102_3_x.json": BOB}, status=2).err)

    def test_a_folder_that_did_not_keep_its_hand_ins_loses_nobody(self):
        self.grade({"ownerada_101_1_x.json": ADA}, CANVAS)
        (self.grades / "hand-ins.json").write_text("{")
        self.assertIn("--fresh", self.add({"bob_102_3_x.json": BOB}, status=2).err)
        (self.grades / "hand-ins.json").unlink()
        self.assertIn("has marks for ada", self.grade(status=2).err)
        self.assertIn("Total: 8", self.feedback("ada"))


class TheSameText(SchoolCase):
    def test_each_has_a_mark_and_a_comment_of_their_own(self):
        self.grade({"bob_102_2_x.json": explained(ADA)}, CANVAS)
        self.mark(bob=(0, "This is not yours"))
        self.add({"ownerada_101_1_x.json": explained(ADA)})
        self.assertEqual(self.book()["ada"]["to_mark"], "1")
        self.mark(ada=(2, "Well put"))
        self.decide("bob,checked")
        self.grade()
        self.assertEqual(self.canvas(), {"101": 25, "102": 20, "103": 3})
        self.assertNotIn("not yours", self.feedback("ada"))
        self.assertNotIn("Well put", self.feedback("bob"))


class OneBadHandIn(SchoolCase):
    def test_control_characters_never_reach_our_own_sheets(self):
        odd = "a\0b\r\x1a\u2028\tc"
        work = replace(explained(BOB, odd), name=odd, assignment=odd, hints={"a": 10**4299})
        self.grade({"a.json": ADA, "b\x01.json": work, "x" * 250 + "_1_2_x.json": "?"})
        self.mark(bob=(1, ""))
        self.grade()
        self.assertEqual((self.book()["ada"]["total"], self.book()["bob"]["total"]), ("8", "6"))
        self.assertNotIn(b"\0", (self.grades / "gradebook.csv").read_bytes())

    def test_a_schema_that_would_take_hours_loses_its_own_mark(self):
        self.assignment.write_text('title = "Lab 1"\nexercises = ["repair-ticket", "exact"]')
        doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(6)}
        doubling["d6"] = {"pattern": "(.?){999}" * 400}
        for schema in (
            {"$defs": doubling, "properties": {"categorie": {"$ref": "#/$defs/d0"}}},
            {"properties": {"categorie": {"pattern": "(" * 9 + ".?" + "){30}" * 9}}},
        ):
            source = json.dumps(schema | {"type": "object"})
            self.grade({"c.json": replace(CY, answers=CY.answers | {"repair-ticket": source})})
            self.assertEqual(self.book()["cy"]["total"], "1")
            self.assertRegex(self.feedback("cy"), "too long to try|not a schema")

    def test_twenty_zips_use_up_only_their_senders_limits(self):
        many = zipped({f"{n}.json": "" for n in range(600)})
        files = {f"bob_102_{n}_x.zip": many for n in range(2, 22)}
        self.grade(files | {"ownerada_101_1_x.json": ADA, "bob_102_99_x.json": BOB}, CANVAS)
        self.assertEqual(self.canvas(), {"101": 20, "102": 12.5, "103": 3})
        self.assertIn("over the limit", self.table()[-2]["reason"])

    def test_an_error_in_scoring_is_named_and_stops_nobody(self):
        def failing(exercise, work):
            return 1 / (work.learner != "bob")

        with mock.patch.object(Prediction, "is_right", failing):
            self.assertRegex(self.grade({"a.json": ADA, "b.json": BOB}).out, "bob .*not be scored")
        self.assertEqual(self.book()["ada"]["total"], "8")

    def test_a_whole_project_gives_only_the_learners_own_work(self):
        project = {
            "src/structure.py": "",
            "lesson/sample-class/handed-in/one_101_9001_worksheet.txt": "learner: s1\nexact: 1/2",
            "tests/fixtures/course/submission-s2.json": replace(ADA, learner="s2"),
            "README.md": "",
            "outputs/course/submission-bob.json": BOB,
        }
        self.grade({f"mine/{name}": each for name, each in project.items()} | {"a.json": ADA})
        self.assertEqual([row["learner"] for row in self.table()], ["ada", "bob"])
        for name, content in project.items():
            path = self.folder / "submission" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(asdict(content)) if type(content) is Work else content)
        words = ("--gradescope", "--assignment", self.assignment, "--out", self.out)
        run_cli("grade", self.folder / "submission", *words)
        self.assertEqual(read_json(self.out / "results.json")["score"], 5)


class Exports(SchoolCase):
    def test_no_formula_goes_into_the_upload(self):
        self.grade({"a.json": ADA}, "id,note,mark\nada,=1+1,\n", "--column", "mark", "--points", 10)
        self.assertEqual(rows_of(self.upload())[1], ["ada", "'=1+1", "8"])
        export = MOODLE.replace("Ill, I hear.", "- see me")
        self.grade({"a.json": ADA}, export)
        self.assertEqual(moodle_import(self.upload())["503"][1], "&#45; see me")

    def test_canvas_s_test_student_and_those_it_was_not_set_for_are_not_missing(self):
        export = (
            "Student,ID,SIS Login ID,Section,Week 2 (4711)\nPoints Possible,,,,25\n"
            'Ada,101,ada,A,\nBob,102,bob,A,N/A\n"Student, Test",900,,A,\n'
            f'"Teststudent",901,{"5f" * 20},A,\n'
        )
        self.assertIn("1 graded, 1 excused.", self.grade({"a_101_1_x.json": ADA}, export).out)
        self.assertEqual(self.canvas(), {"101": 20, "102": "N/A", "900": "", "901": ""})
