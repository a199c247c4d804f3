"""Wrong answers to `self_attention`."""

import math

import torch
from torch import Tensor

from qkv_grader.authoring import edits_of


def self_attention(X: Tensor, p: dict[str, Tensor], n_heads: int) -> Tensor:
    T, d = X.shape
    projections = X @ p["W_q"] + p["b_q"], X @ p["W_k"] + p["b_k"], X @ p["W_v"] + p["b_v"]
    Q, K, V = (one.reshape(T, n_heads, -1).transpose(0, 1) for one in projections)
    scores = Q @ K.mT / math.sqrt(Q.shape[-1])  # (H, T, T)
    future = torch.ones(T, T, dtype=torch.bool).triu(1)
    heads = scores.masked_fill(future, -math.inf).softmax(-1) @ V  # (H, T, d_v)
    joined = heads.transpose(0, 1).reshape(T, d)
    return joined @ p["W_o"] + p["b_o"]


edits = edits_of(self_attention)

edits.wrong(
    "attention-not-causal",
    "Your tokens attend to later ones.",
    "GPT-2's attention is causal. torch's function masks nothing unless you ask it to.",
    no_mask={".masked_fill(future, -math.inf)": ""},
)
edits.wrong(
    "attention-bias-left-out",
    "Your attention leaves out a bias.",
    "Each projection has one, the last included.",
    no_first_biases={'+ p["b_q"]': "", '+ p["b_k"]': "", '+ p["b_v"]': ""},
    no_value_bias={'+ p["b_v"]': ""},
    no_output_bias={'+ p["b_o"]': ""},
)
edits.wrong(
    "attention-heads-not-moved",
    "You reshape straight to (H, T, width), which puts pieces of different tokens in one row.",
    "First cut each token's row into heads, and only then move the heads in front.",
    straight={"(T, n_heads, -1).transpose(0, 1)": "(n_heads, T, -1)"},
)
edits.wrong(
    "attention-heads-not-moved-back",
    "You join the heads while they are still in front of the tokens, which mixes up tokens.",
    "Put the token axis before the head axis, and only then reshape.",
    straight_back={"heads.transpose(0, 1)": "heads"},
)
edits.wrong(
    "attention-one-head",
    "You attend with the whole width at once, as a single head.",
    "Cut Q, K and V into `n_heads` heads, so that each gets a softmax of its own.",
    never_split={"T, n_heads, -1": "T, 1, -1"},
)
edits.wrong(
    "attention-width-from-x",
    "You take a head's width from X, and the queries and keys may have another.",
    "d_k is the number of columns of `W_q`, divided by `n_heads`.",
    split_by_d={"n_heads, -1": "n_heads, d // n_heads"},
    scaled_by_d={"Q.shape[-1]": "d // n_heads"},
)
edits.wrong(
    "attention-wrong-scale",
    "Your scores are not divided by the root of d_k.",
    "d_k is the width of one head's queries.",
    unscaled={"/ math.sqrt(Q.shape[-1])": ""},
    root_of_d={"Q.shape[-1]": "d"},
)
edits.wrong(
    "attention-no-output-projection",
    "You never apply `W_o` to the heads.",
    "The joined heads go through one more projection.",
    stops_at_joined={'@ p["W_o"] + p["b_o"]': ""},
)
