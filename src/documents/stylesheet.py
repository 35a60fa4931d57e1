"""Which CSS declarations apply to an HTML element, on a wide screen.

Selectors with tags, classes, ids, whole attributes, a space and `>` are understood. Any other is
widened to what is understood of it, as `a + p.x:first-child` is to `p.x`, and then *may* apply.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..plumbing.errors import InputError
from .html_tags import StartTag

MAX_COMPARISONS = 2_000_000  # Of an element with a selector or a declaration.

Declarations = dict[str, tuple[bool, str]]  # By property: whether it is !important, and its value.

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_SIMPLE = re.compile(r"\*|[.#]?[\w-]++|\[[\w-]++(?:=[\w-]*+)?\]")
_NOT_UNDERSTOOD = re.compile(r"::?[\w-]++|\[(?![\w-]++(?:=[\w-]*+)?\])[^\]]*+\]?")
_ONLY_WHEN_TOUCHED = re.compile(r":(?:hover|visited|active|focus|selection|-webkit-scrollbar)")
_WIDTH = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*([0-9]{1,9})px\s*\)")
_SCREEN_WIDTH = 1024
_SHORTHANDS = {
    "background-color": "background",
    "text-decoration-line": "text-decoration",
    "-webkit-text-fill-color": "color",
}


class PartialMatch(NamedTuple):
    """A rule, and how many parts of its selector an element's ancestors have matched."""

    rule: int
    matched: int


class _StyleRule(NamedTuple):
    parts: list[tuple[bool, frozenset[str]]]  # Whether it follows `>`, and the names that it needs.
    specificity: tuple[int, int, int]
    declarations: Declarations
    is_certain: bool


class Stylesheet:
    def __init__(self, css: str):
        self._rules: list[_StyleRule] = []
        self._starts: defaultdict[str, list[PartialMatch]] = defaultdict(list)
        self._comparisons = 0
        for selectors, body, is_certain in _blocks(_COMMENT.sub("", css)):
            declarations = _declarations(body)
            for selector in _without_arguments(selectors).split(","):
                if rule := _rule(selector, declarations, is_certain):
                    self._starts[min(rule.parts[0][1])].append(PartialMatch(len(self._rules), 0))
                    self._rules.append(rule)

    def styles(
        self, tag: StartTag, begun: frozenset[PartialMatch]
    ) -> tuple[list[dict[str, str]], frozenset[PartialMatch]]:
        """The sets of properties that the element may have, and `begun` for its children."""
        attributes = tag.attributes()
        names, matched, onward = _names(tag.name, attributes), [], set()
        steps = [*begun, *(step for name in names for step in self._starts.get(name, ()))]
        for step in steps:
            rule = self._rules[step.rule]
            child_only, needed = rule.parts[step.matched]
            if step.matched and not child_only:
                onward.add(step)
            if needed <= names and step.matched + 1 < len(rule.parts):
                onward.add(PartialMatch(step.rule, step.matched + 1))
            elif needed <= names:
                matched.append((rule.specificity, step.rule))
        rules = [self._rules[number] for _, number in sorted(matched)]
        inline = _declarations(_COMMENT.sub("", attributes.get("style", "")))
        certain = [rule.declarations for rule in rules if rule.is_certain]
        # A rule that may apply is tried last, since its full selector may outrank the others.
        possible = [rule.declarations for rule in rules if not rule.is_certain]
        cascades = [certain, *([*certain, each] for each in possible)]
        if len(possible) > 1:
            cascades.append([*certain, *possible])
        self._comparisons += len(steps) + sum(len(layer) for each in cascades for layer in each)
        if self._comparisons > MAX_COMPARISONS:
            raise InputError("its style sheet is too large to apply: save its text as a .txt file")
        return [_winners([*layers, inline]) for layers in cascades], frozenset(onward)


def _winners(layers: list[Declarations]) -> dict[str, str]:
    """For each property the last value, or the last one that is !important."""
    declared = [each for layer in layers for each in layer.items()]
    declared.sort(key=lambda each: each[1][0])
    return {name: value for name, (_, value) in declared}


