"""The diagrams of 08-real-model."""

from qkv_grader.authoring.diagrams import (
    Picture,
    Role,
    arrow,
    box,
    brace,
    column,
    diagram,
    frame,
    matrix,
    op,
    picture,
    place,
    row,
    space,
)

ROLES: tuple[Role, Role, Role] = ("Q", "K", "V")


@diagram
def fused_matrix() -> Picture:
    fused = matrix(
        4,
        12,
        r"`W_attn`:  $(d, 3 \cdot H \cdot d_k)$",
        roles=lambda _, j: ROLES[j // 4],
        split_columns=range(2, 12, 2),
        cell=24,
    )
    stacks = [
        frame(
            row(*(matrix(4, 2, "", f"head {h}", role, cell=24) for h in range(2))),
            f"$W_{role.lower()}$:  $(H, d, d_k)$",
            role,
        )
        for role in ROLES
    ]
    blocks = [fused.column(4 * block, 4 * block + 3) for block in range(3)]
    return picture(
        column(fused, row(*stacks, gap=24), gap=44),
        *(
            arrow(block, stack, role=role, start="bottom", end="top")
            for block, stack, role in zip(blocks, stacks, ROLES, strict=True)
        ),
    )


@diagram
def gpt2_block() -> Picture:
    start, end = box("token and\nposition\nvectors"), box("scores for\nthe next\ntoken")
    forks = [space(), space()]
    sums = [op("+", circled=True) for _ in forks]
    norms = [box("layer\nnorm") for _ in forks]
    parts = [box("attention", "purple"), box("MLP")]
    centres = {start: (-80, 0), end: (565, 0)}
    for x, fork, norm, part, plus in zip((0, 250), forks, norms, parts, sums, strict=True):
        centres |= {fork: (x, 0), norm: (x + 52, 70), part: (x + 152, 70), plus: (x + 220, 0)}
    links = []
    for fork, norm, part, plus in zip(forks, norms, parts, sums, strict=True):
        links += [
            arrow(fork, norm, route="elbow", start="bottom", end="left"),
            arrow(norm, part),
            arrow(part, plus, route="elbow", start="right", end="bottom"),
        ]
    return picture(
        place(centres),
        arrow(start, sums[0], "the residual stream", weight=3, words_at=0.6),
        arrow(sums[0], sums[1], weight=3),
        arrow(sums[1], end, weight=3),
        *links,
        brace([forks[0], *norms, *parts, sums[1]], "one block; distilgpt2 has six in a row"),
    )
