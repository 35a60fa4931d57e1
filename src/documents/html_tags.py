"""HTML as tags and text, with the end tags that a browser supplies.

html.parser supplies none. It also takes quadratic time over unclosed tags, and reads malformed
ones differently from one Python to the next, which would change a document's text.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..plumbing.errors import InputError

MAX_DEPTH = 1_000


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


BLOCKS = _set(
    "address article aside blockquote caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table ul"
)
_VOID = _set("area base br col embed hr img input link meta source track wbr")
_CELLS, _GROUPS = _set("td th"), _set("thead tbody tfoot")
_TABLE_PARTS = _CELLS | _GROUPS | {"tr", "table"}
_CELL_EDGE = _CELLS | {"table"}
# A start tag: the open elements that it ends, and those that the search for them stops at.
_ENDS = (
    dict.fromkeys(BLOCKS, (_set("p"), _CELL_EDGE))
    | dict.fromkeys(_CELLS, (_CELLS, _set("table")))
    | dict.fromkeys(_GROUPS, (_TABLE_PARTS - {"table"}, _set("table")))
    | dict.fromkeys(("dt", "dd"), (_set("dt dd p"), _CELL_EDGE | {"dl"}))
    | {"tr": (_CELLS | {"tr"}, _set("table")), "li": (_set("li p"), _CELL_EDGE | {"ul", "ol"})}
)

# Whatever is left unclosed runs to the end, so that nothing is searched twice.
_MARKUP = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))
    | <(?P<end>/?)(?P<name>[a-z][^\s/>]*+)
      (?P<attributes>(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+)>?
    | <[!?/][^>]*+>?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_RAW_END = {name: re.compile(rf"(?i)</{name}\b|\Z") for name in ("script", "style", "title")}


class StartTag(NamedTuple):
    name: str
    source: str  # Its attributes as they were written.

    def attributes(self) -> dict[str, str]:
        pairs = reversed(_ATTRIBUTE.findall(self.source))  # Of two alike, the first counts.
        return {key.lower(): html.unescape("".join(value)) for key, *value in pairs}


class EndTag(NamedTuple):
    depth: int  # Of the element that ends: 0 is the outermost. In misnested HTML, not the last.


def events(source: str) -> Iterator[StartTag | EndTag | str]:
    """`<p>a<p>b` gives a start, "a", an end, a start and "b". What stays open gets no end."""
    names: list[str] = []
    at = 0
    while tag := _MARKUP.search(source, at):
        if tag.start() > at:
            yield html.unescape(source[at : tag.start()])
        at, name = tag.end(), (tag["name"] or "").lower()
        if tag["end"] and name != "br":
            yield from _close(names, name)
        elif name and name != "head":  # A browser shows any text that strays into the head.
            yield from _open(names, name, tag["attributes"])
            if name in _RAW_END and (end := _RAW_END[name].search(source, at)):
                yield source[at : end.start()]
                at = end.start()
    yield html.unescape(source[at:])


def _open(names: list[str], name: str, attributes: str) -> Iterator[StartTag | EndTag]:
    if name in _ENDS:
        while (depth := _find(names, *_ENDS[name])) is not None:
            yield from _unwind(names, depth)
    if len(names) >= MAX_DEPTH:
        raise InputError(f"its HTML is nested over {MAX_DEPTH:,} levels deep")
    yield StartTag(name, attributes)
    if name in _VOID:
        yield EndTag(len(names))
    else:
        names.append(name)


def _close(names: list[str], name: str) -> Iterator[EndTag]:
    edge = _set("table") if name in _TABLE_PARTS else _CELL_EDGE
    depth = _find(names, frozenset([name]), edge)
    if depth is None:
        return
    if name in BLOCKS or name in _TABLE_PARTS or BLOCKS.isdisjoint(names[depth:]):
        yield from _unwind(names, depth)
    else:  # `<b><p>a</b>b</p>` is one paragraph.
        del names[depth]
        yield EndTag(depth)


def _find(names: list[str], sought: frozenset[str], edge: frozenset[str]) -> int | None:
    for depth in reversed(range(len(names))):
        if names[depth] in sought:
            return depth
        if names[depth] in edge:
            break
    return None


def _unwind(names: list[str], depth: int) -> Iterator[EndTag]:
    while len(names) > depth:
        names.pop()
        yield EndTag(len(names))
