"""What would make a picture hard to read."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from matplotlib.path import Path as Outline
from matplotlib.transforms import Bbox

from qkv_grader.authoring.diagrams.marks import FAINT, Label, Rect, around
from qkv_grader.authoring.diagrams.pictures import Picture
from qkv_grader.publish.diagrams.painting import letters_of

# A wider one is shrunk in a notebook on a laptop, and its labels with it.
MAX_WIDTH = 800


def flaws_of(picture: Picture) -> Iterator[str]:
    if (width := picture.rect.width) > MAX_WIDTH:
        yield f"it is {width:.0f} pixels wide, and {MAX_WIDTH} fit. Break a label or a row."
    inked = [(label.text, _inked(label)) for label in picture.labels if label.text.strip()]
    for (text, rect), (other, other_rect) in combinations(inked, 2):
        if rect.grown(1).meets(other_rect):
            yield f"the labels {text!r} and {other!r} overlap."
    lines = [(one.rect.grown(1), one) for one in picture.shapes if one.stroke != FAINT]
    for text, rect in inked:
        near = (Outline(line.points) for room, line in lines if room.meets(rect))
        if any(line.intersects_bbox(Bbox.from_extents(*rect), filled=False) for line in near):
            yield f"a line runs through the label {text!r}."


def _inked(label: Label) -> Rect:
    drawn = [
        np.asarray(line.vertices)[line.codes != Outline.CLOSEPOLY] for line in letters_of(label)
    ]
    return around(Rect(*points.min(axis=0), *points.max(axis=0)) for points in drawn)
