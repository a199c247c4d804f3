"""Printing, such that a learner's text stays text."""

import functools
import re
import sys
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
JAPANESE = "\u3001-\u30ff\u4e00-\u9fff\uff01-\uff60"
# What stays on one line. No line ends in an opening bracket, or starts with a stop or a small kana.
WORD = re.compile(
    rf"[（「]*(?:[^\s{JAPANESE}]+|[{JAPANESE}])[、。）」：？！ーっゃゅょァィゥェォッャュョ:]*"
)


@functools.cache
def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def text(words: object, style: str = "") -> Text:
    """`words` with control characters spelled out, so that they cannot steer the terminal."""
    return Text(CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], str(words)), style)


def say(
    words: str | Text = "", style: str = "", indent: int = 0, wrap: bool = True, hanging: int = 0
) -> None:
    """Lines are broken only to fit a terminal, and never with `wrap` off, as for a path.

    The first `hanging` characters stand out to the left of the further lines.
    """
    out = console()
    content = text(words, style) if isinstance(words, str) else words
    width = out.width - indent if wrap and out.is_terminal else sys.maxsize
    lead = content[:hanging] if hanging else Text()
    for line in broken(content[hanging:] if hanging else content, width - hanging):
        out.print(Text.assemble(" " * indent, lead, line), soft_wrap=True)
        lead = Text(" " * hanging)


def broken(content: Text, width: int) -> Iterator[Text]:
    """Lines of up to `width` columns. rich breaks at spaces only, and Japanese has few."""
    for line in content.split(allow_blank=True):
        breaks, start = [], 0
        for word in WORD.finditer(line.plain):
            too_long = cell_len(line.plain[start : word.end()]) > width
            if too_long and line.plain[start : word.start()].strip():
                breaks.append(start := word.start())
        for part in line.divide(breaks):
            part.rstrip()
            yield part


class Prose:
    """Text that fits the place where rich draws it, as in a table."""

    def __init__(self, words: str, style: str = "") -> None:
        self._content = text(words, style)

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("\n").join(broken(self._content, options.max_width))


def bar(done: float, whole: float, width: int = 20) -> Text:
    filled = width if done >= whole else min(width - 1, round(width * done / whole))
    return Text.assemble(("━" * filled, "green"), ("─" * (width - filled), "dim"))


def points(score: float | None, max_score: float | None) -> str:
    return f"{round(score or 0, 2):g}/{round(max_score or 0, 2):g}"
