"""An e-mail as the text that its reader sees: sender, subject, date, the body, then attachments."""

import base64
import codecs
import email
import email.policy
import quopri
import re
from collections.abc import Iterator
from contextlib import contextmanager
from email.errors import CloseBoundaryNotFoundDefect
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from functools import lru_cache
from itertools import groupby
from typing import cast

from ..plumbing.errors import InputError
from ..plumbing.parsing import (
    ATTACHMENT_HEADING,
    UNREAD_ATTACHMENT,
    check_original,
    with_line_feeds,
)
from .html_text import html_text
from .pdf import pdf_text
from .word import word_text

_SHOWN_HEADERS = ("From", "Subject", "Date")
_FORWARDED = "---------- Forwarded message ----------"
_MESSAGES = ("message/rfc822", "message/global")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_LONGEST_MIME_HEADER = 5_000  # The library's time and memory grow with the square of its length.
_ENCODED_WORD = re.compile(
    r"=\?([\w.:-]++)(?:\*[\w-]*+)?\?([bq])\?([^?]*+)\?=", re.IGNORECASE | re.ASCII
)
# Space between two encoded words belongs to neither (RFC 2047, 6.2).
_ENCODED_WORDS = re.compile(rf"(?i:{_ENCODED_WORD.pattern}(?:\s*+{_ENCODED_WORD.pattern})*)")
_SOFT_BREAK = re.compile(rb"=[ \t]*+(?:\r\n?|\n)")
_META_CHARSET = re.compile(rb"<meta\s[^<>]*?charset=[\"']?([\w-]+)", re.IGNORECASE)
# Senders name one character set and write in a larger one, which is what mail readers decode.
_READ_AS = {
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "cp950",
    "iso2022_jp": "iso2022_jp_ext",
}
_OTHER_NAMES = {"windows-874": "cp874", "windows-31j": "cp932", "iso-8859-8-i": "iso8859-8"}
# ISO-8859-1 has control codes where Windows-1252 has its signs.
_WINDOWS_SIGNS = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
_PARSERS = HeaderRegistry()


@lru_cache(64)  # The library parses a header anew each time that it looks at one.
def _parsed_header(name: str, value: str) -> str:
    if len(value) > _LONGEST_MIME_HEADER:
        raise ValueError(f"its {name} is over {_LONGEST_MIME_HEADER:,} characters")
    return cast(str, _PARSERS(name, value))


_POLICY = email.policy.default.clone(header_factory=_parsed_header)


def mail_text(data: bytes, encoding: str) -> str:
    """`encoding` is for the parts that declare none. InputError says why there is no text."""
    with _damage_as_input_error():
        message = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8), policy=_POLICY)
        if _is_cut_short(message, data):
            raise InputError("it ends in the middle of a part. Export the message again")
        if not message.keys():
            raise InputError("it is not an e-mail: it has no headers. Rename plain text to .txt")
        return _message(message, encoding)


@contextmanager
def _damage_as_input_error() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InputError("its parts are nested too deeply") from None
    except (ValueError, IndexError) as error:  # The library's answer to some malformed headers.
        raise InputError(f"it is damaged ({error}). Export the message again") from None


def _is_cut_short(message: EmailMessage, data: bytes) -> bool:
    """Some senders leave out the closing boundary, but they do finish the last line."""
    is_open = any(isinstance(each, CloseBoundaryNotFoundDefect) for each in message.defects)
    return is_open and not data.endswith((b"\n", b"\r"))


def _message(message: EmailMessage, encoding: str) -> str:
    given = {name.title(): raw for name, raw in reversed(list(message.raw_items()))}
    shown = {name: _header(given.get(name, ""), message, encoding) for name in _SHOWN_HEADERS}
    lines = [f"{name}: {value}".strip() for name, value in shown.items() if value]
    body = _shown(message, encoding).rstrip()
    attachments: list[str] = []
    failures: list[str] = []
    is_whole = True
    for file in _files(message):
        name = " ".join(_header(file.get_filename("(unnamed)"), message, encoding).split())
        try:
            text = _attachment_text(file, name, encoding)
        except InputError as error:
            text = None
            failures.append(f"its attachment {name} was not read: {error}")
        if text is None:
            is_whole = False
        else:
            attachments.append(f"{ATTACHMENT_HEADING}{name} ----------\n{text}")
    if failures and not (body or attachments):
        raise InputError(failures[0])
    top = "\n".join(lines).translate(_WINDOWS_SIGNS)
    marks = [] if is_whole else [*map(check_original, failures), UNREAD_ATTACHMENT]
    return "\n\n".join(filter(None, [top, body, *attachments, *marks]))


def _files(part: EmailMessage) -> Iterator[EmailMessage]:
    """The parts that are neither its text, nor its page's pictures, nor its signature."""
    if part.get_content_type() in ("text/plain", "text/html", *_MESSAGES):
        return  # A forwarded message speaks for its own files.
    if not part.is_multipart():
        yield part
        return
    parts, kind = cast(list[EmailMessage], part.get_payload()), part.get_content_subtype()
    belongs = {"alternative": "text", "related": "image"}.get(kind)
    for each in parts[:1] if kind == "signed" else parts:
        if each.is_attachment():
            yield each
        elif each.get_content_maintype() != belongs:
            yield from _files(each)


def _attachment_text(file: EmailMessage, name: str, encoding: str) -> str | None:
    """None for a kind of file that is not read. Many senders give only the name a true kind."""
    if file.get_content_type() in _MESSAGES:
        with _damage_as_input_error():
            return _shown(file, encoding)
    if file.is_multipart():
        return None
    if file.get_content_type() == "application/pdf" or name.lower().endswith(".pdf"):
        return pdf_text(_payload(file))
    if file.get_content_type() == _WORD_TYPE or name.lower().endswith(".docx"):
        return word_text(_payload(file))
    return None


