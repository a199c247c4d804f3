"""The diagrams of 09-positions."""

from typing import Any

from qkv_grader.authoring.diagrams import (
    Matrix,
    Picture,
    Role,
    Thing,
    angle,
    arrow,
    box,
    brace,
    column,
    diagram,
    frame,
    grid,
    matrix,
    picture,
    plane,
    row,
    then,
    vector,
)


@diagram
def shuffle() -> Picture:
    words = ["cats", "chase", "mice"]
    tokens = [[0.9, 0.1, 0.1, 0.5], [0.1, 0.9, 0.5, 0.1], [0.5, 0.1, 0.9, 0.9]]
    outputs = [[0.2, 0.8, 0.5], [0.9, 0.4, 0.1], [0.5, 0.1, 0.9]]

    def through(order: list[int], name: str, result: str) -> list[Any]:
        labels = [words[i] for i in order]
        X, output = ([rows[i] for i in order] for rows in (tokens, outputs))
        return [
            matrix(3, 4, name, "$(T, d)$", shade=X, row_labels=labels, cell=22),
            then("attention", "no mask, no positions"),
            matrix(3, 3, result, "$(T, d_v)$", "gold", shade=output, row_labels=labels, cell=22),
        ]

    before = through([0, 1, 2], "`X`", "`layer(X)`")
    after = through([2, 0, 1], "`X[order]`", "`layer(X[order])`")
    top, bottom = frame(row(*before), "the text"), frame(row(*after), "the shuffled text")
    sides: dict[str, Any] = {"route": "curve", "bend": 40}
    return picture(
        column(top, bottom, gap=14),
        arrow(top, bottom, "shuffle\nthe tokens", start="left", end="left", **sides),
        arrow(top, bottom, "the same rows,\nshuffled alike", start="right", end="right", **sides),
    )


@diagram
def pairs() -> Picture:
    position, frequencies = 2, [1, 0.464, 0.215]
    q = matrix(
        1,
        6,
        "a query at position $t$",
        "",
        "Q",
        column_labels=list("012345"),
        split_columns=[2, 4],
        cell=30,
    )
    hands = []
    for i, (start, frequency) in enumerate(zip([-20, 15, 140], frequencies, strict=True)):
        end = start + position * frequency * 57.3
        figures = [
            vector(start, "", "Q", dashed=True),
            vector(end, "", "Q"),
            angle(start, end, rf"$t\,\theta_{i}$", head=True, at=1.12),
        ]
        hands.append(plane(*figures, name=["pair 0: fast", "pair 1", "pair 2: slow"][i], radius=62))
    return picture(
        column(q, row(*hands, gap=60), gap=36),
        *(
            arrow(q.block((0, 2 * i), (0, 2 * i + 1)), hand, start="bottom", end="top")
            for i, hand in enumerate(hands)
        ),
    )


@diagram
def rotation() -> Picture:
    q, k, theta = 35, 10, 20

    def at(t: int, s: int, name: str) -> Thing:
        turned_q, turned_k = q + t * theta, k + s * theta
        between = rf"$\alpha + {t - s}\theta$" if t != s else r"$\alpha$"
        return plane(
            vector(turned_q, "$q$", "Q"),
            vector(turned_k, "$k$", "K", length=0.85),
            angle(turned_k, turned_q, between, at=0.5 if t == s else 0.3),
            name=name,
            radius=84,
        )

    unturned = at(0, 0, "before turning")
    near, far = at(3, 1, "$q$ at 3, $k$ at 1"), at(9, 7, "$q$ at 9, $k$ at 7")
    same = frame(row(near, far, gap=30), "the same distance, the same angle, the same score")
    return picture(row(unturned, then("turn"), same))


@diagram
def cache() -> Picture:
    def new(name: str, role: Role) -> Thing:
        return matrix(2, 4, name, "", role, lit_rows=[0, 1], row_labels=["3", "4"])

    def stored(name: str, shape: str, role: Role) -> Matrix:
        return matrix(5, 4, name, shape, role, lit_rows=[3, 4], row_labels=list("01234"))

    K, V = stored("$K$", "$(5, d_k)$", "K"), stored("$V$", "$(5, d_v)$", "V")
    Q = matrix(2, 4, "$Q$", "$(2, d_k)$", "Q", lit_rows=[0, 1], row_labels=["3", "4"])
    turn = "rotate to\npositions 3 and 4"
    return picture(
        grid(
            [new("new queries", "Q"), then(), box(turn, "Q"), then(), Q],
            [new("new keys", "K"), then(), box(turn, "K"), then("append"), K],
            [
                new("new values", "V"),
                then(),
                box("no rotation", "V", dashed=True),
                then("append"),
                V,
            ],
        ),
        brace(K.row(0, 2), "cached: rotated once,\nwhen they were new", "right", "K"),
        brace(V.row(0, 2), "cached: never rotated", "right", "V"),
    )
