"""A PDF's text, from Poppler's pdftotext, checked against a picture of each page.

The picture shows what the text cannot: print that was not read, as on a scanned page, and words
that were read but are struck out or invisible.
"""

import html
import re
import shutil
import statistics
import subprocess
import tempfile
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..plumbing.errors import InputError
from ..plumbing.parsing import check_original
from ..plumbing.system import child
from .rows import MAX_CHARACTERS, check_text

MAX_PAGES = 500
TIME_LIMIT_S = 30  # For each call of Poppler. Drawing gets a second more for each page.

_INSTALL = (
    "install Poppler (`apt install poppler-utils`, `brew install poppler`, "
    "or on Windows `conda install -c conda-forge poppler`)"
)
_OCR = "add text with an OCR tool such as OCRmyPDF"
_AS_TEXT = ("-enc", "UTF-8", "-l", str(MAX_PAGES + 1), "in.pdf", "-")
_LARGE_PICTURE = 8  # Square inches: more than a logo and a QR code.
_PICTURE_SIDE = 1000  # Pixels, on a page's longer side.
# A printed letter has about 20 edges. A logo and a QR code together stay below this.
_MOST_UNREAD_EDGES = 3500
_DARKER_THAN = [bytes(shade < limit for shade in range(256)) for limit in (100, 200)]
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_UNDECODED = re.compile("[\0-\x08\x0b\x0e-\x1f\x80-\x9f\ufffd]|[\ue000-\uf8ff]{2,}")
# In other scripts an even stroke may be part of a letter.
_TWO_LETTERS = re.compile(r"[0-9A-Za-zÀ-ӿ]\W?[0-9A-Za-zÀ-ӿ]")
_FIGURE = re.compile(r"(?:\W?[0-9]++)+\W?")
_PAGE_SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)"')
_WORD = re.compile(r'xMin="([-\d.]+)" yMin="([-\d.]+)" xMax="([-\d.]+)" yMax="([-\d.]+)">([^<]*)')


class _Word(NamedTuple):
    """Its box is in the picture's pixels."""

    left: int
    top: int
    right: int
    bottom: int
    text: str


