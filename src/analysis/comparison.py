"""Two runs side by side: what differs in how they were made, and which documents changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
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
    paired: int = 0
    unpaired: int = 0  # Documents that only one run has.
    other_documents: int = 0  # Same id, but another text or label: left out.
    reworded: list[tuple[Scored, Scored]] = field(default_factory=list)  # Those with their label.
    changed: list[tuple[Scored, Scored]] = field(default_factory=list)  # In answer or outcome.
    statistics: dict[str, Any] | None = None  # None without labels.


def differences(first: ScoredRun, second: ScoredRun) -> list[Difference]:
    if (a := first.run.manifest) is None or (b := second.run.manifest) is None:
        return []
    found = manifest_differences(a, b)
    one, other = first.task.to_json(), second.task.to_json()
    if settings := [key for key in one if one[key] != other[key]]:
        found.append(Difference("task settings", "", f"other {', '.join(settings)}", False))
    return found


def manifest_differences(a: Manifest, b: Manifest) -> list[Difference]:
    found = [
        Difference(part, _described(a, part), _described(b, part), True)
        for part in a.identity | b.identity
        if a.identity.get(part) != b.identity.get(part)
        # A run with no evidence has no rows that the other's evidence could account for.
        and (part != "evidence" or all(manifest.identity.get(part) for manifest in (a, b)))
    ]
    return found + list(_recorded(a, b))


def _described(manifest: Manifest, part: str) -> str:
    """A part of the identity by its name, with the start of its digest."""
    value = manifest.identity.get(part)
    if isinstance(value, dict):
        return ", ".join(f"{key} {str(item)[:16]}" for key, item in leaves(value).items())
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


def compare(first: ScoredRun, second: ScoredRun) -> list[ModeComparison]:
    """Each mode against itself. Two runs of a single mode each are paired whatever the modes."""
    modes = [(mode, mode) for mode in first.modes if mode in second.modes]
    if len(first.modes) == len(second.modes) == 1:
        modes = [(min(first.modes), min(second.modes))]
    compared = [
        _compared(a if a == b else f"{a} to {b}", first.modes[a], second.modes[b]) for a, b in modes
    ]
    if not any(mode.paired for mode, _ in compared):
        raise InputError("the two runs share no document, by id, text and label, in the same mode")
    tested = [(mode, pair) for mode, pair in compared if pair.size]
    for (mode, pair), p_holm in zip(
        tested, corrected_p_values([p for _, p in tested]), strict=True
    ):
        mode.statistics = statistics(pair, p_holm)
    return [mode for mode, _ in compared]


def _compared(
    name: str, first: Sequence[Scored], second: Sequence[Scored]
) -> tuple[ModeComparison, Pair]:
    mode, pair = ModeComparison(name, unpaired=len(first) + len(second)), Pair("A", "B", Counter())
    others = {response.row.id: response for response in second}
    for one, other in ((one, others[one.row.id]) for one in first if one.row.id in others):
        mode.unpaired -= 2
        label = one.row.expected
        if label != other.row.expected:
            mode.other_documents += 1
        elif one.document and other.document and one.document.text != other.document.text:
            mode.other_documents += 1
            mode.reworded += [] if label is None else [(one, other)]
        else:
            mode.paired += 1
            if (one.outcome, one.answer) != (other.outcome, other.answer):
                mode.changed.append((one, other))
            if label is not None and one.outcome and other.outcome:
                pair.moves[one.outcome, other.outcome] += 1
    return mode, pair
