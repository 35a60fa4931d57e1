"""The XML parts inside an .xlsx file, read a piece at a time and within limits."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from ..plumbing.errors import InputError

MAX_UNPACKED_BYTES = 256 << 20

_PIECE_BYTES = 1 << 16
_MAX_ELEMENT_BYTES = 16 << 20  # A row, or one shared string.
_MAX_DEPTH = 100
# What zipfile and the XML parser raise for a damaged or encrypted file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ParseError)


class Package:
    def __init__(self, name: str, file: IO[bytes]):
        self._name = name
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_DAMAGE, ValueError) as error:
            raise self.damaged(error) from None
        self._parts = {part.filename.lower(): part for part in self._zip.infolist()}
        # zipfile never gives more of a part than the size that it declares.
        if sum(part.file_size for part in self._zip.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MiB: "
                'save the sheet as "CSV UTF-8"'
            )

    def damaged(self, cause: object) -> InputError:
        return InputError(
            f"{self._name} cannot be read as a workbook ({cause}). "
            'Save it again as .xlsx with no password, or as "CSV UTF-8"'
        )

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that `part` refers to, by id. "" is the package."""
        folder, name = posixpath.split(part)
        links = {}
        for link in self.elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
            links[link.get("Id", "")] = posixpath.basename(link.get("Type", "")), target.lstrip("/")
        return links

    def elements(self, part: str, *tags: str) -> Iterator[Element]:
        """Each element of `part` that has one of `tags`, whole. Names lose their namespaces."""
        if not (entry := self._parts.get(part.lower())):
            raise self.damaged(f"it has no {part}")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.damaged("it is packed in a way that workbooks are not")
        collector = _Collector(tags)
        parser, unfinished = XMLParser(target=collector), 0
        try:
            with self._zip.open(entry) as file:
                while piece := file.read(_PIECE_BYTES):
                    parser.feed(piece)
                    unfinished = 0 if collector.at_rest() else unfinished + len(piece)
                    if unfinished > _MAX_ELEMENT_BYTES:
                        raise ValueError(f"a row is over {_MAX_ELEMENT_BYTES >> 20} MiB")
                    yield from collector.take()
            parser.close()
        except (*_DAMAGE, ValueError, LookupError) as error:
            raise self.damaged(error) from None
        yield from collector.take()


class _Collector:
    """Builds only the wanted elements, so that a sheet is never in memory as a whole."""

    def __init__(self, tags: tuple[str, ...]):
        self._tags = tags
        self._found: list[Element] = []
        self._builder: TreeBuilder | None = None
        self._depth = self._wanted_depth = 0
        self._rested = False

    def doctype(self, *_: object) -> None:
        # Entities can be declared nowhere else, so none is ever expanded.
        raise ValueError("it declares a document type, as no workbook does")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ValueError("it is nested too deeply")
        tag = _local(tag)
        if not self._builder and tag in self._tags:
            self._builder, self._wanted_depth = TreeBuilder(), self._depth
        if self._builder:
            self._builder.start(tag, {_local(key): value for key, value in attributes.items()})

    def data(self, text: str) -> None:
        if self._builder:
            self._builder.data(text)

    def end(self, tag: str) -> None:
        if self._builder:
            element = self._builder.end(_local(tag))
            if self._depth == self._wanted_depth:
                self._found.append(element)
                self._builder = None
        self._rested = self._rested or not self._builder
        self._depth -= 1

    def at_rest(self) -> bool:
        """Whether, since the last call, there was a moment with no wanted element half read."""
        rested, self._rested = self._rested, False
        return rested

    def take(self) -> list[Element]:
        found, self._found = self._found, []
        return found


def _local(name: str) -> str:
    return name.rpartition("}")[2]
