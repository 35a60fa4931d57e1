"""Sections, data, styles and scripts into one file that may load nothing and run nothing else."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from ...plumbing.files import replacing
from .markup import Content, el, joined

_ASSETS = Path(__file__).with_name("assets")
_STYLES = ("base.css", "figures.css", "documents.css", "tables.css", "print.css")
_SCRIPTS = ("dom.js", "search.js", "view.js", "listing.js", "tokens.js", "detail.js", "main.js")


class Section(NamedTuple):
    anchor: str
    name: str  # In the bar at the top.
    content: Content


def write_page(
    path: Path,
    title: str,
    listing: str,
    data: Iterable[str],
    before: Sequence[Section],
    after: Sequence[Section] = (),
) -> None:
    """The table of documents stands between `before` and `after`, and `listing` names it."""
    style, script = _assets(_STYLES), _assets(_SCRIPTS)
    head, tail = _assets(["page.html"]).split("$data")
    page = Template(head).substitute(
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        title=joined(title),
        style=style,
        contents=joined(el("a", s.name, href=f"#{s.anchor}") for s in (*before, *after)),
        before=joined(map(_section, before)),
        listing=listing,
        after=joined(map(_section, after)),
    )
    with replacing(path) as file:
        file.write(page)
        # With no `<` in it, nothing in the data can end its element or open a comment.
        file.writelines(piece.replace("<", "\\u003c") for piece in data)
        file.write(Template(tail).substitute(script=script))


def write_still_page(path: Path, title: str, sections: Sequence[Section]) -> None:
    """A page with no script, in the report's style."""
    style = _assets(("base.css", "figures.css", "class.css"))
    page = Template(_assets(["still.html"])).substitute(
        policy=f"default-src 'none'; style-src {_digest(style)}; base-uri 'none'",
        title=joined(title),
        style=style,
        contents=joined(el("a", each.name, href=f"#{each.anchor}") for each in sections),
        sections=joined(map(_section, sections)),
    )
    with replacing(path) as file:
        file.write(page)


def _section(section: Section) -> Content:
    return el("section", section.content, id=section.anchor, tabindex=-1)


def _assets(names: Sequence[str]) -> str:
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
