"""HTML as the text that its reader sees, with plain marks for what the layout means.

<del>500</del>450      ~~500~~ 450
19<sup>99</sup>        19^99
<blockquote>Total      > Total
<td>2<td>100           a tab between them, since a space would make the number 2 100
"""

import re
from functools import lru_cache
from itertools import pairwise

from ..plumbing.parsing import check_original
from .appearance import Appearance, appearance_of
from .html_tags import EndTag, StartTag, events
from .stylesheet import PartialMatch, Stylesheet

Appearances = tuple[Appearance, ...]  # Those that an element may have. Usually there is one.
_Styled = tuple[Appearances, frozenset[PartialMatch]]

_DOUBT = check_original("a style that is not understood may hide or change some of this text")
_MOST_APPEARANCES = 32
_MOST_QUOTE_MARKS = 20
_SAME_SIZE = 0.85  # Digits that are smaller than this beside others are not of the same number.
_SPACES = re.compile(r"[ \t\n\f]+")
# Senders put these inside dates and numbers to keep them from becoming links. A joiner means
# something only in other scripts.
_NO_WIDTH = re.compile("[\0\xad\u034f\u200b\u2060\ufeff]|(?<![^\0-\xff])[\u200c\u200d]+")


def html_text(source: str) -> str:
    """`<p>Total: <del>500</del>450<p hidden>9` gives "Total: ~~500~~ 450"."""
    sheet = Stylesheet(_css(source))

    @lru_cache(maxsize=1024)  # A table's rows repeat the same tags in the same places.
    def styled(tag: StartTag, around: Appearances, begun: frozenset[PartialMatch]) -> _Styled:
        styles, onward = sheet.styles(tag, begun)
        looks = [appearance_of(tag, style, parent) for parent in around for style in styles]
        distinct = tuple(dict.fromkeys(looks))
        if len(distinct) > _MOST_APPEARANCES:
            distinct = (distinct[0]._replace(in_doubt=True),)
        return distinct, onward

    lines, stack, in_doubt = _Lines(), [_Element((Appearance(),), frozenset())], False
    for event in events(source):
        parent = stack[-1]
        if isinstance(event, StartTag):
            element = _Element(*styled(event, parent.possible, parent.begun))
            stack.append(element)
            if event.name == "br" and not element.look.removed:
                lines.break_line(element.look)
            elif not element.look.removed:
                lines.enter(element, parent)
        elif isinstance(event, EndTag):
            ended = stack.pop(event.depth + 1)
            if not ended.look.removed:
                lines.leave(ended.look)
        elif parent.look.is_seen:
            in_doubt |= bool(_NO_WIDTH.sub("", event).strip()) and parent.is_in_doubt()
            pieces = event.split("\n") if parent.look.keeps_lines else [event]
            for number, line in enumerate(pieces):
                if number:
                    lines.break_line(parent.look)
                lines.write(line, parent.look)
        elif event and not parent.look.removed:
            lines.apart = True  # Text that cannot be seen still takes up room.
    return f"{lines.text()}\n\n{_DOUBT}" if in_doubt else lines.text()


def struck(text: str) -> str:
    """`text` marked as struck out, line by line and cell by cell."""
    return re.sub(r"\S(?:[^\t\n]*\S)?", r"~~\g<0>~~", text)


def _css(source: str) -> str:
    pairs = pairwise(events(source)) if re.search("(?i)<style", source) else ()
    return "\n".join(
        f"@media {tag.attributes().get('media') or 'all'} {{{css}}}"
        for tag, css in pairs
        if isinstance(tag, StartTag) and tag.name == "style" and isinstance(css, str)
    )


class _Element:
    def __init__(self, possible: Appearances, begun: frozenset[PartialMatch]):
        self.possible, self.begun = possible, begun
        # Text that may be seen is kept.
        self.look = next((each for each in possible if each.is_seen), possible[0])
        self.first_line: int | None = None  # Of a row: the line that its first cell is on.

    def is_in_doubt(self) -> bool:
        """Whether a style that is not understood could change what its text says."""
        meanings = {(each.is_seen, each.struck, each.shift == "super") for each in self.possible}
        return len(meanings) > 1 or any(each.may_be_hidden for each in self.possible)


