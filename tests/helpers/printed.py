"""The text on the pages of a PDF that Chromium printed."""

import re
import zlib

_OBJECT = re.compile(rb"(\d+) 0 obj\n(.*?)(?: stream\n(.*?)\nendstream)?\nendobj", re.DOTALL)


def printed_text(pdf):
    """In the order of drawing, without white space."""
    objects = {number: (head, stream) for number, head, stream in _OBJECT.findall(pdf)}

    def part(head, key):
        return zlib.decompress(objects[re.search(key + rb" (\d+) 0 R", head)[1]][1]).decode()

    text = []
    for page in (head for head, _ in objects.values() if b"/Type /Page\n" in head):
        fonts = {
            name.decode(): _letters(part(objects[number][0], b"/ToUnicode"))
            for name, number in re.findall(rb"/(F\d+) (\d+) 0 R", page)
        }
        for name, glyphs in re.findall(r"/(F\d+) \S+ Tf|<(\w+)> Tj", part(page, b"/Contents")):
            if name:
                font = fonts[name]
            text += (font.get(int(glyph, 16), "") for glyph in re.findall("....", glyphs))
    return "".join("".join(text).split())


def _letters(table):
    letters = {}
    for line in table.partition("endcodespacerange")[2].splitlines():
        match re.findall(r"<(\w+)>", line):
            case [glyph, letter]:
                letters[int(glyph, 16)] = bytes.fromhex(letter).decode("utf-16-be")
            case [first, last, letter]:
                for step, glyph in enumerate(range(int(first, 16), int(last, 16) + 1)):
                    letters[glyph] = chr(int(letter, 16) + step)
    return letters
