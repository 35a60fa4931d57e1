"""Choose an acceptance rule on half of a labelled run, and check that one rule once on the rest.

The bound is honest because the checking half takes no part in the choice, the split ignores
outcomes, and a failed check is not followed by a second try with another rule.
"""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evidence.reader import Reader
from ..paths import PROGRAM
from ..records import Manifest
from ..tasks.task import Task
from .acceptance import Rule, judge
from .intervals import ALPHA, upper_bound
from .scoring import Scored
from .tokens import confidence

CALIBRATION = "calibration.json"
CALIBRATION_FORMAT = 1
_SEED = 17
_PROBABILITIES = (0.0, 0.2, 0.5, 0.8, 0.95)


@dataclass(frozen=True)
class Trial:
    """One rule on one half."""

    rule: Rule
    documents: int
    accepted: int
    wrong: int

    @property
    def bound(self) -> float:
        return upper_bound(self.wrong, self.accepted) or 1.0


@dataclass(frozen=True)
class Calibration:
    max_error: float
    choosing: tuple[Trial, ...]
    check: Trial

    @property
    def passed(self) -> bool:
        return self.check.bound <= self.max_error


def clean_acceptances_needed(max_error: float) -> int:
    """The fewest acceptances, none of them wrong, whose bound is within `max_error`."""
    return math.ceil(math.log(ALPHA) / math.log1p(-max_error))


def split(responses: Sequence[Scored]) -> tuple[list[Scored], list[Scored]]:
    """The choosing half and the checking half. A repeated text is no new trial: it counts once."""
    by_draw: dict[bytes, Scored] = {}
    for response in responses:
        if response.exact is not None and response.document:
            seeded = json.dumps([_SEED, response.document.text.split()])
            by_draw.setdefault(hashlib.sha256(seeded.encode()).digest(), response)
    shuffled = [by_draw[draw] for draw in sorted(by_draw)]
    return shuffled[: len(shuffled) // 2], shuffled[len(shuffled) // 2 :]


def calibrate(
    task: Task, choosing: Sequence[Scored], checking: Sequence[Scored], max_error: float
) -> Calibration:
    reader = Reader(task)
    trials = tuple(_trial(reader, task, choosing, rule) for rule in _family(choosing))
    # The most generous rule that would pass here; failing that, the one that comes closest.
    passing = [trial for trial in trials if trial.bound <= max_error]
    best = max(passing, key=lambda t: t.accepted) if passing else min(trials, key=lambda t: t.bound)
    return Calibration(max_error, trials, _trial(reader, task, checking, best.rule))


def _family(responses: Sequence[Scored]) -> list[Rule]:
    """Simplest first, so that a tie goes to the simpler rule."""
    if any(response.row.mode == "rules" for response in responses):
        return [Rule()]
    measured = any(confidence(response.row) for response in responses)
    floors = _PROBABILITIES if measured else _PROBABILITIES[:1]
    return [Rule(floor, agree) for floor in floors for agree in (False, True)]


def _trial(reader: Reader, task: Task, responses: Sequence[Scored], rule: Rule) -> Trial:
    """Through `judge`, so that what is measured is what `extract` will do."""
    accepted = [
        r
        for r in responses
        if r.document and judge(reader, task, r.document.text, r.row, rule)["verdict"] == "accept"
    ]
    return Trial(rule, len(responses), len(accepted), sum(not r.exact for r in accepted))


def saved_form(calibration: Calibration, manifest: Manifest, mode: str) -> dict[str, Any]:
    check = calibration.check
    return {
        "format": CALIBRATION_FORMAT,
        "rule": asdict(check.rule),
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
        rule = Rule(**saved["rule"])
        if not 0 <= rule.min_probability <= 1 or type(rule.agree_with_rules) is not bool:
            raise ValueError("its rule is out of range")
        if not isinstance(saved["made_for"], dict):
            raise TypeError("it does not say what it was made for")
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"no file {path}: `{PROGRAM} calibrate` writes one") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a saved rule: {error}") from None
    return rule, saved


def load_rule(path: Path, manifest: Manifest, mode: str) -> Rule:
    """The saved rule, if it was made for what `manifest` and `mode` describe."""
    rule, saved = _read(path)
    made_for = saved["made_for"]
    if changed := [k for k, now in _made_for(manifest, mode).items() if made_for.get(k) != now]:
        raise InputError(
            f"{path} was made for another {' and '.join(changed)} (task {saved.get('task')}, "
            f"model {saved.get('model')}, mode {made_for.get('mode')}), so its bound does not "
            "hold here: calibrate again"
        )
    return rule


def _made_for(manifest: Manifest, mode: str) -> dict[str, Any]:
    """Not the corpus: a rule is made to be used on other documents."""
    parts = ("task", "evidence", *(() if mode == "rules" else ("model", "sampling")))
    return {"mode": mode} | {part: manifest.identity.get(part) for part in parts}
