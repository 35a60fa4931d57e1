"""Short requests to a server that is not llama.cpp, to learn what it takes and who answers."""

from ..plumbing.errors import WorkError
from .dialect import ServerDialect
from .http import Body, CallError, Client
from .kinds import BY_EFFORT, BY_TEMPLATE, OTHER
from .replies import CHAT, has_thought

PROSE = "Write one sentence about the sea."
_SHORT, _WITH_THINKING = 4, 1024  # OpenAI gives a 400 if thinking uses up the limit.


def settle(client: Client, dialect: ServerDialect, model: str | None, timeout: float) -> Body:
    """Make `dialect` one that the server takes. Returns an envelope, or raises CallError."""
    envelope = _answered(client, dialect, model, timeout)
    if dialect.kind != OTHER or not ("max_tokens" in dialect.refused or has_thought(envelope)):
        return envelope
    # Only a model that thinks is worth sending fields that its server may not know.
    for switch in (BY_EFFORT, BY_TEMPLATE):
        tried = ServerDialect(thinking_off=dict(switch), refused=dialect.refused & {"max_tokens"})
        try:
            answer = _answered(client, tried, model, timeout)
        except CallError:
            continue
        if not (has_thought(answer) or switch.keys() & tried.refused):
            dialect.thinking_off, dialect.refused = tried.thinking_off, tried.refused
            break
    return envelope


def _answered(client: Client, dialect: ServerDialect, model: str | None, timeout: float) -> Body:
    """Ask, leaving out one field after each refusal."""
    body: Body = {"messages": [{"role": "user", "content": PROSE}], "stream": False}
    body |= {"temperature": 0, "seed": 0, "logprobs": True, "top_logprobs": 1}
    body |= {"model": model} if model else {}
    spare = ["logprobs", *dialect.thinking_off, *dialect.neutral]
    while True:
        body["max_tokens"] = _WITH_THINKING if "max_tokens" in dialect.refused else _SHORT
        try:
            return dialect.send(client, CHAT, body, timeout)
        except CallError as error:
            if error.status is None or (error.status >= 500 and error.status != 501):
                # Taking a lost answer for "unknown" would change the run's identity.
                raise WorkError(f"{client.url} failed a short trial request: {error}") from None
            left = [key for key in spare if key not in dialect.refused]
            needed = {"max_tokens", "temperature", "seed"} - dialect.refused
            blamed = _named(str(error), [*left, *needed])
            if error.status in (400, 422):
                blamed = blamed or next(iter(left), None)
            elif (error.status, blamed) != (403, "logprobs"):  # As OpenAI refuses that one.
                blamed = None
            if not blamed:
                dialect.refused.clear()  # So none of them was the cause.
                raise
            dialect.refused.add(blamed)


def _named(complaint: str, fields: list[str]) -> str | None:
    """The first of `fields` in `complaint`. Some servers go on to quote the whole request."""
    return min((name for name in fields if name in complaint), key=complaint.find, default=None)
