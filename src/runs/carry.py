"""Carrying a run's answers over to other documents. An answer belongs to a text, not to an id."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..extraction.verdicts import SET_ASIDE, Kept
from ..plumbing.inputs import refuse_input
from ..plumbing.ledger import Ledger
from ..records import STAGED, Document, Row, read_rows, stored_documents


class Carry:
    """The saved rows of `folder` as those of `documents`, without the modes in `outdated`."""

    def __init__(self, folder: Path, documents: Sequence[Document], outdated: Collection[str]):
        self._folder, self._documents, self.outdated = folder, documents, outdated
        self._texts = {each.id: _digest(each.text) for each in stored_documents(folder)}
        self._stayed: dict[str, int] = {}  # By id, the position of a document with its old text.
        self._newcomers: defaultdict[bytes, list[int]] = defaultdict(list)
        for position, document in enumerate(documents):
            if self._texts.get(document.id) == (text := _digest(document.text)):
                self._stayed[document.id] = position
            else:
                self._newcomers[text].append(position)
        self._donors: dict[tuple[str, bytes], str] = {}
        self.left = 0  # Rows that no document takes.
        self.altered = False  # Whether any row goes, or loses its id or its label.

    def rows(self) -> Iterator[Row]:
        self.left = 0
        for row in read_rows(self._folder):
            text = self._texts.get(row.id)
            if text in self._newcomers and text:
                self._donors.setdefault((row.mode, text), row.id)
            heirs = [] if row.mode in self.outdated else self._heirs(row.mode, row.id)
            self.left += not heirs
            self.altered |= not any((d.id, d.expected) == (row.id, row.expected) for d in heirs)
            yield from (replace(row, id=heir.id, expected=heir.expected) for heir in heirs)

    def verdicts(self, verdicts: Iterable[Kept]) -> Iterator[Kept]:
        """Each follows its row. Call this once `rows` has been read."""
        for kept in verdicts:
            mark = {"answer": SET_ASIDE} if kept["mode"] in self.outdated else {}
            if kept["id"] is not None:
                heirs = self._heirs(kept["mode"], kept["id"])
                yield from (kept | mark | {"id": heir.id} for heir in heirs)
            elif not mark:
                yield kept

    def _heirs(self, mode: str, id: str) -> list[Document]:
        if not (text := self._texts.get(id)):
            return []
        positions = [self._stayed[id]] if id in self._stayed else []
        if self._donors.get((mode, text)) == id:
            positions += self._newcomers[text]
        return [self._documents[position] for position in positions]


@contextmanager
def together(folder: Path) -> Iterator[Path]:
    """A place to write files that replace those of `folder`, all of them or none.

    Rows beside the wrong list of documents would pass for the answers to other texts, and beside
    the wrong seal for edited.
    """
    draft = folder / f"{STAGED}.tmp"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        yield draft
        for path in draft.iterdir():
            refuse_input(folder / path.name)
        draft.rename(folder / STAGED)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    finish(folder)


def finish(folder: Path) -> None:
    """Put in place what `together` wrote, also after a crash."""
    if (staged := folder / STAGED).exists():
        with Ledger(folder) as ledger:
            for path in sorted(staged.glob("[!.]*")):
                ledger.put(path, folder / path.name)
        shutil.rmtree(staged)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
