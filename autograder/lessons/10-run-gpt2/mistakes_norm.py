"""Wrong answers to `layer_norm`."""

import torch
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS, LIBRARY_SHORTCUT
from qkv_grader.authoring import edits_of


def layer_norm(X: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    centred = X - X.mean(-1, keepdim=True)
    variance = X.var(-1, keepdim=True, correction=0)
    standard = centred / torch.sqrt(variance + eps)
    return standard * gain + bias


edits = edits_of(layer_norm)

edits.wrong(
    "norm-unbiased-variance",
    "Your variance divides by d − 1.",
    "Layer normalisation divides by d. torch's `var` and `std` divide by d − 1 unless you tell "
    "them otherwise.",
    default_correction={", correction=0": ""},
)
edits.wrong(
    "norm-eps-outside-root",
    "You add `eps` after taking the root.",
    "It is added to the variance. The difference shows when a row's entries are close together.",
    outside={"torch.sqrt(variance + eps)": "(torch.sqrt(variance) + eps)"},
)
edits.wrong(
    "norm-unbiased-std-plus-eps",
    "You divide by `std + eps`, with a standard deviation that divides by d − 1.",
    "Two things differ from the formula: the variance divides by d, and `eps` goes under the root.",
    std_plus_eps={"torch.sqrt(variance + eps)": "(X.std(-1, keepdim=True) + eps)"},
)
edits.wrong(
    "norm-eps-unused",
    "The argument `eps` has no effect on your result.",
    "Add it to the variance. Without it, a row of equal entries would give 0 / 0.",
    left_out={"+ eps": ""},
    fixed={"+ eps": "+ 1e-5"},
)
edits.wrong(
    "norm-no-root",
    "You divide by the variance itself.",
    "The variance is a mean of squares. What brings it back to the size of the entries?",
    no_root={"torch.sqrt(variance + eps)": "(variance + eps)"},
)
edits.wrong(
    "norm-wrong-axis",
    "Your mean and variance mix different tokens.",
    "Each token is normalised by itself, over its own d entries: the last axis.",
    over_tokens={"mean(-1": "mean(0", "var(-1": "var(0"},
    over_everything={
        "mean(-1, keepdim=True)": "mean()",
        "-1, keepdim=True, correction": "correction",
    },
)
edits.wrong(
    "norm-axis-dropped",
    "Your means and variances lose their axis, so they do not line up with the rows.",
    "Keep them as a column, of the shape (T, 1).",
    no_keepdim={", keepdim=True": ""},
)
edits.wrong(
    "norm-not-centred",
    "You never subtract the mean.",
    "GPT-2 centres each row before it rescales it.",
    rescales_only={"centred /": "X /"},
)
edits.wrong(
    "norm-gain-or-bias",
    "The gain or the bias is missing, or they come in the wrong order.",
    "Multiply by the gain first, and add the bias last.",
    neither={"* gain + bias": ""},
    bias_first={"standard * gain + bias": "(standard + bias) * gain"},
)
edits.wrong(
    CHANGES_ARGUMENTS,
    centres_in_place={"X - X.mean(-1, keepdim=True)": "X.sub_(X.mean(-1, keepdim=True))"},
)
edits.wrong(
    LIBRARY_SHORTCUT,
    by_library={
        "standard * gain + bias": "torch.nn.functional.layer_norm(X, gain.shape, gain, bias, eps)"
    },
    by_builtin={"standard * gain + bias": "torch.layer_norm(X, gain.shape, gain, bias, eps)"},
)
