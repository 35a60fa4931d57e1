"""class.html, and a page of each learner's work. They have no script, and show answers as text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from statistics import median
from urllib.parse import quote

from ...plumbing.ledger import Ledger
from ...report.page.assembly import Section, write_still_page
from ...report.page.markup import Content, Html, badge, bar, el, grid, joined, name, with_code
from ...report.table import plural
from ..fixed_questions import FixedQuestion, MultipleChoice
from ..kinds import Edit, Exercise
from ..work import file_stem
from .classroom import Classroom, ExerciseResults
from .grading import Graded, Mark
from .learners import Learner
from .points import tidy

_BANDS = 10
_MISTAKES_SHOWN = 6
_MISTAKE_LENGTH = 200
_OPEN_QUESTIONS = 5
_OPEN_ANSWERS = 10


def write_class_page(path: Path, classroom: Classroom, upload: str) -> None:
    """`upload` says what has become of upload.csv."""
    title = classroom.assignment.title or "Valid and wrong"
    written = [each for each in classroom.by_exercise if each.exercise.by_hand]
    parts = (
        ("flagged", "Flagged", _flagged(classroom.learners)),
        ("ungraded", "Not graded", _ungraded(classroom.learners)),
        ("marks", "Marks", _marks(classroom)),
        ("missed", "Most missed", _missed(classroom.most_missed)),
        ("written", "Written answers", [_written(each) for each in written] or "None are set."),
        ("everyone", "Everyone with a mark", _everyone(classroom)),
    )
    top = Section("class", "The class", _summary(title, classroom, upload))
    rest = (Section(at, heading, (el("h2", heading), content)) for at, heading, content in parts)
    write_still_page(path, title, [top, *rest])


def work_page(learner: Learner) -> str:
    """Its path, from class.html."""
    return f"work/work-{file_stem(learner.id)}.html"


def write_work_page(out: Path, learner: Learner, graded: Graded, ledger: Ledger) -> None:
    """Every question as this learner was asked it, with the answer and its mark."""
    title = learner.title
    file = learner.chosen.label if learner.chosen else "no file"
    top = (
        el("p", el("a", "← The class", href="../class.html#everyone")),
        el("h1", name(title)),
        el("p", _total(graded), el("small", name(file))),
        [el("p.notice", _prose(each)) for each in (*learner.flags, learner.reason) if each],
        [_answered(mark) for mark in graded.marks],
    )
    write_still_page(out / work_page(learner), title, [Section("work", "The work", top)], ledger)


def _summary(title: str, classroom: Classroom, upload: str) -> Content:
    statuses = Counter(each.status for each in classroom.learners)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    waiting = classroom.left_to_mark().total()
    flagged = sum(bool(each.flags) and not each.is_checked for each in classroom.learners)
    ungraded = len(classroom.learners) - statuses["graded"] - statuses["excused"]
    steps: list[Content] = []
    if waiting:
        link = el("a", plural(waiting, "answer"), href="#written")
        steps.append(["Mark ", link, with_code(" in `marking.csv`, then grade again.")])
    if flagged:
        steps.append(
            ["Look into ", el("a", plural(flagged, "flagged learner"), href="#flagged"), "."]
        )
    if ungraded:
        steps.append(
            ["Follow up the ", el("a", f"{ungraded:,} with no mark", href="#ungraded"), "."]
        )
    return [
        el("h1", name(title)),
        el("p", f"{counts or 'Nobody has handed anything in'}."),
        [el("p.notice", _prose(each)) for each in (*classroom.notices, *classroom.regrades)],
        el("h3", "Left to do"),
        _listed(steps) if steps else el("p", "Nothing."),
        el("p", upload) if upload else None,
    ]


def _marks(classroom: Classroom) -> Content:
    counted = classroom.counted.values()
    if not counted:
        return el("p", "There are none yet.")
    shares = [each.so_far / each.assignment.out_of for each in counted]
    bands = Counter(min(int(share * _BANDS + 1e-9), _BANDS - 1) for share in shares)
    rows = []
    for band in reversed(range(_BANDS)):
        top = 100 if band == _BANDS - 1 else band * 10 + 9
        share = bands[band] / max(bands.values())
        rows.append((f"{band * 10} to {top}%", f"{bands[band]:,}", bar(share, "correct")))
    unfinished = sum(each.total is None for each in counted)
    caveat = f"For {plural(unfinished, 'learner')} this is the mark so far, so it can only rise."
    ends = f"the lowest {min(shares):.0%} and the highest {max(shares):.0%}"
    return [
        el("p", f"The median is {median(shares):.0%}, {ends}."),
        el("p.notice", caveat) if unfinished else None,
        grid("spread", ("Mark", "Learners", ""), rows),
    ]


@cache
def _heading(exercise: Exercise) -> Html:
    """With the name, which decisions.csv and marking.csv use."""
    about = [exercise.name] if exercise.title else []
    if exercise.episode:
        about.append(f"episode {exercise.episode}")
    title = name(exercise.title or exercise.name)
    return el("h3", title, el("small", ", ".join(about)), id=f"q-{exercise.name}")


def _missed(results: Sequence[ExerciseResults]) -> Content:
    missed = [_missed_question(each) for each in results if each.count(False)]
    rest = missed[_OPEN_QUESTIONS:]
    more = el("details", el("summary", plural(len(rest), "more question")), rest)
    return [missed[:_OPEN_QUESTIONS] or el("p", "No answer was wrong."), more if rest else None]


def _missed_question(results: ExerciseResults) -> Content:
    exercise = results.exercise
    wrong = {learner: mark for learner, mark in results.marks.items() if mark.is_right is False}
    answered = len(wrong) + results.count(True)
    asides = {"gave no answer": results.count(None), "took a hint": results.hinted}
    said = Counter(mistake for mark in wrong.values() for mistake in sorted({*mark.mistakes}))
    mistakes = [
        el("li", el("b", f"{count:,}"), name(mistake[:_MISTAKE_LENGTH].replace("\n", " + ")))
        for mistake, count in said.most_common(_MISTAKES_SHOWN)
    ]
    if isinstance(exercise, FixedQuestion):
        choices = exercise.choices if isinstance(exercise, MultipleChoice) else ()
        right = " or ".join((exercise.answer, *exercise.also_right)).replace("\n", " + ")
        asked = [_text(exercise.ask), _listed(map(name, choices)), el("p", "Right: ", name(right))]
    else:
        learner, mark = next(iter(wrong.items()))
        whose = el("small", "Each learner has their own. This one was for ", _link(learner), ".")
        asked = [_text(mark.question), whose]
    counts = (
        el("p", el("b", f"{len(wrong):,} of {answered:,} wrong")),
        bar(len(wrong) / answered, "silent"),
        el("small", "; ".join(f"{count:,} {what}" for what, count in asides.items() if count)),
        el("ul.counted", mistakes),
    )
    return _beside(exercise, joined(asked), joined(counts))


def _written(results: ExerciseResults) -> Content:
    # Those that wait come first.
    marks = sorted(results.marks.items(), key=lambda pair: pair[1].points is not None)
    answers = [
        el(
            "div.answer",
            el("p", _link(learner, mark.exercise.name), ": ", mark.score),
            _answer(mark),
        )
        for learner, mark in marks
        if mark.answer
    ]
    shown = 0 if isinstance(results.exercise, Edit) else _OPEN_ANSWERS
    rest = answers[shown:]
    label = plural(len(rest), "more answer" if shown else "answer")
    more = el("details", el("summary", label), rest) if rest else None
    given = [answers[:shown], more] if answers else el("p", "Nobody answered.")
    return _beside(results.exercise, _asked_by_hand(results.exercise), joined(given))


@cache
def _asked_by_hand(exercise: Exercise) -> Html:
    if not exercise.rubric:
        return _text(exercise.ask)
    lines = _listed(map(name, exercise.rubric.splitlines()))
    return joined(
        _text(exercise.ask), el("small", f"Rubric, out of {tidy(exercise.marks)}:"), lines
    )


def _answered(mark: Mark) -> Html:
    exercise = mark.exercise
    asked = _asked_by_hand(exercise) if exercise.by_hand else _text(mark.question)
    if mark.answer is None:
        return _beside(exercise, asked, _verdict("unjudged", f"Not answered: {mark.score}"))
    tone = {True: "correct", False: "silent", None: "unjudged"}[mark.is_right]
    comment = _text(f"Your comment: {mark.comment}") if mark.comment else ""
    said = _verdict(tone, mark.score) + _answer(mark) + _text(mark.remark) + comment
    return _beside(exercise, asked, Html(said))


@cache
def _verdict(tone: str, words: str) -> Html:
    return el("p", badge(tone, words))


# These three are called for every answer in the class, so they write their own tags.
def _beside(exercise: Exercise, question: Html, answers: Html) -> Html:
    asked = f'<div class="asked">{_heading(exercise)}{question}</div>'
    return Html(f'<article class="question">{asked}<div>{answers}</div></article>')


def _answer(mark: Mark) -> Html:
    tag = "pre" if isinstance(mark.exercise, Edit) else "blockquote"
    return Html(f'<{tag} dir="auto">{joined((mark.answer or "").expandtabs(4))}</{tag}>')


@lru_cache(maxsize=64)  # Many of them are the same for everyone.
def _text(text: str) -> Html:
    """Text that was laid out for a terminal. Where a line is indented, columns have to line up."""
    tag = "pre" if "\n " in f"\n{text}" else "p"
    return Html(f'<{tag} class="lines">{joined(text)}</{tag}>' if text else "")


def _prose(text: str) -> Content:
    return el("bdi", with_code(text))


def _link(learner: Learner, exercise: str = "") -> Content:
    if not (learner.graded and learner.chosen):
        return name(learner.id or "unknown")
    anchor = f"#q-{quote(exercise)}" if exercise else ""
    return el("a", name(learner.id), href=quote(work_page(learner)) + anchor)


def _total(graded: Graded) -> Content:
    waiting = f"{len(graded.waiting)} to mark" if graded.waiting else ""
    return f"{graded.so_far} of {tidy(graded.assignment.out_of)}", el("small", waiting)


def _people(header: Sequence[str], rows: Mapping[Learner, Sequence[Content]]) -> Content:
    cells = [((_link(each), el("small", name(each.name))), *row) for each, row in rows.items()]
    return grid("people", ("Learner", *header), cells) if cells else el("p", "Nobody.")


def _flagged(learners: Sequence[Learner]) -> Content:
    rows = {
        each: ("checked" if each.is_checked else each.status, _listed(map(_prose, each.flags)))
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
        return _listed((_prose(reason), el("small", name(each.label))) for each, reason in files)

    ungraded = sorted((e for e in learners if e.status != "graded"), key=lambda e: e.status)
    return _people(("Status", "Why"), {each: (each.status, why(each)) for each in ungraded})


def _everyone(classroom: Classroom) -> Content:
    rows: dict[Learner, Sequence[Content]] = {}
    for learner, graded in classroom.counted.items():
        decided = [f"decided: {kind} {d.text}".strip() for kind, d in learner.decided.items()]
        rows[learner] = _total(graded), name("; ".join([*learner.remarks, *decided]))
    return _people(("Mark", "Remarks"), rows)


def _listed(items: Iterable[Content]) -> Content:
    return el("ul", (el("li", each) for each in items))
