"""Arranging things. Each leaves room for the others' captions, in whatever language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from qkv_grader.authoring.diagrams.lettering import NORMAL, SMALL, label
from qkv_grader.authoring.diagrams.marks import (
    MUTED,
    Point,
    Rect,
    Role,
    Shape,
    around,
    centred,
    hue,
    ink,
    outline,
    pointed,
    tint,
)
from qkv_grader.authoring.diagrams.things import Thing, fit


@dataclass(frozen=True)
class Then:
    words: str
    below: str
    role: Role

    def drawn(self, is_across: bool) -> Thing:
        above, below = label(self.words, SMALL + 1, ink(self.role)), label(self.below, SMALL, MUTED)
        if is_across:
            half = max(34, above.rect.width + 14, below.rect.width + 14) / 2
            line = [(-half, 0.0), (half, 0.0)]
            marks = [above.beside((0, 0), (0, -1), 5), below.beside((0, 0), (0, 1), 5)]
        else:
            half = max(30, above.rect.height + 8, below.rect.height + 8) / 2
            line = [(0.0, -half), (0.0, half)]
            marks = [above.beside((0, 0), (1, 0), 9), below.beside((0, 0), (-1, 0), 9)]
        shapes = pointed(line, hue(self.role))
        return Thing(Shape(line).rect, [*shapes, *(mark for mark in marks if mark.text)])


def then(words: str = "", below: str = "", role: Role = "plain") -> Then:
    """An arrow to the next thing of a row or a column, as long as its words need."""
    return Then(words, below, role)


def space(width: float = 0, height: float = 0) -> Thing:
    """Empty room, or an unseen point for an arrow."""
    return Thing(centred((0, 0), width, height))


def row(
    *things: Thing | Then, gap: float = 12, align: Literal["top", "centre", "bottom"] = "centre"
) -> Thing:
    whole, edge = space(), 0.0
    for item in things:
        thing = item.drawn(is_across=True) if isinstance(item, Then) else item
        y = thing.body.centre[1] if align == "centre" else getattr(thing.body, align)
        room = thing.extent
        whole.hold(thing, (edge - room.left, -y))
        edge += room.width + gap
    fit(whole)
    return whole


def column(
    *things: Thing | Then, gap: float = 12, align: Literal["left", "centre", "right"] = "centre"
) -> Thing:
    whole, edge = space(), 0.0
    for item in things:
        thing = item.drawn(is_across=False) if isinstance(item, Then) else item
        x = thing.body.centre[0] if align == "centre" else getattr(thing.body, align)
        room = thing.extent
        whole.hold(thing, (-x, edge - room.top))
        edge += room.height + gap
    fit(whole)
    return whole


def grid(*rows: Sequence[Thing | Then | None], gap: float = 12, row_gap: float = 16) -> Thing:
    """Things that line up both ways. None leaves a place empty, and `then` points right."""
    things = {
        (i, j): item.drawn(is_across=True) if isinstance(item, Then) else item
        for i, line in enumerate(rows)
        for j, item in enumerate(line)
        if item is not None
    }
    rooms = {at: one.extent.moved(*_to_centre(one, (0, 0))) for at, one in things.items()}

    def room_of(axis: int, index: int) -> Rect:
        return around([Rect(0, 0, 0, 0), *(r for at, r in rooms.items() if at[axis] == index)])

    xs, ys, x, y = [], [], 0.0, 0.0
    for j in range(max(map(len, rows))):
        xs.append(x - room_of(1, j).left)
        x += room_of(1, j).width + gap
    for i in range(len(rows)):
        ys.append(y - room_of(0, i).top)
        y += room_of(0, i).height + row_gap
    return place({thing: (xs[j], ys[i]) for (i, j), thing in things.items()})


def place(centres: Mapping[Thing, Point]) -> Thing:
    """Things at points of your own choice."""
    whole = space()
    for thing, centre in centres.items():
        whole.hold(thing, _to_centre(thing, centre))
    fit(whole)
    return whole


def captioned(
    thing: Thing, above: str = "", below: str = "", *, left: str = "", right: str = ""
) -> Thing:
    whole = space()
    whole.hold(thing)
    fit(whole)
    whole.caption(above, "top", NORMAL, ink("plain"))
    whole.caption(below, "bottom", SMALL + 1)
    whole.caption(left, "left", SMALL + 1)
    whole.caption(right, "right", SMALL + 1)
    return whole


def frame(thing: Thing, title: str = "", role: Role = "plain", *, padding: float = 12) -> Thing:
    """A panel around a thing."""
    room, marks = thing.extent, []
    if title:
        marks.append(label(title, NORMAL, ink(role)).outside(room, "top", 8))
    body = around([room, *(mark.rect for mark in marks)]).grown(padding)
    whole = Thing(body, [Shape(outline(body, 10), tint(role, 0.45), tint(role, 0.04), 1), *marks])
    whole.hold(thing)
    return whole


def _to_centre(thing: Thing, centre: Point) -> Point:
    x, y = thing.body.centre
    return centre[0] - x, centre[1] - y
