"""The diagrams of 12-long-context."""

from qkv_grader.authoring.diagrams import (
    Picture,
    arrow,
    box,
    brace,
    captioned,
    column,
    diagram,
    frame,
    grid,
    matrix,
    op,
    picture,
    row,
    space,
    then,
)


@diagram
def merge() -> Picture:
    blocks = [
        row(
            matrix(1, n_keys, "$S$", rf"$1 \times {n_keys}$"),
            matrix(n_keys, 2, "$V$", rf"${n_keys} \times d_v$", "V"),
        )
        for n_keys in (4, 3)
    ]
    a, b = frame(blocks[0], "block $a$"), frame(blocks[1], "block $b$")
    plus = op("+", circled=True)
    first = box("top $m_a$\ntotal $\\ell_a$\nmix $u_a$", "gold")
    second = box("top $m_b$\ntotal $\\ell_b$\nmix $u_b$", "gold")
    merged = box("top $m$\ntotal $\\ell$\nmix $u$", "gold")
    return picture(
        row(
            grid([a, then("summarise"), first], [b, then("summarise"), second], row_gap=20),
            space(20, 1),
            captioned(plus, left="totals and mixes"),
            then(),
            captioned(merged, "both blocks", "the same size again"),
        ),
        arrow(
            first,
            plus,
            r"$\times\, e^{m_a - m}$",
            route="elbow",
            start="right",
            end="top",
            words_on="top",
            words_at=0.3,
        ),
        arrow(
            second,
            plus,
            r"$\times\, e^{m_b - m}$",
            route="elbow",
            start="right",
            end="bottom",
            words_on="bottom",
            words_at=0.3,
        ),
    )


@diagram
def tiles() -> Picture:
    cuts, queries, keys = [3, 6, 9], [6, 7, 8], [3, 4, 5]
    Q = matrix(11, 2, "$Q$", r"$n \times d_k$", "Q", lit_rows=queries, split_rows=cuts)
    K = matrix(2, 11, r"$K^\top$", "", "K", lit_columns=keys, split_columns=cuts)
    S = matrix(
        11,
        11,
        "",
        "$n \\times n$ scores,\nnever held whole",
        lit=lambda i, j: i in queries and j in keys,
        roles=lambda i, j: "purple" if i in queries and j in keys else "plain",
        masked=lambda i, j: j > i,
        split_rows=cuts,
        split_columns=cuts,
    )
    V = matrix(11, 2, "$V$", r"$n \times d_v$", "V", lit_rows=keys, split_rows=cuts)
    running = box("running summary\nof this row of tiles", "gold")
    output = matrix(11, 2, "output", r"$n \times d_v$", lit_rows=queries, split_rows=cuts)
    tile = matrix(3, 3, "one tile", "", "purple", lit=lambda i, j: True)
    merging = row(tile, V, then("merge"), running, then(r"$u / \ell$"), output, gap=8)
    return picture(
        grid([None, K], [Q, S, merging], gap=20),
        arrow(S.block((6, 3), (8, 5)), tile, role="purple", start="right", end="left"),
    )


@diagram
def window() -> Picture:
    n, w, s = 10, 3, 2
    positions = [str(position) for position in range(n)]
    mask = matrix(
        n,
        n,
        lit=lambda i, j: j <= i and (i - j < w or j < s),
        roles=lambda i, j: "purple" if 0 <= i - j < w else "gold" if j < s else "plain",
        masked=lambda i, j: j > i,
        row_labels=positions,
        column_labels=positions,
        cell=24,
    )
    kept = [*range(s), *range(n - w, n)]
    K = matrix(n, 3, "$K$", "", "K", lit_rows=kept, row_labels=positions, cell=24)
    V = matrix(n, 3, "$V$", "", "V", lit_rows=kept, cell=24)
    return picture(
        row(
            captioned(mask, "key $j$", left="query $i$"),
            then("query 9\nneeds only"),
            row(K, V),
            space(130, 1),
            gap=20,
        ),
        brace(V.row(0, 1), "2 sinks", "right", "gold"),
        brace(V.row(2, 6), "dropped from\nthe cache", "right"),
        brace(V.row(7, 9), "window, $w = 3$", "right", "purple"),
    )


@diagram
def latent() -> Picture:
    X = matrix(5, 6, "$X$", r"$n \times d$", lit_rows=[4])
    down = matrix(6, 2, r"$W_\mathrm{down}$", r"$d \times r$")
    C = matrix(5, 2, "$C$", r"$n \times r$", "gold", lit_rows=[4])
    cached = frame(C, "cached", "gold")
    up_k = matrix(2, 6, r"$W_\mathrm{up,k}$", r"$r \times d_k$", "K")
    up_v = matrix(2, 6, r"$W_\mathrm{up,v}$", r"$r \times d_v$", "V")
    K = matrix(5, 6, "$K$", r"$n \times d_k$", "K", lit_rows=[4])
    V = matrix(5, 6, "$V$", r"$n \times d_v$", "V", lit_rows=[4])
    rebuilding = column(row(up_k, op("≈"), K), row(up_v, op("≈"), V))
    return picture(
        row(
            X,
            op("×"),
            down,
            op("="),
            cached,
            space(50, 1),
            frame(rebuilding, "rebuilt when needed"),
        ),
        arrow(cached, up_k, "×", "K", start="right", end="left"),
        arrow(cached, up_v, "×", "V", start="right", end="left"),
    )
