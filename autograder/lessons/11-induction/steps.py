"""The steps of the exercises of 11-induction. A hand-set head has no one method, so it has none."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of

Array = np.ndarray


@steps_of("ov_matrices")
def ov_matrices(W_v: Array, W_o: Array, n_heads: int) -> Steps:
    readers, writers = np.stack(np.split(W_v, n_heads, axis=1)), np.stack(np.split(W_o, n_heads))
    yield step(
        "each head's part of W_v",
        "Head h has a block of neighbouring columns, of the shape (d, d_v).",
        readers=[readers, readers.swapaxes(0, 1)],
        optional=True,
    )
    yield step(
        "each head's part of W_o",
        "Head h has a block of neighbouring rows, of the shape (d_v, d).",
        writers=writers,
        optional=True,
    )
    yield step("the products", "Each head's part of W_v is multiplied by its part of W_o.")


@steps_of("induction_scores")
def induction_scores(P: Array, ids: Array) -> Steps:
    copies = np.tril(ids[:, None] == ids, -1)
    yield step(
        "the earlier copies",
        "Row i is True in each column before i that holds the same token.",
        copies=copies,
        optional=True,
    )
    targets = np.roll(copies, 1, axis=1)
    yield step(
        "the targets",
        "Each lies one column to the right of an earlier copy.",
        targets=targets,
        optional=True,
    )
    on_target = (P * targets).sum(axis=-1)
    yield step(
        "each row's weight on its targets",
        "A row's weights on all its targets are added up.",
        on_target=[on_target, on_target[..., copies.any(axis=-1)]],
        optional=True,
    )
    yield step("the mean", "It is taken over the rows that have a target, for each matrix.")
