"""`Reader`, the package's entry point: checks values against a text, or finds them in it."""

from collections import deque
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..schema.fields import leaves, whole
from ..schema.validator import violations
from ..tasks.contract import is_valid
from ..tasks.examples import Variants
from ..tasks.task import Task
from ..values.locales import check_locale
from . import rules, vetoes
from .choice_words import NamedChoices
from .conventions import LearnedConventions
from .inspection import Inspection
from .labels import Analysis, Tie
from .places import Answer, locate
from .profiles import Profile, Profiles, is_currency_code
from .results import FieldVerdict, Span, Support, Verification
from .rules import Mentioned, mentioned
from .unexplained import UnexplainedText
from .verdict import verdict

_TEXTS_KEPT = 8
_recent: deque[tuple[Task, "Reader"]] = deque(maxlen=8)


class Reader:
    """Reads any number of documents for one task, from any number of threads.

    The only labels that it sees are those of the task's examples.
    """

    def __init__(self, task: Task) -> None:
        check_locale(task.locale)
        self._task, self._profiles, self._whole = task, Profiles(task), whole(task.schema)
        self._conventions = LearnedConventions(task, self._profiles)
        self._cued = [p for p in self._profiles if p.settings.has_cues and not p.repeats]
        self._analysis = lru_cache(_TEXTS_KEPT)(self._analyse)
        self._unexplained = lru_cache(_TEXTS_KEPT)(UnexplainedText)
        # A long list may hold one value in every row.
        self._located = lru_cache(typed=True)(self._locate)

    def verify(
        self,
        text: str,
        values: object,
        support: Mapping[str, Support] | None = None,
        threshold: float | None = 0.9,
    ) -> Verification:
        """Checks {"total": 5} against "Total: 5.00", and gives accept with `total` supported.

        `support` has what two readings say of each leaf and each list. None means no model.
        """
        wanted = list if "array" in self._whole.types else dict
        if not isinstance(values, wanted):
            return Verification(
                "failed", {p.path: FieldVerdict("not_an_object") for p in self._profiles}
            )
        analysis = self._analysis(text)
        if analysis.doc.is_empty():
            return Verification("failed", {p.path: FieldVerdict("no_text") for p in self._profiles})
        unexplained = self._unexplained(analysis) if support is None else None
        findings = Inspection(analysis, self._conventions, values, unexplained).findings()
        return verdict(analysis.doc, findings, self._breaches(values), support, threshold)

    def copies(self, path: str) -> bool | None:
        """Whether the examples mostly print this field's values. None if they do not say."""
        return self._conventions.copies(self._profiles.at(path))

    def locate(self, text: str, path: str, value: object) -> list[Span]:
        """Where the text prints this value for this field."""
        if isinstance(value, list | dict):
            return []
        return self._located(text, self._profiles.at(path), value)

    def usual_line(self, text: str, path: str, value: object) -> tuple[str, float] | None:
        """If the examples would have this field elsewhere: that line, and the odds on it."""
        analysis = self._analysis(text)
        located = Answer(analysis, {path: value}).located.get(path)
        line = self._conventions.usual_line(located) if located else None
        return (analysis.doc.quote(*line.span).text, line.odds) if line else None

    def printed(self, text: str, path: str) -> list[tuple[str, Any]]:
        """The values of this field's kind, as printed and as JSON. Free text has none."""
        return self._analysis(text).printed.values(self._profiles.at(path))

    def mentioned(self, text: str, path: str) -> list[Mentioned]:
        """Each place that prints something which this field could hold."""
        return list(mentioned(self._analysis(text), self._profiles.at(path)))

    def normalises(self, path: str) -> bool:
        """Whether this field's values are written in a form of their own, and not as printed."""
        profile = self._profiles.at(path)
        return profile.has_form and profile.kind not in ("identifier", "text")

    def narrowed(self, text: str) -> dict[str, list[Any]]:
        """The values that the task file's cues leave, for the fields where they rule any out.

        None is among them where the field may be null. A list is empty if nothing is left.
        """
        found = {}
        for profile in self._cued:
            left = rules.possible(self._analysis(text), profile)
            if left is not None:
                found[profile.path] = [*left, None] if profile.field.dispensable else left
        return found

    def rules_out(self, text: str, path: str, value: object) -> bool:
        """Whether the task file's cues give the value another role wherever it is printed.

        This is for codes and names, since `narrowed` cannot list all that a text offers of them.
        """
        if self._profiles.at(path) not in self._cued:
            return False
        answer = Answer(self._analysis(text), {path: value})
        located = answer.located.get(path)
        if not located or not located.places:
            return False
        doubts = (vetoes.of_place(answer, located, place) for place in located.likeliest())
        return all(any(doubt.reason == "wrong_role" for doubt in each) for each in doubts)

    def must_be_printed(self, path: str) -> bool:
        """Whether a value of this field is wrong unless the text prints it, as a currency is."""
        profile = self._profiles.at(path)
        if profile.settings.judgement:
            return False
        if profile.kind == "currency":  # A choice such as "other" is never printed.
            return all(is_currency_code(str(choice).upper()) for choice in profile.choices)
        return profile.is_literal or self._conventions.always_prints(profile)

    def named(self, text: str, path: str, taken: Sequence[Any] = ()) -> NamedChoices:
        """What the text's words say of this field's choices, as far as the examples bear it out."""
        return self._conventions.named(self._analysis(text), self._profiles.at(path), taken)

    def cued(self, text: str, path: str) -> list[Any]:
        """The values that stand under this field's label or one of its cues."""
        claims = self._analysis(text).claims(self._profiles.at(path), Tie.CUED)
        return [value for claim in claims for value in claim.value.readings]

    def stated(self, text: str, path: str) -> list[Any]:
        """The distinct values that speak against a null in this field."""
        claims = vetoes.stated(self._analysis(text), self._profiles.at(path))
        return list(dict.fromkeys(value for claim in claims for value in claim.value.readings))

    def rules(self, text: str) -> Any:
        """The values that code alone finds. They break the schema if a needed one is not found."""
        return rules.extract(self._analysis(text), self._profiles, self._whole)

    def _locate(self, text: str, profile: Profile, value: object) -> list[Span]:
        analysis = self._analysis(text)
        places = locate(analysis, profile, value).places
        spans = sorted({place.span for place in places if place.holds_value})
        return [analysis.doc.quote(*span) for span in spans]

    def _analyse(self, text: str) -> Analysis:
        return Analysis(text, self._profiles, self._conventions.notation)

    def _breaches(self, values: object) -> dict[str, FieldVerdict]:
        if is_valid(self._task, values):
            return {}
        found = {
            breach.path: FieldVerdict(
                "missing_key" if breach.keyword == "required" else "breaks_schema"
            )
            for breach in violations(self._task.schema, values)
        }
        # Only r4's checker is stricter than its schema: it takes no 1.0 for an integer.
        floats = (path for path, value in leaves(values).items() if type(value) is float)
        return found or dict.fromkeys(floats, FieldVerdict("breaks_schema"))


class Readers:
    """For each text, a Reader that has not studied that text's own label."""

    def __init__(self, task: Task) -> None:
        self._variants = Variants(task)
        self._by_variant = {id(task): reader_for(task)}

    def for_text(self, text: str) -> Reader:
        variant = self._variants.for_text(text)
        if id(variant) not in self._by_variant:
            self._by_variant[id(variant)] = reader_for(variant)
        return self._by_variant[id(variant)]


def reader_for(task: Task) -> Reader:
    """The same Reader for each step of a run, so that the task's examples are studied once."""
    for known, reader in tuple(_recent):  # A copy, since another thread may add one.
        if known is task:
            return reader
    reader = Reader(task)
    _recent.append((task, reader))
    return reader
