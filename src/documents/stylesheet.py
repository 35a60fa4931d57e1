"""Which CSS declarations apply to an element, on a wide screen.

Selectors may use tags, classes, ids, whole attributes, a space and `>`. Others are passed over.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..plumbing.errors import InputError
from .tags import Start

MAX_COMPARISONS = 2_000_000  # Of an element with a selector or a declaration.

Declarations = dict[str, tuple[bool, str]]  # By property: whether it is !important, and its value.

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_SIMPLE = re.compile(r"\*|[.#]?[\w-]++|\[[\w-]++(?:=[\w-]*+)?\]")
_WIDE_SCREEN = re.compile(r"(?:only|screen|all|and|\s|\(\s*min-width[^()]*\))*+")
_SHORTHANDS = {"background-color": "background", "text-decoration-line": "text-decoration"}


class Step(NamedTuple):
    """A rule, and how many parts of its selector an element's ancestors have matched."""

    rule: int
    matched: int


class _Rule(NamedTuple):
    parts: list[tuple[bool, frozenset[str]]]  # Whether it follows `>`, and the names that it needs.
    specificity: tuple[int, int, int]
    declarations: Declarations


class Stylesheet:
    def __init__(self, css: str):
        self._rules: list[_Rule] = []
        self._starts: defaultdict[str, list[Step]] = defaultdict(list)
        self._comparisons = 0
        self.colours_known = True
        for selectors, body in _blocks(_COMMENT.sub("", css)):
            declarations = _declarations(body)
            for selector in selectors.split(","):
                if rule := _rule(selector, declarations):
                    self._starts[min(rule.parts[0][1])].append(Step(len(self._rules), 0))
                    self._rules.append(rule)
                elif "background" in declarations or "color" in declarations:
                    self.colours_known &= bool(re.search(":(hover|visited|active|focus)", selector))

    def style(self, tag: Start, begun: frozenset[Step]) -> tuple[dict[str, str], frozenset[Step]]:
        """The element's properties, and `begun` as it is for the element's children."""
        attributes = tag.attributes()
        names, matched, onward = _names(tag.name, attributes), [], set()
        steps = [*begun, *(step for name in names for step in self._starts.get(name, ()))]
        for step in steps:
            rule = self._rules[step.rule]
            child_only, needed = rule.parts[step.matched]
            if step.matched and not child_only:
                onward.add(step)
            if needed <= names and step.matched + 1 < len(rule.parts):
                onward.add(Step(step.rule, step.matched + 1))
            elif needed <= names:
                matched.append((rule.specificity, step.rule))
        layers = [self._rules[number].declarations for _, number in sorted(matched)]
        self._comparisons += len(steps) + sum(map(len, layers))
        if self._comparisons > MAX_COMPARISONS:
            raise InputError("its style sheet is too large to apply: save its text as a .txt file")
        layers.append(_declarations(_COMMENT.sub("", attributes.get("style", ""))))
        ranked = sorted((each for layer in layers for each in layer.items()), key=lambda d: d[1][0])
        return {name: value for name, (_, value) in ranked}, frozenset(onward)


def fits_screen(media: str) -> bool:
    return any(map(_WIDE_SCREEN.fullmatch, media.lower().split(",")))


def _blocks(css: str) -> Iterator[tuple[str, str]]:
    """The selectors and the body of each rule that is in force."""
    around: list[tuple[str, bool]] = []  # The head of each open block, and whether it applies.
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", css):
        if brace == "{":
            head = text.rpartition(";")[2].strip().lower()
            applies = not head.startswith("@") or fits_screen(head.removeprefix("@media"))
            around.append((head, applies and (not around or around[-1][1])))
        elif around:
            head, applies = around.pop()
            if applies and not head.startswith("@"):
                yield head, text


def _declarations(body: str) -> Declarations:
    found: Declarations = {}
    for each in body.lower().split(";"):
        name, _, rest = each.partition(":")
        value, important, _ = rest.partition("!")
        name = _SHORTHANDS.get(name.strip(), name.strip())
        if value.strip() and bool(important) >= found.get(name, (False, ""))[0]:
            found[name] = bool(important), value.strip()
    return found


def _rule(selector: str, declarations: Declarations) -> _Rule | None:
    parts, child_only, every = [], False, []
    for word in re.sub("[\"']", "", selector).replace(">", " > ").split():
        if word != ">":
            if "".join(names := _SIMPLE.findall(word)) != word:
                return None
            parts.append((child_only, frozenset(names)))
            every += names
        child_only = word == ">"
    ids, classes = (sum(name[0] in marks for name in every) for marks in ("#", ".["))
    tags = len(every) - ids - classes - every.count("*")
    return _Rule(parts, (ids, classes, tags), declarations) if parts else None


def _names(tag: str, attributes: dict[str, str]) -> set[str]:
    """Every simple selector that matches `tag`."""
    names = ["*", tag, f"#{attributes.get('id', '')}"]
    names += [f".{name}" for name in attributes.get("class", "").split()]
    for key, value in attributes.items():
        names += [f"[{key}]", f"[{key}={value}]"]
    return set(map(str.lower, names))
