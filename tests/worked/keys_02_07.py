"""The keys of the worked questions in lessons 02 to 07, found without their formulas."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import softmax


def weights_both_ways(reference, x_0, x_1):
    P = softmax(reference["gram_scores"](np.array([x_0, x_1], float)), axis=-1)
    return [P[0, 1], P[1, 0]]


def weight_kept(reference, n, d, squared_length):
    assert n <= d, "No more tokens than features can be at right angles."
    X = np.eye(n, d) * squared_length**0.5
    return reference["attention_shares"](softmax(reference["gram_scores"](X), axis=-1))[0]


def scores_both_ways(reference, x_0, x_1, W_q, W_k):
    Q, K, _ = reference["project"](np.array([x_0, x_1]), np.array(W_q), np.array(W_k), np.eye(2))
    S = np.inner(Q, K)
    return [S[0, 1], S[1, 0]]


def causal_path(reference, X, W_q, W_k, W_v):
    arrays = (np.array(one, float) for one in (X, W_q, W_k, W_v))
    output, _ = reference["self_attention"](*arrays, causal=True)
    return output[1, 0]


def row_of_form(reference, W_q, W_k):
    M = reference["bilinear_form"](np.array(W_q), np.array(W_k))
    one_feature_each = np.eye(3)
    return reference["bilinear_scores"](one_feature_each, M)[1].tolist()


def factor_error(reference, diagonal, d_k):
    M = np.diag(diagonal).astype(float)
    return np.linalg.norm(M - reference["bilinear_form"](*reference["factorize"](M, d_k)), "fro")


def entry_after_split(reference, T, width, n_heads, h, t, j):
    x = torch.arange(T * width).reshape(1, T, width)
    return reference["split_heads"](x, n_heads)[0, h, t, j].item()


def stack_parameters(reference, n_layers, d_model, n_heads, d_k, d_v):
    W_q, W_k, W_v = (torch.zeros(d_model, n_heads * width) for width in (d_k, d_k, d_v))
    layer = [W_q, W_k, W_v, W_v.T]
    X = torch.zeros(1, 1, d_model)
    assert reference["multi_head_attention"](X, *layer, n_heads).shape == X.shape
    return sum(matrix.numel() for matrix in layer * n_layers)


def batch_loss(reference, logits, targets):
    return F.cross_entropy(torch.tensor(logits, dtype=torch.float64), torch.tensor(targets)).item()


def uncleared_steps(reference, start, c, rate):
    w = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=rate)
    for _ in range(2):
        ((w - c) ** 2).backward()
        optimizer.step()
    return w.item()


def chunk_mask_count(reference, T_past, T_new):
    # Each value marks its own position, so the output is the attention weights.
    markers = torch.eye(T_past + T_new)
    layer = [markers] * 4
    _, cache = reference["cached_attention"](markers[None, :T_past], None, *layer, 1)
    P, _ = reference["cached_attention"](markers[None, T_past:], cache, *layer, 1)
    return P.count_nonzero().item()


def grouped_cache_bytes(reference, n_layers, n_heads, n_kv_heads, d_head, batch, n_tokens):
    W_q, W_kv = torch.zeros(1, n_heads * d_head), torch.zeros(1, n_kv_heads * d_head)
    X = torch.zeros(batch, n_tokens, 1, dtype=torch.float32)
    _, cache = reference["grouped_attention"](X, None, W_q, W_kv, W_kv, W_q.T, n_heads, n_kv_heads)
    return sum(part.nbytes for part in cache * n_layers)


KEYS = {
    "q_worked_weights_both_ways": weights_both_ways,
    "q_worked_weight_kept": weight_kept,
    "q_worked_scores_both_ways": scores_both_ways,
    "q_worked_causal_path": causal_path,
    "q_worked_row_of_form": row_of_form,
    "q_worked_factor_error": factor_error,
    "q_worked_entry_after_split": entry_after_split,
    "q_worked_stack_parameters": stack_parameters,
    "q_worked_batch_loss": batch_loss,
    "q_worked_uncleared_steps": uncleared_steps,
    "q_worked_chunk_mask_count": chunk_mask_count,
    "q_worked_grouped_cache_bytes": grouped_cache_bytes,
}
