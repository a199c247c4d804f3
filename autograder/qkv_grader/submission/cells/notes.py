"""The notes of points and dates in a notebook that was handed out. They are part of no edition."""

import re

from qkv_grader.course.digests import file_digest

_END = "<!-- end of note -->"
_NOTE = re.compile(r"<!-- qkv-note-v1 ([0-9a-f]{16}) -->([^<]*)" + _END)


def as_note(markdown: str) -> str:
    return f"<!-- qkv-note-v1 {_digest(markdown)} -->\n\n{markdown}\n\n{_END}"


def without_notes(text: str) -> str:
    """A note that was typed into stays, since what was typed may be an answer."""
    return _NOTE.sub(lambda note: "" if note[1] == _digest(note[2]) else note[0], text)


def _digest(markdown: str) -> str:
    return file_digest("".join(markdown.split()).encode())
