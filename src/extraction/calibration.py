"""Setting the threshold from labelled answers, with a bound on the error of what it accepts.

The thresholds are fixed beforehand, and each one's bound takes a share of the 5% risk. So all the
bounds hold at once, and so does that of whichever threshold the outcomes lead us to choose.
"""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..analysis.intervals import ALPHA, upper_bound
from ..analysis.scoring import Scored
from ..plumbing.console import warn
from ..plumbing.errors import InputError
from ..plumbing.paths import PROGRAM
from ..records import Manifest
from ..tasks.examples import text_key
from ..tasks.task import Task
from .acceptance import ACCEPT_NOTHING, Judge, Rule, default_rule

CALIBRATION = "calibration.json"
SET_ASIDE = "calibration.previous.json"
CALIBRATION_FORMAT = 2
DEFAULT_MAX_ERROR = 0.05
_THRESHOLDS = {"grounded": (0.5, 0.8, 0.9, 0.95, 0.99), "rules": (0.0,)}
_FOR_ONE_READING = (0.0, 0.5, 0.8, 0.95)


@dataclass(frozen=True)
class Trial:
    """What one rule does with the labelled documents."""

    rule: Rule
    documents: int
    accepted: int
    wrong: int
    bound: float


@dataclass(frozen=True)
class Calibration:
    max_error: float
    trials: tuple[Trial, ...]
    chosen: Trial

    @property
    def passed(self) -> bool:
        return self.chosen.bound <= self.max_error


def clean_acceptances_needed(max_error: float, mode: str) -> int:
    """The fewest acceptances, none of them wrong, whose bound is within `max_error`."""
    return math.ceil(math.log(ALPHA / len(_rules(mode))) / math.log1p(-max_error))


def distinct_labelled(responses: Sequence[Scored]) -> list[Scored]:
    """A repeated text is no new trial: it counts once."""
    by_text: dict[str, Scored] = {}
    for response in responses:
        if response.exact is not None and response.document:
            by_text.setdefault(text_key(response.document.text), response)
    return list(by_text.values())


def calibrate(task: Task, responses: Sequence[Scored], mode: str, max_error: float) -> Calibration:
    """The most generous rule that is proved good enough. Without proof, none below the default."""
    trials = _trials(Judge(task), responses, _rules(mode))
    if proved := [trial for trial in trials if trial.bound <= max_error]:
        # Of those that accept the same documents, a looser one would add only what was not tried.
        best = max(proved, key=lambda trial: (trial.accepted, trial.rule))
        return Calibration(max_error, trials, best)
    usual, *stricter = (trial for trial in trials if trial.rule >= default_rule(mode))
    # Once the default has failed, a threshold that accepted nothing has not shown itself better.
    tried = (usual, *(trial for trial in stricter if trial.accepted))
    plausible = (trial for trial in tried if trial.wrong <= max_error * trial.accepted)
    closed = Trial(ACCEPT_NOTHING, len(responses), accepted=0, wrong=0, bound=1.0)
    # A single wrong acceptance may be a slip in the labels, and no reason to doubt every field.
    return Calibration(
        max_error, trials, next(plausible, trials[-1] if usual.wrong == 1 else closed)
    )


def _rules(mode: str) -> list[Rule]:
    return [Rule(least) for least in _THRESHOLDS.get(mode, _FOR_ONE_READING)]


def _trials(judge: Judge, responses: Sequence[Scored], rules: list[Rule]) -> tuple[Trial, ...]:
    """Through the judge, so that what is measured is what `extract` will do."""
    accepted, wrong = Counter[Rule](), Counter[Rule]()
    for response in responses:
        text = response.document.text if response.document else ""
        for rule in rules:
            if judge.verdict(text, response.row, rule)["verdict"] != "accept":
                break  # Nor would a stricter rule accept it.
            accepted[rule] += 1
            wrong[rule] += not response.exact
    risk = ALPHA / len(rules)
    counts = ((rule, accepted[rule], wrong[rule]) for rule in rules)
    return tuple(
        Trial(rule, len(responses), taken, missed, upper_bound(missed, taken, risk) or 1.0)
        for rule, taken, missed in counts
    )


def saved_form(calibration: Calibration, manifest: Manifest, mode: str) -> dict[str, Any]:
    check = calibration.chosen
    return {
        "format": CALIBRATION_FORMAT,
        "rule": vars(check.rule),
        "max_error": calibration.max_error,
        "upper_bound": check.bound,
        "check": {"documents": check.documents, "accepted": check.accepted, "wrong": check.wrong},
        "task": manifest.task,
        "model": manifest.model.get("name"),
        "made_for": _made_for(manifest, mode),
        "holds_for": "documents like the labelled ones, with 95% confidence",
    }


def calibrated_model(path: Path) -> str:
    return str(_read(path)[1].get("model"))


def _read(path: Path) -> tuple[Rule, dict[str, Any]]:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] > CALIBRATION_FORMAT:
            raise InputError(f"{path} has format {saved['format']}: upgrade extractlab to read it")
        rule = Rule(saved["rule"]["min_probability"])
        if not 0 <= rule.min_probability <= 1:
            raise ValueError("its rule is out of range")
        if not isinstance(saved["made_for"], dict):
            raise TypeError("it does not say what it was made for")
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"no file {path}: `{PROGRAM} calibrate` writes one") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a saved rule: {error}") from None
    return rule, saved


def load_rule(
    path: Path, manifest: Manifest, mode: str, *, may_lapse: bool = False
) -> tuple[Rule, float | None]:
    """The saved rule and its bound, if it was made for what `manifest` and `mode` describe.

    A rule that has lapsed has no bound. With `may_lapse`, other examples only make it lapse.
    """
    rule, saved = _read(path)
    made_for, now = saved["made_for"], _made_for(manifest, mode)
    changed = [part for part in now if made_for.get(part) != now[part]]
    if saved["format"] == 1 and set(changed) <= {"evidence"}:
        why = "under version 1 of the verdict"
    elif not changed:
        return rule, saved.get("upper_bound")
    elif may_lapse and set(changed) <= {"task", "evidence"} and saved.get("task") == manifest.task:
        why = "with other examples or settings"
    else:
        raise InputError(
            f"{path} was made for another {' and '.join(changed)} (task {saved.get('task')}, "
            f"model {saved.get('model')}, mode {made_for.get('mode')}), so its bound does not "
            "hold here: calibrate again"
        )
    warn(
        f"{path} was measured {why}, so its bound no longer holds. Its threshold applies only if "
        "that is the stricter one. Calibrate again for a bound."
    )
    return rule, None


def no_looser_than_set_aside(rule: Rule, folder: Path, mode: str) -> Rule:
    """A failed check takes away a rule's bound, and is no reason to accept more than it did."""
    if not (path := folder / SET_ASIDE).exists():
        return rule
    earlier, saved = _read(path)
    if saved["made_for"].get("mode") != mode or earlier <= rule:
        return rule
    warn(
        f"The rule that a failed `calibrate` set aside is stricter, so it applies instead: "
        f"{earlier}. Its bound no longer holds. Calibrate again, or delete {path}."
    )
    return earlier


def _made_for(manifest: Manifest, mode: str) -> dict[str, Any]:
    """Not the corpus: a rule is made to be used on other documents."""
    parts = ("task", "evidence", *(() if mode == "rules" else ("model", "sampling")))
    return {"mode": mode} | {part: manifest.identity.get(part) for part in parts}
