"""A submission as text, and naming the files that hold no notebook or script at all."""

import re

from qkv.language import tr
from qkv_grader.course.config import Limits
from qkv_grader.decoding import decode
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission.files.mojibake import without_mojibake

MEGABYTE = 2**20
HEAD_BYTES = 4096
ZIP_START = b"PK\x03\x04"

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
    heads = (content[:HEAD_BYTES], head_text(content).encode())
    found = (name for name, start in _FORMATS.items() for h in heads if re.match(start, h, re.S))
    return next(found, None)


def refuse_foreign_format(content: bytes) -> None:
    if name := foreign_format(content):
        message = tr("The file's format is {format}. Hand in the notebook (.ipynb) itself.")
        raise UnreadableSubmission(message.format(format=name))


def head_text(content: bytes) -> str:
    """Enough of the start to tell what kind of text this is."""
    return decode(content[:HEAD_BYTES]).text.lstrip(" \t\r\n")


def text_and_repairs(content: bytes) -> tuple[str, list[str]]:
    read = decode(content)
    is_unicode = read.encoding.startswith("utf")
    text, typed_in = without_mojibake(read.text, is_unicode) or (read.text, read.encoding)
    if read.encoding == "utf-8" and not read.byte_order_mark and not read.lost_bytes:
        return text, [] if text == read.text else [tr("Garbled characters were restored.")]
    name = read.encoding if is_unicode else typed_in
    message = tr("The file is not plain UTF-8, and was read as {encoding}.")
    return text, [message.format(encoding=name + " with BOM" * bool(read.byte_order_mark))]
