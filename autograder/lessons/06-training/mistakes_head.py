"""Wrong answers to `AttentionHead`."""

import math

import torch
from torch import Tensor, nn

from qkv.mistakes import MISSING_RESULT, NO_GRADIENT, SWAPPED_RESULTS
from qkv_grader.authoring import edits_of, torch_mistakes


class AttentionHead(nn.Module):
    def __init__(
        self, d: int, d_k: int, variant: str = "separate", block_self: bool = False
    ) -> None:
        super().__init__()
        self.d_k, self.variant, self.block_self = d_k, variant, block_self

        def new_matrix() -> nn.Parameter:
            return nn.Parameter(torch.randn(d, d_k))

        if variant != "none":
            self.W_q = new_matrix()
            self.W_k = self.W_q if variant == "tied" else new_matrix()
            self.W_v = self.W_k if variant == "shared_kv" else new_matrix()

    def forward(self, X: Tensor) -> tuple[Tensor, Tensor]:
        Q = K = V = X
        if self.variant != "none":
            Q = X @ self.W_q
            K = X @ self.W_k
            V = X @ self.W_v
        scores = Q @ K.mT / math.sqrt(K.shape[-1])  # (B, n, n)
        if self.block_self:
            itself = torch.eye(X.shape[1], dtype=torch.bool)
            weights = scores.masked_fill(itself, -math.inf).softmax(-1)
        else:
            weights = scores.softmax(-1)
        output = weights @ V
        return output, weights


head = edits_of(AttentionHead)

# The parameters.

MATRIX = "nn.Parameter(torch.randn(d, d_k))"
head.wrong(
    torch_mistakes.UNREGISTERED,
    plain_tensors={MATRIX: "torch.randn(d, d_k, requires_grad=True)"},
    parameter_divided={MATRIX: f"{MATRIX} / math.sqrt(d)"},
)
head.wrong(
    torch_mistakes.MISSING_ATTRIBUTE,
    kept_in_a_list={
        "super().__init__()": "super().__init__()\nself.matrices = [None] * 3",
        "W_q": "matrices[0]",
        "W_k": "matrices[1]",
        "W_v": "matrices[2]",
    },
)
head.wrong(
    torch_mistakes.NO_SUPER,
    layer_without_super={"super().__init__()": "self.W_q = nn.Linear(d, d_k, bias=False)"},
    parameter_without_super={"super().__init__()": f"self.W_q = {MATRIX}"},
)
head.wrong(
    torch_mistakes.BIAS,
    default_linear={
        MATRIX: "nn.Linear(d, d_k)",
        "X @ self.W_q": "self.W_q(X)",
        "X @ self.W_k": "self.W_k(X)",
        "X @ self.W_v": "self.W_v(X)",
    },
)
head.wrong(torch_mistakes.CONSTANT_START, starts_at_zero={"randn": "zeros"})
SHARED_ONLY_IN_FORWARD = {
    "self.W_q if variant == 'tied' else": "",
    "self.W_k if variant == 'shared_kv' else": "",
    "X @ self.W_k": "Q if self.variant == 'tied' else X @ self.W_k",
    "X @ self.W_v": "K if self.variant == 'shared_kv' else X @ self.W_v",
}
head.wrong(
    "spare-matrix",
    "At least one variant holds a matrix that it never uses.",
    "Create only the matrices that the table lists for the variant.",
    three_matrices_unless_none=SHARED_ONLY_IN_FORWARD,
    always_three_matrices=SHARED_ONLY_IN_FORWARD | {"if variant != 'none'": "if True"},
)
head.wrong(
    "copied-not-tied",
    "A variant that should use one parameter twice uses a second one.",
    "A second parameter gets a gradient of its own, even if it starts from the same numbers. Use "
    "the very same parameter in both places.",
    keys_copied={"self.W_q if": "nn.Parameter(self.W_q.detach().clone()) if"},
    both_copied={
        "self.W_q if": "nn.Parameter(self.W_q.detach().clone()) if",
        "self.W_k if": "nn.Parameter(self.W_k.detach().clone()) if",
    },
    same_memory_wrapped={
        "self.W_q if": "nn.Parameter(self.W_q.data) if",
        "self.W_k if": "nn.Parameter(self.W_k.data) if",
    },
)
head.wrong(
    "wrong-pair-shared",
    'In "tied" or "shared_kv", one of Q, K and V comes from the wrong matrix.',
    "Go through the table row by row, and compare it with what your `forward` computes.",
    shared_values_are_queries={"self.W_k if": "self.W_q if"},
    all_three_tied={"X @ self.W_v": "Q if self.variant == 'tied' else X @ self.W_v"},
)
head.wrong(
    NO_GRADIENT,
    data_used={
        "@ self.W_q": "@ self.W_q.data",
        "@ self.W_k": "@ self.W_k.data",
        "@ self.W_v": "@ self.W_v.data",
    },
)

