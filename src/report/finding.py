"""Says in words what a run found, and what its figures must not be taken for."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from .figures import Entry, lead_pair, mode_name, tested_pairs
from .table import plural


def headline(entries: Sequence[Entry]) -> str:
    """The terminal and the page open with this sentence."""
    rows, missing = (sum(entry[key] for entry in entries) for key in ("n", "missing"))
    if missing:
        return f"This run is unfinished: it has {rows:,} of {plural(rows + missing, 'answer')}."
    if not any(entry["labelled"] for entry in entries):
        valid = sum(entry["counts"]["valid"]["hits"] for entry in entries)
        return (
            f"{valid:,} of {plural(rows, 'answer')} valid, with no labels to say which are right."
        )
    if lead := lead_pair(entries):
        first, second, test = lead
        became = test["moves"]["loud"]
        loud = sum(became.values())
        if loud:
            return (
                f"{first.capitalize()} mode failed loudly {plural(loud, 'time')}. "
                f"{second.capitalize()} mode made {became['correct']:,} of those correct, "
                f"and {became['silent']:,} valid but wrong."
            )
    silent = sum(entry["outcomes"]["silent"] or 0 for entry in entries)
    valid = silent + sum(entry["outcomes"]["correct"] or 0 for entry in entries)
    if not valid:
        return "Every labelled answer failed loudly."
    return f"{silent:,} of {plural(valid, 'valid answer')} {'is' if silent == 1 else 'are'} wrong."


def findings(entries: Sequence[Entry]) -> list[str]:
    """What follows the headline: why a mode gained, and which one did best."""
    return [said for said in (_form(entries), _best(entries)) if said]


def _form(entries: Sequence[Entry]) -> str:
    baseline = next(entry for entry in entries if entry["mode"] == entry["baseline"])
    if not baseline["only_form"]:
        return ""
    failures = plural(baseline["outcomes"]["loud"], "loud failure")
    said = (
        f"In {baseline['only_form']:,} of the {failures} of {baseline['mode']}, every value was "
        "right and only the form was wrong."
    )
    explained = [
        f"{mode} ({test['gained_by_form']:,} of {test['gained']:,})"
        for _, mode, test in tested_pairs(entries)
        if test["significant"]
        and test["gained"] > test["lost"]
        and test["gained_by_form"] > test["gained"] / 2
    ]
    if not explained:
        return said
    return (
        f"{said} So the form, and not better reading, explains most of the documents gained by "
        f"{listed(explained)}."
    )


def _best(entries: Sequence[Entry]) -> str:
    tested = [entry for entry in entries if entry["against"]]
    if len(tested) < 3 or not all(entry["complete"] for entry in entries):
        return ""
    best = max(tested, key=lambda entry: entry["exact"])
    if not best["exact"]:
        return ""
    count = "{hits} of {of}".format(**best["counts"]["exact"])
    said = f"No mode is correct more often than {mode_name(best)} ({count})."
    tests = best["against"]
    close = [mode for mode, test in tests.items() if not test["significant"]]
    if close:
        return f"{said} Within chance of it: {listed(close)}."
    if all(test["difference"] > 0 for test in tests.values()):
        return f"{said} Its lead over each other mode is beyond chance."
    return said  # A mode with fewer documents beats it on those.


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def caveats(entries: Sequence[Entry]) -> Iterator[str]:
    """What a reader must know so as not to misread the figures."""
    rows, labelled, sent_again = (
        sum(entry[key] for entry in entries) for key in ("n", "labelled", "retried")
    )
    if 0 < labelled < rows:
        yield f"{rows - labelled} of {rows} rows have no label, and so no right or wrong."
    if sent_again:
        yield f"{sent_again} of {rows} rows were sent again after a failed call."
    testable = [entry for entry in entries if entry["labelled"] and entry["complete"]]
    for first, second in combinations(testable, 2):
        if second["mode"] not in first["against"]:
            yield (
                f"{first['mode']} and {second['mode']} answered different documents, so their "
                "figures cannot be compared."
            )
    for entry in entries:
        if entry["by_cues"]:
            yield (
                f"In {entry['mode']}, the model was not asked for {entry['by_cues']} of "
                f"{entry['n']} documents: the task's cues wrote those rows. Its figures are not "
                "the model's."
            )
