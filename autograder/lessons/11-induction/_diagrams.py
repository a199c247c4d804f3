"""The diagrams of 11-induction."""

from qkv_grader.authoring.diagrams import (
    Matrix,
    Picture,
    Role,
    arrow,
    box,
    brace,
    chips,
    column,
    diagram,
    frame,
    grid,
    matrix,
    op,
    picture,
    place,
    row,
    text,
    then,
)

CELL = 11


@diagram
def two_circuits() -> Picture:
    look = row(
        matrix(5, 2, "$W_q$", r"$d \times d_k$", "Q", cell=CELL),
        op("×"),
        matrix(2, 5, r"$W_k^\top$", r"$d_k \times d$", "K", cell=CELL),
        op("="),
        matrix(5, 5, "$M$", r"$d \times d$", cell=CELL),
        then(r"$XMX^\top$", "softmax"),
        matrix(4, 4, "$P$", r"$T \times T$", "purple", masked=lambda i, j: j > i, cell=CELL),
    )
    write = row(
        matrix(5, 2, "$W_v$", r"$d \times d_v$", "V", cell=CELL),
        op("×"),
        matrix(2, 5, "$W_o$", r"$d_v \times d$", "gold", cell=CELL),
        op("="),
        matrix(5, 5, "$W_{ov}$", r"$d \times d$", cell=CELL),
        then("each row"),
        matrix(4, 5, "$XW_{ov}$", r"$T \times d$", "V", cell=CELL),
    )
    qk = frame(look, "QK circuit: where to look", "purple")
    ov = frame(write, "OV circuit: what to write", "V")
    before, after = box("$X$", width=44), box("$X + PXW_{ov}$")
    mix, add = op("×", circled=True), op("+", circled=True)
    return picture(
        place(
            {
                before: (0, 345),
                qk: (290, 55),
                ov: (290, 225),
                mix: (560, 225),
                add: (560, 345),
                after: (670, 345),
            }
        ),
        arrow(before, qk, route="elbow", start="top", end="left"),
        arrow(before, ov, route="elbow", start="top", end="left"),
        arrow(qk, mix, role="purple", route="elbow", start="right", end="top"),
        arrow(ov, mix, role="V"),
        arrow(mix, add, "$PXW_{ov}$", words_on="right"),
        arrow(before, add, "the residual stream", weight=3, words_on="bottom"),
        arrow(add, after, weight=3),
    )


@diagram
def induction_circuit() -> Picture:
    tokens = [chips([token]) for token in "ABCA"]
    said = ("I am A", "I am B,\nafter A", "I am C,\nafter B", "I am A,\nafter C")
    notes = [box(words, "gold") for words in said]
    found, asking = box(said[1], "gold"), box(said[3], "gold")
    key, query = box("K: I come after A", "K"), box("Q: who comes after A?", "Q")
    value, result = box("V: B", "V"), box("prediction: B", "V")
    first = frame(
        grid(tokens, notes, gap=40, row_gap=34),
        "Layer 0: each position notes the token before it",
    )
    second = frame(
        grid([key, query], [found, asking], [value, result], gap=110, row_gap=26),
        "Layer 1: the last A searches those notes",
    )
    return picture(
        column(first, then(), second, gap=6),
        *(arrow(token, note) for token, note in zip(tokens, notes, strict=True)),
        *(
            arrow(token, note, role="gold", start="right", end="left")
            for token, note in zip(tokens, notes[1:], strict=False)
        ),
        arrow(found, key, role="K"),
        arrow(asking, query, role="Q"),
        arrow(query, key, "a match", "purple", dashed=True),
        arrow(found, value, role="V"),
        arrow(value, result, "copied", "V"),
    )


def _slot(name: str, ones: list[int], width: int, role: Role, labels: list[str]) -> Matrix:
    """One row for each position, with a 1 in the column given, or empty for -1."""
    values = [["1" if j == one else "" for j in range(width)] for one in ones]
    return matrix(
        len(ones),
        width,
        f"`{name}`",
        "`n_positions`" if name == "position" else "`n_vocab`",
        role,
        values=values,
        lit=[(i, one) for i, one in enumerate(ones) if one >= 0],
        row_labels=labels,
        column_labels=[str(j) for j in range(width)],
        cell=24,
    )


@diagram
def stream_layout() -> Picture:
    ids = [0, 2, 1, 3, 2]
    token = _slot("token", ids, 4, "plain", [str(one) for one in ids])
    position = _slot("position", [0, 1, 2, 3, 4], 5, "plain", [])
    previous = _slot("previous", [0, *ids[:-1]], 4, "gold", [])
    prediction = _slot("prediction", [-1, -1, -1, -1, 1], 4, "V", [])
    return picture(
        row(text("sequence"), token, position, previous, prediction, gap=14),
        brace([token, position], "filled at the start"),
        brace(previous, "written by\nlayer 0", role="gold"),
        brace(prediction, "written by\nlayer 1", role="V"),
        brace(prediction.row(4), "after 2\ncame 1", "right", "V"),
    )
