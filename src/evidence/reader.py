"""The way in: what a text offers for a task's fields, and whether it supports given values."""

from collections import Counter
from typing import Any

from ..errors import InputError
from ..tasks.contract import is_valid
from ..tasks.fields import assemble, field_at, leaves, whole
from ..tasks.task import Task
from ..tasks.validator import identity, violations
from ..values.locales import check_locale
from .checks import check_null, check_value
from .claims import Finding
from .cues import compile_cues
from .findings import findings_of
from .offers import best_value, offer_of
from .profiles import Profile, profiles_of
from .reasons import PASSING
from .results import Candidate, Check, NoCandidate, Offer, Span, Verification
from .scan import Scan

__all__ = ["Candidate", "Check", "NoCandidate", "Offer", "Reader", "Span", "Verification"]


class Reader:
    """Compiles a task's cues once, then reads any number of documents. It never sees a label."""

    def __init__(self, task: Task) -> None:
        check_locale(task.locale)
        self._task, self._whole = task, whole(task.schema)
        self._profiles = {profile.field.path: profile for profile in profiles_of(task)}
        self._fields = [profile.field for profile in self._profiles.values()]
        self._book, self._seekers = compile_cues(list(self._profiles.values()))
        self._shown = {
            (profile.field.path, identity(value))
            for example in task.examples
            for path, value in leaves(example.values).items()
            if (profile := self._profile_at(path)) and profile.field.enum is None
        }

    def offers(self, text: str) -> dict[str, Offer]:
        """For each field in the schema's order, what the evidence cannot rule out."""
        scan, found = self._read(text)
        return {p.field.path: offer_of(scan, p, found[p.field.path]) for p in self._single()}

    def rules(self, text: str) -> Any:
        """The best supported value of each field. Raises NoCandidate rather than invent one."""
        _, found = self._read(text)
        return self.assembled(
            {p.field.path: best_value(p, found[p.field.path]) for p in self._single()}
        )

    def assembled(self, values: dict[str, Any]) -> Any:
        """The object that has these values by path, where None is absent."""
        return assemble(self._whole, values)

    def verify(self, text: str, values: object) -> Verification:
        """`failed` if `values` break the schema, `accept` if every field passes, else `review`."""
        if not isinstance(values, dict):
            return Verification("failed", dict.fromkeys(self._profiles, Check("not_an_object")))
        scan, found = self._read(text)
        given = leaves(values)
        broken = {} if is_valid(self._task, values) else self._breaches(values, given)
        checks = {}
        for path, value in given.items():
            if path not in broken and (profile := self._profile_at(path)):
                checks[path] = self._check(scan, profile, found[profile.field.path], value)
            elif path not in broken:
                checks[path] = self._check_container(scan, found, path, value)
        if not self._profiles.keys() >= checks.keys():
            self._doubt_repeats(found, given, checks)
        for path, profile in self._profiles.items():
            # Leaving out an optional key says the same as null.
            if path not in given and not profile.repeats and not _is_under(path, given, broken):
                checks[path] = self._check(scan, profile, found[path], None)
        if broken:
            return Verification("failed", checks | broken)
        passed = all(check.reason in PASSING for check in checks.values())
        return Verification("accept" if passed else "review", checks)

    def _read(self, text: str) -> tuple[Scan, dict[str, Finding]]:
        scan = Scan(text, self._book, self._task.locale)
        return scan, findings_of(scan, self._seekers)

    def _single(self) -> list[Profile]:
        for path, profile in self._profiles.items():
            if profile.repeats:
                raise InputError(f"{path} is in an array, which modes grounded and rules refuse")
        return list(self._profiles.values())

    def _profile_at(self, path: str) -> Profile | None:
        if path in self._profiles:
            return self._profiles[path]
        field = field_at(self._fields, path)
        return self._profiles[field.path] if field else None

    def _check(self, scan: Scan, profile: Profile, finding: Finding, value: Any) -> Check:
        if profile.settings.judgement:
            return Check("unchecked")
        if value is None or isinstance(value, list | dict):
            return Check("unconfirmed") if value else check_null(scan, finding)
        check = check_value(scan, finding, value, repeats=profile.repeats)
        if check.reason == "not_in_text" and (profile.field.path, identity(value)) in self._shown:
            return Check("from_example", check.evidence)
        return check

    def _doubt_repeats(
        self, found: dict[str, Finding], given: dict[str, Any], checks: dict[str, Check]
    ) -> None:
        """An array may hold a value only as often as the text prints it."""
        uses: Counter[tuple[str, Any]] = Counter()
        for path, check in checks.items():
            profile = self._profile_at(path)
            if profile and profile.repeats and check.reason == "supported":
                key = profile.field.path, given[path]
                uses[key] += 1
                if uses[key] > max(1, len(found[profile.field.path].stating(given[path]))):
                    checks[path] = Check("unconfirmed", check.evidence)

    def _check_container(
        self, scan: Scan, found: dict[str, Finding], path: str, value: Any
    ) -> Check:
        """A null or empty container says that all it could hold is absent."""
        inner = [p for name, p in self._profiles.items() if name.startswith(f"{path}.")]
        if not inner or value not in (None, [], {}):
            return Check("unconfirmed")
        checks = [self._check(scan, p, found[p.field.path], None) for p in inner]
        check = next((check for check in checks if check.reason not in PASSING), checks[0])
        several = value == [] and check.reason == "rival_values"  # In a list they are no rivals.
        return Check("missed_value", check.evidence) if several else check

    def _breaches(self, values: dict[str, Any], given: dict[str, Any]) -> dict[str, Check]:
        found = {
            breach.path: Check("missing_key" if breach.keyword == "required" else "breaks_schema")
            for breach in violations(self._task.schema, values)
        }
        # Only r4's checker is stricter than its schema: it takes no 1.0 for an integer.
        return found or {p: Check("breaks_schema") for p, v in given.items() if type(v) is float}


def _is_under(path: str, *containers: dict[str, Any]) -> bool:
    steps = path.split(".")
    outer = (".".join(steps[:size]) for size in range(1, len(steps) + 1))
    return any(name in container for name in outer for container in containers)
