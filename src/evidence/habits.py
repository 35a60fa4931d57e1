"""What a task's labelled examples teach: how values are written, and which vetoes mislead."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from ..tasks.fields import leaves
from ..tasks.task import Example, Task
from ..tasks.validator import identity
from ..values.date_shapes import date_shapes
from ..values.locales import check_locale
from .claims import Analysis
from .findings import Habits, Inspection
from .printed import Conventions, Printed, open_mark
from .profiles import Profiles
from .sheet import Sheet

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
    marks: Counter[tuple[str, bool]] = Counter()  # By a mark, and whether it parts thousands.
    orders: Counter[str] = Counter()
    for example in studied(task.examples):
        sheet, labels = Sheet(example.text), list(leaves(example.values).values())
        numbers = {abs(Decimal(str(each))) for each in labels if type(each) in (int, float)}
        for number in Printed(sheet, Conventions(locale)).numbers:
            if len(chosen := numbers.intersection(number.bare)) != 1:
                continue
            if mark := open_mark(number):
                marks[mark, max(number.bare) in chosen] += 1
            elif number.decimals and (mark := number.text[-number.decimals - 1]) in ".,":
                marks.update([(mark, False), ("," if mark == "." else ".", True)])
        days = {each[:10] for each in labels if isinstance(each, str)}
        for shape in date_shapes(sheet.page):
            fits = [order for order, day in shape.readings.items() if day.isoformat() in days]
            if shape.mark and len(fits) == 1 and fits != ["ymd"]:
                orders.update(fits)
    described = [order for order in ("dmy", "mdy") if any(p.says(order) for p in profiles)]
    shown = [order for order in orders if orders[order] >= _NEARLY_ALL * orders.total()]
    said = described if len(described) == 1 else shown
    grouping, decimal = (
        "".join(m for m in ".," if marks[m, way] > _NEARLY_ALL * (marks[m, True] + marks[m, False]))
        for way in (True, False)
    )
    return Conventions(
        replace(locale, order=locale.order or next(iter(said), None)), grouping, decimal
    )


def habits_of(task: Task, profiles: Profiles, conventions: Conventions) -> Habits:
    """Holds each example's right labels against its text, and counts the doubts that arise."""
    seen: Counter[str] = Counter()
    stated: Counter[str] = Counter()
    located: Counter[str] = Counter()
    fired: Counter[tuple[str, str, str]] = Counter()
    for example in studied(task.examples):
        analysis = Analysis(example.text, profiles, conventions)
        findings = Inspection(analysis, profiles, Habits(), example.values).findings().values()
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
