"""From bytes to text, and naming the files that hold no notebook or script at all."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from qkv.language import tr
from qkv_grader.course.config import Limits
from qkv_grader.errors import UnreadableSubmission

MEGABYTE = 2**20
HEAD_BYTES = 4096
ZIP_START = b"PK\x03\x04"

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_FORMATS = {
    "PDF": rb"\s*%PDF-",
    "Word": rb"PK\x03\x04.*word/|\xd0\xcf\x11\xe0",
    "Office": rb"PK\x03\x04.{26}(\[Content_Types\]|mimetype)",
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "RTF": rb"\{\\rtf",
    "HTML": rb"(?i)\s*(<!--.*?-->\s*|<\?xml.*?>\s*)?<(!doctype html|html|head|body|meta|div)\b",
    "LaTeX": rb"\s*\\documentclass",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "gzip": rb"\x1f\x8b",
    "RAR": rb"Rar!\x1a",
    "7z": rb"7z\xbc\xaf",
    "tar": rb".{257}ustar[\x00 ]",
    "Git LFS pointer": rb"version https://git-lfs",
}


def check_size(size: int, limits: Limits) -> None:
    if size > limits.notebook_mb * MEGABYTE:
        message = tr(
            "The file is larger than the limit of {limit} MB (`limits.notebook_mb`). "
            "Clear the notebook's outputs and save it again."
        )
        raise UnreadableSubmission(message.format(limit=limits.notebook_mb))


def foreign_format(content: bytes) -> str | None:
    """The name of the file's format, if it is one that gets handed in by mistake."""
    head = content[:HEAD_BYTES]
    if encoding := _marked_encoding(head):
        head = head.decode(encoding, "ignore").encode()
    return next((name for name, start in _FORMATS.items() if re.match(start, head, re.S)), None)


def refuse_foreign_format(content: bytes) -> None:
    if name := foreign_format(content):
        message = tr("The file's format is {format}. Hand in the notebook (.ipynb) itself.")
        raise UnreadableSubmission(message.format(format=name))


def head_text(content: bytes) -> str:
    """Enough of the start to tell what kind of text this is."""
    head = content[:HEAD_BYTES]
    return head.decode(_marked_encoding(head) or "utf-8", "replace").lstrip("\ufeff \t\r\n")


def decodings(content: bytes) -> Iterator[tuple[str, list[str]]]:
    """Readings of the bytes, likeliest first, each with the repairs that it amounts to."""
    if encoding := _marked_encoding(content):
        text = content.decode(encoding, "replace").lstrip("\ufeff")
        yield _without_mojibake(text), [_recoded(encoding.replace("-sig", " with BOM"))]
        return
    try:
        text = content.decode()
    except UnicodeDecodeError:
        for encoding in _guesses(content):
            yield content.decode(encoding, "replace"), [_recoded(encoding)]
        return
    mended = _without_mojibake(text)
    yield mended, [] if mended == text else [tr("Garbled characters were restored.")]


def _recoded(encoding: str) -> str:
    return tr("The file is not plain UTF-8, and was read as {encoding}.").format(encoding=encoding)


def _marked_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    if re.match(rb"([^\x00]\x00){2}", content):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(\x00[^\x00]){2}", content) else None


def _guesses(content: bytes) -> Iterator[str]:
    # Code and images are ASCII, and would drown the few lines that tell encodings apart.
    lines = [line for line in content.split(b"\n") if not line.isascii()]
    sample = b"\n".join(line[:2000] for line in lines[:200])
    if declared := re.match(rb"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)", content[:200]):
        with suppress(LookupError, ValueError):
            content.decode(declared[1].decode())
            yield declared[1].decode()
    as_utf8 = sample.decode(errors="replace")
    if len(re.findall("[^\x00-\x7f\ufffd]", as_utf8)) > 2 * as_utf8.count("\ufffd"):
        yield "utf-8"
    for encoding in ("cp932", "euc_jp"):
        # A few kana or full-width digits are surer signs than statistics on a short text.
        with suppress(UnicodeDecodeError):
            if re.search("[\u3000-\u30ff\uff01-\uff5e]", content.decode(encoding)):
                yield encoding
    if not re.search(rb"[\x80-\xff]{2}", sample.replace(b"\xa0", b" ")):
        yield "cp1252"
    from charset_normalizer import from_bytes

    matches = [match.encoding for match in from_bytes(sample)]
    yield from [name for name in matches if not name.startswith("utf")][:3]
    yield from ("cp1252", "cp932")


def _without_mojibake(text: str) -> str:
    """Undo UTF-8 that was opened as Western text and saved again, if all of it fits that story."""
    if text.isascii() or not re.search("[\xc2-\xef]", text):
        return text
    for encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            return text.encode(encoding).decode().lstrip("\ufeff")
    # Windows lets the five bytes that cp1252 leaves undefined through as they are.
    table = {ord(bytes([b]).decode("cp1252", "ignore") or chr(b)): b for b in range(128, 160)}
    if not re.search("[^\x00-\xff" + "".join(map(chr, table)) + "]", text):
        with suppress(UnicodeError):
            return text.translate(table).encode("latin-1").decode().lstrip("\ufeff")
    return text
