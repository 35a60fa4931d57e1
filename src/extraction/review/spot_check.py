"""A random few of the accepted documents, and the bound that they give on the error of `accept`."""

import hashlib
import heapq
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...analysis.intervals import upper_bound
from ...analysis.scoring import Scorer
from ...records import Row
from ...tasks.task import Task

DEFAULT_SAMPLE = 20


def bound_in_words(accepted: int, drawn: int, checked: int, wrong: int) -> str:
    if not drawn:
        return "No accepted document was drawn, so there is no bound on their error."
    told = (
        f"Accepted: {accepted:,}. Drawn from them at random: {drawn:,}. "
        f"Checked: {checked:,}. Wrong: {wrong:,}."
    )
    if checked == accepted:
        return f"{told} That is all of them, so no bound is needed."
    if checked == wrong:
        return f"{told} That gives no bound."
    # One that is not checked counts as wrong, so skipping the hard ones gains nothing.
    left = drawn - checked
    bound = upper_bound(wrong + left, drawn)
    return f"{told} With 95% confidence, at most {bound:.1%} of the accepted were wrong." + (
        f" That counts the {left:,} still to be checked as wrong." if left else ""
    )


def answer_digest(text_digest: str, values: Any) -> bytes:
    return hashlib.sha256(json.dumps([text_digest, values]).encode()).digest()


def drawn(accepted: Mapping[str, bytes], count: int) -> list[str]:
    """`count` of these ids, each given with its `answer_digest`. A larger draw holds a smaller one.

    The answers seed the draw. So every server makes the same one, and answers that have learnt
    from an earlier draw's corrections get a new one.
    """
    seed = hashlib.sha256(b"".join(sorted(accepted.values()))).digest()
    return heapq.nsmallest(
        count, accepted, key=lambda id: hashlib.sha256(seed + id.encode(errors="replace")).digest()
    )


def was_wrong(task: Task, model: Any, person: Any) -> bool:
    """As `evaluate` would score the model's values, with the person's as the label."""
    scorer = Scorer(replace(task, checker="schema"))
    return not scorer.score(Row("", "rules", person, derived=model)).exact
