"""Currencies as a text names them: ISO codes, signs, abbreviations and names."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from .folded_text import FoldedText, fold, folded_text
from .languages import either, entries, languages, sizes, vocabulary, world
from .locales import Locale, check_locale
from .mentions import Mention
from .number_word_tables import tables_starting_with

_FIGURE_AFTER = re.compile(r"\.?[ \t]{0,8}[-(]?[$€£]?[0-9]")
_CLEAR_AMOUNT = re.compile(r"[0-9][0-9.,']{2,}")
_PRICE = re.compile(r"[0-9.,']+[.,][0-9]{2,3}")
_SERIAL = re.compile(r"-[0-9]{2,}+(?![.,][0-9])")  # "SSP-44017" is no debt in pounds
_NEXT_CAPITAL = re.compile(r"[ -][A-Z]")
_LETTERS_BEFORE = re.compile(r"(?<![A-Za-z])[A-Z]{1,3}\Z")
_LETTERS_AFTER = re.compile(r" ?([A-Z]{2,3})(?![A-Za-z])")
_HAN_AND_KOREAN_NUMERALS = "一二三四五六七八九十百千万萬億亿兆壹贰叁肆伍陆柒捌玖拾佰仟십백천만억조"


class CurrencySpan(NamedTuple):
    """A currency on a document, before the locale and the rest of the document narrow it."""

    start: int
    end: int
    codes: tuple[str, ...]


class _Name(NamedTuple):
    pattern: re.Pattern[str]
    codes: tuple[str, ...]
    needs_amount: bool


def find_currencies(text: str, locale: str | Locale | None = None) -> list[Mention]:
    """Every currency in `text`, in order, with ISO 4217 codes as readings: "zł" is PLN."""
    doc = folded_text(text)
    found = currency_spans(doc)
    named = {check_locale(locale).currency, *(codes[0] for _, _, codes in found if not codes[1:])}
    mentions = []
    for start, end, codes in found:
        likely = tuple(code for code in codes if code in named)
        mentions.append(Mention(*doc.quote(start, end), likely if len(likely) == 1 else codes))
    return mentions


@lru_cache(maxsize=1)
def currency_spans(doc: FoldedText) -> list[CurrencySpan]:
    found = [*_signs(doc), *_words(doc), *_in_other_languages(doc)]
    kept: list[CurrencySpan] = []
    for span in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return kept


def _signs(doc: FoldedText) -> Iterator[CurrencySpan]:
    table = world("currencies")
    for sign in _sign_pattern().finditer(doc.folded):
        start, end = sign.span()
        meaning = table["signs"][sign[0]]
        if sign[0] == "$":
            before = _LETTERS_BEFORE.search(doc.text, max(0, start - 3), start)
            after = _LETTERS_AFTER.match(doc.text, end)
            if before and before[0] in table["dollar_letters"]:
                start, meaning = before.start(), table["dollar_letters"][before[0]]
            elif after and after[1] in table["dollar_letters"]:
                end, meaning = after.end(), table["dollar_letters"][after[1]]
        yield CurrencySpan(start, end, _codes(meaning))


def _words(doc: FoldedText) -> Iterator[CurrencySpan]:
    abbreviations = world("currencies")["abbreviations"]
    for start, word in doc.places(_first_words()):
        end = start + len(word)
        if word in code_kinds() and _means_code(doc, start, end):
            yield CurrencySpan(start, end, (word.upper(),))
        elif doc.text[start:end] in abbreviations and _means_abbreviation(doc, start, end):
            yield CurrencySpan(start, end, _codes(abbreviations[doc.text[start:end]]))
        for name in _names().get(word, ()):
            found = name.pattern.match(doc.folded, start)
            if found and _means_name(doc, start, found.end(), name):
                yield CurrencySpan(start, found.end(), name.codes)


def _means_code(doc: FoldedText, start: int, end: int) -> bool:
    printed, kind = doc.text[start:end], code_kinds()[doc.folded[start:end]]
    if doc.text[start - 1 : start] + doc.text[end : end + 1] in ("--", "//", "__"):
        return False  # part of a reference, as in INV-USD-17
    if kind != "familiar" and _SERIAL.match(doc.folded, end):
        return False
    if not printed.isupper():
        return kind == "familiar" and (_beside_figure(doc, start, end) or _announced(doc, start))
    if kind == "familiar" or _announced(doc, start):
        return True
    shouted = _among_capitals(doc, start, end)
    if kind == "wordlike":
        return not shouted and _beside(_CLEAR_AMOUNT, doc, start, end)
    if shouted:  # "TOTAL AED 26.30", but not "RON 95" or "SDN BHD 519537"
        return _introduced(doc, start) or _beside(_PRICE, doc, start, end)
    return _introduced(doc, start) or _by_amounts(doc, start, end)


def _means_abbreviation(doc: FoldedText, start: int, end: int) -> bool:
    return _by_amounts(doc, start, end) and not _SERIAL.match(doc.folded, end)


def _means_name(doc: FoldedText, start: int, end: int, name: _Name) -> bool:
    if _after_amount(doc, start) or _announced(doc, start):
        return True
    # "Euro Logistics" and "Dollar Tree" are companies.
    company = doc.text[start].isupper() and _NEXT_CAPITAL.match(doc.text, end)
    return not name.needs_amount and (not company or _introduced(doc, start))


def _announced(doc: FoldedText, start: int) -> bool:
    return doc.word_before(start) in vocabulary("money.cues")


def _introduced(doc: FoldedText, start: int) -> bool:
    return doc.word_before(start) in vocabulary("money.prepositions")


def _by_amounts(doc: FoldedText, start: int, end: int) -> bool:
    """Beside a figure, or in brackets as in a column's heading: "Total (RM)"."""
    around = doc.text[start - 1 : start] + doc.text[end : end + 1]
    return around == "()" or _beside_figure(doc, start, end)