def _fits_screen(media: str) -> bool | None:
    """Whether a list of media queries holds on a wide screen. None if that is not known."""
    answers: list[bool | None] = []
    for query in media.split(","):
        widths_fit = all(
            int(pixels) <= _SCREEN_WIDTH if bound == "min" else int(pixels) >= _SCREEN_WIDTH
            for bound, pixels in _WIDTH.findall(query)
        )
        words = re.findall(r"[\w-]+", _WIDTH.sub("", query))
        others = set(words) - {"only", "screen", "all", "and"}
        if "not" not in others and (not widths_fit or others & {"print", "dark"}):
            answers.append(False)
        else:
            answers.append(None if others else True)
    if any(answers):
        return True
    return None if None in answers else False


def _blocks(css: str) -> Iterator[tuple[str, str, bool]]:
    """The selectors and the body of each rule that may be in force, and whether it surely is."""
    around: list[tuple[str, bool | None]] = []  # Each open block's selectors, and if it applies.
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", css):
        selectors, applies = around[-1] if around else ("", True)
        body, _, head = text.rpartition(";") if brace == "{" else (text, "", "")
        if selectors and applies is not False:
            yield selectors, body, bool(applies)
        if brace != "{":
            del around[-1:]
            continue
        head = head.strip().lower()
        if head.startswith("@media"):
            inner = _fits_screen(head.removeprefix("@media"))
        elif head.startswith(("@font-face", "@page")):
            inner = False
        else:  # Another @ rule, or a rule that is nested in one, is not understood.
            inner = None if head.startswith("@") or selectors else True
        if inner is False or applies is True:
            applies = inner
        around.append((selectors if head.startswith("@") else head, applies))


def _without_arguments(selectors: str) -> str:
    """`p:not(.a, .b)` becomes `p:not`."""
    depth, kept = 0, []
    for piece in re.split("([()])", selectors):
        if piece == "(":
            depth += 1
        elif piece == ")" and depth:
            depth -= 1
        elif not depth:
            kept.append(piece)
    return "".join(kept)


def _declarations(body: str) -> Declarations:
    found: Declarations = {}
    for each in body.lower().split(";"):
        name, _, rest = each.partition(":")
        value, important, _ = rest.partition("!")
        name = _SHORTHANDS.get(name.strip(), name.strip())
        if value.strip() and bool(important) >= found.get(name, (False, ""))[0]:
            found[name] = bool(important), value.strip()
    return found


def _rule(selector: str, declarations: Declarations, is_certain: bool) -> _StyleRule | None:
    if _ONLY_WHEN_TOUCHED.search(selector):
        return None
    if re.search(":(before|after)", selector):  # It styles the text that it adds, if any.
        declarations = {"content": declarations.get("content", (False, ""))}
    selector = re.sub("[\"']", "", selector)
    widened = re.split("[+~]", _NOT_UNDERSTOOD.sub("*", selector))[-1]
    is_certain &= widened == selector
    parts, child_only, every = [], False, []
    for word in widened.replace(">", " > ").split():
        if word != ">":
            names = _SIMPLE.findall(word)
            if "".join(names) != word:
                names, is_certain = ["*"], False
            parts.append((child_only, frozenset(names) - {"*"} or frozenset("*")))
            every += names
        child_only = word == ">"
    ids, classes = (sum(name[0] in marks for name in every) for marks in ("#", ".["))
    tags = len(every) - ids - classes - every.count("*")
    return _StyleRule(parts, (ids, classes, tags), declarations, is_certain) if parts else None


def _names(tag: str, attributes: dict[str, str]) -> set[str]:
    """Every simple selector that matches `tag`."""
    names = ["*", tag, f"#{attributes.get('id', '')}"]
    names += [f".{name}" for name in attributes.get("class", "").split()]
    for key, value in attributes.items():
        names += [f"[{key}]", f"[{key}={value}]"]
    return set(map(str.lower, names))
