"""The keys of the worked questions in lessons 08 to 12, found without their formulas."""

import numpy as np
import torch
import torch.nn.functional as F


def tensor(numbers):
    return torch.tensor(numbers, dtype=torch.float64)


def fused_value_columns(H, d_k, h, reference):
    column_numbers = torch.arange(3 * H * d_k)[None]
    _, _, W_v = reference["unpack_qkv"](column_numbers, H)
    return W_v[h, 0, [0, -1]].tolist()


def asymmetry_ratio(W_q, W_k, reference):
    return reference["head_asymmetry"](*tensor([W_q, W_k]).reshape(2, 1, 2, 1)).item()


def rope_pair(t, pair, reference):
    query = np.ones((1, 8))
    query[0, 2:4] = pair
    return reference["rope"](query, np.array([t]))[0, 2:4].tolist()


def rope_cached_score(T_past, j, s, query, key, reference):
    # With the identity as W_k, the cache shows each token as the layer rotated it.
    layer = *[np.eye(4)] * 4, 1
    past, new = np.zeros((1, T_past, 4)), np.zeros((1, j + 2, 4))
    past[0, s], new[0, j] = key, query
    _, cache = reference["rope_attention"](past, None, *layer)
    _, (rotated, _) = reference["rope_attention"](new, cache, *layer)
    return float(rotated[0, 0, -2] @ rotated[0, 0, s])


def layer_norm_entry(x, gain, bias, reference):
    return F.layer_norm(tensor(x), [len(x)], tensor(gain), tensor(bias), eps=0)[0].item()


def mean_loss(logits, reference):
    return reference["token_losses"](tensor(logits), torch.tensor([1, 2, 0])).mean().item()


def ov_write(x_i, x_j, W_v, W_o, reference):
    (ablated,) = reference["ablate_heads"](tensor([W_o]), [(0, 0)], 2)
    X = tensor([x_j, x_i])
    P = tensor([[[1, 0], [0.5, 0.5]], [[1, 0], [1, 0]]])
    written = P @ X @ reference["ov_matrices"](tensor(W_v), ablated, 2)
    return (X + written.sum(dim=0))[1].tolist()


def induction_score(row_2, row_3, row_4, reference):
    P = torch.zeros(5, 5, dtype=torch.float64)
    for i, earlier in enumerate([[], [50], row_2, row_3, row_4]):
        P[i, : i + 1] = tensor([*earlier, 100 - sum(earlier)]) / 100
    assert (P >= 0).all()
    return reference["induction_scores"](P, torch.tensor([4, 9, 4, 6, 4])).item()


def merged_output(first, second, reference):
    # One softmax over keys that have these summaries: a key that scores the top adds 1 to a total.
    keys = [(top, mix / total) for top, total, mix in (first, second) for _ in range(total)]
    scores, values = tensor(keys).T
    return (scores.softmax(dim=0) @ values).item()


def window_latent_bytes(L, r, w, n_sinks, n, reference):
    (seen,) = reference["window_mask"](1, n, w, n_sinks)
    latents = torch.empty(L, n, r, dtype=torch.float16, device="meta")
    return latents[:, np.flatnonzero(seen)].nbytes


KEYS = {
    "q_worked_fused_value_columns": fused_value_columns,
    "q_worked_asymmetry_ratio": asymmetry_ratio,
    "q_worked_rope_pair": rope_pair,
    "q_worked_rope_cached_score": rope_cached_score,
    "q_worked_layer_norm_entry": layer_norm_entry,
    "q_worked_mean_loss": mean_loss,
    "q_worked_ov_write": ov_write,
    "q_worked_induction_score": induction_score,
    "q_worked_merged_output": merged_output,
    "q_worked_window_latent_bytes": window_latent_bytes,
}
