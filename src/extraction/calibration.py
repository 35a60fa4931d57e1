"""Choosing the threshold from labelled answers, and the file that keeps it.

Any labels can choose a threshold. Only a random sample also gives a bound on its error. The
thresholds are fixed beforehand, and each one's bound takes a share of the 5% risk. So all the
bounds hold at once, and so does that of whichever threshold the outcomes lead us to choose.
"""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis.intervals import ALPHA, upper_bound
from ..analysis.scoring import Scorer
from ..documents.corrections_log import CORRECTIONS, REVIEWED
from ..plumbing.errors import InputError
from ..plumbing.files import write_json
from ..plumbing.paths import PROGRAM
from ..records import Manifest, Row, Run
from ..tasks.examples import text_key
from ..tasks.task import Task
from ..weights.lock import recorded_name
from .acceptance import ACCEPT_NOTHING, CLAIMED, Judge, default_threshold, has_probabilities
from .modes import code_mode, evidence_digest
from .review.corrections import Corrections

CALIBRATION = "calibration.json"
_SET_ASIDE = "calibration.previous.json"  # Where earlier releases put one after a failed check.
CALIBRATION_FORMAT = 2
DEFAULT_MAX_ERROR = 0.05
_FOR_TWO_READINGS = (0.5, 0.8, 0.9, 0.95, 0.99)
_FOR_ONE_READING = (0.0, 0.5, 0.8, 0.95)


class Labelled(NamedTuple):
    text: str
    row: Row  # Its `expected` is the label, or None for a text that has no valid answer.
    picked: bool  # By the review queue, and so not at random.


class Trial(NamedTuple):
    """What one threshold does with the labelled documents."""

    threshold: float
    documents: int
    accepted: int
    wrong: int
    bound: float | None  # None where the labels are no random sample.


def labelled_rows(run: Run, task: Task, modes: Sequence[str], folder: Path) -> list[Labelled]:
    """Each text once, with its row in the first of `modes` that has one.

    The labels are the documents' own, or else those from the folder's review.
    """
    reviewed = Corrections(folder / CORRECTIONS).labels(task)
    found: dict[str, Labelled] = {}
    for document in run.documents.values():
        is_reviewed = document.expected is None and document.text in reviewed
        if document.expected is None and not is_reviewed:
            continue
        rows = (run.by_mode[mode].get(document.id) for mode in modes if mode in run.by_mode)
        row = next(filter(None, rows), None)
        if row:
            row = replace(row, expected=reviewed[document.text]) if is_reviewed else row
            picked = is_reviewed or document.family == REVIEWED
            found.setdefault(text_key(document.text), Labelled(document.text, row, picked))
    return list(found.values())


def usual_modes(run: Run) -> list[str]:
    """The modes behind the folder's results. The threshold is for the first."""
    modes = [mode for mode in ("grounded", CLAIMED, "rules") if mode in run.by_mode]
    return modes or list(run.by_mode)[-1:]


def trials(task: Task, labelled: Sequence[Labelled], mode: str) -> list[Trial]:
    """One for each threshold, the lowest first. The judge is the one that `extract` uses."""
    judge, scorer = Judge(task), Scorer(task)
    thresholds = _thresholds(task, mode, [each.row for each in labelled])
    accepted, wrong = Counter[float](), Counter[float]()
    for text, row, _ in labelled:
        is_wrong = not scorer.score(row).exact
        for threshold in thresholds:
            applied = threshold if row.mode == mode else None
            if judge.verdict(text, row, applied)["verdict"] != "accept":
                break  # Nor would a stricter one accept it.
            accepted[threshold] += 1
            wrong[threshold] += is_wrong
    is_sample = not any(each.picked for each in labelled)
    found = []
    for each in thresholds:
        bound = upper_bound(wrong[each], accepted[each], ALPHA / len(thresholds)) or 1.0
        counts = len(labelled), accepted[each], wrong[each]
        found.append(Trial(each, *counts, bound if is_sample else None))
    return found


def _thresholds(task: Task, mode: str, rows: Sequence[Row]) -> tuple[float, ...]:
    if mode not in ("grounded", CLAIMED):
        return (0.0,) if mode == "rules" else _FOR_ONE_READING
    if any(map(has_probabilities, rows)):
        return _FOR_TWO_READINGS
    # With no probabilities, the only question is whether agreement is enough.
    has_readings = any(row.support for row in rows)
    default = default_threshold(task, mode)
    return (0.0, default) if has_readings else (default,)


def clean_acceptances_needed(max_error: float, thresholds: int) -> int:
    """The fewest acceptances, none of them wrong, whose bound is within `max_error`."""
    return math.ceil(math.log(ALPHA / thresholds) / math.log1p(-max_error))


def proved(tried: Sequence[Trial], max_error: float) -> Trial | None:
    """The most generous threshold whose bound is within `max_error`."""
    good = [each for each in tried if each.bound is not None and each.bound <= max_error]
    # Of those that accept the same documents, a looser one would add only what was not tried.
    return max(good, key=lambda each: (each.accepted, each.threshold), default=None)


def estimated(tried: Sequence[Trial], in_force: float, max_error: float) -> Trial:
    """Without a bound, the threshold moves from the one `in_force` only where the labels say so."""
    closed = Trial(ACCEPT_NOTHING, tried[0].documents, 0, 0, None)
    current, *stricter = [*(each for each in tried if each.threshold >= in_force), closed]

    def is_good(trial: Trial) -> bool:
        return trial.wrong <= max_error * trial.accepted

    def adds_safely(trial: Trial) -> bool:
        """What it adds would be within the limit even if the next such document were wrong."""
        added, wrong = trial.accepted - current.accepted, trial.wrong - current.wrong
        return wrong + 1 <= max_error * (added + 1)

    if is_good(current):
        looser = [each for each in tried if is_good(each) and adds_safely(each)]
        best = max(looser, key=lambda each: (each.accepted, each.threshold), default=None)
        return best or current._replace(threshold=in_force)
    for trial in stricter:
        if trial.accepted and is_good(trial):
            return trial
    # A few wrong acceptances may be chance or slips in the labels, and no reason to accept nothing.
    most_right = upper_bound(current.accepted - current.wrong, current.accepted) or 1.0
    return closed if 1 - most_right > max_error else tried[-1]


