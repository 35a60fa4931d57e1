"""Time `grade` on a made-up class, start-up included: python3 -m scripts.bench_grade [LEARNERS]"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from src.course.assignment import whole_course
from src.course.dice import Dice
from src.course.experiment import FORECAST, REWORD, ticket_of
from src.course.kinds import Code, Prediction, Written
from src.course.work import Work
from src.paths import LESSON, ROOT
from src.records import Row
from src.spreadsheet import write_csv


def finished_work(learner: str, wrong_in_ten: int) -> Work:
    """Every exercise answered. A wrong prediction is the answer to another learner's question."""
    work, dice = Work(learner, f"Learner {learner}"), Dice(learner)
    for exercise in whole_course().of_kind(Prediction):
        copied = dice.between(1, 10) <= wrong_in_ten
        work.answers[exercise.name] = exercise.question(work, variation=int(copied)).right
    for exercise in whole_course().of_kind(Code):
        solution = LESSON / "solutions" / exercise.starter.name
        work.answers[exercise.name] = solution.read_text(encoding="utf-8")
        work.results[exercise.name] = [case.result for case in exercise.cases(work)]
    work.answers |= {
        exercise.name: "An explanation. " * 30 for exercise in whole_course().of_kind(Written)
    }
    ticket = ticket_of(learner)
    work.answers |= {REWORD: f"Commande 4417. {ticket.text}", FORECAST: "correct"}
    work.rows = [Row("mine", "rules", ticket.label, derived=ticket.label).to_json()] * 2
    return work


def main(count: int) -> None:
    learners = [f"s{number:05}" for number in range(count)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for learner in learners:
            finished_work(learner, wrong_in_ten=5).save(folder / "in" / f"{learner}.json")
        write_csv(folder / "roster.csv", [["id", "group"], *([each, "A"] for each in learners)])
        words = ["grade", folder / "in", "--roster", folder / "roster.csv", "--out", folder]
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "src.cli", *map(str, words)], cwd=ROOT, check=True)
        elapsed, used = time.perf_counter() - started, os.times()
    cpu = used.children_user + used.children_system
    print(json.dumps({"submissions": count, "seconds": round(elapsed, 2), "cpu": round(cpu, 2)}))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
