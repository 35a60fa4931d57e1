"""Carrying a run's answers over to other documents. An answer belongs to a text, not to an id."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..records import Document, Row


def carried_over(
    saved: Mapping[str, Mapping[str, Row]], old: Iterable[Document], new: Iterable[Document]
) -> Iterator[tuple[Row, Row]]:
    """Each saved row whose text is among `new`, and its copy with that document's id and label."""
    text_by_id = {document.id: _digest(document) for document in old}
    first_answered: defaultdict[str, dict[bytes, str]] = defaultdict(dict)
    for mode, rows in saved.items():
        for id in rows:
            first_answered[mode].setdefault(text_by_id.get(id, b""), id)
    for document in new:
        text = _digest(document)
        for mode, rows in saved.items():
            is_unchanged = text_by_id.get(document.id) == text
            source = document.id if is_unchanged else first_answered[mode].get(text)
            if source is not None and source in rows:
                row = rows[source]
                yield row, replace(row, id=document.id, expected=document.expected)


def _digest(document: Document) -> bytes:
    content = f"{document.error}\n{document.text}"
    return hashlib.sha256(content.encode(errors="surrogatepass")).digest()
