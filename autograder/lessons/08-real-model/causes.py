"""What to say when a rule breaks in a way that matches no catalogued answer."""

from qkv_grader.authoring import Mistake

OTHER_WIDTHS = Mistake(
    "unpack-fails-on-other-sizes",
    "Your answer goes wrong for some sizes that differ from GPT-2's.",
    "Get `d_k` from the number of columns, and keep axes of length 1.",
)
BIASES = Mistake(
    "gpt2-fails-with-biases",
    "Your layer goes wrong when the biases are not zero.",
    "Add each bias once, to the result of its own product. `b_attn` is laid out like the columns "
    "of `W_attn`.",
)
LENGTH_ONE = Mistake(
    "gpt2-fails-on-length-one",
    "Your layer goes wrong when there is just one sequence, token or head.",
    "Keep every axis, even one of length 1, and take each size from the arguments.",
)
LARGE_SCORES = Mistake(
    "gpt2-fails-on-large-scores",
    "Your layer goes wrong for very large or very negative scores.",
    "Check that your softmax cannot overflow, and that no real score can lie below a blocked one.",
)
TOLERANCE = Mistake(
    "head-rank-other-tolerance",
    "Your ranks go wrong when some singular values are very small.",
    "Check the three factors of the threshold: `d`, the eps of the dtype, and this head's "
    "largest singular value.",
)
WEIGHT_SIZE = Mistake(
    "asymmetry-depends-on-size",
    "Your ratio goes wrong for very small or very large weights.",
    "The ratio must not change when the weights are scaled. Check that no step adds, limits or "
    "rounds anything that the formula does not.",
)
