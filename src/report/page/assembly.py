"""Sections, data, styles and scripts into one file that may load nothing and run nothing else."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from ...plumbing.files import replacing
from ...plumbing.ledger import Ledger
from .listing import Listing
from .markup import Content, Html, el, joined

_ASSETS = Path(__file__).with_name("assets")
_STYLES = ("base.css", "figures.css", "documents.css", "print.css")
_SCRIPTS = ("dom.js", "search.js", "view.js", "listing.js", "tokens.js", "detail.js", "main.js")


class Section(NamedTuple):
    anchor: str
    name: str  # In the bar at the top.
    content: Content


class ReportPage(NamedTuple):
    title: str
    first: Section
    listing: Listing
    after: Sequence[Section]  # Below the documents.
    evaluation: dict[str, Any]  # What its figures were drawn from.

    def save(self, path: Path) -> None:
        script = _assets(*_SCRIPTS)
        policy = f"script-src {_digest(script)}; require-trusted-types-for 'script'"
        body, end = _assets("page.html").split("$data")
        body = Template(body).substitute(
            contents=_contents([self.first, Section("documents", "Documents", None), *self.after]),
            first=_sections([self.first]),
            after=_sections(self.after),
        )
        with replacing(path) as file:
            file.write(_head(self.title, _assets(*_STYLES), policy) + body)
            # With no `<` in it, nothing in the data can end its element or open a comment.
            file.writelines(piece.replace("<", "\\u003c") for piece in self.listing.json_text())
            file.write(Template(end).substitute(script=script))


def write_still_page(
    path: Path, title: str, sections: Sequence[Section], ledger: Ledger | None = None
) -> None:
    """A page with no script, in the report's style."""
    head = _head(title, _assets("base.css", "figures.css", "class.css"), "script-src 'none'")
    bar = el("nav", _contents(sections), aria_label="Sections")
    with replacing(path, ledger=ledger, sync=ledger is None) as file:
        file.write(f"{head}{el('body', bar, el('main', _sections(sections)))}\n</html>\n")


def _head(title: str, style: str, script_policy: str) -> str:
    return Template(_assets("head.html")).substitute(
        policy=f"default-src 'none'; style-src {_digest(style)}; {script_policy}; "
        "base-uri 'none'; form-action 'none'",
        title=joined(title),
        style=style,
    )


def _contents(sections: Sequence[Section]) -> Html:
    links = (el("a", section.name, href=f"#{section.anchor}") for section in sections)
    return joined(el("b", "extractlab"), el("div", links))


def _sections(sections: Sequence[Section]) -> Html:
    return joined(el("section", each.content, id=each.anchor, tabindex=-1) for each in sections)


@cache
def _assets(*names: str) -> str:
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names)


@cache
def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
