"""The verdicts that extraction hands to `evaluate`, `show` and the report."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..analysis.explanation import Result
from ..analysis.intervals import rate_json, upper_bound
from ..analysis.metrics import Rate
from ..analysis.scoring import Outcome, Scored
from ..evidence import REASONS, RULE_VERSION
from ..plumbing.disk_dict import DiskDict
from ..plumbing.files import json_line
from ..records import EXTRACTED
from ..tasks.task import Task
from .acceptance import Judge
from .results import VERIFIED, read_results


class CurrentVerdicts:
    """Works each verdict out by the current checks. Nothing is kept."""

    reasons: Mapping[str, str] = REASONS
    stored: Mapping[str, Result] = {}

    def __init__(self, task: Task):
        self._judge = Judge(task)

    def on(self, response: Scored) -> Result | None:
        if response.document is None:
            return None
        verdict = self._judge.verdict(response.document.text, response.row)
        return {**verdict, "rule_version": RULE_VERSION}

    def figures(
        self, seen: Counter[tuple[Outcome | None, bool]], versions: set[int]
    ) -> dict[str, Any]:
        """How much was accepted, how much of that is wrong, and what was held back."""
        wrong = Rate(seen["silent", True], seen["silent", True] + seen["correct", True])
        accepted = sum(count for (_, is_accepted), count in seen.items() if is_accepted)

        def flagged(outcome: Outcome) -> dict[str, Any]:
            held = seen[outcome, False]
            return rate_json(Rate(held, held + seen[outcome, True]))

        return {
            "accepted": rate_json(Rate(accepted, seen.total())),
            "wrong": rate_json(wrong),
            "wrong_upper_bound": upper_bound(*wrong),
            "silent_flagged": flagged("silent"),
            "correct_flagged": flagged("correct"),
            "rule_versions": sorted(versions),
        }


class StoredVerdicts(CurrentVerdicts):
    """Gives the results that `extract` or `verify` stored, and judges nothing."""

    def __init__(self, stored: Mapping[str, Result]):
        self.stored = stored

    def on(self, response: Scored) -> Result | None:
        """None if the stored result is about another mode, or about an earlier answer."""
        result = self.stored.get(response.row.id)
        if result is None or result["mode"] != response.row.mode:
            return None
        if response.loud:
            return result if result["verdict"] == "failed" else None
        return result if result["values"] == response.answer else None


def verdicts_to_show(folder: Path, task: Task, modes: Mapping[str, object]) -> CurrentVerdicts:
    """The folder's stored results if some are about these `modes`, else the current checks'."""
    # The figures and the page ask for the same result in turn.
    stored: DiskDict[Result] = DiskDict(lru_cache(1)(json.loads))
    about = set()
    for result in stored_results(folder):
        stored.put(result["id"], json_line(result).encode(errors="backslashreplace"))
        about.add(result["mode"])
    return StoredVerdicts(stored) if about & modes.keys() else CurrentVerdicts(task)


def stored_results(folder: Path) -> Iterator[Result]:
    """The results of `extract` or of `verify`, whichever wrote here last."""
    paths = [folder / name for name in (EXTRACTED, VERIFIED) if (folder / name).exists()]
    if paths:
        latest = max(paths, key=lambda path: path.stat().st_mtime_ns)
        for result in read_results(latest):
            yield {"mode": "claimed", **result}
