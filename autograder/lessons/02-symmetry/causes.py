"""What to say when a later rule breaks in a way that matches no catalogued answer."""

from qkv_grader.authoring import Mistake

EXTREME_SIZES = Mistake(
    "gram-fails-on-extremes",
    "Ordinary tokens work, but a single token, a single feature or a very large score does not.",
    "`squeeze` removes axes that the result needs. Nothing has to be clipped or cast either.",
)
NO_GAP = Mistake(
    "fails-without-a-gap",
    "Asymmetric matrices work, but a symmetric one, or one with a single entry, does not.",
    "The largest gap is then 0. Check your starting value, and whether you take the maximum of an "
    "empty selection.",
)
MAGNITUDES = Mistake(
    "fails-on-magnitudes",
    "Ordinary entries work, but huge or tiny ones do not.",
    "Look for rounding, a threshold, a starting value other than 0, or a cast to another dtype.",
)
WRONG_LIMIT = Mistake(
    "wrong-limit",
    "Clear cases are right, but some matrices with a small gap or tiny entries are misjudged.",
    "Print both sides of the inequality. The limit is one number, `rtol` times the largest "
    "absolute entry, with nothing added. Check the default of `rtol` too.",
)
OTHER_RTOL = Mistake(
    "fails-on-other-rtol",
    "The default tolerance works, but some other values of `rtol` do not.",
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
    "It should give False. Compare the two sizes before you subtract, and return instead of "
    "raising. A single row broadcasts against its transpose, so you cannot rely on an error.",
)
MASKED_WEIGHTS = Mistake(
    "fails-on-masked-weights",
    "Ordinary weights work, but those with zeros, equal entries or a blocked row do not.",
    "Choose the entries by their position, not by their value, and do not rely on a row's total.",
)
