"""Vectors and angles in a plane. Angles are in degrees, anticlockwise from the right."""

from collections.abc import Callable

from qkv_grader.authoring.diagrams.lettering import NORMAL, SMALL, label
from qkv_grader.authoring.diagrams.marks import (
    FAINT,
    Mark,
    Role,
    Shape,
    arc,
    centred,
    hue,
    ink,
    pointed,
    polar,
)
from qkv_grader.authoring.diagrams.things import Thing

# Given the plane's radius, its marks.
Figure = Callable[[float], list[Mark]]


def vector(
    degrees: float,
    words: str = "",
    role: Role = "plain",
    *,
    length: float = 1,
    dashed: bool = False,
) -> Figure:
    """From the origin. A length of 1 reaches the circle."""

    def draw(radius: float) -> list[Mark]:
        tip = polar(degrees, length * radius)
        shapes = pointed([(0, 0), tip], hue(role), 1.4 if dashed else 2.2, dashed)
        return [*shapes, label(words, NORMAL + 1, ink(role)).beside(tip, polar(degrees), 3)]

    return draw


def angle(
    start: float,
    end: float,
    words: str = "",
    role: Role = "plain",
    *,
    at: float = 0.4,
    head: bool = False,
) -> Figure:
    """An arc, `at` that share of the radius. With a head it shows a rotation."""

    def draw(radius: float) -> list[Mark]:
        points, middle = arc((0, 0), at * radius, start, end), (start + end) / 2
        shapes = pointed(points, hue(role), 1.2) if head else [Shape(points, hue(role))]
        mark = label(words, SMALL + 1, ink(role))
        return [*shapes, mark.beside(polar(middle, at * radius), polar(middle), 2)]

    return draw


def plane(
    *figures: Figure, name: str = "", radius: float = 70, circle: bool = True, axes: bool = True
) -> Thing:
    whole = Thing(centred((0, 0), 2 * radius, 2 * radius))
    if circle:
        whole.marks.append(Shape(arc((0, 0), radius, 0, 360), FAINT))
    if axes:
        lines = ([polar(turn, radius), polar(turn, -radius)] for turn in (0, 90))
        whole.marks += [Shape(line, FAINT, weight=0.8) for line in lines]
    whole.marks += [mark for figure in figures for mark in figure(radius)]
    whole.reach = whole.extent
    whole.caption(name, "bottom", NORMAL, ink("plain"))
    return whole