# The scores, the weights and the results.

head.wrong(
    "head-unscaled",
    "Your scores are not scaled.",
    "Divide them by the square root of the keys' width before the softmax.",
    unscaled={"/ math.sqrt(K.shape[-1])": ""},
)
head.wrong(
    "head-wrong-scale",
    "Your scores are divided by the wrong number.",
    "The divisor is the square root of the keys' actual width: `d_k`, except in the variant "
    '"none", where it is `d`.',
    always_root_of_d_k={"K.shape[-1]": "self.d_k"},
    always_root_of_d={"K.shape[-1]": "X.shape[-1]"},
    no_root={"math.sqrt(K.shape[-1])": "K.shape[-1]"},
    root_of_length={"K.shape[-1]": "K.shape[1]"},
)
head.wrong(
    "head-keys-as-rows",
    "Your scores have keys for rows and queries for columns.",
    "Row i belongs to the query of token i. Check the order of the product.",
    keys_first={"Q @ K": "K @ Q"},
)
head.wrong(
    "head-transposes-the-batch-axis",
    "Your transpose of K moves the batch axis too.",
    "Swap the last two axes only, as `.mT` does.",
    all_axes_reversed={"K.mT": "K.permute(2, 1, 0)"},
)
head.wrong(
    "head-softmax-axis",
    "Your softmax does not run along the rows of the scores.",
    "Each query shares its weight among the keys, and they lie on the last axis.",
    over_queries={"softmax(-1)": "softmax(1)"},
    over_batch={"softmax(-1)": "softmax(0)"},
)
RENORMALISED = {"output =": "weights = weights / weights.sum(-1, keepdim=True)\noutput ="}
head.wrong(
    "head-softmax-overflows",
    "Large scores turn your weights into NaN.",
    "An exponential overflows in float32 above about 88. `torch.softmax` guards against that.",
    naive_softmax={"softmax(-1)": "exp()"} | RENORMALISED,
)
head.wrong(
    "head-returns-scores",
    "You return the scores in place of the weights.",
    "Return the weights: what the softmax gives.",
    scores_returned={"output, weights": "output, scores"},
)
head.wrong(MISSING_RESULT, output_alone={"output, weights": "output"})
head.wrong(SWAPPED_RESULTS, weights_first={"output, weights": "weights, output"})

# The diagonal.

BLOCK = "scores.masked_fill(itself, -math.inf)"
head.wrong(
    "block-self-ignored",
    "In at least one variant, `block_self=True` has no effect.",
    "Remember the setting in `__init__`, and use it for every variant. Check that the blocked "
    "scores are the ones that reach the softmax.",
    never_blocked={BLOCK: "scores"},
    only_without_projections={
        "if self.block_self": "if self.block_self and self.variant == 'none'"
    },
)
head.wrong(
    "diagonal-score-zero",
    "You set the diagonal scores to 0, and a score of 0 still earns weight.",
    "Softmax takes `exp` of each score. Which score does `exp` turn into 0?",
    filled_with_zero={"-math.inf": "0"},
)
ZEROED_LATE = {f"{BLOCK}.softmax(-1)": "scores.softmax(-1) * ~itself"}
head.wrong(
    "diagonal-blocked-late",
    "You remove the diagonal after the softmax, when it has already taken its share of the row.",
    "Block it in the scores, so that the other tokens share all of the weight.",
    weights_zeroed=ZEROED_LATE,
    zeroed_and_renormalised=ZEROED_LATE | RENORMALISED,
)
head.wrong(
    "diagonal-mask-inverted",
    "With `block_self=True`, you block everything except the diagonal.",
    "Print your mask, and check which side of it you replace. Only a token's score for itself is "
    "blocked.",
    only_diagonal_kept={"masked_fill(itself": "masked_fill(~itself"},
)
head.wrong(
    "diagonal-not-fully-blocked",
    "With very large or very negative scores, a blocked token gets weight again.",
    "A finite number can be beaten by the real scores. Use one that cannot.",
    ten_thousand_subtracted={BLOCK: "(scores - 1e4 * itself)"},
    minus_ten_thousand={"-math.inf": "-1e4"},
)
head.wrong(
    "diagonal-times-infinity",
    "With `block_self=True` your weights are NaN.",
    "Print the scores that go into the softmax: zero times infinity is NaN. Write the blocked "
    "value into the diagonal, and nowhere else.",
    mask_times_infinity={BLOCK: "(scores + itself * -math.inf)"},
)
head.wrong(
    "diagonal-mask-not-boolean",
    "Your mask holds numbers where torch needs booleans.",
    "Most functions that build a tensor make floats unless you ask for another dtype.",
    float_mask={", dtype=torch.bool": ""},
)
