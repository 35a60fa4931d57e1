"""Follows a schema's local `$ref`, and writes the schema out without any."""

from collections.abc import Callable
from itertools import count
from typing import Any
from urllib.parse import unquote

from ..plumbing.errors import InputError
from .matching import matches

MAX_SCHEMA_DEPTH = 32
MAX_SCHEMA_NODES = 10_000

# Where a schema holds others: as one, in a list, or by name.
ONE_SCHEMA = ("items", "additionalProperties", "propertyNames")
LISTED_SCHEMAS = ("anyOf", "oneOf", "allOf", "prefixItems")
NAMED_SCHEMAS = ("properties", "patternProperties")
# Two schemas that both describe a container's parts cannot be merged key by key.
_STRUCTURAL = (*NAMED_SCHEMAS, "additionalProperties", "prefixItems", "items", "anyOf")


def target(root: Any, reference: str) -> Any:
    """The part of `root` that a reference such as `#/$defs/Buyer` names."""
    pointer = unquote(reference.removeprefix("#"))
    if not reference.startswith("#") or pointer[:1] not in ("", "/"):
        raise InputError(f"`$ref` {reference!r} is not supported: only `#/...` within the file is")
    node = root
    for step in pointer.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        try:
            node = node[int(key) if isinstance(node, list) and key.isdecimal() else key]
        except (LookupError, TypeError):
            raise InputError(f"`$ref` {reference!r} points at nothing") from None
    return node


def modern(node: dict[str, Any]) -> dict[str, Any]:
    """`node` with a draft-7 tuple, `items: [...]`, spelled as in draft 2020-12."""
    if not isinstance(node.get("items"), list):
        return node
    names = {"items": "prefixItems", "additionalItems": "items"}
    return {names.get(key, key): value for key, value in node.items()}


def is_never(node: Any) -> bool:
    """Whether no value fits. Zod 3 writes `undefined` as `{"not": {}}`."""
    return node is False or (isinstance(node, dict) and node.get("not") == {})


def with_parts(node: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """A copy of `node` in which each schema that it holds has been through `change`."""
    copy = dict(node)
    for key, value in node.items():
        if key in NAMED_SCHEMAS:
            copy[key] = {name: change(part) for name, part in value.items()}
        elif key in LISTED_SCHEMAS:
            copy[key] = [change(part) for part in value]
        elif key in ONE_SCHEMA and isinstance(value, dict):
            copy[key] = change(value)
    return copy


def inlined(root: dict[str, Any]) -> dict[str, Any]:
    """A copy of `root` that tells its shape: `$ref` and `allOf` merged, `oneOf` as `anyOf`.

    A Decimal becomes a number. The copy may accept other values than `root` does, so
    it is never used to validate an answer.
    """
    parts_seen = count(1)

    def expand(node: Any, followed: tuple[str, ...], depth: int) -> Any:
        if node is True or is_never(node):
            return {} if node is True else False
        if depth > MAX_SCHEMA_DEPTH:
            raise InputError(f"the schema is nested over {MAX_SCHEMA_DEPTH} levels deep")
        if next(parts_seen) > MAX_SCHEMA_NODES:
            raise InputError(f"the schema has over {MAX_SCHEMA_NODES:,} parts once written out")
        own: dict[str, Any] = {}
        bases = []
        expanded = with_parts(modern(node), lambda part: expand(part, followed, depth + 1))
        for key, value in expanded.items():
            if key == "$ref":
                if value in followed or value == "#":
                    raise InputError(f"`$ref` {value!r} is recursive; a task needs fixed fields")
                bases.append(expand(target(root, value), (*followed, value), depth + 1))
            elif key == "allOf":
                bases += value
            elif key in ("anyOf", "oneOf"):
                bases.append({"anyOf": _decimal_as_number(value)})
            elif key not in ("$defs", "definitions"):
                own[key] = value
        return _with_named_keys(merged(*bases, own))

    result = expand(root, (), 0)
    if result is False:
        raise InputError("the top level allows no value at all")
    return dict(result)


def _decimal_as_number(options: list[Any]) -> list[Any]:
    """Pydantic writes a Decimal as "a number or a string". The string is that number in quotes."""
    if not any(option and option.get("type") == "number" for option in options):
        return options
    return [option for option in options if not _may_spell_a_number(option)]


def _may_spell_a_number(option: Any) -> bool:
    """Any string does, and so does a pattern for digits. A list of words such as "n/a" does not."""
    if not option or option.get("type") != "string" or option.keys() & {"enum", "const", "format"}:
        return False
    pattern = option.get("pattern", "")
    return any(matches(figure, pattern) for figure in ("0", "0.1", "1.00"))


def _with_named_keys(node: Any) -> Any:
    """A map that requires certain keys, as Zod's record of an enum does, has them as fields."""
    if not node or "properties" in node or not node.get("required"):
        return node
    each = node.get("additionalProperties")
    if not isinstance(each, dict):
        return node
    return node | {"properties": dict.fromkeys(node["required"], each)}


def merged(*parts: Any) -> Any:
    """One schema that accepts at least what all `parts` accept. A later keyword wins."""
    if any(part is False for part in parts):
        return False
    result: dict[str, Any] = {}
    for part in parts:
        for key, value in part.items():
            if key == "properties" and key in result and all(map(_is_open, parts)):
                shared = result[key].keys() & value.keys()
                value = result[key] | value | {n: merged(result[key][n], value[n]) for n in shared}
            elif key in _STRUCTURAL and result.get(key, value) != value:
                raise InputError(
                    f"`{key}` is given twice for one value, through `$ref`, `allOf` or `anyOf`: "
                    "write that part of the schema out as one"
                )
            if key == "required":
                value = list(dict.fromkeys([*result.get(key, ()), *value]))
            elif key == "enum" and key in result:
                value = [each for each in result[key] if each in value]
            elif key == "type" and key in result:
                value = _common_types(result[key], value)
            result[key] = value
    return result


def _is_open(node: dict[str, Any]) -> bool:
    return node.get("additionalProperties", True) in (True, {})


def _common_types(*keywords: str | list[str]) -> list[str]:
    first, second = ([each] if isinstance(each, str) else each for each in keywords)
    common = [name for name in first if name in second]
    numeric = all({"integer", "number"} & set(names) for names in (first, second))
    return [*common, "integer"] if numeric and not {"integer", "number"} & set(common) else common
