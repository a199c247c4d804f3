"""Arrows and braces, which are drawn once everything has its place."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

from qkv_grader.authoring.diagrams.lettering import SMALL, label
from qkv_grader.authoring.diagrams.marks import (
    OUTWARD,
    Mark,
    Point,
    Rect,
    Role,
    Shape,
    Side,
    around,
    heading,
    hue,
    ink,
    pointed,
    step,
)
from qkv_grader.authoring.diagrams.things import Thing

# Given the whole layout, its marks.
Link = Callable[[Thing], list[Mark]]
CLEARANCE = 3


def arrow(
    source: Thing,
    target: Thing,
    words: str = "",
    role: Role = "plain",
    *,
    route: Literal["straight", "elbow", "curve"] = "straight",
    start: Side | None = None,
    end: Side | None = None,
    bend: float = 28,
    words_on: Side | None = None,
    words_at: float = 0.5,
    weight: float = 1.6,
    dashed: bool = False,
    head: bool = True,
) -> Link:
    """From the middle of one side to that of another: by default, those that face each other."""

    def draw(whole: Thing) -> list[Mark]:
        leaving, arriving = _facing(_body(source, whole), _body(target, whole))
        leaving, arriving = start or leaving, end or arriving
        first, last = _port(source, leaving, whole), _port(target, arriving, whole)
        points = ROUTES[route](first, OUTWARD[leaving], last, OUTWARD[arriving], bend)
        line = Shape(points, hue(role), weight=weight, dashed=dashed)
        marks: list[Mark] = [*pointed(points, hue(role), weight, dashed)] if head else [line]
        if words:
            point, (dx, dy) = _along(points, words_at)
            wanted = words_on or (leaving if leaving == arriving else None)
            x, y = OUTWARD[wanted or ("top" if abs(dx) >= abs(dy) else "right")]
            normal = (dy, -dx) if dy * x - dx * y >= 0 else (-dy, dx)
            marks.append(label(words, SMALL + 1, ink(role)).beside(point, normal, 4 + weight / 2))
        return marks

    return draw


def brace(
    things: Thing | Sequence[Thing], words: str, side: Side = "bottom", role: Role = "plain"
) -> Link:
    """Along one side of a thing, or of several."""
    spanned = [things] if isinstance(things, Thing) else things

    def draw(whole: Thing) -> list[Mark]:
        edge = getattr(around(one.reach.moved(*one.position_in(whole)) for one in spanned), side)
        rect = around(_body(one, whole) for one in spanned)._replace(**{side: edge})
        out = OUTWARD[side]
        half = (rect.height if out[0] else rect.width) / 2 - 1
        curl, middle = min(6, half / 2), step(rect.middle_of(side), out, 4)
        wing = _bezier([(half, 0), (half, 5), (half - curl, 5)])
        wing += _bezier([(curl, 5), (0, 5), (0, 10)])
        both = [*wing, *((-along, away) for along, away in reversed(wing))]
        points = [step(step(middle, (out[1], out[0]), along), out, away) for along, away in both]
        mark = label(words, SMALL + 1, ink(role)).beside(middle, out, 13)
        return [Shape(points, hue(role), weight=1.3), mark]

    return draw


def _body(thing: Thing, whole: Thing) -> Rect:
    return thing.body.moved(*thing.position_in(whole))


def _port(thing: Thing, side: Side, whole: Thing) -> Point:
    rect = thing.body._replace(**{side: getattr(thing.reach, side)})
    point = rect.moved(*thing.position_in(whole)).middle_of(side)
    return step(point, OUTWARD[side], CLEARANCE if rect.width or rect.height else 0)


def _facing(source: Rect, target: Rect) -> tuple[Side, Side]:
    gaps: dict[tuple[Side, Side], float] = {
        ("right", "left"): target.left - source.right,
        ("left", "right"): source.left - target.right,
        ("bottom", "top"): target.top - source.bottom,
        ("top", "bottom"): source.top - target.bottom,
    }
    return max(gaps, key=lambda sides: gaps[sides])


def _straight(first: Point, out: Point, last: Point, back: Point, bend: float) -> list[Point]:
    return [first, last]


def _elbow(first: Point, out: Point, last: Point, back: Point, bend: float) -> list[Point]:
    axis = 0 if out[0] else 1
    if not back[axis]:
        return [first, (last[0], first[1]) if out[0] else (first[0], last[1]), last]
    turn = (first[axis] + last[axis]) / 2
    if out == back:
        turn = out[axis] * (max(first[axis] * out[axis], last[axis] * out[axis]) + bend)
    corners = [(turn, y) if out[0] else (x, turn) for x, y in (first, last)]
    return [first, *corners, last]


def _curve(first: Point, out: Point, last: Point, back: Point, bend: float) -> list[Point]:
    if out == back:  # The curve rises three quarters of the way to its control points.
        return _bezier(_elbow(first, out, last, back, bend / 0.75))
    across, down = abs(last[0] - first[0]) / 2, abs(last[1] - first[1]) / 2
    pulls = [step(p, d, across if d[0] else down) for p, d in ((first, out), (last, back))]
    return _bezier([first, *pulls, last])


ROUTES = {"straight": _straight, "elbow": _elbow, "curve": _curve}


def _bezier(controls: Sequence[Point], count: int = 32) -> list[Point]:
    def at(share: float) -> Point:
        points = list(controls)
        while len(points) > 1:
            points = [step(a, (b[0] - a[0], b[1] - a[1]), share) for a, b in pairwise(points)]
        return points[0]

    return [at(index / count) for index in range(count + 1)]


def _along(points: Sequence[Point], share: float) -> tuple[Point, Point]:
    """The point that far along a line, and the line's direction there."""
    left = share * sum(math.dist(*pair) for pair in pairwise(points))
    for start, end in pairwise(points):
        if left <= math.dist(start, end):
            break
        left -= math.dist(start, end)
    return step(start, heading(start, end), left), heading(start, end)
