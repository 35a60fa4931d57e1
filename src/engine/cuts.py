"""Noticing that a server cut a prompt and answered 200, from the tokens that it says it read."""

from collections.abc import Callable
from dataclasses import dataclass

from .failures import CallError, ContextFull, part
from .http import Body
from .replies import FEW_TOKENS, Reply

Send = Callable[[Body], Body]

_SMALLEST_CONTEXT = 256  # In tokens. No prompt that is shorter is suspected.
_BYTES_A_TOKEN = 4
_MANY_WORDS = 300  # Enough to move a count that is only an estimate, or is rounded.
_JOINING = 2  # Tokens that may be lost where added words join white space at the end of a text.


def read_whole(body: Body, reply: Reply, send: Send) -> bool:
    """Whether a server that counts exactly had room for the prompt and all of the answer."""
    more = max(reply.completion_tokens or 0, 4)
    return _count(body, more, send) - (reply.prompt_tokens or 0) >= more - _JOINING


@dataclass
class LongestRead:
    """The longest prompt that a server of unknown habits has read whole.

    Only a longer one is checked, so a run of n documents pays for about log n more calls.
    """

    size: int = _SMALLEST_CONTEXT * _BYTES_A_TOKEN
    tokens: int = _SMALLEST_CONTEXT

    def require_whole(self, body: Body, reply: Reply, send: Send) -> None:
        """A prompt was cut if more words leave its count where it is, and do move a short one's."""
        texts = [turn["content"] for turn in body.get("messages", ())] or [body["prompt"]]
        text = " ".join(map(str, texts))
        size, read = len(text.encode()), reply.prompt_tokens
        if not read or (size <= self.size and read <= self.tokens):
            return
        # With the same turns, since an estimate may leave some of them out.
        turns = [turn | {"content": "x"} for turn in body.get("messages", ())]
        short = body | ({"messages": turns} if turns else {"prompt": "x"})
        try:
            cut = (
                abs(_count(body, _MANY_WORDS, send) - read) <= _JOINING
                and abs(_count(short, _MANY_WORDS, send) - _count(short, 0, send)) > _JOINING
                # Twice the length moves even a count that is coarsely rounded.
                and abs(_count(body, 2 * read, send) - read) <= _JOINING
            )
        except CallError as error:
            if not isinstance(error, ContextFull) and error.status not in (400, 422):
                raise
            cut = False  # A server that refuses what does not fit has no need to cut.
        if cut:
            raise ContextFull(f"the document is too long: the server read only {read} tokens", 200)
        self.size, self.tokens = max(self.size, size), max(self.tokens, read)


def _count(body: Body, more: int, send: Send) -> int:
    """The prompt's tokens with `more` words added, in the turn that a server would drop first."""
    padded = body | {"max_tokens": FEW_TOKENS}
    if "messages" in body:
        turns = padded["messages"] = list(body["messages"])
        first = next(n for n, turn in enumerate(turns) if turn["role"] != "system")
        turns[first] = turns[first] | {"content": turns[first]["content"] + " x" * more}
    else:
        padded["prompt"] = body["prompt"] + " x" * more
    count = part(send(padded), "usage", "prompt_tokens")
    return count if isinstance(count, int) else 0
