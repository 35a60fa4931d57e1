"""A run's verdicts. An answer is judged once, and its verdict changes only when someone asks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ..analysis.scoring import Scored
from ..evidence import RULE_VERSION
from ..plumbing.console import note, warn
from ..plumbing.errors import WorkError
from ..plumbing.ledger import Ledger, set_aside
from ..records import KEPT_VERDICTS, RESULT_FILES, Row
from ..tasks.task import Task
from .acceptance import Judge, Rule, default_rule
from .format1 import lacks_its_verdicts, open_store
from .results import VERDICT_FORMAT
from .verdicts import SET_ASIDE, Kept, Store, answer_key, answers_key, cues_key

_NOT_EXPORTED = ("answer", "cues", "threshold")


class Verdicts:
    """Those that `folder` keeps, and for any other answer one by the current rule."""

    def __init__(self, task: Task, folder: Path | None = None):
        self._task, self._folder = task, folder
        self._compared = self._changed = 0  # New verdicts that follow an earlier one.
        self._replaced = False  # Whether one that stands in the folder has given way.
        self._former_totals: list[Kept] = []

    @cached_property
    def _store(self) -> Store:
        return open_store(self._folder) if self._folder else Store()

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._task)

    @cached_property
    def _cues(self) -> str:
        return cues_key(self._task)

    def on(self, text: str, row: Row) -> dict[str, Any]:
        """The verdict on `row`, as a row of extracted.jsonl."""
        return _exported(self._kept(text, row) or self._give(text, row, default_rule(row.mode)))

    def saved(self, mode: str, id: str) -> dict[str, Any] | None:
        """The last verdict on this document in this mode."""
        return _exported(kept) if (kept := self._store.get(mode, id)) else None

    def update(self, text: str, row: Row, rule: Rule | None, *, rejudge: bool) -> None:
        """Judge `row` again if that is asked for outright, or through other cues or another `rule`.

        A new version of the rule is nobody's request, so its verdicts give way only to `rejudge`.
        """
        if not (kept := self._kept(text, row)):
            self._give(text, row, rule or default_rule(row.mode))
            return
        least = kept.get("threshold")
        rule = rule or (default_rule(row.mode) if least is None else Rule(least))
        asked = (kept.get("cues"), least) != (self._cues, rule.min_probability)
        if rejudge or (asked and kept["rule_version"] == RULE_VERSION):
            given = self._give(text, row, rule)
            self._replaced |= given != kept
            self._compare(kept, given)

    def totals(self, mode: str, responses: Sequence[Scored]) -> dict[str, Any] | None:
        """The `acceptance` of just these responses, if a run of format 1 saved it."""
        kept = self._store.totals.get(mode)
        if kept and kept["answer"] == answers_key(answers_of(responses)):
            figures: dict[str, Any] = kept["acceptance"]
            return figures | {"rule_versions": [kept["rule_version"]]}
        return None

    def drop_totals(self, mode: str) -> None:
        if kept := self._store.totals.pop(mode, None):
            # Where each answer's verdict was kept too, the count of changes says more.
            if kept["rule_version"] not in self._store.rule_versions[mode]:
                self._former_totals.append(kept)
            self._store.unsaved = True

    def save(self) -> None:
        """Keep the new verdicts, and set aside those they replace. The folder must be locked."""
        if not (folder := self._folder):
            return
        if not self._store.is_current():
            raise WorkError("another command has just changed them")
        if self.replaced_any:
            names = [name for name in (KEPT_VERDICTS, *RESULT_FILES) if (folder / name).exists()]
            warn(f"{self._what_changed()} The earlier ones are in {set_aside(folder, names)}")
            with Ledger(folder) as ledger:
                for name in names:
                    ledger.adopt(folder / name)  # One copy is enough.
        elif self._compared:
            note(self._what_changed())
        self._compared, self._changed, self._replaced, self._former_totals = 0, 0, False, []
        if self._store.unsaved:
            self._store.save(folder)

    @property
    def unsaved(self) -> bool:
        """Those of format 1 count unasked, as the files that hold them are to be replaced."""
        in_use = "_store" in vars(self) or (self._folder and lacks_its_verdicts(self._folder))
        return bool(in_use) and self._store.unsaved

    @property
    def replaced_any(self) -> bool:
        return self._replaced or bool(self._former_totals)

    def _what_changed(self) -> str:
        said = [f"Judged again under version {RULE_VERSION} of the rule."]
        if self._compared:
            said.append(f"Verdicts that changed: {self._changed} of {self._compared}.")
        for kept in self._former_totals:
            was = kept["acceptance"]["accepted"]
            said.append(f"In {kept['mode']}, {was['hits']}/{was['of']} were accepted before.")
        return " ".join(said)

    def _kept(self, text: str, row: Row) -> Kept | None:
        kept = self._store.get(row.mode, row.id)
        return kept if kept and kept["answer"] == answer_key(text, row) else None

    def _give(self, text: str, row: Row, rule: Rule) -> Kept:
        kept = self._judge.verdict(text, row, rule) | {
            "mode": row.mode,
            "rule_version": RULE_VERSION,
            "format": VERDICT_FORMAT,
            "answer": answer_key(text, row),
            "cues": self._cues,
            "threshold": rule.min_probability,
        }
        if (former := self._store.get(row.mode, row.id)) and former["answer"] == SET_ASIDE:
            self._compare(former, kept)
        self._store.put(kept)
        return kept

    def _compare(self, former: Kept, given: Kept) -> None:
        self._compared += 1
        self._changed += given["verdict"] != former["verdict"]


def answers_of(responses: Iterable[Scored]) -> Iterable[tuple[str, Row]]:
    return ((each.document.text, each.row) for each in responses if each.document)


def whose_verdicts(
    versions: Counter[int], run_format: int | None = None, remedy: str = "evaluate --rejudge"
) -> str | None:
    """Which rule gave these verdicts, wherever a reader could take it for another."""
    current = f"the current rule, version {RULE_VERSION}"
    if others := sorted(versions.keys() - {RULE_VERSION}):
        said = [f"{versions[other]} kept from version {other} of the rule" for other in others]
        said += [f"{versions[RULE_VERSION]} by {current}"] * bool(versions[RULE_VERSION])
        return f"Verdicts: {', '.join(said)}. `{remedy}` judges them all by the current rule."
    if versions and run_format == 1:
        return f"These verdicts are by {current}, not by the one that made this run."
    return None


def _exported(kept: Kept) -> dict[str, Any]:
    return {key: value for key, value in kept.items() if key not in _NOT_EXPORTED}
