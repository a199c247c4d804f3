"""What to say when a rule breaks in a way that matches no catalogued answer."""

from qkv_grader.authoring import Mistake

OTHER_WIDTHS = Mistake(
    "head-blocks-fail-on-other-sizes",
    "Your answer goes wrong when `H·d_v` differs from `d`, or when an axis has length 1.",
    "Get `d_v` from the number of rows of `W_o`, and keep axes of length 1.",
)
MANY_COPIES = Mistake(
    "induction-fails-on-many-copies",
    "Your score goes wrong when a token occurs three times, or twice in a row.",
    "Every earlier copy gives a target, and a row counts once however many targets it has.",
)
ODD_LISTS = Mistake(
    "ablation-fails-on-odd-lists",
    "Your answer goes wrong when the list is empty, or names a head twice.",
    "Start from a copy of `W_o`, and set each named head's part of it to 0.",
)
LOOKS_ELSEWHERE = Mistake(
    "hand-head-misses-its-position",
    "Your head does not put its weight on the wanted position.",
    "Print `W_q @ W_k.T` for small sizes. Its entry in row a and column b is the score between a "
    "query with a 1 in column a and a key with a 1 in column b, before the division by √d_k.",
)
WRITES_OTHERWISE = Mistake(
    "hand-head-writes-otherwise",
    "Your head does not write the wanted row.",
    "Print `W_v @ W_o` for small sizes. Its row a is what the head writes when it attends to a "
    "position with a 1 in column a.",
)
LARGEST_SIZES = Mistake(
    "hand-head-fails-on-largest-sizes",
    "Your head goes wrong when there are many tokens or many positions.",
    "More positions mean more keys to beat, and √d_k may grow with either size. Work out the "
    "weight of the wanted key in the last row, with 32 of each.",
)
