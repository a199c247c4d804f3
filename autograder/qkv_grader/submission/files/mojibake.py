"""Undoing what a one-byte code page makes of wider characters, as when `２` becomes `‚Q`."""

import codecs
import re
from contextlib import suppress

# Windows lets the five bytes that cp1252 leaves undefined through, as Latin-1 does.
_WESTERN = codecs.charmap_build(
    "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
)


def without_mojibake(text: str, is_unicode: bool) -> tuple[str, str] | None:
    """The text as it was typed, and the encoding that it had, if all of it fits that story."""
    raw = None if text.isascii() else _one_byte_each(text)
    if raw is None:
        return None
    typed = raw.decode(errors="replace")
    strays = typed.count("\ufffd")
    # What was saved as Unicode is most likely meant, so only a flawless story counts there.
    if strays and is_unicode:
        return None
    if len(typed) - len(typed.encode("ascii", "ignore")) > 2 * strays:
        return typed.lstrip("\ufeff"), "utf-8"
    for encoding in ("cp932", "euc_jp", "gb18030"):
        with suppress(UnicodeError):
            if re.search("[\u3000-\u30ff\uff01-\uff5e]", typed := raw.decode(encoding)):
                return typed, encoding
    return None


def _one_byte_each(text: str) -> bytes | None:
    with suppress(UnicodeError):
        return codecs.charmap_encode(text, "strict", _WESTERN)[0]
    for code_page in ("latin-1", "cp1251"):
        with suppress(UnicodeError):
            return text.encode(code_page)
    return None
