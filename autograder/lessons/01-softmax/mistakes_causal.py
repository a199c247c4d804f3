"""Wrong answers to `causal_mask`."""

import numpy as np

from qkv_grader.authoring import edits_of


def causal_mask(n_query: int, n_key: int) -> np.ndarray:
    offset = n_key - n_query  # the position of query 0
    queries = np.arange(n_query)[:, None] + offset
    keys = np.arange(n_key)
    return keys <= queries


edits = edits_of(causal_mask)

edits.wrong(
    "queries-first",
    "With fewer queries than keys, your queries stand at the first positions.",
    "They are the last positions, so the last row must allow every key. How far along does "
    "query 0 stand?",
    no_offset={"+ offset": ""},
    no_offset_in_floats={"+ offset": "", "keys <= queries": "1.0 * (keys <= queries)"},
)
edits.wrong(
    "wrong-query-offset",
    "With fewer queries than keys, the edge of the allowed region is misplaced.",
    "Work out on paper where query 0 stands for 2 queries and 5 keys, and compare that with your "
    "mask.",
    offset_negated={"n_key - n_query": "n_query - n_key"},
    offset_at_most_one={"n_key - n_query": "min(1, n_key - n_query)"},
)
edits.wrong(
    "inverted-mask",
    "Your mask is inverted: it marks where a query must not look.",
    'In this course True means "may attend". Some libraries use the opposite convention.',
    inverted={"<=": ">"},
    inverted_without_offset={"<=": ">", "+ offset": ""},
    inverted_in_floats={"keys <= queries": "1.0 * (keys > queries)"},
    inverted_in_floats_without_offset={"keys <= queries": "1.0 * (keys > queries)", "+ offset": ""},
)
edits.wrong(
    "looks-ahead",
    "Your queries see the later positions instead of the earlier ones.",
    "Rows are queries and columns are keys. Check the direction of your comparison, or which "
    "triangle you keep.",
    upper_triangle={"<=": ">="},
    upper_triangle_without_offset={"<=": ">=", "+ offset": ""},
    upper_triangle_in_floats={"keys <= queries": "1.0 * (keys >= queries)", "+ offset": ""},
    indices_exchanged={"keys <= queries": "queries <= keys + offset", "+ offset": ""},
)
edits.wrong(
    "hides-self",
    "Your queries cannot see their own position.",
    "A token may attend to itself, or the first token would have nothing to look at. Your edge "
    "is off by one.",
    strictly_before={"<=": "<"},
    strictly_before_without_offset={"<=": "<", "+ offset": ""},
    strictly_before_in_floats={"keys <= queries": "1.0 * (keys < queries)"},
)
edits.wrong(
    "sees-next-token",
    "The edge of your mask lies one key too far to the right.",
    "The last key that a query may see is its own position.",
    one_too_far={"+ offset": "+ offset + 1"},
    one_too_far_without_offset={"+ offset": "+ 1"},
    one_too_far_in_floats={"keys <= queries": "1.0 * (keys <= queries + 1)"},
)
edits.wrong(
    "mask-has-one-axis",
    "Your mask has one axis, as if each query were compared with just one key.",
    "Two flat arrays are compared entry by entry. To get every pair, make one of them a column.",
    flat_positions_compared={"[:, None]": ""},
)
edits.wrong(
    "mask-allows-everything",
    "Your mask blocks nothing.",
    "Check that the later positions are ever blocked, that each row is stored separately, and "
    "that you return that result.",
    nothing_blocked={"keys <= queries": "np.ones((n_query, n_key), dtype=bool)"},
)
edits.wrong(
    "only-first-row",
    "The rows of your mask after the first allow nothing.",
    "Check that every row is filled in before the function returns.",
    returned_inside_loop={"keys <= queries": "(keys <= queries) & (queries == offset)"},
)
edits.wrong(
    "sees-only-itself",
    "Your mask allows one diagonal line, and none of the keys before it.",
    "The earlier positions are allowed too. The rule is an inequality, not an equality.",
    diagonal={"<=": "=="},
)
edits.wrong(
    "mask-not-boolean",
    "Your mask holds the numbers 0 and 1 instead of False and True.",
    "NumPy does not treat numbers as it treats booleans when it applies a mask. Give the array "
    "the dtype `bool`.",
    in_floats={"keys <= queries": "1.0 * (keys <= queries)"},
)
edits.wrong(
    "additive-mask",
    "You return numbers to add to the scores, not a boolean mask.",
    "This function only says which pairs are allowed. Applying that to the scores is the next "
    "exercise.",
    minus_infinity={"keys <= queries": "np.where(keys <= queries, 0, -np.inf)"},
    minus_a_billion={"keys <= queries": "np.where(keys <= queries, 0, -1e9)"},
    without_offset={"keys <= queries": "np.where(keys <= queries, 0, -np.inf)", "+ offset": ""},
)
edits.wrong(
    "mask-shape",
    "With fewer queries than keys, your mask does not have the shape (n_query, n_key).",
    "It needs a row for each query and a column for each key. Check where each of the two "
    "sizes goes.",
    square_of_keys={"arange(n_query)": "arange(n_key)", "+ offset": ""},
    square_of_queries={"arange(n_key)": "arange(n_query)", "+ offset": ""},
    sizes_exchanged={"arange(n_query)": "arange(n_key)", "arange(n_key)": "arange(n_query)"},
    sizes_exchanged_without_offset={
        "arange(n_query)": "arange(n_key)",
        "arange(n_key)": "arange(n_query)",
        "+ offset": "",
    },
)
