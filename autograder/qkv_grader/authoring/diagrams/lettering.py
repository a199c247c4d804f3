"""Labels: which of them are translated, and how much room they take."""

import contextlib
import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from qkv_grader.authoring.diagrams.marks import INK, Label, centred

SMALL, NORMAL, LARGE = 12, 14, 17
LINE_HEIGHT = 1.35
MATHS_OR_CODE = re.compile(r"(\$[^$]+\$|`[^`]+`)")

Translate = Callable[[str], str]
# The width of one line, in units of the font's size.
Measure = Callable[[str], float]

_setting: ContextVar[tuple[Translate, Measure]] = ContextVar("lettering")


class verbatim(str):
    """A label that is the same in every language, such as a token."""


@contextlib.contextmanager
def lettering(translate: Translate, measure: Measure) -> Iterator[None]:
    token = _setting.set((translate, measure))
    try:
        yield
    finally:
        _setting.reset(token)


def label(text: str, size: float = NORMAL, colour: str = INK) -> Label:
    """Centred on the origin."""
    if not (setting := _setting.get(None)):
        raise ValueError("Make the parts of a diagram inside its function.")
    translate, measure = setting
    if not isinstance(text, verbatim) and re.search("[A-Za-z]{2}", MATHS_OR_CODE.sub(" ", text)):
        text = translate(text)
    lines = text.split("\n")
    width, height = max(map(measure, lines)), LINE_HEIGHT * len(lines)
    return Label(str(text), centred((0, 0), width * size, height * size), size, colour)
