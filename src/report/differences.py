"""Two runs as `compare` prints them."""

from collections.abc import Sequence
from typing import Any

from ..analysis.comparison import Difference, ModeComparison, compare, differences
from ..analysis.scoring import Scored
from ..analysis.selection import ScoredRun
from ..schema.fields import leaves
from . import figures
from .table import Table, paragraph, spelled
from .terminal import blocks, lines, provenance


def comparison_text(first: ScoredRun, second: ScoredRun, most_listed: int | None) -> str:
    modes = compare(first, second)
    tests = [(mode.name, mode.statistics) for mode in modes if mode.statistics]
    runs = (("A: ", first), ("B: ", second))
    known = first.run.manifest and second.run.manifest
    return blocks(
        lines(paragraph(" ".join(provenance(run)), name) for name, run in runs),
        _set_up(differences(first, second)) if known else "What differs in set-up is not known.",
        *(blocks(_mode(mode, most_listed), _reworded(mode, most_listed)) for mode in modes),
        lines(paragraph(test["sentence"], f"{name}: ") for name, test in tests),
        figures.paired_table(tests).terminal() if tests else "",
    )


def _set_up(found: Sequence[Difference]) -> str:
    if not found:
        return "The manifests describe the same set-up."
    table = Table(["differs", "A", "B"], [[d.part, d.first, d.second] for d in found], 3)
    causes = [difference.part for difference in found if difference.cause]
    warning = (
        f"Warning: more than one thing differs ({', '.join(causes)}), "
        "so a change in the figures cannot be put down to any one of them."
    )
    return lines([table.terminal(), paragraph(warning) if len(causes) > 1 else ""])


def _mode(mode: ModeComparison, most_listed: int | None) -> str:
    counts = f"{mode.name}: {len(mode.changed)} of {mode.paired} paired documents changed."
    if mode.unpaired:
        counts += f" Left out: {mode.unpaired} that only one run has."
    if mode.other_documents:
        counts += f" Left out: {mode.other_documents} with the same id and another text or label."
    if not mode.changed:
        return paragraph(counts)
    # A new outcome matters more than one wrong value in place of another.
    listed = sorted(mode.changed, key=lambda both: both[0].outcome == both[1].outcome)[:most_listed]
    rows = [
        [a.row.id, a.outcome or "valid", b.outcome or "valid", _change(a, b)] for a, b in listed
    ]
    rest = len(mode.changed) - len(listed)
    return blocks(
        paragraph(counts),
        lines(
            [
                Table(["document", "in A", "in B", "change"], rows, 4).terminal(),
                f"... and {rest} more: --all lists them" if rest else "",
            ]
        ),
        figures.moves("A", "B", mode.statistics).terminal() if mode.statistics else "",
    )


def _reworded(mode: ModeComparison, most_listed: int | None) -> str:
    """Shown and not counted: another text is another document."""
    rows = [
        [a.row.id, str(a.outcome), str(b.outcome), _change(a, b) or "none"]
        for a, b in mode.reworded[:most_listed]
    ]
    return Table(["reworded", "in A", "in B", "change"], rows, 4).terminal() if rows else ""


def _change(one: Scored, other: Scored) -> str:
    if one.loud or other.loud:
        return f"{one.loud or 'valid'} -> {other.loud or 'valid'}"
    before, after = leaves(one.answer), leaves(other.answer)
    return "; ".join(
        f"{path}: {_value(before, path)} -> {_value(after, path)}"
        for path in before | after
        if (path in before, before.get(path)) != (path in after, after.get(path))
    )


def _value(values: dict[str, Any], path: str) -> str:
    return spelled(values[path]) if path in values else "(no key)"
