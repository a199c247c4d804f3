"""The lesson's diagrams. `qkv diagrams` shows them, and `qkv build` puts them in the notebook."""

from qkv_grader.authoring.diagrams import (
    Picture,
    brace,
    diagram,
    matrix,
    op,
    picture,
    plane,
    row,
    space,
    vector,
)


@diagram
def unit_rows() -> Picture:
    X = matrix(3, 2, "$X$", r"$n \times d$", values=[[3, 4], [0, 2], [-4, 3]], lit_rows=[0])
    lengths = matrix(3, 1, "lengths", r"$n \times 1$", values=[[5], [2], [5]], lit_rows=[0])
    units = [[0.6, 0.8], [0.0, 1.0], [-0.8, 0.6]]
    result = matrix(3, 2, "result", r"$n \times d$", "purple", values=units, lit_rows=[0])
    circle = plane(
        vector(53.13, "$(0.6, 0.8)$", "purple"),
        vector(90, role="purple"),
        vector(143.13, role="purple"),
        name="Every row has length 1",
        radius=50,
    )
    return picture(
        row(X, op("÷"), lengths, op("="), result, space(20), circle),
        brace(X.row(0), "one token", "left"),
    )
