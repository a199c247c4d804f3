"""What to say when a rule breaks in a way that matches no catalogued answer."""

from qkv_grader.authoring import Mistake

EXTREME_SIZES = Mistake(
    "gram-fails-on-extremes",
    "Your answer goes wrong for a single token, a single feature or a very large score.",
    "Check that every axis survives, and that no step limits the scores or lowers their precision.",
)
NO_GAP = Mistake(
    "fails-without-a-gap",
    "Your answer goes wrong for a symmetric matrix, or for one with a single entry.",
    "The largest gap is then 0. Follow your code by hand for a 1 × 1 matrix, and for a symmetric "
    "2 × 2 one.",
)
MAGNITUDES = Mistake(
    "fails-on-magnitudes",
    "Your answer goes wrong for huge or tiny entries.",
    "A gap counts in full, whatever its size. Check that no step rounds it, limits it or lowers "
    "its precision.",
)
WRONG_LIMIT = Mistake(
    "wrong-limit",
    "Some matrices with a small gap or tiny entries are misjudged.",
    "Print both sides of the inequality. The limit is one number, `rtol` times the largest "
    "absolute entry, with nothing added. Check the default of `rtol` too.",
)
OTHER_RTOL = Mistake(
    "fails-on-other-rtol",
    "Your answer goes wrong for some values of `rtol`.",
    "Use the argument as it is given, even when it is 0, and add nothing to the limit.",
)
BOUNDARY = Mistake(
    "fails-at-the-limit",
    "Your answer goes wrong when the gap equals the limit, as it does in a matrix of zeros.",
    "Equality passes, and the inequality as written needs no division.",
)
NOT_SQUARE = Mistake(
    "square-not-checked",
    "A matrix that is not square raises an error, passes or gets no answer.",
    "It should give False, so compare the two sizes first. A single row broadcasts against its "
    "transpose, so you cannot rely on an error.",
)
MASKED_WEIGHTS = Mistake(
    "fails-on-masked-weights",
    "Your answer goes wrong for weights with zeros, equal entries or a blocked row.",
    "Choose the entries by their position, not by their value, and do not rely on a row's total.",
)
