"""Noticing that a server cut a prompt and answered 200, from the tokens that it says it read."""

from collections.abc import Callable
from dataclasses import dataclass

from .http import Body, CallError
from .replies import Reply, prompt_tokens

Send = Callable[[Body], Body]

_SMALLEST_CONTEXT = 256  # In tokens. No prompt that is shorter is suspected.
_BYTES_A_TOKEN = 4


def read_whole(body: Body, reply: Reply, send: Send) -> bool:
    """Whether the model had all of the prompt before it until its answer ended.

    The prompt goes again with as many more words as the answer had tokens, in the turn that would
    be dropped first. Only a server that read everything counts that many more tokens.
    """
    more = max(min(reply.completion_tokens or 0, body.get("max_tokens", 0)), 4)
    return _count_grows(body, reply.prompt_tokens or 0, more, send)


@dataclass
class Room:
    """The most that a server of unknown habits has been shown to read whole.

    Only a prompt that is larger is sent again, so a run of n documents pays for about log n.
    """

    size: int = _SMALLEST_CONTEXT * _BYTES_A_TOKEN
    tokens: int = _SMALLEST_CONTEXT

    def require_whole(self, body: Body, reply: Reply, send: Send) -> None:
        if not (read := reply.prompt_tokens):
            return
        texts = [turn["content"] for turn in body.get("messages", ())] or [body["prompt"]]
        size = sum(len(text.encode()) for text in texts)
        tokens = read + (reply.completion_tokens or 0)
        if size <= self.size and tokens <= self.tokens:
            return
        # No word takes less than one token, so a bad cut shows with no further call.
        too_few = _SMALLEST_CONTEXT <= read < sum(len(text.split()) for text in texts)
        if too_few or _is_shown_cut(body, reply, send):
            raise CallError(f"the document is too long: the server read only {read} tokens", 200)
        self.size, self.tokens = max(self.size, size), max(self.tokens, tokens)


def _is_shown_cut(body: Body, reply: Reply, send: Send) -> bool:
    short = body | {"max_tokens": 1}
    short |= (
        {"prompt": "x"} if "prompt" in body else {"messages": [{"role": "user", "content": "x"}]}
    )
    try:
        if read_whole(body, reply, send):
            return False
        # A count that does not grow for a short prompt either proves nothing.
        return _count_grows(short, prompt_tokens(send(short)), 4, send)
    except CallError as error:
        if error.status not in (400, 413, 422):
            raise
        return False  # A server that refuses what does not fit has no need to cut.


def _count_grows(body: Body, counted: int, more: int, send: Send) -> bool:
    padded = body | {"max_tokens": 1}
    if "messages" in body:
        turns = padded["messages"] = list(body["messages"])
        first = next(n for n, turn in enumerate(turns) if turn["role"] != "system")
        turns[first] = turns[first] | {"content": turns[first]["content"] + " x" * more}
    else:
        padded["prompt"] = body["prompt"] + " x" * more
    # A token or two may be lost where the padding joins white space at the end of the text.
    return prompt_tokens(send(padded)) - counted >= more - 2