def pdf_text(data: bytes) -> str:
    """The pages as they are laid out, with a blank line between them. InputError says why not."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        (folder / "in.pdf").write_bytes(data)
        text, complaint = _poppler(folder, ["pdftotext", "-layout", *_AS_TEXT])
        check_text(text)
        pages = text.removesuffix("\f").split("\f")
        if len(pages) > MAX_PAGES:
            raise InputError(f"it is over the limit of {MAX_PAGES} pages: split it")
        if not any(map(str.isalnum, text)):
            raise InputError(f"it has no text, as a scan has none: {_OCR}")
        doubts = _doubts(folder, len(pages))
    if "Syntax Error" in complaint or _UNDECODED.search(text):
        doubts.append("the PDF is damaged, or some of its letters could not be decoded")
    return "\n\n".join([*filter(None, map(_tidied, pages)), *map(check_original, doubts)])


def _poppler(folder: Path, command: list[str], extra_seconds: int = 0) -> tuple[str, str]:
    """What the command, run in `folder`, prints and complains of."""
    name, seconds = command[0], TIME_LIMIT_S + extra_seconds
    program = shutil.which(name)
    if not program:
        raise InputError(f"reading a PDF needs the program {name}: {_INSTALL}")
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        command = [str(Path(program).absolute()), *command[1:]]
        with child(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        ) as running:
            try:
                status = running.wait(seconds)
            except subprocess.TimeoutExpired:
                raise InputError(
                    f"{name} was stopped after {seconds} s: print the file to a new PDF"
                ) from None
        out.seek(0)
        err.seek(0)
        printed = out.read(64 * MAX_CHARACTERS).decode(errors="replace")
        complaint = err.read(1 << 16).decode(errors="replace")
    # On Windows it lists every standard font that is missing, needed or not.
    complaint = re.sub(".*No display font.*", "", complaint).strip()
    if status and "password" in complaint.lower():
        raise InputError("it needs a password: save a copy without one")
    if status:
        cause = complaint.splitlines()[-1] if complaint else f"status {status}"
        raise InputError(f"{name} cannot read it ({cause}): get the PDF again")
    return printed, complaint


def _tidied(page: str) -> str:
    """Spaces within a line stay, since only they tell which column a value stands in."""
    page = _UNDECODED.sub("\ufffd", page).translate(_LIGATURES)
    lines = "\n".join(line.rstrip() for line in page.splitlines())
    return re.sub("\n{3,}", "\n\n", textwrap.dedent(lines)).strip("\n")


def _doubts(folder: Path, page_count: int) -> list[str]:
    """What the drawn pages show that their text does not."""
    boxes_by_page = _poppler(folder, ["pdftotext", "-bbox", *_AS_TEXT])[0].split("<page ")[1:]
    drawing = ["pdftoppm", "-gray", "-thinlinemode", "solid", "-scale-to", str(_PICTURE_SIDE)]
    _, complaint = _poppler(folder, [*drawing, "in.pdf", "page"], extra_seconds=page_count)
    pictures = sorted(folder.glob("page*.pgm"))
    if "Couldn't find a font" in complaint:
        return ["its pages could not be checked, since this machine lacks one of its fonts"]
    if len(boxes_by_page) != len(pictures):
        return ["its pages could not be drawn"]
    pages: defaultdict[str, list[str]] = defaultdict(list)
    for number, (boxes, picture) in enumerate(zip(boxes_by_page, pictures, strict=True), start=1):
        rows = _pixel_rows(picture)
        words = list(_words(boxes, len(rows[0]), len(rows)))
        if any(_is_struck_or_invisible(word, rows) for word in words):
            pages["a word on page {} is struck out or invisible"].append(str(number))
        edges = _unread_edges(rows, words)
        # A scan under a stamp has few words. So has a last page with a logo, but no large picture.
        is_bare = edges > 20 + len(words) ** 2
        if edges > _MOST_UNREAD_EDGES or (is_bare and (not words or _is_scan(folder, number))):
            pages[f"a scan or picture on page {{}} was not read; {_OCR}"].append(str(number))
    return [doubt.format(", ".join(numbers)) for doubt, numbers in pages.items()]


def _is_scan(folder: Path, page: int) -> bool:
    """Whether the pictures that are stored in the page cover much of it."""
    listing, _ = _poppler(
        folder, ["pdfimages", "-list", "-f", f"{page}", "-l", f"{page}", "in.pdf"]
    )
    area = 0.0
    for cells in map(str.split, listing.splitlines()[2:]):
        width, height, per_inch_across, per_inch_down = map(float, [*cells[3:5], *cells[-4:-2]])
        if cells[2] != "smask":
            area += width * height / max(per_inch_across * per_inch_down, 1)
    return area > _LARGE_PICTURE


def _pixel_rows(picture: Path) -> list[bytearray]:
    """A PGM file is three lines of heading, and then a byte for each pixel."""
    _, size, _, pixels = picture.read_bytes().split(b"\n", 3)
    width = int(size.split()[0])
    return [bytearray(pixels[at : at + width]) for at in range(0, len(pixels), width)]


def _words(boxes: str, width: int, height: int) -> Iterator[_Word]:
    size = _PAGE_SIZE.match(boxes)
    scale = _PICTURE_SIDE / max(float(size[1]), float(size[2]), 1) if size else 1
    for *corners, text in _WORD.findall(boxes):
        left, top, right, bottom = (
            min(max(0, round(float(corner) * scale)), limit)
            for corner, limit in zip(corners, (width, height, width, height), strict=True)
        )
        yield _Word(left, top, right, bottom, html.unescape(text))


def _is_struck_or_invisible(word: _Word, rows: list[bytearray]) -> bool:
    """Whether its box is blank, or has an even stroke through the middle of its letters."""
    is_sideways = word.bottom - word.top > 1.5 * (word.right - word.left)
    if is_sideways or not _TWO_LETTERS.search(word.text):
        return False
    box = [bytes(row[word.left + 1 : word.right - 1]) for row in rows[word.top : word.bottom]]
    varied = [number for number, row in enumerate(box) if row.strip(row[:1])]
    if len(varied) < 2:
        return True
    letters = box[varied[0] : varied[-1] + 1]
    middle = letters[round(0.3 * len(letters)) : round(0.75 * len(letters))]
    shortest_stroke = len(box[0])
    if _FIGURE.fullmatch(word.text):
        # Here two struck digits, or a single invisible one, would change the number.
        digit_width = max(3, len(box[0]) // len(word.text))
        shortest_stroke = min(shortest_stroke, 2 * digit_width)
        has_ink = bytes(len(set(column)) > 1 for column in zip(*letters, strict=True))
        if bytes(max(4, digit_width - 1)) in has_ink:
            return True
    stroke = re.compile(rb"(.)\1{%d}" % (shortest_stroke - 1), re.DOTALL)
    shades = {shade[0] for row in middle for shade in stroke.findall(row)}
    return bool(shades and shades - {statistics.mode(b"".join(box))})  # The commonest is paper.


def _unread_edges(rows: list[bytearray], words: list[_Word]) -> int:
    """How many steps from light to dark are left when the words are painted out."""
    for word in words:
        blank = b"\xff" * (word.right - word.left)
        for row in rows[word.top : word.bottom]:
            row[word.left : word.right] = blank
    # A table's rules and fills repeat the same row, which counts once.
    pixels = b"".join(set(map(bytes, rows)))
    return max(pixels.translate(is_dark).count(b"\0\1") for is_dark in _DARKER_THAN)