@dataclass(frozen=True)
class Calibration:
    """A saved threshold, with what it was measured on."""

    path: Path
    threshold: float
    max_error: float
    saved: dict[str, Any]
    named: bool  # The user gave this file, and it does not merely lie in the folder.

    @property
    def mode(self) -> str:
        return str(self.saved["made_for"].get("mode"))

    @property
    def is_automatic(self) -> bool:
        """One from review follows later reviews, and must not stand in the way of other work."""
        from_review = self.saved.get("labels") == "review"
        return not self.named and (from_review or self.path.name == _SET_ASIDE)

    @property
    def model(self) -> str | None:
        """The locked model to serve, unless another is named."""
        facts = {"name": self.saved.get("model"), "quantisation": self.saved.get("quantisation")}
        return None if self.is_automatic else recorded_name(facts)

    def applied(
        self, task: Task, manifest: Manifest, modes: Sequence[str]
    ) -> tuple[dict[str, float], str]:
        """The threshold by mode, and a sentence that says why. Another's file is refused."""
        then, now = self.saved["made_for"], _made_for(task, manifest, self.mode)
        changed = [part for part in now if now[part] and then.get(part, now[part]) != now[part]]
        other = [part for part in changed if part in ("schema", "model", "sampling")]
        # An older file names no schema, and its digest of the task changes with the examples too.
        if "schema" not in then and "task" in changed and self.saved.get("task") != task.name:
            other.append("task")
        if self.mode not in modes:
            other = ["mode"]
        if other:
            why = (
                f"{self.path} was made for another {' and '.join(other)} "
                f"(task {self.saved.get('task')}, model {self.saved.get('model')}, "
                f"mode {self.mode})"
            )
            if self.is_automatic or (other == ["mode"] and not self.named):
                return {}, f"{why}, so it is not used"
            raise InputError(f"{why}: calibrate again")
        threshold, why = self.threshold, f"from {self.path}"
        if changed:
            threshold = max(threshold, default_threshold(task, self.mode))
            why += (
                ", which was measured with other examples, settings or code. So its bound no "
                "longer holds, and it can only raise the default: calibrate again"
            )
        # What `rules` accepted was among what a model's threshold was measured on.
        affected = modes if threshold == ACCEPT_NOTHING and self.mode != "rules" else [self.mode]
        return dict.fromkeys(affected, threshold), why


def find_calibration(folder: Path | None, named: Path | None = None) -> Calibration | None:
    """The file that is `named`, or else the folder's own if it has one."""
    own = [folder / name for name in (CALIBRATION, _SET_ASIDE)] if folder else []
    path = named or next((each for each in own if each.exists()), None)
    if path is None:
        return None
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] > CALIBRATION_FORMAT:
            raise InputError(f"{path} has format {saved['format']}: upgrade extractlab to read it")
        threshold = saved["rule"]["min_probability"]
        max_error = saved.get("max_error", DEFAULT_MAX_ERROR)
        if not (0 <= threshold <= 1 and 0 < max_error < 1):
            raise ValueError("its threshold or its limit is out of range")
        if not isinstance(saved["made_for"], dict):
            raise TypeError("it does not say what it was made for")
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"no file {path}: `{PROGRAM} calibrate` writes one") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is no calibration: {error}") from None
    return Calibration(path, threshold, max_error, saved, named is not None)


def threshold_in_force(folder: Path, task: Task, manifest: Manifest, mode: str) -> float:
    """That of the folder's calibration if it is for this run, and else the default."""
    calibration, thresholds = find_calibration(folder), dict[str, float]()
    if calibration:
        with suppress(InputError):
            thresholds, _ = calibration.applied(task, manifest, [mode])
    return thresholds.get(mode, default_threshold(task, mode))


def save_calibration(
    folder: Path, run: Run, mode: str, chosen: Trial, max_error: float, *, from_review: bool
) -> None:
    assert run.manifest and run.task
    manifest = run.manifest
    made_for = _made_for(Task.from_json(run.task), manifest, mode)
    if mode in ("grounded", "rules"):  # An earlier version may have made the rows.
        made_for["evidence"] = manifest.modes[mode].get("digest")
    saved = {
        "format": CALIBRATION_FORMAT,
        "rule": {"min_probability": chosen.threshold},
        "max_error": max_error,
        "upper_bound": chosen.bound,
        "check": {key: getattr(chosen, key) for key in ("documents", "accepted", "wrong")},
        "task": manifest.task,
        "model": manifest.model.get("name"),
        "quantisation": manifest.model.get("quantisation"),
        "made_for": made_for,
        "labels": "review" if from_review else "sample",
    }
    write_json(folder / CALIBRATION, saved)


def _made_for(task: Task, manifest: Manifest, mode: str) -> dict[str, Any]:
    """Not the corpus: a threshold is made to be used on other documents."""
    parts = ("task",) if mode in ("rules", CLAIMED) else ("task", "model", "sampling")
    evidence = code_mode(task, mode).digest if mode == "grounded" else evidence_digest(task)
    schema = hashlib.sha256(json.dumps(task.schema).encode()).hexdigest()
    made_for = {part: manifest.identity.get(part) for part in parts}
    return {"mode": mode, "schema": schema, "evidence": evidence} | made_for
