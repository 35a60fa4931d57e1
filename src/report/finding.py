"""Says in words what a run found, and what its figures must not be taken for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from ..analysis.selection import ScoredRun
from ..records import MIXED_TIMES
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
    lead = lead_pair(entries)
    if lead:
        first, second, test = lead
        became = test["moves"]["loud"]
        loud = sum(became.values())
        if loud:
            size = next(entry["n"] for entry in entries if entry["mode"] == first)
            where = "" if test["n"] == size else f" on the {test['n']:,} documents that were paired"
            return (
                f"{first.capitalize()} mode failed loudly {plural(loud, 'time')}{where}. "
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
        if mode != "rules"  # It reads by itself, and gains nothing from the model's values.
        and test["significant"]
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
    """Modes may have different documents, so each pair is judged on those that it shares."""
    # The cues' own score says nothing of how to ask a model.
    asking = {e["mode"]: e for e in entries if e["against"] and e["mode"] != "rules"}
    if len(asking) < 3 or not all(entry["complete"] for entry in entries):
        return ""
    for entry in sorted(asking.values(), key=lambda entry: -entry["labelled"]):
        tests = {mode: test for mode, test in entry["against"].items() if mode in asking}
        is_unbeaten = all(test["difference"] >= 0 for test in tests.values())
        if entry["exact"] and is_unbeaten and len(tests) == len(asking) - 1:
            break
    else:
        return ""
    which = "mode" if len(asking) == len(entries) else "mode that asks the model"
    count = "{hits} of {of}".format(**entry["counts"]["exact"])
    said = f"No {which} is correct more often than {mode_name(entry)} ({count})"
    if not _have_same_documents(list(asking.values())):
        said += ", on the documents that both answered"
    close = [mode for mode, test in tests.items() if not test["significant"]]
    if close:
        return f"{said}. Within chance of it: {listed(close)}."
    return f"{said}. Its lead over each of the others is beyond chance."


def _have_same_documents(entries: Sequence[Entry]) -> bool:
    return all(
        first["n"] == second["n"]
        and first["against"].get(second["mode"], {"n": 0})["n"] == first["labelled"]
        for first, second in combinations(entries, 2)
    )


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def caveats(scored: ScoredRun, entries: Sequence[Entry]) -> Iterator[str]:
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
    tested = [entry for entry in testable if entry["against"]]
    if not _have_same_documents(tested):
        by_size = defaultdict(list)
        for entry in tested:
            by_size[entry["n"]].append(entry["mode"])
        largest, *smaller = sorted(by_size, reverse=True)
        sizes = [f"{largest} in {listed(by_size[largest])}"]
        sizes += [f"{n} in {listed(by_size[n]) if smaller[1:] else 'the others'}" for n in smaller]
        yield (
            f"The modes did not all answer the same documents ({'; '.join(sizes)}), so their "
            "counts and shares cannot be compared. Each test uses only the documents that a pair "
            f"shares. --limit {min(by_size)} scores every mode on one sample."
        )
    if scored.run.manifest and MIXED_TIMES in scored.run.manifest.notices:
        yield f"{MIXED_TIMES} Do not compare the modes' times."
    has_rivals = "grounded" in scored.modes and set(scored.modes) - {"grounded", "rules"}
    if has_rivals and scored.task.grounded_examples:
        yield "grounded is also shown worked examples that the other modes are not."
    for entry in entries:
        if entry["by_cues"]:
            yield (
                f"In {entry['mode']}, the model was not asked for {entry['by_cues']} of "
                f"{entry['n']} documents: the task's cues wrote those rows. Its figures are not "
                "the model's."
            )
