"""The vocabulary of diagrams, and the checks on what it draws."""

import math

import pytest

from qkv import colours
from qkv_grader.authoring import diagrams as d
from qkv_grader.authoring.diagrams.marks import Rect
from qkv_grader.publish.diagrams.legibility import flaws_of
from qkv_grader.publish.diagrams.painting import DENSITY, painted
from qkv_grader.publish.diagrams.typesetting import width_of

LONG = "とても長い日本語のラベル $W_q$ と `code`"


def drawn(function, translate=str):
    return d.diagram(function).drawn(translate, width_of)


def everything():
    tokens = d.chips(["the", "cat", "sat"], lit=[1], faded=[2], below=["0", "1", "2"])
    weights = d.matrix(2, 2, "weights", r"$n \times n$", values=[[1, 0], [0.25, 0.75]])
    turn = d.plane(d.vector(20, "$q$", "Q"), d.vector(100, "$k$", "K"), d.angle(20, 100, "$t$"))
    layout = d.column(
        d.row(tokens, d.then("embed"), d.box("layer", "V")),
        d.grid([weights, d.op("="), d.frame(d.bars([0.25, 0.75], labels=["a", "b"]), "panel")]),
        d.captioned(turn, "rotation", left="plane"),
    )
    return d.picture(layout, d.brace(weights.row(0), "query", "left"))


def test_words_are_translated_and_tokens_numbers_and_mathematics_are_not():
    expected = {"weights", "embed", "layer", "panel", "rotation", "plane", "query"}
    assert set(d.diagram(everything).texts()) == expected


@pytest.mark.parametrize("translate", [str, lambda _: LONG], ids=["en", "ja"])
def test_layouts_make_room_for_labels_of_any_length(translate):
    picture = drawn(everything, translate)
    assert [flaw for flaw in flaws_of(picture) if "pixels wide" not in flaw] == []
    assert len(picture.labels) == 26


def test_a_role_is_painted_in_its_colour_and_a_lit_row_more_strongly():
    picture = drawn(lambda: d.picture(d.matrix(2, 1, role="K", lit_rows=[1], cell=40)))
    image, rect = painted(picture), picture.rect

    def pixel(x, y):
        return image.getpixel((DENSITY * (x - rect.left), DENSITY * (y - rect.top)))

    assert pixel(0, 20) == tuple(bytes.fromhex(colours.K[1:]))
    assert pixel(20, 60)[0] < pixel(20, 20)[0] < pixel(-9, 20)[0]


@pytest.mark.parametrize("route", ["straight", "elbow", "curve"])
def test_an_arrow_joins_the_sides_that_face_each_other(route):
    def function():
        one, other = d.space(20, 20), d.space(20, 20)
        layout = d.place({one: (0, 0), other: (-200, 50)})
        return d.picture(layout, d.arrow(one, other, route=route))

    shaft, head = drawn(function).shapes
    assert (shaft.points[0], head.points[0]) == ((-13, 0), (-187, 50))


def test_angles_run_anticlockwise():
    def function():
        return d.picture(d.plane(d.vector(30), radius=100, circle=False, axes=False))

    assert drawn(function).shapes[1].points[0] == pytest.approx((50 * math.sqrt(3), -50))


def test_parts_of_a_matrix_are_counted_from_0_and_inclusive():
    grid = d.Matrix(4, 5, 10, 10)
    assert grid.row(1, 2).body == Rect(0, 10, 50, 30)
    assert grid.column(-1).body == Rect(40, 0, 50, 40)


def crossed():
    first, _, last = things = [d.text(word) for word in ("first", "middle", "last")]
    return d.picture(d.row(*things), d.arrow(first, last))


@pytest.mark.parametrize(
    ("function", "flaw"),
    [
        (lambda: d.picture(d.place({d.text("one"): (0, 0), d.text("two"): (15, 4)})), "overlap"),
        (crossed, "a line runs through the label 'middle'"),
        (lambda: d.picture(d.matrix(1, 60)), "996 pixels wide"),
    ],
)
def test_a_flaw_is_named(function, flaw):
    (found,) = flaws_of(drawn(function))
    assert flaw in found


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (lambda: d.box("a", "red"), "is no role"),
        (lambda: d.matrix(2, 2, values=[[1, 2]]), "2 rows of 2 values"),
        (lambda: d.matrix(2, 2, row_labels=["a"]), "a label for each"),
        (lambda: d.matrix(2, 2, lit_rows=[2]), "has no row 2"),
        (lambda: d.matrix(2, 3, masked=[(0, 3)]), "has no column 3"),
        (lambda: d.row(*[d.box("a")] * 2), "laid out twice"),
        (lambda: d.picture(d.box("a"), d.brace(d.box("b"), "c")), "not in the picture"),
        (lambda: d.text("$長さ$"), "outside the dollar signs"),
        (lambda: d.text("\U0001f9ee"), "No font has"),
    ],
)
def test_bad_input_is_explained(function, complaint):
    with pytest.raises(ValueError, match=complaint):
        drawn(function)
