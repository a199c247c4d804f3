"""A line of text as outlines, in fonts that come with the package's dependencies."""

import functools
import importlib.util
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import matplotlib
from matplotlib.font_manager import FontProperties, get_font
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D

from qkv_grader.authoring.diagrams.lettering import MATHS_OR_CODE

_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
SANS, MONO = _FONTS / "DejaVuSans.ttf", _FONTS / "DejaVuSansMono.ttf"
_SIZE = 100


def width_of(line: str) -> float:
    return typeset(line)[1]


@functools.cache
def typeset(line: str) -> tuple[Outline, float]:
    """Its outlines and its width, for a font of size 1."""
    outlines, x = [], 0.0
    for run, file, is_maths in _runs(line):
        font = FontProperties(fname=file, size=_SIZE, math_fontfamily="dejavusans")
        if run.strip():
            shown = run if is_maths else run.replace("$", r"\$")
            outlines.append(TextPath((x, 0), shown, prop=font, usetex=False))
        # Spaces at the ends have no width unless something stands beyond them.
        x += _width(run, font, True) if is_maths else _width(f"|{run}|", font) - _width("||", font)
    whole = Outline.make_compound_path(*outlines)
    return whole.transformed(Affine2D().scale(1 / _SIZE)), x / _SIZE


def _width(text: str, font: FontProperties, is_maths: bool = False) -> float:
    return text_to_path.get_text_width_height_descent(text, font, is_maths)[0]


def _runs(line: str) -> Iterator[tuple[str, Path, bool]]:
    for index, piece in enumerate(MATHS_OR_CODE.split(line)):
        if index % 2 and piece.startswith("$"):
            if re.search("[\u3000-\uffff]", piece):
                raise ValueError(f"Japanese must stand outside the dollar signs of {piece}.")
            # matplotlib would space the sign of a transpose as a relation.
            yield piece.replace(r"\top", r"{\mathsf{T}}"), SANS, True
        else:
            words, usual = (piece[1:-1], MONO) if index % 2 else (piece, SANS)
            for file, letters in groupby(words, functools.partial(_font_with, usual)):
                yield "".join(letters), file, False


@functools.cache
def _font_with(usual: Path, letter: str) -> Path:
    for file in (usual, SANS, _japanese_font()):
        if get_font(file).get_char_index(ord(letter)):
            return file
    raise ValueError(f"No font has the character {letter!r}.")


def _japanese_font() -> Path:
    """Found without importing its package, which would change the font of every plot."""
    spec = importlib.util.find_spec("matplotlib_fontja")
    assert spec and spec.origin
    return Path(spec.origin).parent / "fonts" / "ipaexg.ttf"
