"""The library, the whole path from X to the output, and where each role comes from."""

from qkv_grader.authoring.diagrams import (
    Picture,
    Thing,
    arrow,
    box,
    diagram,
    frame,
    matrix,
    picture,
    place,
    row,
    text,
)


@diagram
def library() -> Picture:
    query = box("How do\nvolcanoes work?", "Q")
    spines = [
        box(title, "K", width=130) for title in ("Fire mountains", "Earthquakes", "Baking bread")
    ]
    contents = [
        box(about, "V", width=140) for about in ("magma rises …", "plates slip …", "knead well …")
    ]
    taken = box("mostly magma,\nsome plates", "V")
    shares = [0.80, 0.18, 0.02]
    layout = place(
        {query: (0, 55), taken: (590, 55)}
        | {spine: (180, 55 * at) for at, spine in enumerate(spines)}
        | {content: (405, 55 * at) for at, content in enumerate(contents)}
        | {
            text("query Q: your question", "Q"): (0, -45),
            text("keys K: the spines", "K"): (180, -45),
            text("weights P", "purple", size=12): (290, 145),
            text("values V: the contents", "V"): (405, -45),
            text("output: what you take", "V"): (590, -45),
        }
    )
    return picture(
        layout,
        *(arrow(query, spine, role="Q", start="right", end="left") for spine in spines),
        *(
            arrow(spine, content, f"{share:.2f}", "purple", weight=1 + 3 * share)
            for spine, content, share in zip(spines, contents, shares, strict=True)
        ),
        *(arrow(content, taken, role="V", start="right", end="left") for content in contents),
    )


@diagram
def whole_path() -> Picture:
    X = matrix(4, 6, "$X$", r"$n \times d$", lit_rows=[1], cell=14)
    Q = matrix(4, 2, "$Q$", r"$n \times d_k$", "Q", lit_rows=[1], cell=14)
    K = matrix(4, 2, "$K$", r"$n \times d_k$", "K", cell=14)
    V = matrix(4, 3, "$V$", r"$n \times d_v$", "V", cell=14)
    P = matrix(4, 4, "$P$", r"$n \times n$", "purple", lit_rows=[1], cell=14)
    output = matrix(4, 3, "output", r"$n \times d_v$", "V", lit_rows=[1], cell=14)
    compare, mix = box("dot products,\nscale, softmax"), box("weighted\nmean")
    layout = place(
        {X: (0, 120), Q: (170, 0), K: (170, 120), V: (170, 240)}
        | {compare: (310, 60), P: (450, 60), mix: (550, 240), output: (660, 240)}
    )
    return picture(
        layout,
        arrow(X, Q, "$W_q$", "Q", start="right", end="left"),
        arrow(X, K, "$W_k$", "K", words_at=0.65),
        arrow(X, V, "$W_v$", "V", start="right", end="left", words_on="left"),
        arrow(Q, compare, role="Q", start="right"),
        arrow(K, compare, role="K", start="right"),
        arrow(compare, P),
        arrow(
            P,
            mix,
            "where to look",
            "purple",
            route="elbow",
            start="right",
            end="top",
            words_on="right",
        ),
        arrow(V, mix, "what to fetch", "V"),
        arrow(mix, output),
    )


@diagram
def self_and_cross() -> Picture:
    def roles(n_q: int, n_k: int, shape: str) -> tuple[Thing, Thing, Thing, Thing]:
        return (
            matrix(n_q, 2, "$Q$", role="Q", cell=12),
            matrix(n_k, 2, "$K$", role="K", cell=12),
            matrix(n_k, 3, "$V$", role="V", cell=12),
            matrix(n_q, n_k, "$P$", shape, "purple", cell=12),
        )

    panels, links = [], []
    X, own, memory = (
        matrix(3, 4, "$X$", cell=12),
        matrix(3, 4, "$X$", cell=12),
        matrix(5, 5, "memory", role="gold", cell=12),
    )
    for title, sources, (asks, answers), (Q, K, V, P) in [
        ("self-attention", {X: (0, 85)}, (X, X), roles(3, 3, r"$n \times n$")),
        (
            "cross-attention",
            {own: (0, 0), memory: (0, 135)},
            (own, memory),
            roles(3, 5, r"$n_q \times n_k$"),
        ),
    ]:
        panels.append(
            frame(place(sources | {Q: (125, 0), K: (125, 85), V: (125, 185), P: (235, 42)}), title)
        )
        links += [
            arrow(asks, Q, role="Q", start="right", end="left"),
            arrow(answers, K, role="K", start="right", end="left"),
            arrow(answers, V, role="V", start="right", end="left"),
            arrow(Q, P, role="Q", start="right"),
            arrow(K, P, role="K", start="right"),
        ]
    return picture(row(*panels, gap=24, align="top"), *links)
