"""Wrong ways to fit one latent to the keys and values."""

import numpy as np

from qkv_grader.authoring import edits_of

Array = np.ndarray


def compress_kv(X: Array, W_k: Array, W_v: Array, rank: int) -> tuple[Array, Array, Array]:
    d_k = W_k.shape[1]
    W = np.hstack([W_k, W_v])
    _, strengths, directions = np.linalg.svd(X @ W, full_matrices=False)
    up = directions[:rank]
    down = W @ up.T
    return down, up[:, :d_k], up[:, d_k:]


UPS = "up[:, :d_k], up[:, d_k:]"
fitting = edits_of(compress_kv)
fitting.wrong(
    "latent-ignores-the-sample",
    "You approximate the matrices W_k and W_v, and X has no effect.",
    "Some directions hardly occur in real inputs. Decompose the keys and values that X gives.",
    svd_of_the_parameters={"X @ W": "W"},
)
fitting.wrong(
    "latent-keeps-the-weakest",
    "You keep the weakest directions.",
    "`np.linalg.svd` puts the strongest first, while `np.linalg.eigh` puts them last.",
    last_rows={"directions[:rank]": "directions[-rank:]"},
)
fitting.wrong(
    "latent-directions-are-columns",
    "You take columns of the SVD's third result for the directions.",
    "NumPy returns that matrix already transposed, so each direction is a row.",
    columns={", full_matrices=False": "", "directions[:rank]": "directions[:, :rank].T"},
)
fitting.wrong(
    "latent-strengths-twice",
    "Your rebuilt keys and values are multiplied by the singular values too often.",
    "A token's coordinates along the directions already carry those sizes.",
    scaled_up={"down = W @ up.T": "down = W @ up.T * strengths[:rank]"},
    scaled_directions={"directions[:rank]": "strengths[:rank, None] * directions[:rank]"},
)
fitting.wrong(
    "latent-centred",
    "You subtract the mean before the SVD.",
    "Nothing here adds a mean back, so the latent has to carry it too.",
    as_in_pca={"X @ W": "(X - X.mean(axis=0)) @ W"},
)
fitting.wrong(
    "latent-fits-keys-only",
    "Your latent is fitted to the keys alone.",
    "One latent must serve both. Put the keys and the values side by side before the SVD.",
    keys_only={
        "X @ W": "X @ W_k",
        "W @ up.T": "W_k @ up.T",
        UPS: "up, np.linalg.pinv(X @ down) @ X @ W_v",
    },
)
fitting.wrong(
    "latent-fits-the-inputs",
    "You keep the strongest directions of X itself.",
    "W_k and W_v stretch some directions and shrink others. Decompose what comes out of them.",
    svd_of_the_inputs={"X @ W": "X", "W @ up.T": "up.T", UPS: "up @ W_k, up @ W_v"},
)
fitting.wrong(
    "latent-down-misses-the-projection",
    "Your W_down has a row for each feature of the keys and values, not of X.",
    "It takes a token straight from X to the latent, so W_k and W_v are part of it.",
    directions_alone={"W @ up.T": "up.T"},
)
fitting.wrong(
    "latent-returned-for-w-down",
    "You return the latents of the sample in place of W_down.",
    "New tokens need latents too. Return the matrix that makes them.",
    the_latents={"W @ up.T": "X @ W @ up.T"},
)
fitting.wrong(
    "latent-ups-swapped",
    "Your matrix for the keys rebuilds the values, and the other way round.",
    "Cut the directions in the order in which you joined the two, and return the keys' part first.",
    values_first={UPS: "up[:, d_k:], up[:, :d_k]"},
)
fitting.wrong(
    "latent-cut-in-the-middle",
    "You cut the directions in the middle, although d_k and d_v differ.",
    "The keys' part has as many columns as W_k.",
    halves={"W_k.shape[1]": "(W_k.shape[1] + W_v.shape[1]) // 2"},
)
