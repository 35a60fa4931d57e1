"""The XML parts inside an .xlsx or .docx file, read a piece at a time and within limits."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..plumbing.errors import InputError

MAX_UNPACKED_BYTES = 256 << 20

_PIECE_BYTES = 1 << 16
_MAX_ELEMENT_BYTES = 16 << 20  # A row, a shared string, or a Word file's body.
# What zipfile and the XML parser raise for a damaged or encrypted file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, expat.ExpatError)


class OfficeZip:
    def __init__(self, name: str, file: IO[bytes], kind: str, remedy: str):
        """`kind`, such as "a workbook", and `remedy` are for the message if it cannot be read."""
        self._name, self._kind, self._remedy = name, kind, remedy
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_DAMAGE, ValueError) as error:
            raise self.damaged(error) from None
        self._parts = {part.filename.lower(): part for part in self._zip.infolist()}
        # zipfile never gives more of a part than the size that it declares.
        if sum(part.file_size for part in self._zip.infolist()) > MAX_UNPACKED_BYTES:
            raise self.damaged(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MiB")

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self._name} cannot be read as {self._kind} ({cause}). {self._remedy}")

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that `part` refers to, by id. "" is the file."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for link in (
            self.elements(listing, "Relationship") if listing.lower() in self._parts else ()
        ):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
            links[link.get("Id", "")] = posixpath.basename(link.get("Type", "")), target.lstrip("/")
        return links

    def elements(self, part: str, *tags: str) -> Iterator[Element]:
        """Each element of `part` that has one of `tags`, whole. Tags lose their prefixes."""
        entry = self._parts.get(part.lower())
        if not entry:
            raise self.damaged(f"it has no {part}")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.damaged("it is packed in a way that Office files are not")
        try:
            with self._zip.open(entry) as file:
                yield from _parsed(file, tags)
        except (*_DAMAGE, ValueError, LookupError) as error:
            raise self.damaged(error) from None


def _parsed(file: IO[bytes], tags: tuple[str, ...]) -> Iterator[Element]:
    """The tree is emptied as it grows, so that a sheet is never in memory as a whole."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, _refuse_doctype
    top, unfinished = builder.start("", {}), 0
    while piece := file.read(_PIECE_BYTES):
        parser.Parse(piece)
        finished = _take_finished(top, tags)
        unfinished = 0 if finished else unfinished + len(piece)
        if unfinished > _MAX_ELEMENT_BYTES:
            raise ValueError(f"a row or a text is over {_MAX_ELEMENT_BYTES >> 20} MiB")
        yield from _wanted(finished, tags)
    parser.Parse(b"", True)
    yield from _wanted(list(top), tags)


def _take_finished(parent: Element, tags: tuple[str, ...]) -> list[Element]:
    """At each level only the last child can still be open."""
    if not len(parent) or _local(parent.tag) in tags:
        return []
    finished = parent[:-1]
    del parent[:-1]
    return finished + _take_finished(parent[0], tags)


def _wanted(trees: list[Element], tags: tuple[str, ...]) -> list[Element]:
    every = [element for tree in trees for element in tree.iter()]
    for element in every:
        element.tag = _local(element.tag)
    return [element for element in every if element.tag in tags]


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_doctype(*_: object) -> None:
    # Entities can be declared nowhere else, so none is ever expanded.
    raise ValueError("it declares a document type, as no Office file does")
