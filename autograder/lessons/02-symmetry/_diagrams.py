"""One vector in three roles, the mirrored scores that follow, and what they rule out."""

from qkv_grader.authoring.diagrams import (
    Picture,
    Role,
    Thing,
    arrow,
    box,
    captioned,
    diagram,
    frame,
    matrix,
    op,
    picture,
    place,
    row,
    then,
    verbatim,
)

TOKENS = [[2, 0, 0, 0], [1, 2, 1, 0]]


@diagram
def one_vector() -> Picture:
    def role(name: Role, job: str) -> Thing:
        return matrix(2, 4, f"${name} = X$", job, name, values=TOKENS, lit_rows=[1], cell=26)

    X = matrix(2, 4, "$X$", values=TOKENS, row_labels=["$x_0$", "$x_1$"], lit_rows=[1], cell=26)
    roles = [
        role("Q", "what it looks for"),
        role("K", "what it is found by"),
        role("V", "what it hands over"),
    ]
    layout = place({X: (0, 0)} | {copy: (190 * (at - 1), 140) for at, copy in enumerate(roles)})
    return picture(layout, *(arrow(X, copy) for copy in roles))


@diagram
def mirror() -> Picture:
    def shade(i: int, j: int) -> Role:
        return "gold" if {i, j} == {1, 3} else "plain"

    places = [str(place) for place in range(5)]
    Q = matrix(5, 3, "$Q = X$", r"$n \times d$", "Q", lit_rows=[1, 3], row_labels=places, cell=24)
    K = matrix(
        3,
        5,
        r"$K^\top = X^\top$",
        r"$d \times n$",
        "K",
        lit_columns=[1, 3],
        column_labels=places,
        cell=24,
    )
    S = matrix(
        5,
        5,
        "$S$",
        r"$n \times n$",
        roles=shade,
        lit=lambda i, j: i == j or {i, j} == {1, 3},
        row_labels=places,
        column_labels=places,
        cell=24,
    )
    note = box("$S_{13} = S_{31}$\nthe same two vectors", "gold")
    return picture(
        row(row(Q, op("×"), K, then(r"divide by $\sqrt{d}$"), S), note, gap=40),
        arrow(note, S.cell(1, 3), role="gold"),
        arrow(note, S.cell(3, 1), role="gold"),
    )


@diagram
def chain_and_cycle() -> Picture:
    def triangle() -> tuple[Thing, Thing, Thing, Thing]:
        a, b, c = (box(verbatim(name), width=36) for name in "ABC")
        return place({a: (0, 90), b: (80, 0), c: (160, 90)}), a, b, c

    chain, a, b, c = triangle()
    cycle, d, e, f = triangle()
    return picture(
        row(
            frame(captioned(chain, below="possible with symmetric scores"), "a chain"),
            frame(captioned(cycle, below="impossible with symmetric scores"), "a cycle"),
            gap=30,
        ),
        *(arrow(*pair, "prefers", "purple") for pair in [(a, b), (b, c), (d, e), (e, f)]),
        arrow(f, d, "prefers", "purple"),
    )
