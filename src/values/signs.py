"""Negative amounts as accountants print them: -5, -$5, 5.00-, (5.00) and 5.00 CR."""

import re
from functools import cache

from .currency_edges import currency_edges
from .folded_text import FoldedText
from .languages import either, entries, world
from .number_word_tables import tables_starting_with
from .scales import prefix_before

_CENTS = re.compile(r"[.,][0-9]{2}\Z")
_PERCENT = re.compile(" ?%")
_NO_CENTS = re.compile(r"[.,] ?[-—]{1,2}(?![0-9a-z-])")
_TRAILING_MINUS = re.compile(r"-(?![0-9a-z$€£-])")
_LAST_DASH = re.compile(r" ?-[ \t\r]*+(?:\n|\||\Z)")
_LOOSE_DASH = re.compile(r"(?<![-—])(?:-[ \t]{1,8}|—[ \t]{0,8})\Z")
_AFTER_WHOLE_NUMBER = re.compile(r"-[ \t\r]*+(?:\n|\||\Z)| ?[CD]R\b(?!\.? [A-Z])")
_YEAR = re.compile(r"(?:1[89]|20)[0-9]{2}")
_COLUMN_START = re.compile(r"(?:\A|[:|\t]| {2}) *\Z")
_OPENS = ("", " ", "\t", "\n", "(", "[", ":", "=", ";", "|", '"')
_EITHER = (1, -1)
_REACH = 20  # No mark of a sign lies further from its amount.

# A span, and the signs that its figure may have.
_Signed = tuple[int, int, tuple[int, ...]]


def signed(doc: FoldedText, start: int, end: int) -> _Signed:
    """The span of a figure with its sign, and the signs that it may have."""
    text, edges = doc.folded, currency_edges(doc)
    first = edges.before.get(start, start) - len(prefix_before(doc, start))
    percent = _PERCENT.match(text, end)
    last = percent.end() if percent else edges.after.get(end, end)
    if not _any_mark().search(text, max(0, first - _REACH), last + _REACH):
        return start, end, (1,)
    for edge in (start, first):
        if text[edge - 1 : edge] == "-" and _is_minus(doc, edge - 1):
            return edge - 1, end, (-1,)
    if _CENTS.search(text, start, end) and _TRAILING_MINUS.match(text, end):
        return start, end + 1, (-1,)
    # A bare whole number is mostly a count, which a bullet or a bracket leaves as it is.
    amount = (first, last) != (start, end) or not text[start:end].isdigit()
    for left, right in ((first, last), (first, end), (start, last), (start, end)):
        if text[left - 1 : left] == " ":
            left -= 1
        if text[right : right + 1] == " ":
            right += 1
        if text[left - 1 : left] + text[right : right + 1] in ("()", "<>"):
            return _bracketed(doc, start, end, left - 1, right + 1, amount)
    if _after_loose_dash(doc, start, amount) or _after_loose_dash(doc, first, amount):
        return start, end, _EITHER
    if follows_minus_word(doc, first):
        return start, end, _EITHER
    if amount and has_ledger_mark(doc, first, end):
        return start, end, _EITHER
    if _AFTER_WHOLE_NUMBER.match(doc.text, end):
        return start, end, _EITHER
    return start, end, (1,)


def follows_minus_word(doc: FoldedText, start: int) -> bool:
    """As in "minus 20", which may also be a subtraction."""
    return _word_before().search(doc.before(start)) is not None


def no_cents_end(doc: FoldedText, end: int) -> int:
    """The end of the dash in "85,-", which stands for the cents and is no minus; or `end`."""
    found = _NO_CENTS.match(doc.folded, end)
    return found.end() if found else end


def _is_minus(doc: FoldedText, dash: int) -> bool:
    """A dash that joins two things is no minus: ref-12, 3-5, 10 €-12 €."""
    currency = currency_edges(doc).before.get(dash)
    if currency is not None and doc.folded[dash - 1] != " ":
        return not doc.before(currency).rstrip()[-1:].isdigit()
    previous = doc.folded[dash - 1 : dash]
    # Chinese and Japanese leave no space before a sign.
    return previous in _OPENS or (previous >= "\u3000" and not _ends_figure(doc, dash))


def _ends_figure(doc: FoldedText, position: int) -> bool:
    """As before the dash of "3万-5万" and "3日-5日"."""
    return any(map(str.isdigit, doc.before(position)[-3:]))


def _bracketed(
    doc: FoldedText, start: int, end: int, left: int, right: int, amount: bool
) -> _Signed:
    percent = _PERCENT.match(doc.folded, end)
    if percent or not amount:
        lead = doc.before(left)
        in_column = lead.strip() and _COLUMN_START.search(lead)
        # "VAT (20%)", "note (3)", "Smith (2019)"
        remark = percent or end - start < 3 or _YEAR.fullmatch(doc.folded, start, end)
        return start, end, (1,) if remark and not in_column else _EITHER
    currency = currency_edges(doc).before.get(left)
    if currency is not None and tables_starting_with(doc.word_before(currency)):
        return start, end, (1,)  # It repeats the words: "seven euros (7.00 €)".
    lead = doc.before(left if currency is None else currency)
    plain = doc.folded[end - 1].isdigit() and _CENTS.search(doc.folded, start, end)
    if _COLUMN_START.search(lead) and (plain or right - left > end - start + 2):
        return left, right, (-1,)
    # After words, brackets may as well hold an aside: "the fee ($50.00) is due".
    return start, end, (-1, 1) if doc.ends_line(right) else _EITHER


def _after_loose_dash(doc: FoldedText, edge: int, amount: bool) -> bool:
    """Whether a dash that stands apart may be a minus. It may also be a bullet or a separator."""
    lead = doc.before(edge)
    dash = _LOOSE_DASH.search(lead)
    if not dash:
        return False
    previous = lead[: dash.start()]
    if previous[-1:] in (",", ".") and previous[-2:-1].isdigit():  # "85,- 12,50"
        return False
    position = edge - len(lead) + dash.start()
    after_currency = position - 1 in currency_edges(doc).ends
    marked = doc.text[position] == "−" or previous.rstrip().endswith((":", "="))
    return amount or marked or after_currency


def has_ledger_mark(doc: FoldedText, start: int, end: int) -> bool:
    """As in "$61.20 CR", and "410 € -" at the end of a line."""
    before, after = _ledger_marks()
    last = currency_edges(doc).after.get(end, end)
    if before.search(doc.before(start)) or after.match(doc.folded, end):
        return True
    if doc.folded[end - 1] in "-—":  # "85,-"
        return False
    return bool(after.match(doc.folded, last) or _LAST_DASH.match(doc.folded, last))


@cache
def _any_mark() -> re.Pattern[str]:
    """A quick test, since most figures have nothing like a sign near them."""
    lists = (world("amounts")[key] for key in ("minus_words", "ledger_marks", "ledger_words"))
    return re.compile(rf"-|—|\(|<|{either(word for each in lists for word in entries(each))}")


@cache
def _word_before() -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{either(entries(world('amounts')['minus_words']))}) ?\Z")


@cache
def _ledger_marks() -> tuple[re.Pattern[str], re.Pattern[str]]:
    marks = either(entries(world("amounts")["ledger_marks"]))
    words = either(entries(world("amounts")["ledger_words"]))
    return (
        re.compile(rf"(?<![a-z])(?:{marks})\.? ?\Z"),
        re.compile(rf"[ \t]{{0,8}}\(?(?:(?:{marks})\b|(?:{words})\b(?! [a-z]))"),
    )
