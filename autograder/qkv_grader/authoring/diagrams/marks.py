"""The lines and labels that a diagram comes down to. Lengths are CSS pixels, and y runs down."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from qkv import colours

Point = tuple[float, float]
Side = Literal["left", "right", "top", "bottom"]
Role = Literal["Q", "K", "V", "plain", "purple", "gold"]

OUTWARD: dict[Side, Point] = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}
PAPER, INK, MUTED, FAINT = "#FCFCFA", "#1F2933", "#56616D", "#C9CFD6"
HUES = colours.ON_LIGHT | {"plain": "#66727F", "purple": "#8A56AC", "gold": "#B58500"}


def hue(role: Role) -> str:
    if role not in HUES:
        raise ValueError(f"{role!r} is no role. Choose from {', '.join(HUES)}.")
    return HUES[role]


def tint(role: Role, strength: float) -> str:
    return _mixed(PAPER, hue(role), strength)


def ink(role: Role) -> str:
    """Dark enough for small text."""
    return INK if role == "plain" else _mixed(hue(role), "#000000", 0.22)


def _mixed(one: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def middle_of(self, side: Side) -> Point:
        (x, y), (dx, dy) = self.centre, OUTWARD[side]
        return x + dx * self.width / 2, y + dy * self.height / 2

    def moved(self, dx: float, dy: float) -> "Rect":
        return Rect(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def grown(self, by: float) -> "Rect":
        return Rect(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def meets(self, other: "Rect") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def centred(centre: Point, width: float, height: float) -> Rect:
    x, y = centre
    return Rect(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def around(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(frozen=True)
class Shape:
    """A polygon if it has a fill, and otherwise a line."""

    points: Sequence[Point]
    stroke: str = ""
    fill: str = ""
    weight: float = 1.2
    dashed: bool = False

    @property
    def rect(self) -> Rect:
        return around(Rect(x, y, x, y) for x, y in self.points)

    def moved(self, dx: float, dy: float) -> "Shape":
        return replace(self, points=[(x + dx, y + dy) for x, y in self.points])


@dataclass(frozen=True)
class Label:
    text: str
    rect: Rect
    size: float
    colour: str

    def moved(self, dx: float, dy: float) -> "Label":
        return replace(self, rect=self.rect.moved(dx, dy))

    def at(self, point: Point) -> "Label":
        x, y = self.rect.centre
        return self.moved(point[0] - x, point[1] - y)

    def beside(self, point: Point, direction: Point, gap: float = 4) -> "Label":
        """Just clear of the line through `point` to which the unit vector `direction` is normal."""
        dx, dy = direction
        distance = gap + (abs(dx) * self.rect.width + abs(dy) * self.rect.height) / 2
        return self.at(step(point, direction, distance))

    def outside(self, rect: Rect, side: Side, gap: float = 4) -> "Label":
        return self.beside(rect.middle_of(side), OUTWARD[side], gap)


Mark = Shape | Label


def step(point: Point, direction: Point, distance: float) -> Point:
    return point[0] + direction[0] * distance, point[1] + direction[1] * distance


def heading(start: Point, end: Point) -> Point:
    length = math.dist(start, end) or 1
    return (end[0] - start[0]) / length, (end[1] - start[1]) / length


def polar(degrees: float, radius: float = 1, centre: Point = (0, 0)) -> Point:
    """Anticlockwise from the right, as in mathematics."""
    turn = math.radians(degrees)
    return step(centre, (math.cos(turn), -math.sin(turn)), radius)


def arc(centre: Point, radius: float, start: float, end: float) -> list[Point]:
    count = max(2, math.ceil(abs(end - start) / 5))
    return [polar(start + (end - start) * i / count, radius, centre) for i in range(count + 1)]


def outline(rect: Rect, radius: float = 0) -> list[Point]:
    left, top, right, bottom = rect.grown(-radius)
    corners = [(right, top), (left, top), (left, bottom), (right, bottom)]
    if radius:
        corners = [p for i, c in enumerate(corners) for p in arc(c, radius, 90 * i, 90 * i + 90)]
    return [*corners, corners[0]]


def pointed(
    points: Sequence[Point], colour: str, weight: float = 1.6, dashed: bool = False
) -> list[Shape]:
    """A line with an arrowhead at its end."""
    tip, length = points[-1], 6 + 1.6 * weight
    shaft = list(points[:-1])
    while len(shaft) > 1 and math.dist(shaft[-1], tip) < length:
        shaft.pop()
    dx, dy = heading(shaft[-1], tip)
    base = step(tip, (dx, dy), -length)
    head = [tip, step(base, (-dy, dx), length * 0.45), step(base, (dy, -dx), length * 0.45)]
    return [Shape([*shaft, base], colour, weight=weight, dashed=dashed), Shape(head, fill=colour)]
