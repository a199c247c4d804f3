"""Mistakes in qk_parameter_ratio."""

from qkv_grader.authoring import Mistake, wrong

MISCOUNTED = Mistake(
    "ratio-counts-wrong-matrices",
    "Your ratio counts another number of projection matrices than two.",
    "Count W_q and W_k. W_v plays no part in the scores.",
)
UPSIDE_DOWN = Mistake(
    "ratio-inverted",
    "Your ratio is upside down.",
    "The factors go on top, so that a saving gives a number below 1.",
)
SAVING = Mistake(
    "ratio-is-saving",
    "You return the share that is saved, not the share that remains.",
    "With 512 and 64 the factors hold a quarter of the parameters, and the result is that quarter.",
)
ROUNDED = Mistake(
    "ratio-rounded",
    "Your ratio is rounded.",
    "`//` drops the fraction and `round` shortens it. Return the quotient as it is.",
)
NOT_DIVIDED = Mistake(
    "ratio-wrong-denominator",
    "You count the factors correctly, but do not divide by the number of entries in M.",
    "M is square. Mind the brackets too: `a / b * b` is just `a`.",
)
CAPPED = Mistake(
    "ratio-capped",
    "Your ratio is right while the factors are small, but stops growing.",
    "Wide factors really do hold more parameters than M. Do not cap the sizes or the result.",
)
PERCENT = Mistake(
    "ratio-in-percent",
    "You return a percentage.",
    "Return the plain ratio, in which 1 means the same number of parameters.",
)
BIASES = Mistake(
    "ratio-counts-biases",
    "Your count includes a bias for each projection.",
    "A projection here is a matrix product and nothing else.",
)
XOR = Mistake(
    "caret-for-power",
    "You square d_model with `^`.",
    "In Python `^` is the bitwise exclusive or. A power is written with `**`.",
)
HALF_DIVIDED = Mistake(
    "ratio-divides-one-factor",
    "Only one factor's parameters are divided by those of M.",
    "Division comes before addition. Put the sum in brackets.",
)


@wrong("qk_parameter_ratio", MISCOUNTED)
def one_matrix(d_model: int, d_k: int) -> float:
    return d_k / d_model


@wrong("qk_parameter_ratio", MISCOUNTED)
def three_matrices(d_model: int, d_k: int) -> float:
    return 3 * d_k / d_model


@wrong("qk_parameter_ratio", UPSIDE_DOWN)
def full_on_top(d_model: int, d_k: int) -> float:
    return d_model / (2 * d_k)


@wrong("qk_parameter_ratio", SAVING)
def saved_share(d_model: int, d_k: int) -> float:
    return 1 - 2 * d_k / d_model


@wrong("qk_parameter_ratio", ROUNDED)
def floored(d_model: int, d_k: int) -> float:
    return 2 * d_k // d_model


@wrong("qk_parameter_ratio", ROUNDED)
def two_places(d_model: int, d_k: int) -> float:
    return round(2 * d_k / d_model, 2)


@wrong("qk_parameter_ratio", ROUNDED)
def three_places(d_model: int, d_k: int) -> float:
    return round(2 * d_k / d_model, 3)


@wrong("qk_parameter_ratio", ROUNDED)
def four_places(d_model: int, d_k: int) -> float:
    return round(2 * d_k / d_model, 4)


@wrong("qk_parameter_ratio", NOT_DIVIDED)
def bare_count(d_model: int, d_k: int) -> float:
    return 2 * d_model * d_k


@wrong("qk_parameter_ratio", NOT_DIVIDED)
def over_one_side(d_model: int, d_k: int) -> float:
    return 2 * d_k


@wrong("qk_parameter_ratio", CAPPED)
def at_most_one(d_model: int, d_k: int) -> float:
    return min(1, 2 * d_k / d_model)


@wrong("qk_parameter_ratio", CAPPED)
def width_capped(d_model: int, d_k: int) -> float:
    return 2 * min(d_k, d_model) / d_model


@wrong("qk_parameter_ratio", PERCENT)
def in_percent(d_model: int, d_k: int) -> float:
    return 200 * d_k / d_model


@wrong("qk_parameter_ratio", BIASES)
def with_biases(d_model: int, d_k: int) -> float:
    return 2 * (d_model + 1) * d_k / d_model**2


@wrong("qk_parameter_ratio", XOR)
def caret(d_model: int, d_k: int) -> float:
    return 2 * d_model * d_k / (d_model ^ 2)


@wrong("qk_parameter_ratio", HALF_DIVIDED)
def sum_without_brackets(d_model: int, d_k: int) -> float:
    return d_model * d_k + d_model * d_k / d_model**2
