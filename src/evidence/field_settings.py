"""Reads and checks a task file's [fields.PATH] table: a field's cues, synonyms and so on."""

from dataclasses import dataclass, field, fields
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.parsing import suggestion
from ..schema.fields import Field
from .phrases import words_of

STRING_KINDS = ("identifier", "organisation", "text", "time", "date", "currency", "number")


@dataclass(frozen=True)
class FieldSettings:
    cues: list[str] = field(default_factory=list)
    against: list[str] = field(default_factory=list)
    contains: list[str] = field(default_factory=list)
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    hints: dict[str, list[str]] = field(default_factory=dict)
    opposites: dict[str, str] = field(default_factory=dict)
    judgement: bool = False
    literal: bool = False
    needs_cue: bool = False
    kind: str | None = None
    role: str | None = None

    @property
    def has_cues(self) -> bool:
        listed = self.cues or self.against or self.contains or self.synonyms or self.hints
        return bool(listed or self.literal) and not self.judgement


def spelled(value: object) -> str:
    """An enum value or a boolean as a TOML key or a model writes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def choices_of(target: Field) -> tuple[Any, ...] | None:
    if target.enum is None and target.types == {"boolean"}:
        return (True, False)
    return target.enum and tuple(v for v in target.enum if not isinstance(v, dict | list))


def read_settings(target: Field, table: dict[str, Any]) -> FieldSettings:
    for key, value in table.items():
        if problem := _problem(target, key, value):
            raise InputError(f"[fields.{target.path}] {key}: {problem}")
    return FieldSettings(**table)


def _problem(target: Field, key: str, value: object) -> str | None:
    if key in ("cues", "against", "contains"):
        return _phrases_problem(value)
    if key in ("judgement", "literal", "needs_cue"):
        return None if isinstance(value, bool) else "must be true or false"
    if key == "role":
        return None if isinstance(value, str) else "must be the name of a role"
    if key == "kind":
        if "string" not in target.types:
            return "only a string field takes a kind; the schema gives the others theirs"
        return None if value in STRING_KINDS else f"must be one of {', '.join(STRING_KINDS)}"
    if key in ("synonyms", "hints", "opposites"):
        return _table_problem(target, key, value)
    return f"no such key; {suggestion(key, [known.name for known in fields(FieldSettings)])}"


def _phrases_problem(value: object) -> str | None:
    if not isinstance(value, list) or not all(isinstance(phrase, str) for phrase in value):
        return 'must be a list of words or phrases, such as ["amount due", "total"]'
    empty = [phrase for phrase in value if not words_of(phrase)]
    return f"{empty[0]!r} holds no word" if empty else None


def _table_problem(target: Field, key: str, table: object) -> str | None:
    allowed = [spelled(value) for value in choices_of(target) or ()]
    if not allowed:
        return "only an enum or a boolean takes this key"
    if not isinstance(table, dict):
        return f"must be a table with the field's values as keys: {', '.join(allowed)}"
    named = [*table, *map(spelled, table.values())] if key == "opposites" else table
    for name in named:
        if name not in allowed:
            return f"{name!r} is not a value of this field; {suggestion(name, allowed)}"
    if key == "opposites":
        return None
    return next(filter(None, map(_phrases_problem, table.values())), None)
