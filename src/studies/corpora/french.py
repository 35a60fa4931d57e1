"""French number words, written apart from the evidence code that has to read them."""

_SMALL = (
    *("zéro", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf", "dix"),
    *("onze", "douze", "treize", "quatorze", "quinze", "seize", "dix-sept", "dix-huit", "dix-neuf"),
)
_TENS = {20: "vingt", 30: "trente", 40: "quarante", 50: "cinquante", 60: "soixante"}


def spell(number: int) -> str:
    """0 to 999 in traditional spelling."""
    if number < 20:
        return _SMALL[number]
    if number < 80:
        tens = min(number // 10 * 10, 60)
        rest = number - tens
        joint = " et " if rest in (1, 11) else "-"
        return _TENS[tens] + (joint + _SMALL[rest] if rest else "")
    if number < 100:
        return "quatre-vingts" if number == 80 else f"quatre-vingt-{_SMALL[number - 80]}"
    hundreds, rest = divmod(number, 100)
    head = "cent" if hundreds == 1 else f"{_SMALL[hundreds]} cent{'' if rest else 's'}"
    return f"{head} {spell(rest)}" if rest else head