def _after_figure(doc: FoldedText, start: int) -> bool:
    return doc.before(start).rstrip(" \t").rstrip(".,-")[-1:].isdigit()


def _after_amount(doc: FoldedText, start: int) -> bool:
    return _after_figure(doc, start) or bool(tables_starting_with(doc.word_before(start)))


def _beside_figure(doc: FoldedText, start: int, end: int) -> bool:
    return _after_figure(doc, start) or _FIGURE_AFTER.match(doc.folded, end) is not None


def _beside(amount: re.Pattern[str], doc: FoldedText, start: int, end: int) -> bool:
    last = doc.before(start).split()[-1:]
    following = doc.folded[end : end + 24].partition("\n")[0].split()[:1]
    return any(amount.fullmatch(word.strip("().,;:-")) for word in last + following)


def _among_capitals(doc: FoldedText, start: int, end: int) -> bool:
    """In "ICE CREAM CUP 3.50" capitals say nothing about CUP."""
    around = doc.text[max(0, start - 12) : start] + doc.text[end : end + 12]
    return around.isupper()


@cache
def _codes(meaning: str) -> tuple[str, ...]:
    return tuple(world("currencies")["families"].get(meaning, meaning).split())


@cache
def _sign_pattern() -> re.Pattern[str]:
    return re.compile(f"[{re.escape(''.join(world('currencies')['signs']))}]")


@cache
def code_kinds() -> dict[str, str]:
    kinds = world("currencies")["codes"]
    return {code: kind for kind, codes in kinds.items() for code in entries(codes)}


@cache
def _names() -> dict[str, list[_Name]]:
    """Every language's names, by their first word."""
    meanings = {
        phrase: (meaning, key == "names_after_amount")
        for file in languages().values()
        for key in ("names", "names_after_amount")
        for meaning, phrases in file["money"][key].items()
        for phrase in entries(phrases)
    }
    names: dict[str, list[_Name]] = {}
    for phrase, (meaning, needs_amount) in meanings.items():
        pattern = re.compile(r"[\s-]{1,3}".join(map(re.escape, phrase.split())) + "(?![a-z])")
        first = re.split("[ .]", phrase)[0]
        names.setdefault(first, []).append(_Name(pattern, _codes(meaning), needs_amount))
    return names


@cache
def _first_words() -> frozenset[str]:
    return frozenset([*code_kinds(), *_names(), *map(fold, world("currencies")["abbreviations"])])


def _in_other_languages(doc: FoldedText) -> Iterator[CurrencySpan]:
    """Those glued to a scale (TEUR), or named in a language with no file of its own."""
    table = world("currencies")
    for start, word in doc.places(_prefixed()):
        code, end = _prefixed()[word], start + len(word)
        yield CurrencySpan(
            end - len(code), end, _codes(table["abbreviations"].get(code, code.upper()))
        )
    for found in _any_name().finditer(doc.folded):
        if _amount_end().search(doc.before(found.start())):
            meaning = next(meaning for meaning, name in _world_names() if name.fullmatch(found[0]))
            yield CurrencySpan(*found.span(), _codes(meaning))


@cache
def _prefixed() -> dict[str, str]:
    codes = list(entries(world("currencies")["prefixed"]))
    return {prefix + code: code for prefix in sizes("currency_prefixes") for code in codes}


@cache
def _world_names() -> list[tuple[str, re.Pattern[str]]]:
    table = world("currencies")["after_amount"]
    return [
        (meaning, re.compile(name)) for meaning in table for name in fold(table[meaning]).split()
    ]


@cache
def _any_name() -> re.Pattern[str]:
    """Latin and Cyrillic names end with their word. East Asian writing has no gaps."""
    patterns = sorted((name.pattern for _, name in _world_names()), key=len, reverse=True)
    return re.compile(f"(?:{'|'.join(patterns)})(?!(?<=[a-zа-ї])[a-zа-ї])")


@cache
def _amount_end() -> re.Pattern[str]:
    scale = rf"(?: ?(?:{either(sizes('scales'))})\.?(?: de| di)?)?"
    return re.compile(rf"(?:[0-9]{scale}|[{_HAN_AND_KOREAN_NUMERALS}]) ?\Z")
