"""The named sets of documents that a figure can point at. A link shows where its sets meet."""

from collections import Counter, defaultdict
from typing import Any
from urllib.parse import urlencode

from ...plumbing.console import printable
from .markup import Content, Html, el, joined


class Filters:
    def __init__(self) -> None:
        self._members: defaultdict[str, set[int]] = defaultdict(set)
        self._labels: dict[str, str] = {}
        self._linked: set[str] = set()
        self.occurrences: Counter[str] = Counter()  # A document may fall under one several times.

    def add(self, key: str, label: str, document: int) -> None:
        self._members[key].add(document)
        self._labels[key] = label
        self.occurrences[key] += 1

    def count(self, *keys: str) -> int:
        first, *rest = sorted((self._members[key] for key in keys), key=len)
        return len(first.intersection(*rest))

    def counts(self, prefix: str) -> Counter[str]:
        """How many documents each filter with this prefix has, by the rest of its key."""
        keys = (key for key in self._labels if key.startswith(prefix))
        return Counter({key.removeprefix(prefix): len(self._members[key]) for key in keys})

    def link(self, content: Content, *keys: str) -> Html:
        """`content` as a link to these documents, or as it is when there are none."""
        if not (count := self.count(*keys)):
            return joined(content)
        self._linked.update(keys)
        address = urlencode([("only", printable(key)) for key in keys])
        title = f"Show {count:,}: {'; '.join(self._labels[key] for key in keys)}"
        return el("a", content, href=f"#{address}", title=title)

    def way_to(self, word: str, *keys: str) -> Html | None:
        """The button under a figure that leads to the documents which went wrong, if any did."""
        count = self.count(*keys)
        return el("span.way", self.link(f"{count:,} {word}", *keys)) if count else None

    def to_json(self) -> list[list[Any]]:
        return [
            [printable(key), self._labels[key], sorted(self._members[key])]
            for key in sorted(self._linked)
        ]
