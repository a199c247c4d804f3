"""Wrong masks for a window with sinks."""

import numpy as np

from qkv_grader.authoring import edits_of


def window_mask(n_q: int, n_k: int, window: int, n_sinks: int) -> np.ndarray:
    i = np.arange(n_k - n_q, n_k)[:, None]
    j = np.arange(n_k)
    past = j <= i
    recent = i - j < window
    sink = j < n_sinks
    return past & (recent | sink)


masks = edits_of(window_mask)
masks.wrong(
    "window-one-too-wide",
    "Your window holds one key too many.",
    "The query's own key is one of the `window`. Count the True entries in your last row.",
    inclusive={"i - j < window": "i - j <= window"},
)
masks.wrong(
    "window-one-too-narrow",
    "Your window holds one key too few.",
    "With `window=1` a query still sees itself. Count the True entries in your last row.",
    exclusive={"i - j < window": "i - j < window - 1"},
)
masks.wrong(
    "window-sees-the-future",
    "Your window lets a query see keys that come after it.",
    "A later key has a negative distance, which is also less than `window`. The causal rule still "
    "applies.",
    no_causal_rule={"past & (recent | sink)": "recent | sink"},
    both_sides={"past & (recent | sink)": "(abs(i - j) < window) | (past & sink)"},
)
masks.wrong(
    "window-without-self",
    "A query cannot see its own key.",
    "The window ends at the query's own position, and includes it.",
    strictly_before={"j <= i": "j < i"},
)
masks.wrong(
    "sinks-seen-from-the-past",
    "An early query sees a sink that comes after it.",
    "With 2 sinks, query 0 must not see key 1. The causal rule applies to the sinks too.",
    sinks_added_last={"past & (recent | sink)": "(past & recent) | sink"},
)
masks.wrong(
    "sinks-ignored",
    "`n_sinks` has no effect on your mask.",
    "A key is kept if it is recent or if it is a sink. Either is enough.",
    no_sinks={"(recent | sink)": "recent"},
)
masks.wrong(
    "one-sink-too-many",
    "You keep one sink too many.",
    "Positions count from 0, so 2 sinks are keys 0 and 1, and `n_sinks=0` keeps none.",
    inclusive_sinks={"j < n_sinks": "j <= n_sinks"},
)
masks.wrong(
    "sinks-are-rows",
    "You treat the first queries as the sinks.",
    "A sink is a key that later queries keep seeing, so it is a column of the mask.",
    first_rows={"j < n_sinks": "i < n_sinks"},
)
masks.wrong(
    "sinks-shrink-the-window",
    "Your window gets shorter when there are sinks.",
    "Here the sinks come on top of the `window` recent keys.",
    shared_budget={"i - j < window": "i - j < window - n_sinks"},
)
masks.wrong(
    "window-queries-at-the-start",
    "With fewer queries than keys, you place the queries at the start of the text.",
    "They are its last positions, as after a cache, so the last query's window ends at the last "
    "key.",
    no_offset={"np.arange(n_k - n_q, n_k)": "np.arange(n_q)"},
)
masks.wrong(
    "window-mask-inverted",
    "Your mask is True where a key is blocked.",
    'In this course True means "may attend".',
    inverted={"past & (recent | sink)": "~(past & (recent | sink))"},
)
masks.wrong(
    "window-mask-not-boolean",
    "Your mask holds numbers, not True and False.",
    "Combine comparisons with `&` and `|`, or convert the result with `astype(bool)`.",
    floats={"past & (recent | sink)": "1.0 * (past & (recent | sink))"},
)