def _header(raw: str, message: EmailMessage, encoding: str) -> str:
    """Bare bytes that are not UTF-8 are in the body's character set, as mail readers take them."""
    data = raw.encode(errors="surrogateescape")
    try:
        text = data.decode()
    except UnicodeError:
        label = next((each for each in message.get_charsets() if each not in (None, "utf-8")), None)
        text = _text(data, label, encoding)
    unfolded = re.sub("[\r\n]", "", text)
    return _ENCODED_WORDS.sub(lambda found: _decoded_words(found[0], encoding), unfolded)


def _decoded_words(words: str, encoding: str) -> str:
    """`=?utf-8?q?Zo=C3?= =?utf-8?b?qw==?=` is Zoë: a letter may be split between two words."""
    text = ""
    try:
        for label, alike in groupby(_ENCODED_WORD.findall(words), lambda word: word[0].lower()):
            data = b"".join(_word_bytes(scheme, encoded) for _, scheme, encoded in alike)
            text += _text(data, label, encoding)
    except (InputError, ValueError):
        return check_original("a header could not be decoded")
    return text.replace("\n", " ")


def _word_bytes(scheme: str, encoded: str) -> bytes:
    if scheme.lower() == "b":
        return base64.b64decode(f"{encoded}==")  # Some senders leave out the padding.
    return quopri.decodestring(encoded.encode(), header=True)


def _shown(part: EmailMessage, encoding: str) -> str:
    """What a mail reader displays of `part` without being asked to open anything."""
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        raise InputError("its text is encrypted or sealed: open it, and save the text as .txt")
    if kind == "text/html":
        return html_text(_decoded(part, encoding))
    if kind == "text/plain":
        return _unflowed(_decoded(part, encoding), part).strip()
    if kind in _MESSAGES:
        forwarded = cast(EmailMessage, part.get_payload(0))
        if _transfer_encoding(part) == "base64" and not forwarded.keys():
            # The library has taken the encoded text for a message with no headers.
            data = base64.b64decode(cast(str, forwarded.get_payload()))
            forwarded = email.message_from_bytes(data, policy=_POLICY)
        return f"{_FORWARDED}\n{_message(forwarded, encoding).strip()}"
    if part.get_content_maintype() != "multipart":
        return ""
    if not part.is_multipart():
        raise InputError("the boundary between its parts is missing. Export the message again")
    parts = cast(list[EmailMessage], part.get_payload())
    if kind == "multipart/related":  # One part is the page, and the others are its pictures.
        named = (each for each in parts if each["Content-ID"] == part.get_param("start", ""))
        parts = [next(named, parts[0])] if parts else []
    inline = [each for each in parts if not each.is_attachment()]
    if kind == "multipart/alternative":  # The last is the most faithful (RFC 2046, 5.1.4).
        return next(filter(None, (_shown(each, encoding) for each in reversed(inline))), "")
    return "\n\n".join(filter(None, (_shown(each, encoding) for each in inline)))


def _transfer_encoding(part: EmailMessage) -> str:
    return str(getattr(part["Content-Transfer-Encoding"], "cte", "7bit"))


def _payload(part: EmailMessage) -> bytes:
    """The library passes over an encoding's name, or a soft line break, with a space after it."""
    name = _transfer_encoding(part)
    del part["Content-Transfer-Encoding"]
    if name == "quoted-printable":
        quoted = cast(bytes, part.get_payload(decode=True))
        return quopri.decodestring(_SOFT_BREAK.sub(b"=\n", quoted))
    part.set_raw("Content-Transfer-Encoding", name)
    return cast(bytes, part.get_payload(decode=True))


def _decoded(part: EmailMessage, encoding: str) -> str:
    payload, label = _payload(part), part.get_content_charset()
    if not label and part.get_content_subtype() == "html":
        found = _META_CHARSET.search(payload)
        label = found[1].decode().lower() if found else None
        label = None if label in ("unicode", "utf-16") else label  # The tag itself is ASCII.
    return _text(payload, label, encoding)


def _text(payload: bytes, label: str | None, encoding: str) -> str:
    if not label or label in ("us-ascii", "ascii"):  # The default, which says nothing.
        try:
            return with_line_feeds(payload.decode("ascii" if payload.isascii() else encoding))
        except UnicodeError:
            raise InputError(
                f"it declares no character set for its text, which is not {encoding.upper()}: "
                "name one, as in --encoding cp1252"
            ) from None
    try:
        name = codecs.lookup(_OTHER_NAMES.get(label, label).removeprefix("x-")).name
        if name in ("iso8859-1", "cp1252"):  # Python's cp1252 refuses five bytes that readers skip.
            return with_line_feeds(payload.decode("latin-1").translate(_WINDOWS_SIGNS))
        return with_line_feeds(payload.decode(_READ_AS.get(name, name)))
    except (ValueError, LookupError) as error:
        raise InputError(
            f"its text is not in the character set that it declares ({error}). "
            "Export the message again, or save its text as a UTF-8 .txt file"
        ) from None


def _unflowed(text: str, part: EmailMessage) -> str:
    """RFC 3676: a line that ends in a space was wrapped by the sender's program."""
    if str(part.get_param("format")).lower() != "flowed":
        return text
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    pieces, open_depth = [], None  # The quote marks of a line that the next may continue.
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = line[: len(line) - len(words)], words.removeprefix(" ")
        if depth == open_depth and words not in ("", "-- "):
            pieces[-1] = pieces[-1].removesuffix(" ") + joint
        else:
            pieces.append(f"\n{depth} " if depth else "\n")
        pieces.append(words)
        open_depth = depth if words.endswith(" ") and words != "-- " else None
    return "".join(pieces)
