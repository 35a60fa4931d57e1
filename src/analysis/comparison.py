"""Two runs side by side: what differs in how they were made, and which documents changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..plumbing.errors import InputError
from ..records import Manifest
from ..schema.fields import leaves
from .pairs import corrected_p_values, outcomes_of, pair_up, statistics
from .scoring import Scored
from .selection import ScoredRun


@dataclass(frozen=True)
class Difference:
    part: str
    first: str
    second: str
    cause: bool  # Whether it can change an answer, rather than only being recorded.


@dataclass(frozen=True)
class ModeComparison:
    name: str
    paired: int
    unpaired: int  # Documents that only one run has.
    other_documents: int  # Same id, but another text or label: left out.
    reworded: list[tuple[Scored, Scored]]  # Those of them that keep their label.
    changed: list[tuple[Scored, Scored]]  # Another answer, or another outcome.
    statistics: dict[str, Any] | None  # None without labels.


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
    matched = {(a, b): _matched(first.modes[a], second.modes[b]) for a, b in modes}
    same = {
        key: [both for both in found if _same_document(*both)] for key, found in matched.items()
    }
    if not any(same.values()):
        raise InputError("the two runs share no document, by id, text and label, in the same mode")
    pairs = {
        key: pair
        for key, both in same.items()
        if (
            pair := pair_up(
                "A", outcomes_of(a for a, _ in both), "B", outcomes_of(b for _, b in both)
            )
        ).size
    }
    p_values = dict(zip(pairs, corrected_p_values(list(pairs.values())), strict=True))
    return [
        ModeComparison(
            name=a if a == b else f"{a} to {b}",
            paired=len(same[a, b]),
            unpaired=len(first.modes[a]) + len(second.modes[b]) - 2 * len(matched[a, b]),
            other_documents=len(matched[a, b]) - len(same[a, b]),
            reworded=[both for both in matched[a, b] if _reworded(*both)],
            changed=[both for both in same[a, b] if _differ(*both)],
            statistics=statistics(pairs[a, b], p_values[a, b]) if (a, b) in pairs else None,
        )
        for a, b in modes
    ]


def _matched(first: Iterable[Scored], second: Iterable[Scored]) -> list[tuple[Scored, Scored]]:
    others = {response.row.id: response for response in second}
    return [(one, others[one.row.id]) for one in first if one.row.id in others]


def _same_document(one: Scored, other: Scored) -> bool:
    if one.document and other.document and one.document.text != other.document.text:
        return False
    return bool(one.row.expected == other.row.expected)


def _reworded(one: Scored, other: Scored) -> bool:
    labelled = one.row.expected is not None
    return labelled and one.row.expected == other.row.expected and not _same_document(one, other)


def _differ(one: Scored, other: Scored) -> bool:
    return (one.outcome, one.answer) != (other.outcome, other.answer)
