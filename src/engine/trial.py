"""Short requests to a server that is not llama.cpp, to learn what it takes and who answers."""

import re

from ..plumbing.errors import WorkError
from .dialect import ServerDialect
from .failures import AccountFault, CallError
from .http import Body, Client
from .kinds import BY_EFFORT, BY_TEMPLATE, OTHER
from .replies import CHAT, FEW_TOKENS, has_thought

PROSE = "Write one sentence about the sea."
THINKING_TOKENS = 8192
RESUMES = "Any rows so far are saved, and the same command resumes."
_ABOUT_THE_LIMIT = re.compile(r"max\w*tokens|token limit|output limit", re.IGNORECASE)


def request(model: str | None) -> Body:
    body: Body = {"messages": [{"role": "user", "content": PROSE}], "stream": False}
    body |= {"temperature": 0, "seed": 0, "max_tokens": FEW_TOKENS}
    return body | ({"model": model} if model else {})


def refused_altogether(client: Client, error: CallError) -> WorkError:
    said = f"{client.url} refuses our requests ({error})"
    if error.status in (401, 403):
        said += ": check the account, and the key in EXTRACTLAB_API_KEY"
    return WorkError(f"{said}. {RESUMES}")


def settle(client: Client, dialect: ServerDialect, model: str | None, timeout: float) -> Body:
    """Make `dialect` one that the server takes. Returns an envelope, or raises CallError."""
    envelope = _answered(client, dialect, model, timeout)
    thinks = "max_tokens" in dialect.refused or has_thought(envelope, may_hide_it=True)
    if dialect.kind != OTHER or not thinks:
        return envelope
    # Only a model that thinks is worth sending fields that its server may not know.
    for switch in (BY_EFFORT, BY_TEMPLATE):
        tried = ServerDialect(thinking_off=dict(switch), refused=dialect.refused & {"max_tokens"})
        try:
            answer = _answered(client, tried, model, timeout)
        except (CallError, WorkError):
            continue
        if not (has_thought(answer, may_hide_it=True) or switch.keys() & tried.refused):
            dialect.thinking_off, dialect.refused = tried.thinking_off, tried.refused
            dialect.least_tokens = tried.least_tokens
            break
    return envelope


def _answered(client: Client, dialect: ServerDialect, model: str | None, timeout: float) -> Body:
    """Ask, and after each refusal change one thing: the one that the server names, if it does."""
    body = request(model) | {"logprobs": True, "top_logprobs": 1}
    optional = ["logprobs", *dialect.thinking_off, *dialect.neutral, "seed", "temperature"]
    while True:
        try:
            return dialect.send(client, CHAT, body, timeout)
        except CallError as error:
            if error.status is None or (error.status >= 500 and error.status != 501):
                # Taking a lost answer for "unknown" would change the run's identity.
                raise WorkError(f"{client.url} failed a short trial request: {error}") from None
            left = [key for key in optional if key not in dialect.refused]
            named = _named(str(error), left)
            # OpenAI refuses probabilities with a 403.
            about_a_field = error.status in (400, 422) or (error.status, named) == (403, "logprobs")
            about_the_limit = not named and _ABOUT_THE_LIMIT.search(str(error))
            if isinstance(error, AccountFault) or not about_a_field or not left:
                dialect.refused, dialect.least_tokens = set(), 0  # None of them was the cause.
                raise
            if about_the_limit and "max_tokens" not in dialect.refused and _wants_new_name(error):
                dialect.refused.add("max_tokens")
            elif about_the_limit and not dialect.least_tokens:
                dialect.least_tokens = THINKING_TOKENS if "max_tokens" in dialect.refused else 1024
            else:
                dialect.refused.add(named or left[0])


def _wants_new_name(error: CallError) -> bool:
    return bool(re.search("max_completion_tokens|unsupported|unknown|unrecogni", str(error), re.I))


def _named(complaint: str, fields: list[str]) -> str | None:
    """The first of `fields` in `complaint`. Some servers go on to quote the whole request."""
    return min((name for name in fields if name in complaint), key=complaint.find, default=None)
