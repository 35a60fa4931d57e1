"""Mode `grounded`: the model may write only values that the text offers for each field.

Where the server takes a grammar, code writes whatever the grammar would dictate (keys,
punctuation, a field's only possible value) and the model is called for each choice that is left.
Elsewhere the offers go as a JSON Schema made for the document.
"""

import json
import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

from ..engine import gbnf
from ..engine.http import CallError
from ..engine.replies import NATIVE, Reply
from ..engine.server import Server
from ..evidence.reader import Offer
from ..records import Token
from ..structure import decode
from ..tasks.fields import all_fields, leaves, nest
from ..tasks.task import Task
from .request import build_request, sampling

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def array_in(task: Task) -> str | None:
    """The path of the schema's first array, if it has one. No list of offers describes one."""
    return next((field.path for field in all_fields(task.schema) if "array" in field.types), None)


def spellings(offer: Offer) -> dict[str, Any]:
    """What the model may write for a field, as JSON text, and the value that each stands for.

    A value can be copied as printed. A model that prefers the schema's own form may write that.
    """
    allowed = {_json(candidate.value): candidate.value for candidate in offer.candidates}
    for candidate in offer.candidates:
        if type(candidate.value) is not bool:
            bare = not isinstance(candidate.value, str) and _JSON_NUMBER.fullmatch(
                candidate.printed
            )
            # Where `1.500` means 1500 and 1.5 is on offer too, only quotes keep them apart.
            bare = bare and float(candidate.printed) == candidate.value
            allowed[candidate.printed if bare else _json(candidate.printed)] = candidate.value
    return allowed | ({"null": None} if offer.null else {})


def ask_by_field(
    task: Task, prompt: str, offers: Sequence[Offer], server: Server, calls: list[dict[str, Any]]
) -> Reply:
    """One call for each field with a choice. `calls` gets each one's text, even if a later fails.

    With no choice anywhere the first field is still asked for, so that every row has been through
    the model and ends, or fails, as it would in any other mode.
    """
    asked = [offer for offer in offers if _count(offer) != 1] or [offers[0]]
    first, *gaps = _gaps(offers)
    written, tokens = first, [Token(first, None)]
    replies: list[Reply] = []
    for offer, gap in zip(offers, gaps, strict=True):
        if offer in asked:
            replies.append(reply := _ask_value(task, prompt + written, offer, gap[0], server))
            calls.append({"field": offer.field.path, "raw": reply.raw, "offered": _count(offer)})
            written += reply.raw
            tokens += [token for token in reply.tokens or [Token(reply.raw, None)] if token.text]
            if reply.finish_reason != "stop":
                break
            dictated = gap[1:]
        else:
            dictated = f" {next(iter(spellings(offer)))}{gap}"
        written += dictated
        tokens += [Token(dictated, None)] if dictated else []
    generated = sum(reply.completion_tokens or 0 for reply in replies)
    last = replies[-1]
    return Reply(written, last.finish_reason, tuple(tokens), last.prompt_tokens, generated)


def _ask_value(task: Task, prompt: str, offer: Offer, ending: str, server: Server) -> Reply:
    # The model writes the next comma or brace itself: tokens often join it to the value, and it
    # is how the model says that `12` is not the start of `125`.
    allowed = spellings(offer)
    grammar = f'root ::= " " ({_expression(offer, allowed)}) {gbnf.literal(ending)}'
    longest = max((len(text.encode()) for text in allowed), default=0) + 3
    body = sampling(task) | {"prompt": prompt, "grammar": grammar, "n_probs": 1, "stop": []}
    return server.complete(
        NATIVE, body | {"max_tokens": task.max_tokens if offer.free else longest}
    )


def ask_by_schema(task: Task, text: str, offers: Sequence[Offer], server: Server) -> Reply:
    choices = nest((offer.field.keys, offer) for offer in offers)
    return server.complete(*build_request(task, text, _schema(choices), server.native))


def chosen_values(raw: str, offers: Sequence[Offer]) -> dict[str, Any]:
    """The normalised value for each path. A value that was not on offer is an error."""
    try:
        written = leaves(decode(raw))
    except ValueError as error:
        raise CallError(f"the server ignored the grammar: {error}", 200) from None
    values = {}
    for offer in offers:
        path = offer.field.path
        meant = [v for text, v in spellings(offer).items() if decode(text) == written.get(path)]
        if path not in written or not (meant or offer.free):
            raise CallError(f"the server ignored the grammar: `{path}` was not on offer", 200)
        values[path] = meant[0] if meant else written[path]
    return values


def _count(offer: Offer) -> int | None:
    return None if offer.free else len(offer.candidates) + offer.null


def _expression(offer: Offer, allowed: dict[str, Any]) -> str:
    types = sorted(offer.field.types & gbnf.ANY_VALUE.keys()) if offer.free else []
    listed = [gbnf.one_of(allowed)] if allowed else []
    return " | ".join([*listed, *(gbnf.ANY_VALUE[name] for name in types)])


def _gaps(offers: Sequence[Offer]) -> list[str]:
    """The JSON text before, between and after the values."""
    gaps, inside = [], None
    for *parents, key in (offer.field.keys for offer in offers):
        kept = len(commonprefix([inside, parents])) if inside else 0
        gap = "{" if inside is None else "}" * (len(inside) - kept) + ", "
        gaps.append(
            gap + "".join(f"{_json(name)}: {{" for name in parents[kept:]) + f"{_json(key)}:"
        )
        inside = parents
    return [*gaps, "}" * (len(inside or ()) + 1)]


def _schema(node: Offer | dict[str, Any]) -> dict[str, Any]:
    if isinstance(node, dict):
        properties = {key: _schema(part) for key, part in node.items()}
        closed = {"required": list(node), "additionalProperties": False}
        return {"type": "object", "properties": properties} | closed
    if node.free:
        return {"type": sorted(node.field.types) + (["null"] if node.null else [])}
    return {"enum": list(dict.fromkeys(map(decode, spellings(node))))}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
