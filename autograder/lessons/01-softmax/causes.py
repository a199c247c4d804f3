"""What to say when a later rule breaks in a way that matches no catalogued answer."""

from qkv_grader.authoring import Mistake

OTHER_SHAPES = Mistake(
    "fails-on-other-shapes",
    "Ordinary matrices work, but input with another number of axes, or an axis of length 1, does "
    "not.",
    "Look for an axis number counted from the front, and for a loop, an index or a transpose that "
    "assumes two axes. `squeeze` removes every axis of length 1.",
)
OTHER_AXIS = Mistake(
    "fails-on-other-axis",
    "The default axis works, but some other values of `axis` do not.",
    "Every step must follow the `axis` argument. If you move that axis, move it back at the end.",
)
EXTREME_SCORES = Mistake(
    "fails-on-extreme-scores",
    "Ordinary scores work, but very large or very negative ones do not.",
    "Print what goes into the exponential. In each row, its largest entry should be exactly 0, "
    "with the gaps between the scores unchanged.",
)
INTEGERS = Mistake(
    "fails-on-integers",
    "Float input works, but integer input does not.",
    "Look for a step that keeps the input's dtype, or that accepts floats only.",
)
EXTREME_SIZES = Mistake(
    "fails-on-extreme-sizes",
    "Ordinary input works, but an axis of length 1 or a very large score does not.",
    "Look for `squeeze`, for clipping, and for a cast to a smaller dtype.",
)
FEWER_QUERIES = Mistake(
    "fails-with-fewer-queries",
    "Square masks are right, but masks with fewer queries than keys are not.",
    "Draw the mask for 2 queries and 5 keys on paper. Its last row allows every key.",
)
MASK_SHAPES = Mistake(
    "fails-on-mask-shapes",
    "A matrix with a mask of its own shape works, but some other shapes do not.",
    "Look for a loop, an index or an axis number that assumes two axes. `np.broadcast_to` can "
    "expand the mask to the scores' shape first.",
)
EMPTY_ROWS = Mistake(
    "fails-on-blocked-rows",
    "Your answer works until some row has nothing allowed.",
    "Find such rows from the mask, one by one. Give them zeros, and leave the other rows alone.",
)
EXTREME_MASKED_SCORES = Mistake(
    "fails-on-extreme-masked-scores",
    "Ordinary scores work under a mask, but very large or very negative ones do not.",
    "A blocked score must reach neither the maximum nor the exponential. Print what goes into the "
    "exponential: the largest entry of a row with an allowed key should be exactly 0.",
)
SMALL_WEIGHTS = Mistake(
    "fails-on-small-weights",
    "Ordinary weights work, but weights that are 0 or very small do not.",
    "Keep the zeros away from the logarithm, make their terms 0, and leave every other weight as "
    "it is.",
)
