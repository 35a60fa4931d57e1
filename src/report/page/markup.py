"""Building HTML in which a plain string is always text."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeAlias

from ...plumbing.console import printable


class Html(str):
    """Markup made here, which is not escaped again."""


Content: TypeAlias = "str | Iterable[Content] | None"


def joined(*parts: Content) -> Html:
    return Html("".join(map(_markup, parts)))


def _markup(part: Content) -> str:
    if isinstance(part, str):
        return part if isinstance(part, Html) else escape(printable(part))
    return joined(*part) if part else ""


def el(selector: str, *children: Content, **attributes: object) -> Html:
    """`el("td.note", "text", aria_label="…")`."""
    tag, *classes = selector.split(".")
    named = attributes | ({"class": " ".join(classes)} if classes else {})
    spelled = "".join(f' {k.replace("_", "-")}="{joined(str(v))}"' for k, v in named.items())
    return Html(f"<{tag}{spelled}>{joined(*children)}</{tag}>")


def name(text: str) -> Html:
    """A user's word, kept from reordering ours if it is written right to left."""
    return el("bdi", text)


def with_code(text: str) -> Html:
    """Plain text that was written for a terminal, with its `words` as code."""
    parts = enumerate(text.split("`"))
    return joined(el("code", part) if at % 2 else part for at, part in parts)


def badge(status: str, words: Content = None) -> Html:
    return el(f"span.badge.{status}", words or status)


def grid(style: str, header: Sequence[Content], rows: Iterable[Sequence[Content]]) -> Html:
    """A table in which each row starts with its own heading. A ready `td` is used as it is."""
    head = el("thead", el("tr", (el("th", cell, scope="col") for cell in header)))
    body = (el("tr", el("th", first, scope="row"), map(_cell, rest)) for first, *rest in rows)
    table = el(f"table.grid.{style}", head if header else None, el("tbody", body))
    return el("div.scroll", table)


def _cell(content: Content) -> Html:
    ready = isinstance(content, Html) and content.startswith("<td")
    return joined(content) if ready else el("td", content)


def bar(share: float, tone: str = "plain", interval: Sequence[float] | None = None) -> Html:
    return stacked_bar([(tone, share)], interval)


def stacked_bar(parts: Sequence[tuple[str, float]], interval: Sequence[float] | None) -> Html:
    """Each part is a colour's name and a share. In SVG, as the page's policy allows no `style`."""
    shapes, start = [el("rect.track", width="100%", height=10)], 0.0
    for tone, share in parts:
        shapes.append(el(f"rect.share.{tone}", x=f"{start:.2%}", width=f"{share:.2%}", height=10))
        start += share
    if interval:
        low, high = (f"{end:.2%}" for end in interval)
        shapes.append(el("line", x1=low, x2=high, y1=5, y2=5))
        shapes += [el("line", x1=end, x2=end, y1=2, y2=8) for end in (low, high)]
    return el("svg.bar", shapes, aria_hidden="true")
