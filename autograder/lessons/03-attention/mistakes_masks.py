"""Wrong masks in `attention`, `self_attention` and `cross_attention`."""

import numpy as np

from qkv_grader.authoring import Mistake, edits_of, right

Array = np.ndarray
Pair = tuple[Array, Array]


# Under its exercise's name, marking would swap it for the reference in the two answers below.
@right("attention")
def attend(Q: Array, K: Array, V: Array, mask: Array | None = None) -> Pair:
    allowed = True if mask is None else mask
    scores = Q @ K.swapaxes(-1, -2) / Q.shape[-1] ** 0.5  # (..., n_q, n_k)
    masked = np.where(allowed, scores, -np.inf)
    shares = softmax(masked)  # NaN in a row with nothing allowed
    weights = np.where(allowed, shares, 0)
    output = weights @ V
    return output, weights


def self_attention(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    n = X.shape[-2]
    visible = np.tri(n, dtype=bool) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, visible)


def cross_attention(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Array | None = None
) -> Pair:
    return attend(X @ W_q, memory @ W_k, memory @ W_v, mask)


def softmax(scores: Array) -> Array:
    return normalised(np.exp(scores - scores.max(axis=-1, keepdims=True)))


def normalised(rows: Array) -> Array:
    return rows / rows.sum(axis=-1, keepdims=True)


all_three = edits_of(attend, self_attention, cross_attention)
attention_only = edits_of(attend)
self_only = edits_of(self_attention)
attention_and_self = edits_of(attend, self_attention)
attention_and_cross = edits_of(attend, cross_attention)

# Pieces that several edits share.
BLOCKING = "np.where(allowed, scores, -np.inf)"
ZEROING = "np.where(allowed, shares, 0)"
NOT_ZEROED = {ZEROING: "shares"}
FINITE_FILL = {"-np.inf": "-1e9"}
NOT_BLOCKED = {BLOCKING: "scores"}
RENORMALISED = NOT_BLOCKED | {ZEROING: f"normalised({ZEROING})"}

# Reading the mask.
attention_and_cross.wrong(
    "mask-ignored",
    "Your result is the same with and without a mask.",
    "Follow the mask through your code. Is it passed on, and is the masked array the one that "
    "reaches the softmax?",
    ignored=NOT_BLOCKED | NOT_ZEROED,
)
attention_and_cross.wrong(
    "mask-inverted",
    "You read the mask the wrong way round, and block the positions that it allows.",
    "In this course True means 'may attend'. Check which side of the mask you block.",
    inverted={"else mask": "else ~mask"},
)
attention_and_cross.wrong(
    "mask-transposed",
    "Your mask is applied with its rows and columns swapped.",
    "Its rows are queries and its columns are keys, just as in the scores.",
    transposed={"else mask": "else mask.T"},
)
attention_and_cross.wrong(
    "mask-as-condition",
    "You use a whole array as one truth value, which NumPy refuses.",
    "To see whether a mask was given, compare it with None using `is`. To treat rows or "
    "entries differently, use `np.where`.",
    if_mask={"mask is None": "not mask"},
)
MASK_REQUIRED = Mistake(
    "mask-none-not-handled",
    "Your answer goes wrong when no mask is given.",
    "`mask=None` means that everything is allowed. Deal with that case before you use the mask.",
)
attention_and_cross.wrong(
    MASK_REQUIRED, none_as_false={"True if mask is None else mask": "np.asarray(mask, dtype=bool)"}
)
attention_only.wrong(MASK_REQUIRED, inverts_none={BLOCKING: "np.where(~mask, -np.inf, scores)"})

