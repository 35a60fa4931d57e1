"""Named sets of documents, such as `free.loud`. A figure links to where its sets meet."""

from array import array
from collections import Counter
from typing import Any
from urllib.parse import urlencode

from ...plumbing.console import printable
from .markup import Content, Html, el, joined


def address(*keys: str) -> str:
    """`#only=free.loud&only=constrained.silent`."""
    return "#" + urlencode([("only", printable(key)) for key in keys])


class Filters:
    def __init__(self) -> None:
        self._members: dict[str, array[int]] = {}  # Each document's place in the page.
        self._labels: dict[str, str] = {}
        self._menus: dict[str, str | None] = {}
        self._linked: set[str] = set()

    def add(self, key: str, label: str, document: int, menu: str | None = None) -> None:
        """Documents come in order. `menu` names the list above the table that offers the filter."""
        if key not in self._members:
            self._members[key], self._labels[key], self._menus[key] = array("I"), label, menu
        members = self._members[key]
        if not members or members[-1] != document:
            members.append(document)

    def count(self, *keys: str) -> int:
        first, *rest = (self._members.get(key, ()) for key in keys)
        return len(set(first).intersection(*rest)) if rest else len(first)

    def counts(self, prefix: str) -> Counter[str]:
        """How many documents each filter with this prefix has, by the rest of its key."""
        keys = (key for key in self._members if key.startswith(prefix))
        return Counter({key.removeprefix(prefix): len(self._members[key]) for key in keys})

    def link(self, content: Content, *keys: str) -> Html:
        """`content` as a link to these documents, or as it is when there are none."""
        count = self.count(*keys)
        if not count:
            return joined(content)
        self._linked.update(keys)
        title = f"Show {count:,}: {'; '.join(self._labels[key] for key in keys)}"
        return el("a", content, href=address(*keys), title=title)

    def to_json(self) -> list[list[Any]]:
        return [
            [printable(key), self._labels[key], list(members), self._menus[key]]
            for key, members in sorted(self._members.items())
            if key in self._linked or self._menus[key]
        ]
