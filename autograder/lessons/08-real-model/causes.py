"""What is named when one rule is the first to break, and no wrong answer matches."""

from qkv_grader.authoring import Mistake

OTHER_WIDTHS = Mistake(
    "unpack-fails-on-other-sizes",
    "Your answer is right for a matrix shaped like GPT-2's, but not for other sizes.",
    "Get `d_k` from the number of columns, and keep axes of length 1.",
)
BIASES = Mistake(
    "gpt2-fails-with-biases",
    "Your layer is right when the biases are zero, and wrong when they are not.",
    "Add each bias once, to the result of its own product. `b_attn` is laid out like the columns "
    "of `W_attn`.",
)
LENGTH_ONE = Mistake(
    "gpt2-fails-on-length-one",
    "Your layer is right for ordinary sizes, but not when one of them is 1.",
    "Look for a `squeeze` with no axis, or a size that is not taken from the arguments.",
)
LARGE_SCORES = Mistake(
    "gpt2-fails-on-large-scores",
    "Your layer is right for ordinary scores, but not for very large ones.",
    "`exp` can overflow, and a finite number in place of a blocked score can beat a real one.",
)
TOLERANCE = Mistake(
    "head-rank-other-tolerance",
    "Your ranks are right in clear cases, but not when some singular values are very small.",
    "Check the three factors of the threshold: `d`, the eps of the dtype, and this head's "
    "largest singular value.",
)
WEIGHT_SIZE = Mistake(
    "asymmetry-depends-on-size",
    "Your ratio is right for ordinary weights, but not for very small or very large ones.",
    "Look for a constant, a clamp or a rounding that the formula does not have.",
)
