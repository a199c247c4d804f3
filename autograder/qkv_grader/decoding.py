"""Bytes to text, for every file that a user saves."""

import codecs
import re
import zipfile
from dataclasses import dataclass

import chardet

# Each further code page makes the detector less sure of the others. The first is for bytes that
# fit none.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp932", "euc_jis_2004", "cp949", "gb18030", "cp1251", "cp1252"),
)
_UTF8_NAME = 0x800
_WITH_MARK = ("utf-8-sig", "utf-16", "utf-32")
# With any stray control characters in it, or padding after it, which would pass for binary data.
_ASCII_RUN = re.compile(rb"[\t-~]{6,}+(?:[\0-\x08]++(?:[\t-~]{6,}+|\Z))*+")
# An accent in a Latin word passes for a Cyrillic letter unless the words around it are there too.
_ACCENT = re.compile(rb"[A-Za-z][\xc0-\xff][\0-~]")
_AROUND_ACCENT = 64
_CONTROLS_AS_SPACES = bytes(max(byte, 32) for byte in range(256))


@dataclass(frozen=True)
class Decoded:
    text: str
    # With the mark before it, `text` in this encoding is the file again.
    encoding: str
    byte_order_mark: bytes
    # Whether some bytes made no character.
    lost_bytes: bool


def decode(content: bytes, encoding: str = "", among: tuple[str, ...] = ENCODINGS) -> Decoded:
    """`encoding` is the user's word, which only a byte-order mark overrules."""
    # The detector weighs only the first 16 KB, where code and images would drown the few
    # characters that tell encodings apart.
    sample = _ASCII_RUN.sub(_ends_of, content)
    found = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=("ascii", *among),
        no_match_encoding=among[0],
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    name = codecs.lookup(found if found in _WITH_MARK else encoding or found or among[0]).name
    # Python's codecs for a mark swallow it, and may not write the same one back.
    if name in ("utf-16", "utf-32"):
        name += "-be" if content.startswith((b"\xfe", b"\0")) else "-le"
    elif name in ("ascii", "utf-8-sig"):
        name = "utf-8"
    text = content.decode(name, "replace")
    mark = "\ufeff".encode(name) if text.startswith("\ufeff") else b""
    lost_bytes = "\ufffd" in text and text.encode(name, "replace") != content
    return Decoded(text.lstrip("\ufeff"), name, mark, lost_bytes)


def file_name(raw: bytes) -> str:
    """macOS and Japanese Windows write a zip's names without saying how. Its standard is cp437."""
    name = decode(raw, among=("cp932", "utf-8"))
    return raw.decode("cp437") if name.lost_bytes else name.text


def member_name(member: zipfile.ZipInfo) -> str:
    name = member.orig_filename
    return name if member.flag_bits & _UTF8_NAME else file_name(name.encode("cp437"))


def _ends_of(run: re.Match[bytes]) -> bytes:
    """An even number of bytes goes, which keeps UTF-16 in step."""
    head = _AROUND_ACCENT if _ACCENT.match(run.string, max(run.start() - 2, 0)) else 2
    tail = _AROUND_ACCENT if _ACCENT.match(run.string, run.end() - 1) else 2
    text = run[0]
    if len(text) > head + tail:
        text = text[:head] + text[-tail - len(text) % 2 :]
    return text.translate(_CONTROLS_AS_SPACES)
