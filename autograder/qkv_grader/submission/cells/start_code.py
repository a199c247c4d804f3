"""The code of a handout's start cell. It is part of no edition, and grading never sees it.

The code lists a mark for each of its lines, so that whatever a student typed among them is told
apart and stays, whichever release wrote the cell.
"""

import itertools
import re
import zlib

PACKED_PREFIX = "qkv-files-v1:"
# On a line of its own, so that it can go even where the rest is past recognising.
PACKED = re.compile(rf'(?m)^packed = "{PACKED_PREFIX}[A-Za-z0-9+/=]*"')

_HEADER = "# qkv-start-v1 "
_MARKS = re.compile(rf"(?m)^{_HEADER}((?:[0-9a-f]{{4}})+)")
_LINES_ABOVE_HEADER = 3


def as_start_code(title: str, program: str) -> str:
    """In a string, where it binds no name of the notebook's and no formatter rewrites it."""
    above, below = f"#@title {title}\nexec(\n    r'''\n", f"\n{program}\n''',\n    {{}},\n)"
    lines = PACKED.sub("", above + _HEADER + below).split("\n")
    return above + _HEADER + "".join(_mark(line) for line in lines if line.strip()) + below


def without_start_code(text: str) -> str:
    """The lines that stay keep their numbers."""
    if _HEADER not in text and PACKED_PREFIX not in text:
        return text
    text = PACKED.sub("", text)
    headers = list(_MARKS.finditer(text))
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    places = [place for place, number in enumerate(filled) if _MARKS.match(lines[number])]
    starts = [max(place - _LINES_ABOVE_HEADER, 0) for place in places]
    for header, (start, end) in zip(headers, itertools.pairwise([*starts, None]), strict=True):
        numbers = filled[start:end]
        found = [_mark(_MARKS.sub(_HEADER, lines[number])) for number in numbers]
        for place in _in_order(found, re.findall("....", header[1])):
            lines[numbers[place]] = ""
    return "\n".join(lines)


def _in_order(found: list[str], listed: list[str]) -> list[int]:
    """Where `found` follows `listed`. After a changed line, two in a row pick up the thread."""
    after_gap = {pair: place for place, pair in enumerate(itertools.pairwise(listed))}
    places, due = [], 0
    for place, (mark, following) in enumerate(itertools.pairwise([*found, ""])):
        if listed[due : due + 1] != [mark]:
            if after_gap.get((mark, following), -1) < due:
                continue
            due = after_gap[mark, following]
        places.append(place)
        due += 1
    return places


def _mark(line: str) -> str:
    """The same whatever a change of layout or of encoding does to the line."""
    return f"{zlib.crc32(re.sub(r'[^!->@-~]', '', line).encode()) % 2**16:04x}"
