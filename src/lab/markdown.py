"""The Markdown that the lesson is written in, as blocks and then as HTML. It reads no other."""

import re
from collections.abc import Callable, Iterable, Iterator
from textwrap import dedent
from typing import NamedTuple

from ..report.page.markup import Content, Html, el, joined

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
_RULE = re.compile(r" *-+(?:  -+)+")  # The line under a terminal table's heading.
_COLUMNS_ON_A_PHONE = 5  # Beside the first. A wider table is shown in parts, one under another.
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
            return terminal_text(block.inner)
        case "code":
            return el("pre.wrapped", dedent(block.source))
        case "heading":
            marks, title = block.source.split(" ", 1)
            anchor = "-".join(re.findall(r"\w+", title.lower()))
            return el(f"h{len(marks)}", inline(title, link), id=anchor)
        case "table":
            lines = (_CELL_EDGE.split(line)[1:-1] for line in block.source.split("\n"))
            header, *rows = ([inline(cell, link) for cell in line] for line in lines)
            return el("div.scroll", table(header, rows[1:]))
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


def terminal_text(text: str) -> Content:
    """Code or a command's output, to fit any screen: a line wraps, and a table becomes a table."""
    lines, parts = text.split("\n"), []
    while lines:
        if len(lines) > 1 and _RULE.fullmatch(lines[1]):
            parts.append(_take_table(lines))
        else:
            parts.append(_line(lines.pop(0)))
    return el("div.terminal", parts)


def _line(line: str) -> Content:
    """What the learner types stands out, and a line that wraps keeps its indentation."""
    typed = re.match(r"(\$|>>>) (.*)", line)
    if typed:
        return el("pre", el("i.prompt", f"{typed[1]} "), el("b", typed[2]))
    words = line.lstrip(" ")
    return el("pre", el("i", line.removesuffix(words)), el("span", words or " "))


def _take_table(lines: list[str]) -> Content:
    """Takes a table off the start of `lines`. Its rule's runs of dashes mark the columns."""
    heading, rule = lines.pop(0), lines.pop(0)
    columns = [found.span() for found in re.finditer("-+", rule)]

    def cells(line: str) -> list[str]:
        return [line[start:end].strip() for start, end in columns]

    def is_row(line: str) -> bool:
        gaps = "".join(line[end : end + 2] for _, end in columns)
        return len(line) > columns[1][0] and not gaps.strip()

    rows = [cells(heading)]
    while lines and is_row(lines[0]):
        rows.append(cells(lines.pop(0)))
    whole = table(rows[0], rows[1:])
    if len(columns) <= 1 + _COLUMNS_ON_A_PHONE:
        return whole
    parts = []
    for start in range(1, len(columns), _COLUMNS_ON_A_PHONE):
        part = [[row[0], *row[start : start + _COLUMNS_ON_A_PHONE]] for row in rows]
        parts.append(table(part[0], part[1:]))
    return el("div.for-wide", whole), el("div.for-phone", parts)


def inline(text: str, link: Link = lambda _: None) -> Html:
    return joined(_spans(text.strip().replace("\n", " "), link))


def _spans(text: str, link: Link) -> Iterator[Content]:
    at = 0
    for found in _SPAN.finditer(text):
        yield text[at : found.start()]
        at = found.end()
        address = link(found["target"]) if found["target"] else None
        if found["code"]:
            yield el("code", found["code"])
        elif found["escaped"]:
            yield found["escaped"]
        elif not found["target"]:
            yield el("strong" if found["strong"] else "em", inline(found[0].strip("*"), link))
        elif not address:
            # The lab serves no other file, so the reader is told where it is.
            path = found["target"].removeprefix("../").partition("#")[0]
            where = el("code", path)
            yield where if found["words"] in path else (found["words"], " (", where, ")")
        elif found["image"]:
            yield Html(el("img", src=address, alt=found["words"]).removesuffix("</img>"))
        else:
            yield el("a", inline(found["words"]), href=address)
    yield text[at:]
