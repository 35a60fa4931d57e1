"""Measure made-up classes: python3 -m benchmarks.grade [time|copying] [LEARNERS...]"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

from src.course import capstone
from src.course.assignment import whole_course
from src.course.exercises.dice import Dice
from src.course.experiment import FORECAST, RELABEL, REWORD, ticket_of
from src.course.grade.copying import suspected_copies
from src.course.grade.grading import grade
from src.course.kinds import Code, Prediction, Repair, Written
from src.course.work import WORK_FORMAT, Work
from src.plumbing.paths import LESSON, RECORDED, ROOT
from src.records import Row


def predicted(learner: str, wrong_in_ten: int) -> Work:
    """Every prediction made. Where the learner does not know, the answer is a guess."""
    work, dice = Work(learner, f"Learner {learner}"), Dice(learner)
    for exercise in whole_course().of_kind(Prediction):
        guessed = dice.between(1, 10) <= wrong_in_ten
        work.answers[exercise.name] = exercise.question(work, variation=int(guessed)).right
    return work


def repaired(exercise: Repair, work: Work) -> str:
    """The solution, with this learner's new category if the exercise has one."""
    solution = (LESSON / "solutions" / exercise.starter.name).read_text(encoding="utf-8")
    new = {case.about: case.answer for case in exercise.cases(work)}.get("the new category")
    return solution.replace("livraison", json.loads(new)["categorie"]) if new else solution


def finished_work(learner: str, wrong_in_ten: int) -> Work:
    work = predicted(learner, wrong_in_ten)
    for exercise in whole_course().of_kind(Code):
        solution = LESSON / "solutions" / exercise.starter.name
        work.answers[exercise.name] = solution.read_text(encoding="utf-8")
        work.results[exercise.name] = [case.result for case in exercise.cases(work)]
    for repair in whole_course().of_kind(Repair):
        work.answers[repair.name] = repaired(repair, work)
    for choice in whole_course().exercises:
        if choice.kind == "choice":
            work.answers[choice.name] = choice.answer
    for written in whole_course().of_kind(Written):
        work.answers[written.name] = f"An explanation by {learner}. " * 20
    ticket = ticket_of(learner)
    work.answers |= {REWORD: f"Commande 4417. {ticket.text}", FORECAST: "correct"}
    work.answers[RELABEL] = ticket.answer()
    work.rows = [Row("mine", "rules", ticket.label, derived=ticket.label).to_json()] * 2
    for name, file in capstone.FILES.items():
        work.answers[name] = (LESSON / "solutions" / file).read_text(encoding="utf-8")
    work.answers |= dict.fromkeys((capstone.FORECAST, capstone.CHANCE), "chance")
    work.capstone = capstone.collected(work, RECORDED / capstone.RUN, recorded=True)
    return work


def timed(count: int) -> dict[str, float]:
    """The whole command on a Canvas zip and export, before marking and then after it."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lines = ["Student,ID,SIS Login ID,Section,extractlab (1)", "Points Possible,,,,100"]
        with zipfile.ZipFile(folder / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(1, count + 1):
                work = finished_work(f"s{number:05}", wrong_in_ten=5)
                name = f"learner{work.learner}_{number}_{number}_submission.json"
                archive.writestr(name, json.dumps(asdict(work)))
                lines.append(f"{work.name},{number},{work.learner},A,")
        (folder / "export.csv").write_text("\n".join(lines))
        words = ["grade", folder / "in.zip", "--roster", folder / "export.csv", "--out", folder]
        first = _run(words)
        with (marking := folder / "grades" / "marking.csv").open(encoding="utf-8-sig") as file:
            rows = [row | {"mark": "1"} for row in csv.DictReader(file)]
        with marking.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return first | {f"regrade_{key}": value for key, value in _run(words).items()}


def _run(words: list[object]) -> dict[str, float]:
    command = [sys.executable, "-m", "src.cli", *map(str, words)]
    before, started = os.times(), time.perf_counter()
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return {"cpu_s": round(cpu, 2), "wall_s": round(time.perf_counter() - started, 2)}


def earnings(count: int, work_format: int) -> dict[str, float]:
    """Predictions right, on average, for a learner who reads nothing."""
    totals: Counter[str] = Counter()
    for exercise in whole_course(work_format).of_kind(Prediction):
        questions = (exercise.question(Work(f"s{n}", format=work_format)) for n in range(count))
        rights = Counter(each.form.read(each.right) for each in questions)
        totals["out_of"] += 1
        # Over every pair of learners, with a neighbour who is always right.
        totals["copying"] += sum(n * (n - 1) for n in rights.values()) / (count * (count - 1))
        totals["even_guess"] += 1 / len(rights)
        totals["commonest_answer"] += max(rights.values()) / count
    return {key: round(value, 2) for key, value in totals.items()}


def detection(size: int, learners: int = 3000) -> dict[str, int]:
    """In classes of `size`, one in 30 copies a neighbour who knows 7 answers in 10."""
    course, counts = whole_course(), Counter[str]()
    for group in range(max(learners // size, 1)):
        works = [
            predicted(f"c{group}s{n}", wrong_in_ten=3 if n % 30 == 0 else n % 11)
            for n in range(size)
        ]
        sources = {works[n].learner: works[n - 1] for n in range(1, size, 30)}
        for work in works:
            work.answers = dict(sources.get(work.learner, work).answers)
        everyone = [grade(work, course, {}, timedelta()) for work in works]
        found = {works[a].learner: works[b] for a, b, *_ in suspected_copies(everyone)}
        caught = sum(sources.get(copier) is source for copier, source in found.items())
        counts.update(classes=1, copiers=len(sources), caught=caught, false=len(found) - caught)
    return dict(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=("time", "copying"), default="time")
    parser.add_argument("sizes", nargs="*", type=int, metavar="LEARNERS")
    args = parser.parse_args()
    if args.what == "time":
        for size in args.sizes or (1, 500, 5000):
            print(json.dumps({"hand_ins": size} | timed(size)), flush=True)
        return
    for work_format in range(1, WORK_FORMAT + 1):
        print(json.dumps({"format": work_format} | earnings(2000, work_format)), flush=True)
    for size in args.sizes or (30, 500, 5000):
        print(json.dumps({"class": size} | detection(size)), flush=True)


if __name__ == "__main__":
    main()
