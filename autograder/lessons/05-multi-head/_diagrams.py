"""The diagrams of 05-multi-head."""

from qkv_grader.authoring.diagrams import (
    Picture,
    Role,
    Thing,
    arrow,
    brace,
    column,
    diagram,
    frame,
    matrix,
    op,
    picture,
    row,
    then,
)

HEAD_ROLES: tuple[Role, Role] = ("gold", "plain")


@diagram
def split() -> Picture:
    X = matrix(4, 5, "$X$", r"$(B, T, d_\mathrm{model})$", lit_rows=[1])
    W_q = matrix(5, 6, "$W_q$", r"$(d_\mathrm{model}, H \cdot D)$", "Q", split_columns=[3])
    Q = matrix(4, 6, "$Q$", r"$(B, T, H \cdot D)$", "Q", split_columns=[3], lit_rows=[1])
    heads = [matrix(4, 3, f"head {h}", "$(T, D)$", "Q", lit_rows=[1]) for h in range(2)]
    stack = frame(row(*heads, gap=24), "$(B, H, T, D)$")
    return picture(
        row(X, op("×"), W_q, op("="), Q, then("split"), stack),
        brace(X.row(1), "one token", "left"),
    )


@diagram
def layer() -> Picture:
    def head(h: int) -> Thing:
        parts = [matrix(4, 2, f"${role}^{{({h})}}$", "", role, cell=12) for role in ("Q", "K", "V")]
        found = matrix(4, 2, f"$P^{{({h})}} V^{{({h})}}$", "", HEAD_ROLES[h], cell=12)
        return frame(row(*parts, then("attention"), found, gap=10), f"head {h}")

    X = matrix(4, 5, "$X$", r"$(T, d_\mathrm{model})$", cell=12)
    heads = [head(0), head(1)]
    joined = matrix(
        4,
        4,
        "concatenated",
        r"$(T, H \cdot d_v)$",
        roles=lambda _, j: HEAD_ROLES[j // 2],
        split_columns=[2],
        cell=12,
    )
    output = matrix(4, 5, "output", r"$(T, d_\mathrm{model})$", cell=12)
    mixing = row(joined, then(r"$\times\ W_o$"), output)
    return picture(
        row(X, column(*heads, gap=14), mixing, gap=44),
        *(arrow(X, one, start="right", end="left", route="curve") for one in heads),
        *(arrow(one, joined, start="right", end="left", route="curve") for one in heads),
    )


@diagram
def sum_of_heads() -> Picture:
    def term(h: int) -> Thing:
        found = matrix(4, 2, f"$P^{{({h})}} V^{{({h})}}$", "$(T, d_v)$", HEAD_ROLES[h])
        block = matrix(2, 5, f"$W_o^{{({h})}}$", r"$(d_v, d_\mathrm{model})$", HEAD_ROLES[h])
        return frame(row(found, op("×"), block, gap=6), f"what head {h} writes")

    joined = matrix(
        4,
        4,
        "concatenated",
        r"$(T, H \cdot d_v)$",
        roles=lambda _, j: HEAD_ROLES[j // 2],
        split_columns=[2],
    )
    W_o = matrix(
        4,
        5,
        "$W_o$",
        r"$(H \cdot d_v, d_\mathrm{model})$",
        roles=lambda i, _: HEAD_ROLES[i // 2],
        split_rows=[2],
    )
    return picture(row(joined, op("×"), W_o, op("="), term(0), op("+"), term(1), gap=8))
