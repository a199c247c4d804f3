"""A whole diagram, and the function that draws it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from qkv_grader.authoring.diagrams.lettering import Measure, Translate, lettering
from qkv_grader.authoring.diagrams.links import Link
from qkv_grader.authoring.diagrams.marks import Label, Mark, Rect, Shape, around
from qkv_grader.authoring.diagrams.things import Thing

MARGIN = 18


@dataclass(frozen=True)
class Picture:
    shapes: list[Shape]
    labels: list[Label]

    @property
    def rect(self) -> Rect:
        marks: list[Mark] = [*self.shapes, *self.labels]
        return around(mark.rect for mark in marks).grown(MARGIN)


def picture(layout: Thing, *links: Link) -> Picture:
    """It is as large as what it holds."""
    marks = [*layout.all_marks(), *(mark for link in links for mark in link(layout))]
    labels = [mark for mark in marks if isinstance(mark, Label) and mark.text]
    return Picture([mark for mark in marks if isinstance(mark, Shape)], labels)


@dataclass(frozen=True)
class Diagram:
    function: Callable[[], Picture]

    def drawn(self, translate: Translate, measure: Measure) -> Picture:
        with lettering(translate, measure):
            drawn = self.function()
        if not isinstance(drawn, Picture):
            raise TypeError("It must return `picture(...)`.")
        return drawn

    def texts(self) -> list[str]:
        """The labels that need translating."""
        found: list[str] = []

        def note(text: str) -> str:
            found.append(text)
            return text

        self.drawn(note, len)
        return found

    def digest(self, translate: Translate) -> str:
        """Of all that it shows. No font is measured, so it is the same on every machine."""
        drawn = self.drawn(translate, len)
        shapes = [
            (one.stroke, one.fill, one.dashed, _rounded(one.weight, *sum(one.points, ())))
            for one in drawn.shapes
        ]
        labels = [(one.text, one.colour, _rounded(one.size, *one.rect)) for one in drawn.labels]
        return hashlib.sha256(ascii([shapes, labels]).encode()).hexdigest()[:16]


def diagram(function: Callable[[], Picture]) -> Diagram:
    """A Markdown cell shows it with `![what it shows](attachment:<function's name>.jpg)`."""
    return Diagram(function)


def _rounded(*numbers: float) -> list[int]:
    # Round figures are common, and must not lie where the last bit decides the rounding.
    return [round(10 * number + 0.0137) for number in numbers]
