"""The Markdown that the lesson is written in, as blocks and then as HTML. It reads no other."""

import re
from collections.abc import Callable, Iterable, Iterator
from textwrap import dedent
from typing import NamedTuple

from ..report.page.markup import Content, Html, el, joined
from ..report.table import WIDTH

_BLOCKS = {
    "fence": r"```\w*\n(?:.*\n)*?```\n",
    "hidden": r"<details>.*\n(?:.*\n)*?</details>\n",
    "comment": r"<!--.*-->\n",
    "heading": r"#+ .*\n",
    "code": r"(?: {4}.*\n)+",
    "table": r"(?:\|.*\n)+",
    "list": r"(?:(?:-|\d+\.) .*\n(?: +\S.*\n)*)+",
    "paragraph": r"(?:.+\n)+",
}
_BLOCK = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _BLOCKS.items()))
_SPAN = re.compile(
    r"`(?P<code>[^`]+)`|\*\*(?P<strong>.+?)\*\*|(?<!\\)\*(?P<em>\w.*?)\*"
    r"|(?P<image>!)?\[(?P<words>[^]]+)]\((?P<target>[^)]+)\)|\\(?P<escaped>.)"
)
_CELL_EDGE = re.compile(r"(?<!\\)\|")

Link = Callable[[str], str | None]  # Where a link's target is served, if it is.


class Block(NamedTuple):
    kind: str
    source: str

    @property
    def inner(self) -> str:
        """What stands between its first line and its last."""
        return "\n".join(self.source.split("\n")[1:-1])

    @property
    def items(self) -> list[str]:
        return [" ".join(each.split()) for each in re.split(r"(?m)^(?:-|\d+\.) ", self.source)[1:]]


def blocks(markdown: str) -> list[Block]:
    found = _BLOCK.finditer(markdown + "\n")
    return [Block(str(each.lastgroup), each[0].rstrip("\n")) for each in found]


def rendered(block: Block, link: Link) -> Content:
    match block.kind:
        case "fence":
            return el("pre", map(_typed, block.inner.split("\n")), tabindex=0)
        case "code":
            return el("pre.wrapped", dedent(block.source))
        case "heading":
            marks, title = block.source.split(" ", 1)
            return el(f"h{len(marks)}", inline(title, link))
        case "table":
            lines = (_CELL_EDGE.split(line)[1:-1] for line in block.source.split("\n"))
            header, _, *rows = ([inline(cell, link) for cell in line] for line in lines)
            return el("div.scroll", table(header, rows), tabindex=0)
        case "list":
            tag = "ul" if block.source.startswith("-") else "ol"
            return el(tag, (el("li", inline(item, link)) for item in block.items))
        case "paragraph":
            return el("p", inline(block.source, link))
    return None


def table(header: Iterable[Content], rows: Iterable[Iterable[Content]]) -> Content:
    head = el("tr", (el("th", cell, scope="col") for cell in header))
    body = (el("tr", (el("td", cell) for cell in row)) for row in rows)
    return el("table.grid", el("thead", head), el("tbody", body))


def _typed(line: str) -> Content:
    """What the learner types stands out. It wraps, as does a line too long to be a table's."""
    if found := re.match(r"(\$|>>>) (.*)", line):
        return el("span.typed", el("span.prompt", f"{found[1]} "), el("b", found[2]), "\n")
    return el("span.long", line, "\n") if len(line) > WIDTH else f"{line}\n"


def inline(text: str, link: Link = lambda _: None) -> Html:
    return joined(_spans(text.strip().replace("\n", " "), link))


def _spans(text: str, link: Link) -> Iterator[Content]:
    at = 0
    for found in _SPAN.finditer(text):
        yield text[at : found.start()]
        at = found.end()
        if found["code"]:
            yield el("code", found["code"])
        elif found["escaped"]:
            yield found["escaped"]
        elif not found["target"]:
            yield el("strong" if found["strong"] else "em", inline(found[0].strip("*"), link))
        elif not (address := link(found["target"])):
            # The lab serves no other file, so the reader is told where it is.
            path = found["target"].removeprefix("../").partition("#")[0]
            where = el("code", path)
            yield where if found["words"] in path else (found["words"], " (", where, ")")
        elif found["image"]:
            yield Html(el("img", src=address, alt=found["words"]).removesuffix("</img>"))
        else:
            yield el("a", inline(found["words"]), href=address)
    yield text[at:]
