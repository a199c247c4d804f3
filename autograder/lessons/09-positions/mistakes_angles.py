"""Wrong answers to `sinusoidal_positions` and `rope`, which share their angles."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import Mistake, edits_of

Array = np.ndarray


def frequencies(d: int, base: float) -> Array:
    exponents = np.arange(0, d, 2) / d
    return base**-exponents


def sinusoidal_positions(n_positions: int, d: int, base: float = 10000.0) -> Array:
    angles = np.outer(np.arange(n_positions), frequencies(d, base))
    table = np.zeros((n_positions, d))
    table[:, 0::2] = np.sin(angles)
    table[:, 1::2] = np.cos(angles)
    return table


def rope(x: Array, positions: Array, base: float = 10000.0) -> Array:
    d = x.shape[-1]
    angles = np.outer(positions, frequencies(d, base))
    cos, sin = np.cos(angles), np.sin(angles)
    a, b = x[..., 0::2], x[..., 1::2]
    first = a * cos - b * sin
    second = a * sin + b * cos
    return np.stack([first, second], axis=-1).reshape(x.shape)


both = edits_of(sinusoidal_positions, rope)
table = edits_of(sinusoidal_positions)
rotation = edits_of(rope)

both.wrong(
    "frequencies-grow",
    "Your frequencies grow from each pair to the next.",
    "Later pairs turn more slowly. Check the sign of the exponent, and whether you multiply or "
    "divide by the power.",
    no_minus={"base**-exponents": "base**exponents"},
)
both.wrong(
    "exponent-halved",
    "The exponent of your frequencies is half of what it should be.",
    "The formula has 2i, where i counts the pairs. For d = 4 the frequencies are 1 and 0.01.",
    counts_pairs={"np.arange(0, d, 2)": "np.arange(d // 2)"},
)
both.wrong(
    "exponent-doubled",
    "The exponent of your frequencies is twice what it should be.",
    "A count that goes 0, 2, 4 is already 2i, and it is divided by the whole width d.",
    doubles_the_column={"np.arange(0, d, 2)": "2 * np.arange(0, d, 2)"},
)
both.wrong(
    "first-frequency-not-one",
    "Your first pair turns by less than 1 radian for each position.",
    "Pairs count from 0, so the first exponent is 0.",
    pairs_from_one={"np.arange(0, d, 2)": "np.arange(2, d + 2, 2)"},
    odd_columns={"np.arange(0, d, 2)": "np.arange(1, d, 2)"},
)
both.wrong(
    "one-frequency",
    "All your pairs turn at the same speed.",
    "Each pair has a frequency of its own. Its exponent is a fraction, which `//` would round.",
    floor_division={"np.arange(0, d, 2) / d": "np.arange(0, d, 2) // d"},
)
both.wrong(
    "exponent-rounded",
    "All your pairs after the first have the frequency 1 / base.",
    "The exponent is a fraction between -1 and 0, which `//` would round down to -1.",
    floor_division={"base**-exponents": "float(base) ** (-np.arange(0, d, 2) // d)"},
)
both.wrong(
    "angles-in-degrees",
    "You treat the angles as degrees.",
    "A position times a frequency is in radians already, as `np.sin` and `np.cos` expect.",
    converted={"frequencies(d, base))": "np.radians(frequencies(d, base)))"},
)
both.wrong(
    "exponent-not-divided",
    "Your exponent is not divided by d.",
    "The whole fraction 2i / d belongs in the exponent. Check your brackets: `**` binds more "
    "tightly than `/`.",
    divides_the_power={"base**-exponents": "base ** -np.arange(0.0, d, 2) / d"},
)
both.wrong(
    "base-ignored",
    "Your frequencies stay the same when `base` changes.",
    "Use the argument, and not the number 10000.",
    fixed_base={"base**-exponents": "10000.0**-exponents"},
)
both.wrong(
    "sine-and-cosine-swapped",
    "Your sines stand where the cosines belong, and the other way round.",
    "Work out position 0 by hand, where every sine is 0 and every cosine is 1.",
    swapped={"np.sin": "np.cos", "np.cos": "np.sin"},
)
FROM_ONE = Mistake(
    "positions-from-one",
    "Your positions are all too large by 1.",
    "The first token stands at position 0, where every angle is 0.",
)

# The table

table.wrong(FROM_ONE, from_one={"np.arange(n_positions)": "np.arange(1, n_positions + 1)"})
table.wrong(
    "table-in-halves",
    "You put all the sines first and all the cosines after them.",
    "Some libraries do. Here they alternate: a pair's sine and cosine are neighbours.",
    halves={"0::2": ": d // 2", "1::2": "d // 2 :"},
)
table.wrong(
    "table-frequency-per-column",
    "The sine and the cosine of a pair have different frequencies.",
    "In the formula, i counts pairs and not columns. Columns 2i and 2i + 1 share one angle.",
    odd_exponent={"np.cos(angles)": "np.cos(angles * base ** (-1 / d))"},
    column_for_pair={
        "np.arange(0, d, 2)": "2 * np.arange(d)",
        "np.sin(angles)": "np.sin(angles[:, 0::2])",
        "np.cos(angles)": "np.cos(angles[:, 1::2])",
    },
)
table.wrong(
    "table-without-cosines",
    "Your odd columns do not hold cosines.",
    "Each pair has a sine and then a cosine, so row 0 reads 0, 1, 0, 1.",
    two_sines={"np.cos": "np.sin"},
)
table.wrong(
    "table-of-whole-numbers",
    "Your table holds only whole numbers.",
    "An array of integers drops the fraction of whatever is written into it. Start from floats.",
    whole_numbers={"np.zeros((n_positions, d))": "np.zeros((n_positions, d), dtype=int)"},
)

# The rotation

PAIRS = "x[..., 0::2], x[..., 1::2]"
HALVES = "x[..., : d // 2], x[..., d // 2 :]"
WOVEN = "np.stack([first, second], axis=-1).reshape(x.shape)"
END_TO_END = "np.concatenate([first, second], axis=-1)"

rotation.wrong(
    "rope-pairs-halves",
    "You pair column i with column i + d / 2.",
    "That is the other convention, which the Llama code of `transformers` uses. This lesson pairs "
    "neighbours: columns 0 and 1, then 2 and 3.",
    halves={PAIRS: HALVES, WOVEN: END_TO_END},
)
rotation.wrong(
    "rope-pairs-not-put-back",
    "You return all the pairs' first coordinates, and then all their second ones.",
    "Each turned pair goes back into the two neighbouring columns that it came from.",
    end_to_end={WOVEN: END_TO_END},
)
rotation.wrong(
    "rope-mixes-pairings",
    "One part of your code pairs neighbouring columns, and another pairs the two halves.",
    "Columns 0 and 1 form a pair and share one angle, as do columns 2 and 3. Follow a row of "
    "four numbers through your code.",
    reads_halves={PAIRS: HALVES},
    partner_from_the_other_half={
        f"return {WOVEN}": """
            partner = np.concatenate([-x[..., d // 2 :], x[..., : d // 2]], axis=-1)
            return x * cos.repeat(2, axis=1) + partner * sin.repeat(2, axis=1)
        """
    },
    partners_end_to_end={
        f"return {WOVEN}": """
            partner = np.concatenate([-b, a], axis=-1)
            return x * cos.repeat(2, axis=1) + partner * sin.repeat(2, axis=1)
        """
    },
    tiles_the_angles={
        "cos, sin = np.cos(angles), np.sin(angles)": """
            angles = np.tile(angles, 2)
            cos, sin = np.cos(angles), np.sin(angles)
        """,
        "a * cos - b * sin": "a * cos[:, 0::2] - b * sin[:, 0::2]",
        "a * sin + b * cos": "a * sin[:, 1::2] + b * cos[:, 1::2]",
    },
)
rotation.wrong(
    "rope-table-read-in-halves",
    "You take the first half of a sinusoidal table for its sines, and the second for its cosines.",
    "In that table, sines and cosines alternate.",
    halves={
        "cos, sin = np.cos(angles), np.sin(angles)": """
            waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, d)
            sin, cos = np.hsplit(waves, 2)
        """
    },
)
rotation.wrong(
    "rope-turns-clockwise",
    "You turn the pairs clockwise.",
    "A small turn takes (1, 0) upwards. Check which term has the minus sign. If you use a "
    "rotation matrix, remember that tokens are rows.",
    clockwise={"np.sin(angles)": "-np.sin(angles)"},
)
rotation.wrong(
    "rope-not-a-rotation",
    "Your formula is no rotation: a sign in it is off.",
    "Of its four terms, exactly one is subtracted. Try it on (0, 1), at the angle 0 and at a "
    "quarter turn.",
    no_minus={"a * cos - b * sin": "a * cos + b * sin"},
    mirrored={"a * sin + b * cos": "a * sin - b * cos"},
)
rotation.wrong(
    "rope-reads-overwritten-value",
    "You make a pair's second coordinate from the new first one.",
    "Both come from the old pair. A slice is a view, so writing into an array also changes the "
    "slices taken from it.",
    overwritten={"a * sin + b * cos": "first * sin + b * cos"},
)
rotation.wrong(
    "rope-coordinates-not-mixed",
    "Each of your new coordinates is made from just one old coordinate.",
    "A rotation mixes the two: each new coordinate has a term from a and a term from b.",
    no_partner={"a * cos - b * sin": "a * cos - a * sin", "a * sin + b * cos": "b * sin + b * cos"},
)
rotation.wrong(
    "rope-adds-positions",
    "You add sines and cosines to x.",
    "That is how the sinusoidal table is used. RoPE multiplies by them, to turn each pair.",
    added={"a * cos - b * sin": "a + sin", "a * sin + b * cos": "b + cos"},
)
rotation.wrong(
    "rope-counts-rows",
    "You count the rows, in place of reading each one's position from `positions`.",
    "Row 0 need not stand at position 0, nor the rows follow one another. A cache relies on that.",
    from_zero={"np.outer(positions,": "np.outer(np.arange(len(positions)),"},
)
rotation.wrong(
    "rope-negative-positions-wrap",
    "A negative position is turned like one counted from the end of a table.",
    "That is what a negative index does. Work out the angles from the positions themselves.",
    looked_up={"np.outer(positions,": "np.outer(positions % (positions.max() + 1),"},
)
rotation.wrong(FROM_ONE, from_one={"np.outer(positions,": "np.outer(positions + 1,"})
rotation.wrong(
    "rope-angles-rounded",
    "Your angles lose digits at large positions.",
    "float32 keeps about 7 digits, and a large angle spends most of them before the point. Work "
    "out the angles in float64, whatever the dtype of x.",
    follows_x={
        "np.cos(angles), np.sin(angles)": (
            "np.cos(angles.astype(x.dtype)), np.sin(angles.astype(x.dtype))"
        )
    },
    frequencies_follow_x={
        "positions, frequencies(d, base)": "positions, frequencies(d, base).astype(x.dtype)"
    },
)
rotation.wrong(
    CHANGES_ARGUMENTS,
    in_place={f"return {WOVEN}": f"{PAIRS} = first, second\nreturn x"},
)
