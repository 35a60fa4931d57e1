"""How many recorded answers each of `grounded`'s tests stops, and the threshold's slider."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ..analysis.scoring import Scored
from ..analysis.selection import score_run
from ..extraction.acceptance import Judge
from ..plumbing.errors import InputError
from ..plumbing.paths import RECORDED
from ..records import read_run
from ..report.page.markup import Content, el
from ..report.table import Table
from ..web import PageRequest
from .forms import result, slider


class JudgedAnswer(NamedTuple):
    scored: Scored
    agreed: bool  # In every field, by both readings.
    supported: bool  # It would be accepted if there were no threshold.
    probability: float  # Of its least sure field.


@cache
def answers() -> list[JudgedAnswer]:
    found = []
    for folder in sorted(RECORDED.glob("grounded-*")):
        run = score_run(read_run(folder), folder=folder)
        if run.seal.alarm:
            raise InputError(f"{run.seal.alarm} Restore {folder}")
        judge = Judge(run.task)
        for scored in run.modes["grounded"]:
            row = scored.row
            verdict = judge.verdict(run.run.documents[row.id].text, row, 0.0)
            agreed = not scored.loud and all(same for same, *_ in (row.support or {}).values())
            chances = (field["confidence"] or 0 for field in verdict["fields"].values())
            found.append(
                JudgedAnswer(
                    scored, agreed, verdict["verdict"] == "accept", min(chances, default=0)
                )
            )
    return found


def _reaches(threshold: float) -> Callable[[JudgedAnswer], bool]:
    return lambda answer: answer.supported and answer.probability >= threshold


def _counts(accepts: Callable[[JudgedAnswer], bool]) -> tuple[int, int, int]:
    """How many are accepted and correct, accepted and wrong, and sent to a person."""
    accepted = [each.scored.outcome == "correct" for each in answers() if accepts(each)]
    return sum(accepted), accepted.count(False), len(answers()) - len(accepted)


def nulls() -> str:
    """How often the model leaves a field empty when the document does not state it."""
    absent = [field for each in answers() for field in each.scored.fields if field.expected is None]
    right = sum(field.correct for field in absent)
    return f"{len(absent)} fields are not stated, and the model says null for {right} of them."


def ladder() -> str:
    """A table in which each row adds one more test before an answer is accepted."""
    tests: dict[str, Callable[[JudgedAnswer], bool]] = {
        "valid": lambda answer: not answer.scored.loud,
        "+ readings agree": lambda answer: answer.agreed,
        "+ in the text": _reaches(0),
        **{f"+ threshold {each}": _reaches(each) for each in (0.5, 0.7, 0.9)},
    }
    rows = [[name, *map(str, _counts(accepts))] for name, accepts in tests.items()]
    return Table(["accept if", "correct", "wrong", "to a person"], rows).terminal()


def widget() -> Content:
    return el(
        "form.card",
        el("h3", "Move the threshold", el("small", "Each square is one real answer.")),
        slider("threshold", "The probability that every field must reach", 50),
        result(_sorted_at(50)),
        action="threshold",
        data_live="",
    )


def at_threshold(request: PageRequest) -> Content:
    typed = request.get("threshold", str)
    if typed not in map(str, range(101)):
        raise InputError("a threshold is a whole percentage")
    return _sorted_at(int(typed))


def _sorted_at(percent: int) -> Content:
    accepts = _reaches(percent / 100)
    correct, wrong, reviewed = _counts(accepts)

    def squares(accepted: bool) -> Content:
        outcomes = sorted(str(a.scored.outcome) for a in answers() if accepts(a) == accepted)
        return el(
            "div.squares", [el(f"span.badge.{each}") for each in outcomes], aria_hidden="true"
        )

    return (
        el(
            "p",
            el("b", f"At {percent / 100:g}: "),
            f"{correct + wrong} accepted, and {wrong} of those wrong",
        ),
        squares(accepted=True),
        el("p", f"{reviewed} sent to a person"),
        squares(accepted=False),
    )