class _Lines:
    """Lines of text. What separates two pieces is settled only when the second one comes."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._runs: list[tuple[bool, list[str]]] = []  # Of this line: struck or not, and pieces.
        self._last = Appearance()  # The latest piece's look,
        self._tail = ""  # and its last characters.
        self._gap = ""  # A space, tabs, or a line feed.
        self._cell_is_empty = self.apart = False

    def enter(self, element: _Element, parent: _Element) -> None:
        if element.look.display != "table-cell":
            self.leave(element.look)
        elif parent.first_line is None:
            parent.first_line = len(self._lines) + bool(self._runs and self._gap == "\n")
        elif parent.first_line == len(self._lines):
            self._gap, self._cell_is_empty = self._gap.strip(" \n") + "\t", True
        else:  # Cells of several lines are columns of a page, and no row of values.
            self._gap = "\n"

    def leave(self, look: Appearance) -> None:
        if look.display.startswith(("inline", "table-cell", "contents")):
            self.apart |= look.apart
        elif look.display == "table-row" or not self._cell_is_empty:
            self._gap, self._cell_is_empty = "\n", False

    def break_line(self, look: Appearance) -> None:
        if self._cell_is_empty:
            return
        if self._gap == "\n" or not self._runs:
            self._end_line()
            if self._lines and self._lines[-1].strip("> "):
                self._lines.append(_quote_marks(look).strip())
        self._gap = "\n"

    def write(self, text: str, look: Appearance) -> None:
        text = _NO_WIDTH.sub("", text)
        text = text if look.keeps_lines else _SPACES.sub(" ", text)
        if text.startswith("\t") and self._gap == " ":
            self._gap = "\t"
        elif text[:1].isspace():
            self._gap = self._gap or text[0]
        words = text.strip()
        if not words:
            return
        if self._gap == "\n" or look.quotes != self._last.quotes:
            self._end_line()
        joint = (self._gap or self._joint(words, look)) if self._runs else ""
        if look.shift == "super" and self._last.shift != "super" and words[0].isdigit():
            is_decimal = not joint and re.fullmatch(r"\d[.,]", self._tail)
            joint = joint if is_decimal or joint == "^" else f"{joint}^"
        if not self._runs or self._runs[-1][0] != look.struck:
            self._runs.append((look.struck, []))
        self._runs[-1][1].extend([joint, words])
        self._last, self._tail = look, (self._tail + joint + words)[-2:]
        self._gap = text[-1] if text[-1].isspace() else ""
        self._cell_is_empty = self.apart = False

    def _joint(self, words: str, look: Appearance) -> str:
        """What keeps `words` from reading as one with the text that they touch."""
        last, before, after = self._last, self._tail[-1], words[0]
        if look.struck != last.struck:
            return "" if before in "([" or after in ".,;:)]" else " "
        if self.apart and before.isalnum() and after.isalnum():
            return "\t"
        smaller, larger = sorted([look.size, last.size])
        is_other = look.shift != last.shift or smaller < larger * _SAME_SIZE
        if is_other and before.isdigit() and after.isdigit():
            return "_" if "sub" in (look.shift, last.shift) else "^"
        return ""

    def _end_line(self) -> None:
        if self._runs:
            runs = ((is_struck, "".join(pieces)) for is_struck, pieces in self._runs)
            line = "".join(struck(text) if is_struck else text for is_struck, text in runs)
            self._lines.append(_quote_marks(self._last) + line)
        self._runs, self._tail = [], ""

    def text(self) -> str:
        self._end_line()
        if self._lines and not self._lines[-1].strip("> "):
            self._lines.pop()
        return "\n".join(self._lines)


def _quote_marks(look: Appearance) -> str:
    return "> " * min(look.quotes, _MOST_QUOTE_MARKS)
