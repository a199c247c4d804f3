"""M as a thin product, as a sum of outer products, and under a change of basis."""

from collections.abc import Collection

from qkv_grader.authoring.diagrams import (
    Matrix,
    Picture,
    brace,
    column,
    diagram,
    matrix,
    op,
    picture,
    row,
    then,
)

D, D_K, N, CELL = 7, 2, 4, 13


def factors(lit: Collection[int] = ()) -> tuple[Matrix, Matrix]:
    return (
        matrix(D, D_K, "$W_q$", r"$d \times d_k$", "Q", lit_columns=lit, cell=CELL),
        matrix(D_K, D, r"$W_k^\top$", r"$d_k \times d$", "K", lit_rows=lit, cell=CELL),
    )


def form() -> Matrix:
    return matrix(D, D, "$M$", r"$d \times d$", "gold", cell=CELL)


@diagram
def thin_product() -> Picture:
    def tokens() -> tuple[Matrix, Matrix]:
        return (
            matrix(N, D, "$X$", r"$n \times d$", cell=CELL),
            matrix(D, N, r"$X^\top$", r"$d \times n$", cell=CELL),
        )

    (X, X_t), (W_q, W_k), (left, right) = tokens(), factors(), tokens()
    return picture(
        column(
            row(X, op("×"), W_q, op("×"), W_k, op("×"), X_t),
            then("multiply the middle two first"),
            row(left, op("×"), form(), op("×"), right),
        ),
        brace([X, W_q], "$Q$", "top", "Q"),
        brace([W_k, X_t], r"$K^\top$", "top", "K"),
    )


@diagram
def outer_products() -> Picture:
    def term(is_lit: bool) -> tuple[Matrix, Matrix]:
        lit = [0] if is_lit else []
        return (
            matrix(D, 1, role="Q", lit_columns=lit, cell=CELL),
            matrix(1, D, role="K", lit_rows=lit, cell=CELL),
        )

    W_q, W_k = factors(lit=[0])
    first, second = term(is_lit=True), term(is_lit=False)
    return picture(
        row(
            W_q,
            op("×"),
            W_k,
            op("="),
            first[0],
            op("×"),
            first[1],
            op("+"),
            second[0],
            op("×"),
            second[1],
        ),
        brace(first, "column 0 of each:\none rule", "bottom"),
        brace(second, "column 1 of each:\nanother rule", "bottom"),
    )


@diagram
def change_of_basis() -> Picture:
    W_q, W_k = factors()
    R = matrix(D_K, D_K, "$R$", r"$d_k \times d_k$", cell=CELL)
    inverse = matrix(D_K, D_K, "$R^{-1}$", r"$d_k \times d_k$", cell=CELL)
    return picture(
        row(W_q, op("×"), R, op("×"), inverse, op("×"), W_k, op("="), form()),
        brace([W_q, R], "the new $W_q$", "bottom", "Q"),
        brace([inverse, W_k], r"the new $W_k^\top$", "bottom", "K"),
        brace([R, inverse], "these cancel", "top"),
    )
