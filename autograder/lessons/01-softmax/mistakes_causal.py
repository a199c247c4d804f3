"""Wrong answers to `causal_mask`."""

import numpy as np

from qkv_grader.authoring import Mistake, wrong

TOP_LEFT = Mistake(
    "queries-first",
    "With fewer queries than keys, your queries stand at the first positions.",
    "They are the last positions, so the last row must allow every key. How far along does query "
    "0 stand?",
)
WRONG_OFFSET = Mistake(
    "wrong-query-offset",
    "Square masks are right, but with fewer queries than keys the edge of the allowed region is "
    "misplaced.",
    "Work out the position of query 0 for 2 queries and 5 keys. Check the order of your "
    "subtraction, and any index that you count from the end.",
)
INVERTED = Mistake(
    "inverted-mask",
    "Your mask is True for the later positions, where a query must not look, and False elsewhere.",
    'In this course True means "may attend". Some libraries use the opposite convention.',
)
LOOKS_AHEAD = Mistake(
    "looks-ahead",
    "Your queries see the later positions instead of the earlier ones.",
    "Rows are queries and columns are keys. Check the direction of your comparison, or which "
    "triangle you keep.",
)
NO_SELF = Mistake(
    "hides-self",
    "Your queries cannot see their own position.",
    "A token may attend to itself, or the first token would have nothing to look at. Your edge is"
    " off by one.",
)
ONE_AHEAD = Mistake(
    "sees-next-token",
    "Each of your queries sees one position into the future.",
    "The last key that a query may see is its own position. Your edge is off by one.",
)
NOT_BOOLEAN = Mistake(
    "mask-not-boolean",
    "Your mask holds the numbers 0 and 1 instead of False and True.",
    "NumPy treats numbers differently from booleans in indexing and under `~`. Give the array the"
    " dtype `bool`.",
)
ADDITIVE = Mistake(
    "additive-mask",
    "You return numbers to add to the scores, not a boolean mask.",
    "This function only says which pairs are allowed. Applying that to the scores is the next "
    "exercise.",
)
WRONG_SHAPE = Mistake(
    "mask-shape",
    "Square masks are right, but otherwise your mask does not have the shape (n_query, n_key).",
    "It needs a row for each query and a column for each key. Check where each of the two sizes "
    "goes.",
)
ONE_ROW = Mistake(
    "mask-has-one-axis",
    "Your mask has one axis, as if each query were compared with just one key.",
    "Two flat arrays are compared entry by entry. To get every pair, make one of them a column.",
)
ALL_ALLOWED = Mistake(
    "mask-allows-everything",
    "Every entry of your mask is True.",
    "Check that the later positions are ever set to False, and that you return that result. "
    "`[[False] * n] * m` repeats one and the same row, so writing to one row writes to all.",
)
FIRST_ROW_ONLY = Mistake(
    "only-first-row",
    "The first row of your mask is right, and the other rows allow nothing.",
    "Check whether `return` is indented inside the loop.",
)
SELF_ONLY = Mistake(
    "sees-only-itself",
    "Each of your queries sees its own position and nothing before it.",
    "The earlier positions are allowed too. The rule is an inequality, not an equality.",
)


def allowed(n_query: int, n_key: int, extra: int = 0) -> np.ndarray:
    return np.tri(n_query, n_key, n_key - n_query + extra, dtype=bool)


@wrong("causal_mask", TOP_LEFT)
def no_offset(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_query, n_key, dtype=bool)


@wrong("causal_mask", TOP_LEFT)
def no_offset_in_floats(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_query, n_key)


@wrong("causal_mask", WRONG_OFFSET)
def offset_negated(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_query, n_key, n_query - n_key, dtype=bool)


@wrong("causal_mask", WRONG_OFFSET)
def offset_at_most_one(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_query, n_key, min(1, n_key - n_query), dtype=bool)


@wrong("causal_mask", INVERTED)
def blocked_positions(n_query: int, n_key: int) -> np.ndarray:
    return ~allowed(n_query, n_key)


@wrong("causal_mask", INVERTED)
def blocked_positions_in_floats(n_query: int, n_key: int) -> np.ndarray:
    return 1.0 - allowed(n_query, n_key)


