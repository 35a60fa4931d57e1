"""What `compare` prints: each run against the first, always from the later run's side."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..analysis.comparison import ModeComparison, differences
from ..analysis.scoring import Scored
from ..analysis.selection import ScoredRun
from ..schema.fields import leaves
from . import figures
from .table import Table, paragraph, plural, spelled
from .terminal import blocks, lines, provenance


def comparison_text(
    runs: Mapping[str, ScoredRun], modes: Sequence[ModeComparison], most_listed: int | None
) -> str:
    """`runs` go by their letters, and the `modes` are those of the others against A."""
    parts = [lines(paragraph(" ".join(provenance(r)), f"{name}: ") for name, r in runs.items())]
    for letter in list(runs)[1:]:
        parts.append(_set_up(runs["A"], runs[letter], letter))
        for mode in modes:
            if mode.run == letter:
                parts += [_reworded(mode, most_listed), _changed(mode, most_listed)]
    # Beside reworded documents, a test of controls that did not move would read as the result.
    told = [mode for mode in modes if mode.changed or not mode.reworded]
    tested = [(mode, mode.statistics) for mode in told if mode.statistics]
    if not tested:
        return blocks(*parts)
    sentences = [paragraph(test["sentence"], f"{mode.name}: ") for mode, test in tested]
    rows = [(f"{m.name}, {m.run}" if len(runs) > 2 else m.name, test) for m, test in tested]
    return blocks(*parts, lines(sentences), figures.paired_table(rows).terminal())


def _set_up(first: ScoredRun, other: ScoredRun, letter: str) -> str:
    if not (first.run.manifest and other.run.manifest):
        return f"What differs in the set-up of A and {letter} is not known."
    found = differences(first, other)
    if not found:
        return f"The manifests of A and {letter} describe the same set-up."
    table = Table(["differs", "A", letter], [[d.part, d.first, d.second] for d in found], 3)
    causes = [difference.part for difference in found if difference.cause]
    warning = (
        f"Warning: more than one thing differs ({', '.join(causes)}), "
        "so a change in the figures cannot be put down to any one of them."
    )
    return lines([table.terminal(), paragraph(warning) if len(causes) > 1 else ""])


def _reworded(mode: ModeComparison, most_listed: int | None) -> str:
    """Whoever rewords a document wants its result first. Another text is not in the test."""
    if not mode.reworded:
        return ""
    moved = sum(one.outcome != other.outcome for one, other in mode.reworded)
    said = (
        f"{mode.name}: {plural(len(mode.reworded), 'document')} reworded in {mode.run}, "
        f"and {moved} of those changed outcome."
    )
    return blocks(paragraph(said), _listed("reworded", mode.run, mode.reworded, most_listed))


def _changed(mode: ModeComparison, most_listed: int | None) -> str:
    which = "documents with the same text" if mode.reworded else "paired documents"
    counts = f"{mode.name}: {len(mode.changed)} of {mode.paired} {which} changed."
    if mode.unpaired:
        counts += f" Left out: {mode.unpaired} that only one run has."
    if mode.other_documents:
        counts += f" Left out: {mode.other_documents} with the same id and another text or label."
    if not mode.changed:
        return paragraph(counts)
    return blocks(
        paragraph(counts),
        _listed("document", mode.run, mode.changed, most_listed),
        figures.moves("A", mode.run, mode.statistics).terminal() if mode.statistics else "",
    )


def _listed(
    title: str, letter: str, pairs: Sequence[tuple[Scored, Scored]], most_listed: int | None
) -> str:
    # A new outcome matters more than one wrong value in place of another.
    listed = sorted(pairs, key=lambda both: both[0].outcome == both[1].outcome)[:most_listed]
    rows = [
        [a.row.id, a.outcome or "valid", b.outcome or "valid", _change(a, b) or "none"]
        for a, b in listed
    ]
    table = Table([title, "in A", f"in {letter}", "change"], rows, 4).terminal()
    rest = len(pairs) - len(listed)
    return f"{table}\n... and {rest} more: --all lists them" if rest else table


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