# Applying it.
all_three.wrong(
    "mask-zeroes-scores",
    "You give blocked positions a score of 0, and a score of 0 still earns weight.",
    "The exponential of 0 is 1. Which score has an exponential of 0?",
    zero_fill=NOT_ZEROED | {"-np.inf": "0"},
)
attention_only.wrong(
    "mask-added",
    "The mask is added to your scores as 0 and 1, which blocks nothing.",
    "A boolean mask says where to keep a score and where to replace it. It is not a score itself.",
    added=NOT_ZEROED | {BLOCKING: "scores if mask is None else scores + mask"},
)
attention_and_self.wrong(
    "mask-times-infinity",
    "With a mask, even rows that have allowed keys become NaN.",
    "Print the masked scores: 0 times infinity is NaN, and so is inf minus inf. Choose between "
    "the score and -inf entry by entry.",
    times_infinity=NOT_ZEROED
    | {BLOCKING: "scores if mask is None else scores + (1 - mask) * -np.inf"},
)
AFTER_SOFTMAX = Mistake(
    "mask-after-softmax",
    "Blocked keys take their share in the softmax, and you remove them only afterwards.",
    "Block them in the scores, so that the allowed keys share all of the weight.",
)
all_three.wrong(AFTER_SOFTMAX, masked_late=NOT_BLOCKED)
attention_only.wrong(AFTER_SOFTMAX, zeroed_twice={"-np.inf": "0"})


def indexed(scores: Array, mask: Array | None, fill: float) -> Array:
    if mask is not None:
        scores[~mask] = fill
    return scores


NO_BROADCAST = Mistake(
    "mask-not-broadcast",
    "A mask that is smaller than the scores is not broadcast to their shape.",
    "Apply the mask with an operation that broadcasts, as `np.where` does, or expand it first "
    "with `np.broadcast_to`.",
)
BY_INDEX = {BLOCKING: "indexed(scores, mask, -np.inf)"}
all_three.wrong(NO_BROADCAST, by_index=BY_INDEX | {ZEROING: "np.nan_to_num(shares)"})
attention_and_cross.wrong(NO_BROADCAST, by_index_and_nan_row=BY_INDEX | NOT_ZEROED)
attention_only.wrong(
    NO_BROADCAST, by_index_and_even_row=NOT_ZEROED | {BLOCKING: "indexed(scores, mask, -1e9)"}
)

# Rows with nothing allowed.
EMPTY_NAN = Mistake(
    "blocked-row-nan",
    "A row with nothing allowed gives NaN.",
    "Normalising a row with nothing in it is 0 / 0, and NaN times 0 is still NaN. Find such rows "
    "from the mask and give them zeros.",
)
attention_and_cross.wrong(EMPTY_NAN, nan_row=NOT_ZEROED)
attention_only.wrong(
    EMPTY_NAN,
    renormalised=RENORMALISED,
    unshifted=NOT_ZEROED | {"softmax(masked)": "normalised(np.exp(masked))"},
    mixes_before_zeroing={"weights @ V": "shares @ V"},
)
attention_and_cross.wrong(
    "blocked-row-gets-weight",
    "A row with nothing allowed still shares out weight among blocked keys.",
    "Softmax makes any row of finite scores sum to 1, however negative they are. Such a row "
    "needs zeros of its own.",
    finite_fill=FINITE_FILL | NOT_ZEROED,
    finite_penalty=NOT_ZEROED
    | {BLOCKING: "scores + (np.zeros(1) if mask is None else np.where(mask, 0, -1e9))"},
)
attention_only.wrong(
    "output-ignores-mask",
    "Your output holds values that the mask blocks.",
    "Finish the weights first, empty rows included, and mix the values with those very weights.",
    mixes_unmasked={"weights @ V": "softmax(scores) @ V"},
    mixes_even_row=FINITE_FILL | {"weights @ V": "shares @ V"},
)

