"""A document longer than the model's context: cutting it, and merging what each part says."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...schema.fields import ANY_ITEM, Field, alternatives, children
from ...schema.references import inlined
from ...schema.validator import identity
from .agreement import ReadValue
from .choices import may_be_absent

_BREAKS = ("\n\n", "\n", ". ", "。", " ")  # The best place to cut comes first.


def cut(text: str, room: int, count: Callable[[str], int]) -> list[str]:
    """`text` in parts of about equal length, of at most `room` tokens each."""
    if (tokens := count(text)) <= room or len(text) < 2:
        return [text]
    wanted = max(2, -(-tokens * 10 // (room * 9)))
    parts, start = [], 0
    for number in range(1, wanted):
        ideal = len(text) * number // wanted
        nearby = max(start, ideal - len(text) // (wanted * 10))
        found = (at + len(b) for b in _BREAKS if (at := text.rfind(b, nearby, ideal)) >= 0)
        end = next(found, ideal)
        parts.append(text[start:end])
        start = end
    return [piece for part in (*parts, text[start:]) if part for piece in cut(part, room, count)]


def for_a_part(schema: dict[str, Any]) -> dict[str, Any]:
    """`schema` with every field nullable and every list free to be empty: a part may not say."""
    return _lenient(inlined(schema))


def _lenient(schema: dict[str, Any]) -> dict[str, Any]:
    options = []
    for option in alternatives(schema):
        kept = {k: v for k, v in option.items() if k != "minItems" or "prefixItems" in option}
        if "properties" in option:
            kept["properties"] = {
                key: part and {"anyOf": [_lenient(part), {"type": "null"}]}
                for key, part in option["properties"].items()
            }
        options.append(kept)
    return options[0] if len(options) == 1 else {"anyOf": options}


def merged(field: Field, findings: Sequence[ReadValue]) -> ReadValue:
    """One finding from each part's. Parts that give different values have not agreed."""
    if len(findings) == 1:
        return findings[0]
    stated = [finding for finding in findings if finding.value is not None]
    weakest = min(filter(None, (each.chances for each in findings)), key=math.prod, default=())
    base = ReadValue(None, all(finding.agreed for finding in findings), weakest)
    members = children(field)
    is_list = [member.keys[-1] for member in members] == [ANY_ITEM]
    is_list &= all(isinstance(finding.value, list) for finding in stated)
    if is_list and (stated or (field.types == {"array"} and not may_be_absent(field))):
        return _joined(members[0], stated, base, bool(field.schema.get("uniqueItems")))
    if stated and members and all(isinstance(finding.value, dict) for finding in stated):
        return _combined(members, stated, base)
    if not stated:
        return base
    best = max(stated, key=lambda finding: finding.probability or 0.0)
    alike = len({identity(finding.value) for finding in stated}) == 1
    return replace(best, agreed=base.agreed and alike, chances=base.chances)


def _joined(item: Field, lists: Sequence[ReadValue], base: ReadValue, distinct: bool) -> ReadValue:
    items = [part for each in lists for part in (each.parts or {}).values()]
    once = list({identity(part.value): part for part in items}.values())
    # Two parts may print the same item twice, or speak of one: a person must say which.
    apart = sum(len({identity(value) for value in each.value}) for each in lists)
    repeated = not distinct and apart > len(once)
    if distinct or (item.enum is not None and apart == len(items)):
        items = once
    parts = {str(number): part for number, part in enumerate(items)}
    values = [part.value for part in items]
    return replace(base, value=values, agreed=base.agreed and not repeated, parts=parts)


def _combined(members: Sequence[Field], objects: Sequence[ReadValue], base: ReadValue) -> ReadValue:
    parts, value = {}, {}
    for member in members:
        key = member.keys[-1]
        if found := [each.parts[key] for each in objects if each.parts and key in each.parts]:
            parts[key] = merged(member, found)
            if parts[key].value is not None or member.required or member.nullable:
                value[key] = parts[key].value
    return replace(base, value=value, parts=parts)
