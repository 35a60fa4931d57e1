"""Tests a text against a schema's regular expression, without backtracking.

Each step maps the set of positions reached to the next set, so nothing is tried twice. With
backtracking, an everyday pattern such as `^(\\w+ ?)+$` can take hours to refuse one company name.
"""

import re
from functools import lru_cache

from .characters import Chars
from .patterns import WORD, Alternation, Lookaround, Node, Repeat, parse


def matches(text: str, pattern: str) -> bool:
    """As JSON Schema has it: anywhere in `text`, unless the pattern is anchored."""
    greedy = _without_retreat(pattern)
    if greedy and greedy.fullmatch(text):
        return True
    return bool(_ends(parse(pattern), text, set(range(len(text) + 1)), 1))


@lru_cache(maxsize=256)
def _without_retreat(pattern: str) -> re.Pattern[str] | None:
    """A whole-text pattern with no group, for `re` to try just once. That settles most matches."""
    branch = parse(pattern).branches[0]
    if branch[:1] + branch[-1:] != ("^", "$"):
        return None
    pieces = []
    for part in branch[1:-1]:
        run = part if isinstance(part, Repeat) else Repeat(part, 1, 1)
        if not (isinstance(run.item, Chars) and run.item.spans):
            return None
        ranges = "".join(f"\\U{start:08x}-\\U{end - 1:08x}" for start, end in run.item.spans)
        pieces.append(f"[{ranges}]{{{run.least},{'' if run.most is None else run.most}}}+")
    return re.compile("".join(pieces))


def _ends(node: Node, text: str, starts: set[int], step: int) -> set[int]:
    """Where `node` can end. `step` is 1, or -1 to read leftwards for a lookbehind."""
    if isinstance(node, Chars):
        back = int(step < 0)
        return {
            at + step for at in starts if 0 <= at - back < len(text) and text[at - back] in node
        }
    if isinstance(node, Alternation):
        ends: set[int] = set()
        for branch in node.branches:
            reached = starts
            for part in branch[::step]:
                reached = _ends(part, text, reached, step)
                if not reached:
                    break
            ends |= reached
        return ends
    if isinstance(node, Repeat):
        return _repeated(node, text, starts, step)
    if isinstance(node, Lookaround):
        way = -1 if node.behind else 1
        return {at for at in starts if bool(_ends(node.item, text, {at}, way)) != node.negated}
    if node in ("^", "$"):
        return starts & {0 if node == "^" else len(text)}
    return {at for at in starts if _is_word_edge(text, at) == (node == "\\b")}


def _repeated(node: Repeat, text: str, starts: set[int], step: int) -> set[int]:
    # Past one round for each position, a further round changes nothing.
    for _ in range(min(node.least, len(text) + 1)):
        starts = _ends(node.item, text, starts, step)
    ends, new, count = set(starts), starts, node.least
    while new and count != node.most:
        new = _ends(node.item, text, new, step) - ends
        ends |= new
        count += 1
    return ends


def _is_word_edge(text: str, at: int) -> bool:
    return (at > 0 and text[at - 1] in WORD) != (at < len(text) and text[at] in WORD)
