"""Wrong answers to `block` and `gpt2_logits`."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import Mistake, edits_of

from .library_parts import attend, normed, whole_block


def block(X: Tensor, p: dict[str, Tensor], n_heads: int) -> Tensor:
    first = normed(X, p, "1")
    middle = X + attend(first, p, n_heads)
    second = normed(middle, p, "2")
    hidden = F.gelu(second @ p["W_up"] + p["b_up"], approximate="tanh")
    written = hidden @ p["W_down"] + p["b_down"]
    return middle + written


def gpt2_logits(ids: Tensor, params: dict[str, Any], n_heads: int) -> Tensor:
    start = params["W_token"][ids] + params["W_position"][: len(ids)]
    X = start
    for p in params["blocks"]:
        X = whole_block(X, p, n_heads)
    final = normed(X, params, "final")
    logits = final @ params["W_token"].T
    return logits


blocks = edits_of(block)

blocks.wrong(
    "block-post-norm",
    "You normalise after each addition.",
    "That is the original Transformer's order. GPT-2 normalises what goes into attention and into "
    "the MLP, and leaves the stream itself alone.",
    post_norm={
        'first = normed(X, p, "1")': "",
        'second = normed(middle, p, "2")': "",
        "X + attend(first, p, n_heads)": 'normed(X + attend(X, p, n_heads), p, "1")',
        "second @": "middle @",
        "middle + written": 'normed(middle + written, p, "2")',
    },
)
blocks.wrong(
    "block-adds-to-normalised",
    "You add to the normalised copy, so the stream itself is lost.",
    "Give the normalised copy a name of its own, and add to what went into the normalisation.",
    both_times={"X + attend": "first + attend", "middle + written": "second + written"},
    first_time={"X + attend": "first + attend"},
)
blocks.wrong(
    "block-no-residual",
    "A part's output replaces the stream.",
    "Attention and the MLP each add their output to the stream.",
    after_attention={"X + attend": "attend"},
    after_mlp={"middle + written": "written"},
)
blocks.wrong(
    "block-stale-stream",
    "The second half of your block uses X as it was before attention.",
    "The MLP reads from, and adds to, the stream that already holds the attention's output.",
    reads_the_input={"normed(middle": "normed(X"},
    adds_to_the_input={"middle + written": "X + written"},
)
blocks.wrong(
    "block-exact-gelu",
    "You use the exact GELU, which is torch's default.",
    "GPT-2 was trained with the tanh form. The two are close, but do not give the same logits.",
    default_gelu={', approximate="tanh"': ""},
)
blocks.wrong(
    "block-other-activation",
    "Your MLP has no GELU between its two projections.",
    "GPT-2 applies GELU there, once, to every entry.",
    relu={"F.gelu": "F.relu", ', approximate="tanh"': ""},
    linear={"F.gelu": "", ', approximate="tanh"': ""},
)
blocks.wrong(
    Mistake(
        "block-norm-reused",
        "Both of your normalisations use `gain_1` and `bias_1`.",
        "The MLP has a gain and a bias of its own.",
        # A block that normalises after adding also gives its MLP the first normalisation, but
        # it names the second.
        signs=r"""def block\((?![\s\S]*2["'])""",
    ),
    first_twice={'"2"': '"1"'},
)
blocks.wrong(
    "block-bias-left-out",
    "Your MLP leaves out a bias.",
    "Both of its projections have one.",
    no_biases={'+ p["b_up"]': "", '+ p["b_down"]': ""},
    no_last_bias={'+ p["b_down"]': ""},
)
blocks.wrong(
    CHANGES_ARGUMENTS,
    adds_in_place={"X + attend(first, p, n_heads)": "X.add_(attend(first, p, n_heads))"},
)

model = edits_of(gpt2_logits)

model.wrong(
    "model-no-final-norm",
    "You compute the logits from the stream without the final normalisation.",
    "The blocks never normalise the stream itself, so it is done once after the last of them.",
    left_out={"final @": "X @"},
)
model.wrong(
    "model-norm-in-loop",
    "You apply the final normalisation after every block.",
    "It comes once, when the loop has ended.",
    every_time={
        "whole_block(X, p, n_heads)": 'normed(whole_block(X, p, n_heads), params, "final")',
        "final @": "X @",
    },
)
model.wrong(
    "model-blocks-not-chained",
    "Only one of the blocks affects your logits.",
    "Each block takes what the one before it returned, and all of them run.",
    each_from_the_start={"whole_block(X": "whole_block(start"},
    first_alone={'params["blocks"]': 'params["blocks"][:1]'},
)
model.wrong(
    "model-residual-twice",
    "You add each block's result to the stream.",
    "A block returns the new stream, with its additions made. Just pass it on.",
    added_again={"X = whole_block": "X = X + whole_block"},
)
model.wrong(
    "model-returns-probabilities",
    "You return probabilities.",
    "Logits are the scores before any softmax.",
    softmax={"return logits": "return logits.softmax(-1)"},
)
model.wrong(
    "model-last-row-only",
    "You return the logits of the last position alone.",
    "Every position predicts its own next token. Keep all T rows.",
    last_row={"return logits": "return logits[-1]"},
)
model.wrong(
    "model-no-output-layer",
    "You return the stream, with d numbers for each position.",
    "Each position needs one score for every token of the vocabulary.",
    stops_early={"return logits": "return final"},
)
