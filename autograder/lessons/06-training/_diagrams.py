"""The diagrams of 06-training."""

from qkv_grader.authoring.diagrams import (
    Picture,
    arrow,
    box,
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
)


@diagram
def task() -> Picture:
    payloads = [7, 6, 5, 4]
    tokens = [box(f"token {t}\npayload {payload}") for t, payload in enumerate(payloads)]
    targets = [text(f"target {payloads[t - 1]}") for t in range(4)]
    return picture(
        grid(tokens, targets, gap=64, row_gap=8),
        *(arrow(tokens[t], tokens[t - 1], role="purple") for t in (1, 2, 3)),
        arrow(
            tokens[0],
            tokens[3],
            "token 0 wraps round",
            "purple",
            route="elbow",
            start="top",
            end="top",
        ),
    )


@diagram
def model() -> Picture:
    tables = [
        matrix(5, 4, "token table", "row 3", lit_rows=[3], cell=12),
        matrix(6, 4, "payload table", "row 5", lit_rows=[5], cell=12),
    ]
    X = matrix(4, 4, "$X$", "$(n, d)$", lit_rows=[1], cell=12)
    roles = row(box("$Q$", "Q"), box("$K$", "K"), box("$V$", "V"), gap=4)
    output = matrix(4, 2, "$PV$", r"$(n, d_\mathrm{out})$", lit_rows=[1], cell=12)
    logits = matrix(4, 6, "logits", "one per class", lit_rows=[1], cell=12)
    return picture(
        row(
            tables[0],
            op("+"),
            tables[1],
            then(),
            X,
            then(),
            frame(roles, "head"),
            then(),
            output,
            then("read-out"),
            logits,
            gap=6,
        )
    )


@diagram
def training_loop() -> Picture:
    parameters, batch = box("parameters", "gold"), box("a batch")
    logits, loss, gradients = box("logits"), box("loss"), box("gradients")
    centres = {batch: (200, -80), parameters: (0, 0), logits: (200, 0), loss: (440, 0)}
    return picture(
        place(centres | {gradients: (200, 90)}),
        arrow(batch, logits),
        arrow(parameters, logits, "forward"),
        arrow(logits, loss, "compare with\nthe targets"),
        arrow(
            loss,
            gradients,
            "backward",
            words_on="bottom",
            route="elbow",
            start="bottom",
            end="right",
        ),
        arrow(
            gradients,
            parameters,
            "optimizer's step",
            words_on="bottom",
            route="elbow",
            start="left",
            end="bottom",
        ),
    )


@diagram
def residual_stream() -> Picture:
    X = matrix(4, 5, "$X$", "$(n, d)$")
    new = matrix(4, 5, r"$X_\mathrm{new}$", "$(n, d)$")
    found = matrix(4, 2, "", "$(n, d_v)$", cell=12)
    fork, head, W_o = space(), box("head"), box(r"$\times\ W_o$")
    plus, onward = op("+", circled=True), text("next layer")
    stream = {X: (0, 0), fork: (90, 0), plus: (420, 0), new: (520, 0), onward: (660, 0)}
    return picture(
        place(stream | {head: (170, 80), found: (255, 80), W_o: (345, 80)}),
        arrow(X, plus, "the residual stream", weight=3),
        arrow(plus, new, weight=3),
        arrow(new, onward, weight=3),
        arrow(fork, head, route="elbow", start="bottom", end="left"),
        arrow(head, found),
        arrow(found, W_o),
        arrow(W_o, plus, route="elbow", start="right", end="bottom"),
    )
