"""The diagrams of 07-kv-cache."""

from qkv_grader.authoring.diagrams import (
    Picture,
    Thing,
    arrow,
    box,
    column,
    diagram,
    frame,
    matrix,
    op,
    picture,
    row,
    then,
)


@diagram
def growing_cache() -> Picture:
    def cache(T: int, title: str, new: list[int]) -> Thing:
        K = matrix(T, 3, "$K$", f"$({T}, d_k)$", "K", lit_rows=new)
        V = matrix(T, 3, "$V$", f"$({T}, d_v)$", "V", lit_rows=new)
        return frame(row(K, V, gap=16), title)

    token = frame(
        row(
            matrix(1, 3, "$q_t$", "", "Q", lit_rows=[0]),
            matrix(1, 3, "$k_t$", "", "K", lit_rows=[0]),
            matrix(1, 3, "$v_t$", "", "V", lit_rows=[0]),
        ),
        "the new token",
    )
    appending = row(
        cache(3, "the cache before", []),
        token,
        then("append", "$k_t$ and $v_t$"),
        cache(4, "the cache after", [3]),
    )
    attending = row(
        matrix(1, 3, "$q_t$", "used once", "Q", lit_rows=[0]),
        op("×"),
        matrix(3, 4, r"$K^\top$", "", "K", lit_columns=[3]),
        then("scale,\nsoftmax"),
        matrix(1, 4, "one row of $P$", "", "purple", lit_rows=[0]),
        op("×"),
        matrix(4, 3, "$V$", "", "V", lit_rows=[3]),
        op("="),
        matrix(1, 3, "output", "", lit_rows=[0]),
    )
    return picture(column(appending, attending, gap=22))


@diagram
def groups() -> Picture:
    H = 6
    panels, links = [], []
    for G, title in [(6, "multi-head"), (2, "grouped-query"), (1, "multi-query")]:
        queries = [box("$Q$", "Q") for _ in range(H)]
        stored = [column(box("$K$", "K"), box("$V$", "V"), gap=2) for _ in range(G)]
        size = H // G
        served = [
            column(row(*queries[g * size : (g + 1) * size], gap=3), pair, gap=34)
            for g, pair in enumerate(stored)
        ]
        panels.append(frame(row(*served, gap=4), f"{title}, $G = {G}$", padding=8))
        links += [
            arrow(query, stored[h // size], start="bottom", end="top", head=False)
            for h, query in enumerate(queries)
        ]
    return picture(row(*panels, gap=10), *links)