# Very large scores.
FILL_TOO_SMALL = Mistake(
    "mask-fill-too-small",
    "When the allowed scores are very negative, blocked keys take weight from them.",
    "A real score can lie below the number that you block with. Use one that none can undercut.",
)
attention_and_self.wrong(
    FILL_TOO_SMALL,
    small_fill={"-np.inf": "-1e4", ZEROING: "shares * np.any(allowed, axis=-1, keepdims=True)"},
)
attention_only.wrong(FILL_TOO_SMALL, small_fill_then_zeroed={"-np.inf": "-1e4"})
BLOCKED_SETS_SHIFT = Mistake(
    "blocked-score-sets-shift",
    "When a blocked score is far above the allowed ones, the row loses all its weight.",
    "The allowed entries underflow to 0 before you remove the blocked one. Mask first, so that a "
    "blocked score plays no part in the softmax.",
)
attention_and_self.wrong(
    BLOCKED_SETS_SHIFT,
    renormalised_cleaned=NOT_BLOCKED | {ZEROING: f"np.nan_to_num(normalised({ZEROING}))"},
)
# A causal mask has no empty row, so here the NaN comes from underflow alone.
self_only.wrong(BLOCKED_SETS_SHIFT, renormalised=RENORMALISED)

# Building the causal mask.
TRIANGLE = "np.tri(n, dtype=bool)"
ONLY_LATER = {TRIANGLE: "~np.tri(n, dtype=bool)"}
ONLY_EARLIER = {TRIANGLE: "np.tri(n, k=-1, dtype=bool)"}
self_only.wrong(
    "causal-ignored",
    "Setting causal=True has no effect on your result.",
    "Build a mask when causal is true, and check that it reaches the scores.",
    never_causal={"W_v, visible": "W_v"},
)
self_only.wrong(
    "always-causal",
    "You apply the causal mask even when causal=True was not asked for.",
    "The default is False, and then nothing is blocked. Check the signature, and when the mask is "
    "built.",
    always_causal={"if causal else None": ""},
    negated={"if causal": "if not causal"},
    causal_by_default={"causal: bool = False": "causal: bool = True"},
)
self_only.wrong(
    "causal-wrong-triangle",
    "Your tokens attend to later tokens instead of earlier ones.",
    "Row i is the query, and True means 'may attend'. Print your mask for three tokens and "
    "compare it with the table in the lesson.",
    upper={TRIANGLE: "np.tri(n, dtype=bool).T"},
    strictly_upper=ONLY_LATER,
    strictly_upper_and_nan_row=ONLY_LATER | NOT_ZEROED,
    strictly_upper_and_even_row=ONLY_LATER | NOT_ZEROED | FINITE_FILL,
)
self_only.wrong(
    Mistake(
        "causal-off-by-one",
        "Your causal mask ends one position too early or too late.",
        "A token sees itself, but not the token after it. Check the diagonal of your mask.",
        # `tril(scores) == 0` looks the same wherever a token's score for itself is 0.
        signs=r"(?s)\A(?!.*tril\(\w+\))",
    ),
    not_itself=ONLY_EARLIER,
    not_itself_and_nan_row=ONLY_EARLIER | NOT_ZEROED,
    not_itself_and_even_row=ONLY_EARLIER | NOT_ZEROED | FINITE_FILL,
    one_ahead={TRIANGLE: "np.tri(n, k=1, dtype=bool)"},
)
self_only.wrong(
    "causal-mask-size",
    "Your causal mask is built from another axis of X than the tokens.",
    "The tokens are on the second axis from the end, however many batch axes come first.",
    by_len={"X.shape[-2]": "len(X)"},
    by_axis_1={"X.shape[-2]": "X.shape[1]"},
    by_width={"X.shape[-2]": "X.shape[-1]"},
)
self_only.wrong(
    "mask-not-boolean",
    "Your causal mask holds floats, which NumPy's bitwise operators refuse.",
    "A mask is boolean. Most functions that build an array make floats unless you give a dtype.",
    inverts_floats={TRIANGLE: "~np.triu(np.ones((n, n)), k=1)"},
    joins_floats={TRIANGLE: "np.tri(n) | ~np.tri(n).any(axis=-1, keepdims=True)"},
)
self_only.wrong(
    "causal-flag-as-mask",
    "You pass `causal` itself as the mask.",
    "`causal` only says whether to build a mask. The mask is an (n, n) array.",
    flag_as_mask={f"{TRIANGLE} if causal else None": "np.array(causal)"},
    flag_as_array={f"{TRIANGLE} if causal else None": "causal.any(axis=-1, keepdims=True)"},
)
