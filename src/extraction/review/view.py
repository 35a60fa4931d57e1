"""Builds the review page's data for a document: its fields, alternatives and highlights.

Values travel as their JSON spelling, since a browser would round a large integer.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from ...documents.corrections_log import digest_of
from ...evidence import REASONS, Reader
from .draft import DRAWN, HELD_BACK, NO_ANSWER, UNDECIDED, WAS_DISMISSED, Draft, may_be_nothing
from .offers import Offer, Offers, nearest_first
from .other_reading import OtherReadings
from .outline import MISSING, Keys, Part, path_of, value_at

_MOST_MARKED = 50
_WHY = REASONS | {
    NO_ANSWER: "The model gave no answer to go by.",
    UNDECIDED: "This is no part of the model's answer, and nobody has decided on it yet.",
    DRAWN: "This document was accepted, and drawn at random to test that. Check every value.",
    HELD_BACK: "The whole document is in doubt, for the reason above. Check every value.",
    WAS_DISMISSED: "This document was dismissed when the schema had other fields.",
}


class View:
    def __init__(self, reader: Reader, draft: Draft):
        self._reader, self.text, self.draft = reader, draft.text, draft
        self.text_digest = digest_of(draft.text)
        self._tokens: dict[Keys, str] = {}
        self._printed: dict[str, list[list[int]]] = {}

    def token(self, path: str | None = None) -> str:
        """Changes with whatever a decision on this part, or on the whole document, rests on."""
        draft = self.draft
        if path is None:
            return self._digest([draft.values, sorted(draft.decided), draft.finished])
        slot = draft.part(path).slot
        if slot not in self._tokens:
            self._tokens[slot] = self._digest(spelled(value_at(draft.values, slot)))
        return self._tokens[slot]

    def _digest(self, value: object) -> str:
        about = [self.text_digest, self.draft.outline.schema_digest, self.draft.dismissed, value]
        return hashlib.sha256(json.dumps(about).encode()).hexdigest()[:16]

    def document(self) -> dict[str, Any]:
        draft, result = self.draft, self.draft.result
        shown = (p for p in draft.parts.values() if p.keys or p.kind == "list")
        remarks = [result.get("error"), *result.get("doubts", ()), draft.problems.get("")]
        return {
            "id": result["id"],
            "digest": self.text_digest,
            "token": self.token(),
            "status": draft.status,
            "remarks": [] if draft.is_cleared else list(filter(None, remarks)),
            "parts": list(map(self._part, shown)),
        }

    def _part(self, part: Part) -> dict[str, Any]:
        draft, path = self.draft, part.path
        if not part.is_question:
            state = "heading" if part.kind == "group" else "dormant"
        elif draft.dismissed:
            state = "dormant"
        elif path in draft.open:
            state = "open"
        elif path in draft.decided:
            state = "corrected" if part.differs else "confirmed"
        else:
            state = "passed"
        around = [path_of(part.keys[:n]) for n in range(len(part.keys), -1, -1)]
        lists = [each for each in around if draft.parts[each].kind == "list"]
        items = [around[around.index(each) - 1] for each in lists if each != path]
        is_list = part.kind == "list" and isinstance(part.value, list)
        key = part.keys[-1] if part.keys else "items"
        return {
            "path": path,
            "name": key if isinstance(key, str) else f"#{key + 1}",
            "depth": len(part.keys) if draft.parts[""].kind == "list" else len(part.keys) - 1,
            "kind": part.kind,
            "value": None if is_list or state == "heading" else spelled(part.value),
            "words": date_in_words(part.value),
            "count": len(part.value) if is_list else None,
            "state": state,
            "list": next(iter(lists), None),
            "item": next(iter(items), None),
            "token": self.token(path),
        }

    def offers(self, path: str) -> tuple[Offers, bool]:
        """And whether they are for a new item: text that is chosen for a list is added to it."""
        part = self.draft.part(path)
        adds = part.kind == "list" and self.draft.next_item(path).kind == "value"
        target = self.draft.next_item(path) if adds else part
        return Offers(self._reader, self.text, target, self._near(part)), adds

    def focus(self, path: str, others: OtherReadings) -> dict[str, Any]:
        """What a person needs in order to decide on one part."""
        draft, part = self.draft, self.draft.part(path)
        (offers, adds), reason = self.offers(path), draft.open.get(path)
        check = draft.result["fields"].get(part.model_path, {})
        doubted = None if check.get("passed") else _place(check)
        rivals: list[Offer] = []
        if adds:
            items = part.value if isinstance(part.value, list) else []
            rivals = offers.rivals(doubted, (), items)
        elif part.kind == "value":
            differ = not check.get("passed") and part.model_path is not None
            read = others.at(draft.result["id"], part.model_path or "") if differ else ()
            rivals = offers.rivals(doubted, read, [part.value])
        own = self.places(part)[:_MOST_MARKED]
        marks = [*(("value", at) for at in own), *self._marks_within(part)]
        field = part.shape.field if part.shape else None
        why = draft.problems.get(path) if reason == "breaks_schema" else _WHY.get(reason or "")
        confirmable = may_be_nothing(part) if part.value is MISSING else path not in draft.problems
        return {
            "path": path,
            "description": field and (field.description or None),
            "reason": reason,
            "why": why,
            "was": spelled(part.model_value) if part.changed and part.kind == "value" else None,
            "typed": part.value if isinstance(part.value, str) else _typed(part, adds),
            "adds": adds,
            "confirmable": part.is_question and confirmable,
            "nothing": _word_for_nothing(part),
            "rivals": list(map(offered, rivals)),
            "marks": [*marks, *([("doubt", doubted)] if doubted and reason else [])],
        }

    def overview(self) -> dict[str, Any]:
        """The last look at a document, with every value marked."""
        return {"path": None, "rivals": [], "marks": list(self._marks_within(self.draft.parts[""]))}

    def places(self, part: Part) -> list[list[int]]:
        """Where the text prints the part's value. The place that was relied on comes first."""
        printed, known = self._printed_places(part), self._known_place(part)
        anchor = self._item_anchor(part)
        if anchor is not None and printed and not self.draft.decided.get(part.path):
            # A quantity or a price may stand in many rows. This item's own row comes first.
            return nearest_first(self.text, printed, anchor)
        relied_on = [known] if known and (known in printed or not self._is_doubted(part)) else []
        return relied_on + [place for place in printed if place != known]

    def first_place(self, path: str) -> list[int] | None:
        return next(iter(self.places(self.draft.part(path))), None)

    def _printed_places(self, part: Part) -> list[list[int]]:
        if part.path not in self._printed:
            self._printed[part.path] = Offers(self._reader, self.text, part).places(part.value)
        return self._printed[part.path]

    def _item_anchor(self, part: Part) -> int | None:
        """Where the text has this part's list item: at the longest of its rarest values."""
        if len(part.keys) < len(part.slot) + 2:
            return None
        item = self.draft.parts[path_of(part.keys[:-1])]
        keys = item.value if isinstance(item.value, dict) else ()
        ranked = []
        for each in (self.draft.parts[f"{item.path}.{key}"] for key in keys):
            printed, known = self._printed_places(each), self._known_place(each)
            if printed:
                start, end = known if known and known in printed else printed[0]
                ranked.append((len(printed), start - end, start))
        return min(ranked)[-1] if ranked else None

    def _marks_within(self, outer: Part) -> Iterator[tuple[str, list[int]]]:
        """Doubted values too: a line that is left unmarked would look like a missing item."""
        for part in self.draft.parts.values():
            if part.keys[: len(outer.keys)] == outer.keys and part is not outer:
                place = self.first_place(part.path)
                if place:
                    yield "value", place

    def _known_place(self, part: Part) -> list[int] | None:
        if part.kind != "value":
            return None
        if part.path in self.draft.decided:
            return self.draft.decided[part.path]
        if part.changed:
            return None
        return _place(self.draft.result["fields"].get(part.model_path, {}))

    def _near(self, part: Part) -> int:
        """Where the text has the rest of this part's item, or else the items before it."""
        anchor = self._item_anchor(part)
        if anchor is not None or part.slot == part.keys:
            return anchor or 0
        near, depth = 0, len(part.slot) + 1
        for other in self.draft.parts.values():
            if other.slot == part.slot and other.keys[:depth] < part.keys[:depth]:
                place = self._known_place(other)
                near = place[1] if place else near
        return near

    def _is_doubted(self, part: Part) -> bool:
        """The evidence of a doubted value may be a rival's place."""
        return part.path in self.draft.open and self.draft.open[part.path] != DRAWN


def offered(offer: Offer) -> dict[str, Any]:
    return offer._asdict() | {"value": spelled(offer.value), "words": date_in_words(offer.value)}


def date_in_words(value: Any) -> str | None:
    """2024-02-01 is "1 February 2024". Anything but a date gives None."""
    with suppress(TypeError, ValueError):
        day = date.fromisoformat(value)
        if day.isoformat() == value:
            return f"{day.day} {day:%B} {day.year}"
    return None


def spelled(value: Any) -> str | None:
    return None if value is MISSING else json.dumps(value, ensure_ascii=False)


def _word_for_nothing(part: Part) -> str | None:
    if not may_be_nothing(part):
        return None
    if part.shape and part.shape.field.nullable:
        return "No value"
    return "Empty it" if part.kind == "list" else "Leave out"


def _typed(part: Part, adds: bool) -> str:
    return "" if adds or part.value is None else spelled(part.value) or ""


def _place(check: dict[str, Any]) -> list[int] | None:
    evidence = check.get("evidence")
    return [evidence["start"], evidence["end"]] if evidence else None
