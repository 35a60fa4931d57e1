"""Compares runs with a first one: how their set-ups differ, and which documents changed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from ..plumbing.errors import InputError
from ..records import Manifest
from ..schema.fields import leaves
from .pairs import Pair, corrected_p_values, statistics
from .scoring import Scored
from .selection import ScoredRun


@dataclass(frozen=True)
class Difference:
    part: str
    first: str
    second: str
    cause: bool  # Whether it can change an answer, rather than only being recorded.


@dataclass
class ModeComparison:
    name: str
    run: str  # The letter of the run that is set against A.
    paired: int = 0
    unpaired: int = 0  # Documents that only one run has.
    other_documents: int = 0  # The same id for another document: left out.
    reworded: list[tuple[Scored, Scored]] = field(default_factory=list)  # Another text, same label.
    changed: list[tuple[Scored, Scored]] = field(default_factory=list)  # In answer or outcome.
    statistics: dict[str, Any] | None = None  # None without labels.


def differences(first: ScoredRun, second: ScoredRun) -> list[Difference]:
    a, b = first.run.manifest, second.run.manifest
    if a is None or b is None:
        return []
    found = manifest_differences(a, b)
    one, other = first.task.to_json(), second.task.to_json()
    settings = [key for key in one if one[key] != other[key]]
    if settings:
        found.append(Difference("task settings", "", f"other {', '.join(settings)}", False))
    for mode in first.modes:
        if mode in second.modes and first.settings(mode) != second.settings(mode):
            found.append(Difference(f"mode {mode}", "", "other settings", True))
    return found


def manifest_differences(a: Manifest, b: Manifest) -> list[Difference]:
    found = [
        Difference(part, _described(a, part), _described(b, part), True)
        for part in a.identity | b.identity
        if a.identity.get(part) != b.identity.get(part)
        and part != "evidence"  # Older runs have this. It is now among their modes' settings.
    ]
    return found + list(_recorded(a, b))


def _described(manifest: Manifest, part: str) -> str:
    """A part of the identity by its name, with the start of its digest."""
    value = manifest.identity.get(part)
    if isinstance(value, dict):
        told = {key: item for key, item in leaves(value).items() if item is not None}
        return ", ".join(f"{key} {str(item)[:32]}" for key, item in told.items()) or "not known"
    names = {
        "task": manifest.task,
        "corpus": manifest.corpus.get("name"),
        "model": manifest.model.get("name"),
    }
    identity = "not known" if value is None else str(value)
    return f"{names[part]} ({identity[:12]})" if names.get(part) else identity[:24]


def _recorded(first: Manifest, second: Manifest) -> Iterator[Difference]:
    a, b = (
        {key: manifest.machine.get(key) for key in ("system", "cpu", "cores")}
        | {key: getattr(manifest, key) for key in ("version", "timeout_s", "concurrency")}
        for manifest in (first, second)
    )
    return (Difference(key, str(a[key]), str(b[key]), False) for key in a if a[key] != b[key])


def compare(first: ScoredRun, others: Mapping[str, ScoredRun]) -> list[ModeComparison]:
    """Each of `others`, by its letter, against the `first`. The tests are corrected together."""
    compared = []
    for letter, other in others.items():
        found = [_compared(letter, first, a, other, b) for a, b in _paired_modes(first, other)]
        if not any(mode.paired or mode.reworded for mode, _ in found):
            raise InputError(f"A and {letter} share no document, by id and label, in the same mode")
        compared += found
    tested = [(mode, pair) for mode, pair in compared if pair.size]
    p_values = corrected_p_values([pair for _, pair in tested])
    for (mode, pair), p_holm in zip(tested, p_values, strict=True):
        mode.statistics = statistics(pair, p_holm)
    return [mode for mode, _ in compared]


def _paired_modes(first: ScoredRun, second: ScoredRun) -> list[tuple[str, str]]:
    """Each mode with itself. Failing that, a run's only mode with each of the other's."""
    shared = [(mode, mode) for mode in first.modes if mode in second.modes]
    if shared or min(len(first.modes), len(second.modes)) > 1:
        return shared
    return list(product(first.modes, second.modes))


def _compared(
    letter: str, first: ScoredRun, first_mode: str, second: ScoredRun, second_mode: str
) -> tuple[ModeComparison, Pair]:
    before, after = first.modes[first_mode], second.modes[second_mode]
    shared = set(before.ids) & set(after.ids)
    name = first_mode if first_mode == second_mode else f"{first_mode} to {second_mode}"
    mode = ModeComparison(name, letter, unpaired=len(before) + len(after) - 2 * len(shared))
    pair = Pair("A", letter, Counter())
    for id in filter(shared.__contains__, before.ids):
        one, other = before.by_id(id), after.by_id(id)
        if one.row.expected != other.row.expected:
            mode.other_documents += 1
        elif one.document and other.document and one.document.text != other.document.text:
            if one.row.expected is None:
                mode.other_documents += 1
            else:
                mode.reworded.append((one, other))
        else:
            mode.paired += 1
            if (one.outcome, one.answer) != (other.outcome, other.answer):
                mode.changed.append((one, other))
            if one.exact is not None and one.outcome and other.outcome:
                pair.moves[one.outcome, other.outcome] += 1
    return mode, pair
