"""An e-mail as the text that its reader sees: sender, subject, date, then the body."""

import codecs
import email
import email.policy
import re
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from html.parser import HTMLParser
from typing import Any, cast

from ..errors import InputError
from ..tasks.reading import with_line_feeds

_SHOWN_HEADERS = ("From", "Subject", "Date")
_HIDDEN = {"script", "style", "title"}
_BLOCKS = re.compile("p|div|br|hr|li|tr|table|h[1-6]|blockquote|pre|dt|dd|section|address")


def mail_text(data: bytes, where: str, encoding: str) -> str:
    # As plain text, a sender and a date stay as they were written, even malformed.
    headers = HeaderRegistry()
    for name in _SHOWN_HEADERS:
        headers.map_to_type(name, cast(Any, UnstructuredHeader))
    policy = email.policy.default.clone(header_factory=headers)
    try:
        message = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8), policy=policy)
        lines = [f"{name}: {message[name]}".strip() for name in _SHOWN_HEADERS if message[name]]
        body = _body(message, "plain").strip() or _html_text(_body(message, "html"))
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{where}: its text is not in the character set that it declares ({error}). "
            "Export the message again, or save its text as a UTF-8 .txt file"
        ) from None
    except RecursionError:
        raise InputError(f"{where}: its parts are nested too deeply") from None
    if not message.keys():
        raise InputError(f"{where} is not an e-mail: it has no headers. Rename plain text to .txt")
    return "\n".join([*lines, "", body])


def _body(message: EmailMessage, kind: str) -> str:
    if (part := message.get_body([kind])) is None:
        return ""
    payload = cast(bytes, part.get_payload(decode=True))
    text = with_line_feeds(payload.decode(part.get_content_charset("utf-8")))
    return _unflowed(text, part) if part.get_param("format") == "flowed" else text


def _unflowed(text: str, part: Any) -> str:
    """RFC 3676: a line that ends in a space was wrapped by the sender's program."""
    joint = "" if part.get_param("delsp") == "yes" else " "
    return re.sub(r"(?m)(?<!^--) \n(?![>\n])", joint, re.sub("(?m)^ ", "", text))


def _html_text(html: str) -> str:
    reader = _TextOfHtml()
    reader.feed(html)
    reader.close()
    text = re.sub(" ?\t[ \t]*", "\t", re.sub(" +", " ", "".join(reader.pieces)))
    lines = (line.strip() for line in text.split("\n"))
    return "\n".join(filter(None, lines))


class _TextOfHtml(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._hidden = self._hidden or tag in _HIDDEN

    def handle_endtag(self, tag: str) -> None:
        self._hidden = self._hidden and tag not in _HIDDEN
        if _BLOCKS.fullmatch(tag):
            self.pieces.append("\n")
        elif tag in ("td", "th"):
            # A tab, since a space would join the cells 2 and 100 into the number 2 100.
            self.pieces.append("\t")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(re.sub(r"[ \t\n]+", " ", data))
