"""The diagrams of 10-run-gpt2."""

from qkv_grader.authoring.diagrams import (
    Picture,
    Role,
    Thing,
    arrow,
    box,
    brace,
    captioned,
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
    space,
    text,
    then,
    verbatim,
)


@diagram
def model() -> Picture:
    ids = chips(["The", "cat", "sat"], vertical=True, gap=2)
    start = matrix(3, 3, "$X$", r"$T \times d$", "gold")
    end = matrix(3, 3, "$X$", r"$T \times d$", "gold")
    logits = matrix(3, 7, "", r"$T \times 50{,}257$")
    embedding, output = box("embed"), box("normalise,\n" + r"$\times\ W_\mathrm{token}^\top$")
    first, last = box("attention,\nMLP"), box("attention,\nMLP")
    fork_0, fork_5 = space(0, 0), space(0, 0)
    add_0, add_5, more = op("+", circled=True), op("+", circled=True), op("…")
    line = {ids: 0, embedding: 76, start: 150, fork_0: 184, add_0: 308, more: 352}
    line |= {fork_5: 374, add_5: 498, end: 552}
    spots = {thing: (x, 0) for thing, x in line.items()}
    spots |= {first: (250, 68), last: (440, 68), output: (660, 0), logits: (660, 104)}
    stream = [(start, add_0), (add_0, more), (more, add_5), (add_5, end)]
    return picture(
        place(spots),
        arrow(ids, embedding),
        arrow(embedding, start),
        *(arrow(a, b, role="gold", weight=3.5) for a, b in stream),
        arrow(end, output),
        arrow(output, logits, "logits", words_on="right"),
        arrow(fork_0, first, route="elbow", start="bottom", end="left"),
        arrow(first, add_0, route="elbow", start="right", end="bottom"),
        arrow(fork_5, last, route="elbow", start="bottom", end="left"),
        arrow(last, add_5, route="elbow", start="right", end="bottom"),
        brace([fork_0, add_0, add_5], "the residual stream", "top", "gold"),
        brace([fork_0, first, add_0], "block 0", "bottom"),
        brace([fork_5, last, add_5], "block 5", "bottom"),
    )


@diagram
def block() -> Picture:
    before = matrix(3, 3, "$X$", r"$T \times d$", "gold")
    middle = matrix(3, 3, "$X'$", r"$T \times d$", "gold")
    after = matrix(3, 3, "$X''$", r"$T \times d$", "gold")
    norms = box(r"$\mathrm{LN}_1$"), box(r"$\mathrm{LN}_2$")
    parts = box("attention", "purple", width=96), box(verbatim("MLP"), width=96)
    forks = space(0, 0), space(0, 0)
    sums = op("+", circled=True), op("+", circled=True)
    spots: dict[Thing, tuple[float, float]] = {before: (0, 0), middle: (340, 0), after: (680, 0)}
    links = []
    for n, (source, target) in enumerate([(before, middle), (middle, after)]):
        x = 340 * n
        spots |= {forks[n]: (x + 50, 0), norms[n]: (x + 98, 80), parts[n]: (x + 198, 80)}
        spots[sums[n]] = (x + 272, 0)
        links += [
            arrow(source, sums[n], role="gold", weight=3.5),
            arrow(sums[n], target, role="gold", weight=3.5),
            arrow(forks[n], norms[n], route="elbow", start="bottom", end="left"),
            arrow(norms[n], parts[n]),
            arrow(parts[n], sums[n], route="elbow", start="right", end="bottom"),
        ]
    return picture(
        place(spots),
        *links,
        brace(parts[0], "mixes the tokens", "bottom", "purple"),
        brace(parts[1], "works on each token alone", "bottom"),
    )


@diagram
def shift() -> Picture:
    words = ["The", "cat", "sat", "down"]
    given = [chips([word]) for word in words]
    rows = [matrix(1, 6, lit=[(0, at)] if at is not None else []) for at in (1, 4, 2, None)]
    targets = [chips([word], "gold") for word in words[1:]]
    return picture(
        grid(
            [text("position"), *(text(str(t)) for t in range(4))],
            [text("token"), *given],
            [text("its row of logits"), *rows],
            [text("judged on"), *targets, text("no target")],
            gap=34,
            row_gap=26,
        ),
        *(arrow(token, logits) for token, logits in zip(given, rows, strict=True)),
        *(arrow(logits, token, role="gold") for logits, token in zip(rows, targets, strict=False)),
    )


@diagram
def loop() -> Picture:
    so_far = chips(["3", "0", "1"])
    logits = matrix(3, 4, "logits", lit_rows=[2])
    shares = matrix(1, 4, "probabilities", values=[[0.2, 0, 0.5, 0.3]], cell=32)
    pieces = [
        box("token 0", width=90),
        box("token 2", "gold", width=225),
        box("token 3", width=135),
    ]
    draw, hit = text("the draw, 0.6", "gold"), space(0, 0)
    spots = {pieces[0]: (195, 140), pieces[1]: (352.5, 140), pieces[2]: (532.5, 140)}
    spots |= {text(str(at)): (150 + 450 * at, 172) for at in (0, 0.2, 0.7, 1)}
    spots |= {draw: (420, 84), hit: (420, 124)}
    settings = then("last row", "temperature, top-k")
    spots[row(captioned(so_far, "ids so far"), then("model"), logits, settings, shares)] = (330, 0)
    return picture(
        place(spots),
        arrow(draw, hit, role="gold"),
        arrow(shares, pieces[2], "end to end", route="elbow", start="right", end="right"),
        arrow(
            pieces[1],
            so_far,
            "append, and repeat",
            "gold",
            route="elbow",
            start="top",
            end="bottom",
        ),
    )


@diagram
def surgery() -> Picture:
    wirings = {"as trained": "qkv", "K := Q": "qqv", "Q ↔ K": "kqv", "V := K": "qkk"}
    colours: dict[str, Role] = {"q": "Q", "k": "K", "v": "V"}
    panels, links = [], []
    for title, sources in wirings.items():
        matrices = {
            role: box(
                f"$W_{role}$",
                colours[role] if role in sources else "plain",
                dashed=role not in sources,
            )
            for role in "qkv"
        }
        results = {role: box(f"${role.upper()}$", colours[role]) for role in "qkv"}
        sides = column(*matrices.values()), column(*results.values())
        panels.append(frame(row(*sides, gap=52), title if sources == "qkv" else verbatim(title)))
        links += [
            arrow(matrices[source], results[role], role=colours[source], start="right", end="left")
            for role, source in zip("qkv", sources, strict=True)
        ]
    return picture(row(*panels, gap=18), *links)
