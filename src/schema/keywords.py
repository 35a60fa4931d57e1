"""Which JSON Schema keywords are supported. One that bears on validity is never just ignored."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..plumbing.errors import InputError, located
from ..plumbing.parsing import Kind, closest, shown, suggestion
from .formats import FORMATS, UNCHECKED_FORMATS
from .patterns import parse
from .references import LISTED_SCHEMAS, NAMED_SCHEMAS, ONE_SCHEMA, is_never, modern, target
from .validator import TYPES, has_type, listed

UNSUPPORTED = {
    "nullable": 'add "null" to `type`',
    "unevaluatedProperties": "use `additionalProperties`",
} | dict.fromkeys(
    [
        *("not", "if", "then", "else", "dependencies", "dependentRequired", "dependentSchemas"),
        *("contains", "minContains", "maxContains", "unevaluatedItems"),
        *("$dynamicRef", "$recursiveRef"),
    ],
    "take it out, and check that rule in your own code",
)


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_filled_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value)


_TEXT: Kind = (lambda value: isinstance(value, str), "a string")
_NUMBER: Kind = (lambda value: has_type(value, "number"), "a number")
_COUNT: Kind = (lambda value: has_type(value, "integer") and value >= 0, "a whole number")

SUPPORTED: dict[str, Kind] = {
    "type": (lambda value: bool(value) and _is_names(listed(value)), "a name or a list of names"),
    "enum": (lambda value: isinstance(value, list), "a list"),
    "const": (lambda value: True, "any value"),
    "required": (_is_names, "a list of names, beside `properties`"),
    "multipleOf": (lambda value: _NUMBER[0](value) and value > 0, "a number above 0"),
    "uniqueItems": (lambda value: isinstance(value, bool), "true or false"),
    **dict.fromkeys(("$ref", "pattern", "format", "title", "description"), _TEXT),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _NUMBER),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), _COUNT),
    **dict.fromkeys(("minProperties", "maxProperties"), _COUNT),
    **dict.fromkeys(NAMED_SCHEMAS, (lambda value: isinstance(value, dict), "an object")),
    **dict.fromkeys(ONE_SCHEMA, (lambda value: isinstance(value, dict | bool), "one schema")),
    **dict.fromkeys(LISTED_SCHEMAS, (_is_filled_list, "a list of schemas")),
}


def check_keywords(root: Any) -> None:
    """Raise InputError unless the validator does all that `root` asks for."""
    pending, followed = [("#", root)], {"#"}
    while pending:
        place, node = pending.pop()
        if node is True or is_never(node):
            continue
        try:
            _check_node(node, is_root=node is root)
            if "$ref" in node and node["$ref"] not in followed:
                followed.add(node["$ref"])
                pending.append((node["$ref"], target(root, node["$ref"])))
        except InputError as error:
            raise InputError(f"at {place}: {error}" if place != "#" else str(error)) from None
        pending += reversed(list(_subschemas(place, node)))


def _subschemas(place: str, node: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for keyword, (meaning, value) in zip(node, modern(node).items(), strict=True):
        if meaning in NAMED_SCHEMAS:
            yield from ((f"{place}/{keyword}/{name}", part) for name, part in value.items())
        elif meaning in LISTED_SCHEMAS:
            yield from ((f"{place}/{keyword}/{n}", part) for n, part in enumerate(value))
        elif meaning in ONE_SCHEMA:
            yield f"{place}/{keyword}", value


def _check_node(node: Any, is_root: bool) -> None:
    if not isinstance(node, dict):
        raise InputError(f'{shown(node)} is not a schema such as {{"type": "string"}}')
    if "prefixItems" in node and isinstance(node.get("items"), list):
        raise InputError("`items` must be one schema beside `prefixItems`")
    for keyword, value in modern(node).items():
        _check_keyword(keyword, value)
    for name in listed(node.get("type", [])):
        if name not in TYPES:
            raise InputError(f"no type `{name}`; {suggestion(name, TYPES)}")
    if not is_root and not str(node.get("$id", "#")).startswith("#"):
        raise InputError("`$id` is not supported below the top level")
    for pattern in node.get("patternProperties", ()):
        _check_pattern("patternProperties", pattern)
    if "pattern" in node:
        _check_pattern("pattern", node["pattern"])
    elif UNCHECKED_FORMATS.fullmatch(node.get("format", "")):
        raise InputError(
            f"`format` {node['format']} is not supported ({', '.join(FORMATS)} are): "
            "give a `pattern` beside it"
        )


def _check_pattern(keyword: str, pattern: str) -> None:
    with located(f"`{keyword}` {shown(pattern)}"):
        parse(pattern)


def _check_keyword(keyword: str, value: Any) -> None:
    if keyword in UNSUPPORTED:
        raise InputError(f"the keyword `{keyword}` is not supported: {UNSUPPORTED[keyword]}")
    if keyword in SUPPORTED:
        fits, wanted = SUPPORTED[keyword]
        if not fits(value):
            raise InputError(f"`{keyword}` must be {wanted}, not {shown(value)}")
    elif close := _meant_by(keyword):
        raise InputError(f"unknown keyword `{keyword}`; did you mean `{close}`?")


@lru_cache(maxsize=256)
def _meant_by(unknown: str) -> str | None:
    """The standard passes over unknown keywords, but `max_length` was surely meant to count."""
    return None if unknown.startswith("x-") else closest(unknown, SUPPORTED, 0.85)
