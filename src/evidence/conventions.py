"""What a task's labelled examples teach about how its documents write values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from ..schema.fields import leaves
from ..schema.validator import identity
from ..tasks.examples import as_corrected
from ..tasks.task import Example, Task
from ..values.date_shapes import date_shapes
from ..values.folded_text import FoldedText
from ..values.locales import check_locale
from ..values.numbers import find_numbers
from .choice_words import ChoiceWords, NamedChoices
from .labels import Analysis
from .lines import OtherLine, UsualLines
from .numbers import is_number, open_figure
from .places import Answer, LocatedValue
from .printed import Notation
from .profiles import Profile, Profiles
from .tokens import Tokens

# However many examples a task has, no more than this is studied.
_MOST_STUDIED, _MOST_CHARACTERS = 200, 400_000
_FEWEST_TO_GENERALISE = 3
_NEARLY_ALL = 0.9
_MARGIN_IN_YEARS = 2


class _Habits(NamedTuple):
    """What the examples show of one field."""

    printed: Sequence[bool] = ()  # For each label, whether its own text prints it.
    lines: UsualLines | None = None
    words: ChoiceWords | None = None


_NO_HABITS = _Habits()


class LearnedConventions:
    """Each thing is worked out when it is first needed."""

    def __init__(self, task: Task, profiles: Profiles) -> None:
        self._task, self._profiles = task, profiles
        self._studied = _evenly_spaced(as_corrected(task).examples)

    @cached_property
    def notation(self) -> Notation:
        """The locale comes first, then a field's description, and then the examples."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for example in self._studied:
            for topic, style in _styles_in(example):
                counts[topic][style] += 1
        usual = {}
        for topic, styles in counts.items():
            style, count = styles.most_common(1)[0]
            if count >= _NEARLY_ALL * styles.total():
                usual[topic] = style
        locale = check_locale(self._task.locale)
        described = {"dmy", "mdy"} & {each for p in self._profiles for each in p.says}
        order = described.pop() if len(described) == 1 else usual.get("order")
        marks = {} if locale.decimal else {mark: usual[mark] for mark in ".," if mark in usual}
        return Notation(replace(locale, order=locale.order or order), marks, self._years())

    def _years(self) -> dict[str, range]:
        """The years that each field's labels span, if they leave no doubt about a century."""
        seen = defaultdict(list)
        for profile, value in self._labels(self._studied):
            if profile.kind == "date" and str(value)[:4].isdecimal():
                seen[profile.path].append(int(str(value)[:4]))
            elif type(value) is int and 1800 <= value < 2200:
                seen[profile.path].append(value)
        return {
            path: range(min(years) - _MARGIN_IN_YEARS, max(years) + _MARGIN_IN_YEARS + 1)
            for path, years in seen.items()
            if len(years) >= _FEWEST_TO_GENERALISE
        }

    def copies(self, profile: Profile) -> bool | None:
        """Whether the examples mostly print this field's values. None if they do not say."""
        printed = self._habits.get(profile, _NO_HABITS).printed
        return 2 * sum(printed) >= len(printed) if printed else None

    def always_prints(self, profile: Profile) -> bool:
        if profile.kind == "choice":
            return False  # It may be given in other words: see `named`.
        printed = self._habits.get(profile, _NO_HABITS).printed
        return len(printed) >= _FEWEST_TO_GENERALISE and sum(printed) >= _NEARLY_ALL * len(printed)

    def is_in_an_example(self, profile: Profile, value: Any) -> bool:
        return (profile, identity(value)) in self._every_label

    def usual_line(self, located: LocatedValue) -> OtherLine | None:
        """Where the examples would have this field, if that is not where its value stands."""
        lines = self._habits.get(located.profile, _NO_HABITS).lines
        return lines.instead_of(located) if lines else None

    def named(
        self, analysis: Analysis, profile: Profile, taken: Sequence[Any] = ()
    ) -> NamedChoices:
        words = self._habits.get(profile, _NO_HABITS).words
        return words.named(analysis.doc, taken) if words else NamedChoices()

    @cached_property
    def _habits(self) -> dict[Profile, _Habits]:
        labels: defaultdict[Profile, list[LocatedValue]] = defaultdict(list)
        texts = []
        for example in self._studied:
            analysis = Analysis(example.text, self._profiles, self.notation)
            texts.append(analysis.doc)
            for located in Answer(analysis, leaves(example.values)).located.values():
                labels[located.profile].append(located)
        return {profile: _habits_of(profile, own, texts) for profile, own in labels.items()}

    @cached_property
    def _every_label(self) -> set[tuple[Profile, Any]]:
        return {(profile, identity(value)) for profile, value in self._labels(self._task.examples)}

    def _labels(self, examples: Sequence[Example]) -> Iterator[tuple[Profile, Any]]:
        for example in examples:
            for path, value in leaves(example.values).items():
                yield self._profiles.at(path), value


def _habits_of(profile: Profile, labels: list[LocatedValue], texts: list[Tokens]) -> _Habits:
    habits = _Habits([_is_printed(label) for label in labels])
    if profile.settings.judgement:
        return habits
    if profile.kind != "choice":
        once_a_text = len({label.analysis.doc for label in labels}) == len(labels)
        has_one_line = once_a_text and not profile.repeats
        return habits._replace(lines=UsualLines(labels)) if has_one_line else habits
    if profile.settings.has_cues:
        return habits  # The task file's own words decide.
    values: dict[Tokens, list[Any]] = {text: [] for text in texts}
    for label in labels:
        values[label.analysis.doc].append(label.value)
    return habits._replace(words=ChoiceWords(profile, list(values.items())))


def _evenly_spaced(examples: Sequence[Example]) -> Sequence[Example]:
    characters = sum(len(example.text) for example in examples)
    skipped = max((len(examples) - 1) // _MOST_STUDIED, characters // _MOST_CHARACTERS)
    return examples[:: skipped + 1]


def _styles_in(example: Example) -> Iterator[tuple[str, str]]:
    """How each labelled figure and date is written: ("order", "dmy"), (".", "grouping")."""
    labels = leaves(example.values).values()
    numbers = {abs(Decimal(str(each))) for each in labels if is_number(each)}
    for number in find_numbers(example.text):
        if figure := open_figure(number):
            mark, size = figure
            if (size in numbers) != (size.scaleb(-3) in numbers):
                yield mark, "grouping" if size in numbers else "decimal"
    days = {each[2:10] for each in labels if isinstance(each, str)}  # Without their centuries.
    for shape in date_shapes(FoldedText(example.text)):
        fits = [order for order, day in shape.readings.items() if f"{day:%y-%m-%d}" in days]
        if shape.mark and fits in (["dmy"], ["mdy"]):
            yield "order", fits[0]


def _is_printed(located: LocatedValue) -> bool:
    """The "en" in "Often" is there by chance, while the "20418" in "HJ-20418" is printed."""
    doc = located.analysis.doc
    for start, end, flaw, _ in located.likeliest():
        if flaw is None or flaw.reason != "fragment":
            return True
        if isinstance(located.value, str) and doc.span(doc.tokens(start, end)) == (start, end):
            return True
    return False
