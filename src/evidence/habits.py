"""What a task's labelled examples teach: how values are written, and which vetoes mislead."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from ..schema.fields import leaves
from ..schema.validator import identity
from ..tasks.task import Example, Task
from ..values.date_shapes import date_shapes
from ..values.locales import check_locale
from ..values.numbers import find_numbers
from ..values.page import Page
from .claims import Analysis
from .numbers import is_number, open_figure
from .printed import Conventions
from .profiles import Profiles
from .verdict import Habits, Inspection

_MOST_STUDIED = 200
_MOST_CHARACTERS = 400_000
_OFTEN = 0.03  # A veto that stops this share of a field's right labels does not apply to it.
_OFTEN_UNPRINTED = 0.2  # Being in the text at all is given up less readily.
_NEARLY_ALL = 0.9


def studied(examples: Sequence[Example]) -> Sequence[Example]:
    """An evenly spaced sample."""
    characters = sum(len(example.text) for example in examples)
    return examples[
        :: 1 + max((len(examples) - 1) // _MOST_STUDIED, characters // _MOST_CHARACTERS)
    ]


def conventions_of(task: Task, profiles: Profiles) -> Conventions:
    """The locale comes first, then a field's description, and then the examples."""
    locale = check_locale(task.locale)
    habits: dict[str, Counter[str]] = defaultdict(Counter)
    for example in studied(task.examples):
        for topic, habit in _habits_shown(example):
            habits[topic][habit] += 1
    usual = {
        topic: habit
        for topic, counts in habits.items()
        for habit, count in counts.items()
        if count >= _NEARLY_ALL * counts.total()
    }
    described = [order for order in ("dmy", "mdy") if any(order in p.says for p in profiles)]
    order = locale.order or (described[0] if len(described) == 1 else usual.get("order"))
    marks = {} if locale.decimal else {mark: usual[mark] for mark in ".," if mark in usual}
    return Conventions(replace(locale, order=order), marks)


def _habits_shown(example: Example) -> Iterator[tuple[str, str]]:
    """How each labelled figure and date is written: ("order", "dmy"), (".", "grouping")."""
    page, labels = Page(example.text), leaves(example.values).values()
    numbers = {abs(Decimal(str(each))) for each in labels if is_number(each)}
    for number in find_numbers(example.text):
        if figure := open_figure(number):
            mark, size = figure
            if (size in numbers) != (size.scaleb(-3) in numbers):
                yield mark, "grouping" if size in numbers else "decimal"
    days = {each[:10] for each in labels if isinstance(each, str)}
    for shape in date_shapes(page):
        fits = [order for order, day in shape.readings.items() if day.isoformat() in days]
        if shape.mark and fits in (["dmy"], ["mdy"]):
            yield "order", fits[0]


def habits_of(task: Task, profiles: Profiles, conventions: Conventions) -> Habits:
    """Holds each example's right labels against its text, and counts the doubts that arise."""
    seen: Counter[str] = Counter()
    stated: Counter[str] = Counter()
    located: Counter[str] = Counter()
    fired: Counter[tuple[str, str, str]] = Counter()
    for example in studied(task.examples):
        analysis = Analysis(example.text, profiles, conventions)
        findings = Inspection(analysis, Habits(), example.values).findings().values()
        if not example.picked:  # Only a fair sample shows how often a veto stops a right label.
            # A list counts once, since one stopped row stops its document.
            seen.update({finding.owner for finding in findings})
            fired.update({(f.owner, d.reason, d.variety) for f in findings for d in f.doubts})
        for finding in findings:
            if finding.reason in ("supported", "implied") and not finding.is_list:
                stated[finding.owner] += 1
                whole = all(d.reason != "fragment" or d.variety for d in finding.doubts)
                located[finding.owner] += finding.reason == "supported" and whole
    return Habits(
        copies={path: 2 * located[path] >= count for path, count in stated.items()},
        always_printed=frozenset(
            path
            for path, count in stated.items()
            if count >= 5 and located[path] >= _NEARLY_ALL * count
        ),
        waived=frozenset(
            key for key, count in fired.items() if _misleads(key[1], count, seen[key[0]])
        ),
        shown=frozenset(
            (profiles.at(path).path, identity(value))
            for example in task.examples
            for path, value in leaves(example.values).items()
        ),
    )


def _misleads(reason: str, fired: int, seen: int) -> bool:
    """Once may be a slip in a label, unless there are very few examples."""
    share = _OFTEN_UNPRINTED if reason == "not_in_text" else _OFTEN
    return fired >= share * seen and (fired > 1 or seen <= 4)