@wrong("causal_mask", INVERTED)
def blocked_positions_without_offset(n_query: int, n_key: int) -> np.ndarray:
    return ~np.tri(n_query, n_key, dtype=bool)


@wrong("causal_mask", INVERTED)
def blocked_positions_in_floats_without_offset(n_query: int, n_key: int) -> np.ndarray:
    return 1 - np.tri(n_query, n_key)


@wrong("causal_mask", LOOKS_AHEAD)
def upper_triangle(n_query: int, n_key: int) -> np.ndarray:
    return ~allowed(n_query, n_key, -1)


@wrong("causal_mask", LOOKS_AHEAD)
def upper_triangle_without_offset(n_query: int, n_key: int) -> np.ndarray:
    return np.triu(np.ones((n_query, n_key), dtype=bool))


@wrong("causal_mask", LOOKS_AHEAD)
def upper_triangle_in_floats(n_query: int, n_key: int) -> np.ndarray:
    return np.triu(np.ones((n_query, n_key)))


@wrong("causal_mask", LOOKS_AHEAD)
def indices_exchanged(n_query: int, n_key: int) -> np.ndarray:
    return np.arange(n_query)[:, None] <= np.arange(n_key) + n_key - n_query


@wrong("causal_mask", NO_SELF)
def strictly_before(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_query, n_key, -1)


@wrong("causal_mask", NO_SELF)
def strictly_before_without_offset(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_query, n_key, -1, dtype=bool)


@wrong("causal_mask", NO_SELF)
def strictly_before_in_floats(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_query, n_key, -1).astype(float)


@wrong("causal_mask", ONE_AHEAD)
def one_too_far(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_query, n_key, 1)


@wrong("causal_mask", ONE_AHEAD)
def one_too_far_without_offset(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_query, n_key, 1, dtype=bool)


@wrong("causal_mask", ONE_AHEAD)
def one_too_far_in_floats(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_query, n_key, 1).astype(float)


@wrong("causal_mask", ONE_ROW)
def flat_positions_compared(n_query: int, n_key: int) -> np.ndarray:
    return np.arange(n_key) <= np.arange(n_key - n_query, n_key)


@wrong("causal_mask", ALL_ALLOWED)
def nothing_blocked(n_query: int, n_key: int) -> np.ndarray:
    return np.ones((n_query, n_key), dtype=bool)


@wrong("causal_mask", FIRST_ROW_ONLY)
def returned_inside_loop(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_query, n_key) & (np.arange(n_query) == 0)[:, None]


@wrong("causal_mask", SELF_ONLY)
def diagonal(n_query: int, n_key: int) -> np.ndarray:
    return np.eye(n_query, n_key, n_key - n_query, dtype=bool)


@wrong("causal_mask", NOT_BOOLEAN)
def in_floats(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_query, n_key).astype(float)


@wrong("causal_mask", ADDITIVE)
def minus_infinity(n_query: int, n_key: int) -> np.ndarray:
    return np.where(allowed(n_query, n_key), 0, -np.inf)


@wrong("causal_mask", ADDITIVE)
def minus_a_billion(n_query: int, n_key: int) -> np.ndarray:
    return np.where(allowed(n_query, n_key), 0, -1e9)


@wrong("causal_mask", ADDITIVE)
def minus_infinity_without_offset(n_query: int, n_key: int) -> np.ndarray:
    return np.where(np.tri(n_query, n_key), 0, -np.inf)


@wrong("causal_mask", WRONG_SHAPE)
def square_of_keys(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_key, n_key)


@wrong("causal_mask", WRONG_SHAPE)
def square_of_queries(n_query: int, n_key: int) -> np.ndarray:
    return allowed(n_query, n_query)


@wrong("causal_mask", WRONG_SHAPE)
def sizes_exchanged(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_key, n_query, n_key - n_query, dtype=bool)


@wrong("causal_mask", WRONG_SHAPE)
def sizes_exchanged_without_offset(n_query: int, n_key: int) -> np.ndarray:
    return np.tri(n_key, n_query, dtype=bool)
