"""What can be laid out and pointed at, and the simplest such things."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from qkv_grader.authoring.diagrams.lettering import LARGE, NORMAL, SMALL, label, verbatim
from qkv_grader.authoring.diagrams.marks import (
    MUTED,
    PAPER,
    Mark,
    Point,
    Rect,
    Role,
    Shape,
    Side,
    arc,
    around,
    centred,
    hue,
    ink,
    outline,
    tint,
)


class Thing:
    """Its `body` is what lines up with others. Its `reach`, where arrows end, adds its captions."""

    def __init__(self, body: Rect, marks: Iterable[Mark] = ()) -> None:
        self.body = self.reach = body
        self.marks = list(marks)
        self.parts: list[Thing] = []
        self.parent: Thing | None = None
        self.offset: Point = (0, 0)

    def __getitem__(self, index: int) -> "Thing":
        return self.parts[index]

    @property
    def extent(self) -> Rect:
        """All the room that it takes."""
        inner = [part.extent.moved(*part.offset) for part in self.parts]
        return around([self.body, *(mark.rect for mark in self.marks), *inner])

    def hold(self, part: "Thing", offset: Point = (0, 0)) -> "Thing":
        if part.parent:
            raise ValueError("One thing is laid out twice. Make another for the second place.")
        part.parent, part.offset = self, offset
        self.parts.append(part)
        return part

    def region(self, rect: Rect) -> "Thing":
        """A piece of it, for an arrow or a brace."""
        piece = Thing(rect)
        piece.parent = self
        return piece

    def caption(self, text: str, side: Side, size: float = SMALL, colour: str = MUTED) -> None:
        if text:
            mark = label(text, size, colour).outside(self._reach_towards(side), side)
            self.marks.append(mark)
            self.extend(side, mark.rect)

    def extend(self, side: Side, over: Rect) -> None:
        self.reach = self.reach._replace(**{side: getattr(around([self.reach, over]), side)})

    def position_in(self, whole: "Thing") -> Point:
        if self is whole:
            return 0, 0
        if not self.parent:
            raise ValueError("An arrow or a brace points at something that is not in the picture.")
        x, y = self.parent.position_in(whole)
        return x + self.offset[0], y + self.offset[1]

    def all_marks(self) -> Iterator[Mark]:
        yield from self.marks
        for part in self.parts:
            yield from (mark.moved(*part.offset) for mark in part.all_marks())

    def _reach_towards(self, side: Side) -> Rect:
        return self.body._replace(**{side: getattr(self.reach, side)})


def text(words: str, role: Role = "plain", *, size: float = NORMAL) -> Thing:
    mark = label(words, size, ink(role))
    return Thing(mark.rect, [mark])


def op(sign: str, *, circled: bool = False) -> Thing:
    """An operator, such as ×, = or +."""
    mark = label(verbatim(sign), LARGE if circled else 21)
    if not circled:
        return Thing(mark.rect, [mark])
    ring = Shape(arc((0, 0), 14, 0, 360), MUTED, PAPER, 1.5)
    return Thing(ring.rect, [ring, mark])


def box(
    words: str, role: Role = "plain", *, width: float = 0, height: float = 0, dashed: bool = False
) -> Thing:
    """It grows beyond `width` and `height` to hold its words."""
    mark = label(words)
    body = centred((0, 0), max(width, mark.rect.width + 22), max(height, mark.rect.height + 16))
    fill = tint(role, 0.04 if dashed else 0.14)
    return Thing(body, [Shape(outline(body, 7), hue(role), fill, 1.4, dashed), mark])


def chips(
    tokens: Sequence[str],
    role: Role = "plain",
    *,
    lit: Collection[int] = (),
    faded: Collection[int] = (),
    below: Sequence[str] = (),
    vertical: bool = False,
    gap: float = 6,
) -> Thing:
    """Tokens, which are never translated. `[i]` is one of them, and `below` a note for each."""
    whole, edge = Thing(Rect(0, 0, 0, 0)), 0.0
    marks = [
        label(verbatim(token), NORMAL, MUTED if index in faded else ink("plain"))
        for index, token in enumerate(tokens)
    ]
    widest = max(mark.rect.width for mark in marks)
    for index, (mark, note) in enumerate(zip(marks, below or [""] * len(marks), strict=True)):
        body = centred((0, 0), max(30, (widest if vertical else mark.rect.width) + 18), 28)
        strength, weight = (0.38, 2) if index in lit else (0 if index in faded else 0.1, 1)
        pill = Shape(outline(body, 12), hue(role), tint(role, strength), weight, index in faded)
        chip = Thing(body, [pill, mark])
        chip.caption(note, "bottom")
        room = chip.extent
        whole.hold(chip, (0, edge - room.top) if vertical else (edge - room.left, 0))
        edge += gap + (room.height if vertical else room.width)
    fit(whole)
    return whole


def bars(
    values: Sequence[float],
    name: str = "",
    role: Role = "plain",
    *,
    labels: Sequence[str] = (),
    lit: Collection[int] = (),
    height: float = 60,
    top: float | None = None,
) -> Thing:
    """Each with its number. A bar of the value `top` has the whole height. `[i]` is one bar."""
    low, high = min(0, *values), max(0, *values) if top is None else top
    scale = height / ((high - low) or 1)
    numbers = [label(number(value), SMALL) for value in values]
    notes = [label(note, SMALL, MUTED) for note in labels]
    pitch = max(30, *(mark.rect.width + 8 for mark in numbers + notes))
    whole = Thing(Rect(0, -high * scale, pitch * len(values), -low * scale))
    for index, value in enumerate(values):
        x, y = pitch * (index + 0.5), -value * scale
        body = Rect(x - 10, min(0, y), x + 10, max(0, y))
        fill = tint(role, 0.8 if index in lit else 0.4)
        bar = Thing(body, [Shape(outline(body), hue(role), fill, 1)])
        bar.marks.append(numbers[index].outside(body, "top", 1))
        bar.extend("top", bar.extent)
        if notes:
            bar.marks.append(notes[index].beside((x, whole.body.bottom), (0, 1), 3))
            bar.extend("bottom", bar.extent)
        whole.hold(bar)
    whole.marks.append(Shape([(0, 0), (whole.body.right, 0)], MUTED, weight=1))
    whole.reach = whole.extent
    whole.caption(name, "top", NORMAL, ink(role))
    return whole


def number(value: float | str) -> str:
    if isinstance(value, str):
        return value
    # Adding 0 turns -0.0 into 0.0.
    return verbatim(f"{round(value, 2) + 0:g}".replace("-", "−").replace("inf", "∞"))


def fit(group: Thing) -> None:
    """Gives a group the body and the reach of its parts."""
    group.body = around(part.body.moved(*part.offset) for part in group.parts)
    group.reach = around(part.reach.moved(*part.offset) for part in group.parts)
