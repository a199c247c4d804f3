"""What to say when a rule breaks in a way that matches no catalogued answer."""

from qkv_grader.authoring import Mistake

OTHER_SHAPES = Mistake(
    "fails-on-other-shapes",
    "Your answer goes wrong for some numbers of axes, or for an axis of length 1.",
    "Print the shape after each step. No step may assume two axes, or drop an axis just because "
    "its length is 1.",
)
OTHER_AXIS = Mistake(
    "fails-on-other-axis",
    "Your answer goes wrong for some values of `axis`.",
    "Every step must follow the `axis` argument. If you move that axis, move it back at the end.",
)
EXTREME_SCORES = Mistake(
    "fails-on-extreme-scores",
    "Your answer goes wrong for very large or very negative scores.",
    "Print what goes into the exponential. In each row, its largest entry should be exactly 0, "
    "with the gaps between the scores unchanged.",
)
INTEGERS = Mistake(
    "fails-on-integers",
    "Your answer goes wrong for integer input.",
    "Look for a step that keeps the input's dtype, or that accepts floats only.",
)
EXTREME_SIZES = Mistake(
    "fails-on-extreme-sizes",
    "Your answer goes wrong for an axis of length 1, or for a very large score.",
    "Check that every axis survives, and that no step limits the scores or lowers their precision.",
)
FEWER_QUERIES = Mistake(
    "fails-with-fewer-queries",
    "Your mask goes wrong when there are fewer queries than keys.",
    "Draw the mask for 2 queries and 5 keys on paper. Its last row allows every key.",
)
MASK_SHAPES = Mistake(
    "fails-on-mask-shapes",
    "Your answer goes wrong for some shapes of the scores or of the mask.",
    "No step may assume two axes, or a mask of the scores' own shape. `np.broadcast_to` can "
    "expand the mask first.",
)
EMPTY_ROWS = Mistake(
    "fails-on-blocked-rows",
    "Your answer goes wrong when a row has nothing allowed.",
    "Find such rows from the mask, one by one. Give them zeros, and leave the other rows alone.",
)
EXTREME_MASKED_SCORES = Mistake(
    "fails-on-extreme-masked-scores",
    "Your answer goes wrong for very large or very negative scores under a mask.",
    "Keep blocked scores out of the maximum and the exponential. After the shift, a row's largest "
    "allowed score should be exactly 0.",
)
SMALL_WEIGHTS = Mistake(
    "fails-on-small-weights",
    "Your answer goes wrong for weights that are 0 or very small.",
    "Keep the zeros away from the logarithm, make their terms 0, and leave every other weight as "
    "it is.",
)
