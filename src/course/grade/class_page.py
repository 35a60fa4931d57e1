"""class.html: the class on one page. It has no script, and everything from a learner is text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median

from ...report.page.assembly import Section, write_still_page
from ...report.page.markup import Content, bar, el, grid, name, with_code
from ...report.table import plural
from .classroom import Classroom, Missed
from .learners import Learner
from .points import tidy

_BANDS = 10
_MISTAKES_SHOWN = 4
_OPEN_QUESTIONS = 5
_MISTAKE_LENGTH = 200


def write_class_page(path: Path, classroom: Classroom, upload: str) -> None:
    """`upload` says what has become of upload.csv."""
    title = classroom.assignment.title or "Valid and wrong"
    parts = (
        ("marks", "Marks", _spread(classroom)),
        ("missed", "Most missed", _missed(classroom)),
        ("flagged", "Flagged", _flagged(classroom.learners)),
        ("ungraded", "Not graded", _ungraded(classroom.learners)),
        ("everyone", "Everyone with a mark", _everyone(classroom)),
    )
    top = Section("class", "The class", _summary(title, classroom, upload))
    rest = (Section(at, heading, (el("h2", heading), content)) for at, heading, content in parts)
    write_still_page(path, title, [top, *rest])


def _summary(title: str, classroom: Classroom, upload: str) -> Content:
    statuses = Counter(each.status for each in classroom.learners)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    waiting = classroom.left_to_mark()
    flagged = sum(bool(each.flags) and not each.is_checked for each in classroom.learners)
    ungraded = len(classroom.learners) - statuses["graded"] - statuses["excused"]
    steps: list[Content] = []
    if waiting:
        names = [each.name for each in classroom.assignment.exercises]
        order = sorted(waiting, key=lambda each: names.index(each) if each in names else 0)
        parts = ", ".join(f"{each} {waiting[each]:,}" for each in order)
        answers = plural(waiting.total(), "answer")
        steps.append(with_code(f"Mark {answers} in `marking.csv`: {parts}."))
    if flagged:
        link = el("a", plural(flagged, "flagged learner"), href="#flagged")
        steps.append(["Look into ", link, "."])
    if ungraded:
        link = el("a", f"{ungraded:,} with no mark", href="#ungraded")
        steps.append(["Follow up the ", link, "."])
    return [
        el("h1", name(title)),
        el("p", f"{counts or 'Nobody has handed anything in'}."),
        [el("p.notice", _prose(each)) for each in classroom.notices],
        el("h3", "Left to do"),
        _listed(steps) if steps else el("p", "Nothing."),
        el("p", upload) if upload else None,
    ]


def _spread(classroom: Classroom) -> Content:
    if not (counted := classroom.counted.values()):
        return el("p", "There are none yet.")
    shares = [each.so_far / each.assignment.out_of for each in counted]
    bands = Counter(min(int(share * _BANDS + 1e-9), _BANDS - 1) for share in shares)
    rows = [
        (
            f"{band * 10} to {band * 10 + 9 + (band == _BANDS - 1)}%",
            f"{bands[band]:,}",
            bar(bands[band] / max(bands.values()), "correct"),
        )
        for band in reversed(range(_BANDS))
    ]
    unfinished = sum(each.total is None for each in counted)
    caveat = f"For {plural(unfinished, 'learner')} this is the mark so far, so it can only rise."
    return [
        el(
            "p",
            f"The median is {median(shares):.0%}, the lowest {min(shares):.0%} "
            f"and the highest {max(shares):.0%}.",
        ),
        el("p.notice", caveat) if unfinished else None,
        grid("spread", ("Mark", "Learners", ""), rows),
    ]


def _missed(classroom: Classroom) -> Content:
    rows = [_missed_row(each) for each in classroom.most_missed if each.wrong]
    header = ("Question", "Wrong", "What they said")
    first, rest = rows[:_OPEN_QUESTIONS], rows[_OPEN_QUESTIONS:]
    more = el("summary", plural(len(rest), "more question")), grid("missed", header, rest)
    return [
        grid("missed", header, first) if rows else el("p", "No answer was wrong."),
        el("details", more) if rest else None,
    ]


def _missed_row(row: Missed) -> Sequence[Content]:
    answered, episode = row.wrong + row.right, row.exercise.episode
    asides = {"gave no answer": row.unanswered, "took a hint": row.hinted}
    aside = "; ".join(f"{count:,} {what}" for what, count in asides.items() if count)
    commonest = sorted(row.mistakes.items(), key=lambda pair: (-pair[1], pair[0]))
    said = [
        el("li", el("b", f"{count:,}"), name(mistake[:_MISTAKE_LENGTH]))
        for mistake, count in commonest[:_MISTAKES_SHOWN]
    ]
    return (
        [name(row.exercise.name), el("small", f"Episode {episode}" if episode else "")],
        [f"{row.wrong:,} of {answered:,}", bar(row.wrong / answered, "silent"), el("small", aside)],
        el("ul.counted", said),
    )


def _prose(text: str) -> Content:
    return el("bdi", with_code(text))


def _people(header: Sequence[str], rows: Mapping[Learner, Sequence[Content]]) -> Content:
    def who(learner: Learner) -> Content:
        return name(learner.id or "unknown"), el("small", learner.name and name(learner.name))

    cells = [(who(learner), *row) for learner, row in rows.items()]
    return grid("people", ("Learner", *header), cells) if cells else el("p", "Nobody.")


def _flagged(learners: Sequence[Learner]) -> Content:
    rows = {
        each: ("checked" if each.is_checked else each.status, _listed(map(name, each.flags)))
        for each in sorted(learners, key=lambda each: each.is_checked)
        if each.flags
    }
    advice = with_code(
        "A flag proves nothing and changes no mark. "
        "Talk to the learners, then record `checked` or a mark in `decisions.csv`."
    )
    return el("p", advice) if rows else None, _people(("Status", "Why"), rows)


def _ungraded(learners: Sequence[Learner]) -> Content:
    def why(learner: Learner) -> Content:
        if learner.status not in ("broken", "duplicate"):
            return _prose(learner.reason)
        files = learner.set_aside.items()
        return _listed((_prose(reason), el("small", name(each.file))) for each, reason in files)

    ungraded = sorted((e for e in learners if e.status != "graded"), key=lambda e: e.status)
    return _people(("Status", "Why"), {each: (each.status, why(each)) for each in ungraded})


def _everyone(classroom: Classroom) -> Content:
    rows: dict[Learner, Sequence[Content]] = {}
    for learner, graded in classroom.counted.items():
        mark = f"{graded.so_far} of {tidy(graded.assignment.out_of)}"
        waiting = f"{len(graded.waiting)} to mark" if graded.waiting else ""
        decided = [f"decided: {kind} {d.text}".strip() for kind, d in learner.decided.items()]
        rows[learner] = [mark, el("small", waiting)], name("; ".join([*learner.remarks, *decided]))
    return _people(("Mark", "Remarks"), rows)


def _listed(items: Iterable[Content]) -> Content:
    return el("ul", (el("li", each) for each in items))
