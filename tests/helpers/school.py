"""Stand-ins for a school's systems: their downloads, and their importers' rules.

The rules are from Canvas's lib/gradebook_importer.rb and Moodle's mod/assign/feedback/offline/.
"""

import csv
import io
import json
import re
import zipfile
from dataclasses import asdict

from src.course.kinds import Prediction
from src.course.syllabus import exercises
from src.course.work import Work
from tests.helpers.support import FolderCase, run_cli

# Out of 10, with nothing to mark by hand unless `why-valid` is answered.
SHORT = """title = "Lab 1"
exercises = ["wrapped", "exact", "why-valid"]
due = 2027-03-01 17:00:00
[marks]
wrapped = 5
exact = 3
why-valid = 2
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (4710),Lab 1 (4711),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,50.00,25.00,(read only)
"Owner, Ada",101,007,ada,A,40.00,,80.00
"Copier, Bob",102,008,bob,A,EX,,
"Åström, Cy",103,009,cy,,12.50,3.00,20.00
"""
MOODLE = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 501","Ada Owner",ada@example.org,"Submitted for grading",,100.00,Yes,\
"Monday, 1 March 2027, 4:59 PM",-,
"Participant 502","Bob Copier",bob@example.org,"Submitted for grading - 1 day 1 hour late",,\
100.00,Yes,"Tuesday, 2 March 2027, 6:00 PM",-,"Come and see me."
"Participant 503","Cy Åström",cy@example.org,"No submission",30.00,100.00,Yes,-,-,"Ill, I hear."
"""


def solved(learner, *names, **more):
    """Work in which these predictions are right, in a format whose course requires them all."""
    work = Work(learner, format=2, **more)
    for each in exercises():
        if each.name in names and isinstance(each, Prediction):
            work.answers[each.name] = each.question(work).right
    return work


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(
                name, json.dumps(asdict(content)) if type(content) is Work else content
            )
    return data.getvalue()


def rows_of(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def canvas_import(data):
    """Each student's cell under each assignment's id, or under a title that Canvas would add."""
    widths = {mark: {len(row) for row in rows_of(data, mark)[:3]} for mark in ";,"}
    header, *rows = rows_of(data, max(widths, key=lambda m: len(widths[m]) == 1 and max(widths[m])))
    layout = r"(Student|LastName,FirstName),ID(,SIS User ID)?(,SIS Login ID)?,Section"
    first = re.match(layout, ",".join(header))[0].count(",") + 1
    marks = {}
    for row in rows:
        if "Points Possible" in row[0] or re.fullmatch("(Muted|Manual Posting)*", "".join(row)):
            continue
        for title, cell in zip(header[first:], row[first:], strict=True):
            if not re.search("(Current|Final) (Score|Points|Grade)", title):
                known = re.search(r"\((\d+)\)$", title)
                value = cell if cell in ("", "EX", "N/A") else float(cell.replace(",", "."))
                marks.setdefault(known[1] if known else title, {})[row[header.index("ID")]] = value
    return marks


def moodle_import(data, maximum=100):
    """The grade and the comment that each participant is left with."""
    header, *rows = rows_of(data)
    identifier, grade, _ = map(header.index, ("Identifier", "Grade", "Last modified (grade)"))
    taken = {}
    for row in rows:
        mark = float(row[grade]) if row[grade] and 0 <= float(row[grade]) <= maximum else None
        taken[row[identifier].removeprefix("Participant ")] = (
            mark,
            row[header.index("Feedback comments")],
        )
    return taken


class SchoolCase(FolderCase):
    def setUp(self):
        super().setUp()
        self.grades = self.out / "grades"
        self.download, self.roster = self.folder / "submissions.zip", self.folder / "export.csv"
        self.assignment = self.folder / "lab.toml"
        self.assignment.write_text(SHORT)

    def grade(self, files=None, export=None, *words, status=0):
        """What is left out stays as it was. `files` take the place of the earlier ones."""
        if files is not None:
            self.download.write_bytes(zipped(files))
            words += ("--fresh",)
        if export:
            self.roster.write_bytes(export.encode())
        words += ("--roster", self.roster) if self.roster.exists() else ()
        ran = run_cli(
            "grade", self.download, "--assignment", self.assignment, *words, "--out", self.out
        )
        self.assertEqual(ran.status, status, ran.err)
        return ran

    def add(self, files, status=0):
        """Grade a further download."""
        self.download.write_bytes(zipped(files))
        return self.grade(status=status)

    def mark(self, **by_learner):
        """Fill in marking.csv: `ada=(1, "Good")`."""
        rows = self.table("marking.csv")
        for row in rows:
            row["mark"], row["comment"] = by_learner.get(
                row["learner"], (row["mark"], row["comment"])
            )
        with (self.grades / "marking.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def feedback(self, learner):
        return (self.grades / f"feedback/feedback-{learner}.txt").read_text(encoding="utf-8")

    def table(self, name="gradebook.csv"):
        header, *rows = rows_of((self.grades / name).read_bytes())
        return [dict(zip(header, row, strict=True)) for row in rows]

    def book(self):
        """Each learner's first row."""
        return {row["learner"]: row for row in reversed(self.table())}

    def upload(self):
        return (self.grades / "upload.csv").read_bytes()

    def canvas(self):
        return canvas_import(self.upload())["4711"]

    def decide(self, *lines):
        self.grades.mkdir(parents=True, exist_ok=True)
        (self.grades / "decisions.csv").write_text(
            "\n".join(["learner,decision,value,note", *lines]), encoding="utf-8"
        )
