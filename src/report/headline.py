"""What happened in a run, in one sentence. The terminal and the page open with the same one."""

from collections.abc import Sequence

from ..analysis.selection import ScoredRun
from .figures import Entry, lead_pair
from .table import plural


def headline(scored: ScoredRun, entries: Sequence[Entry]) -> str:
    rows = sum(entry["n"] for entry in entries)
    if not scored.complete:
        planned = plural(rows + sum(scored.missing.values()), "answer")
        return f"This run is unfinished: it has {rows:,} of {planned}"
    if not any(entry["labelled"] for entry in entries):
        valid = sum(entry["counts"]["valid"]["hits"] for entry in entries)
        return f"{valid:,} of {plural(rows, 'answer')} valid, with no labels to say which are right"
    lead = lead_pair(entries)
    if lead and (loud := sum((fates := lead[2]["moves"]["loud"]).values())):
        return (
            f"{lead[0].capitalize()} mode failed loudly {plural(loud, 'time')}. "
            f"{lead[1].capitalize()} mode made "
            f"{fates['correct']:,} of those correct, and {fates['silent']:,} valid but wrong."
        )
    silent, correct = (
        sum(entry["outcomes"][outcome] or 0 for entry in entries)
        for outcome in ("silent", "correct")
    )
    if not silent + correct:
        return "Every labelled answer failed loudly"
    verb = "is" if silent == 1 else "are"
    return f"{silent:,} of {plural(silent + correct, 'valid answer')} {verb} wrong"
