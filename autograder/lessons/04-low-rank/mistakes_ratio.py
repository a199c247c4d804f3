"""Wrong answers to `qk_parameter_ratio`."""

from qkv_grader.authoring import Mistake, edits_of


def qk_parameter_ratio(d_model: int, d_k: int) -> float:
    per_factor = d_model * d_k
    factored = 2 * per_factor
    full = d_model**2
    return factored / full


ratio = edits_of(qk_parameter_ratio)

ratio.wrong(
    "ratio-counts-wrong-matrices",
    "Your ratio counts another number of projection matrices than two.",
    "Count W_q and W_k. W_v plays no part in the scores.",
    one_matrix={"2 * per_factor": "per_factor"},
    three_matrices={"2 * per_factor": "3 * per_factor"},
)
ratio.wrong(
    "ratio-counts-biases",
    "Your count includes a bias for each projection.",
    "A projection here is a matrix product and nothing else.",
    with_biases={"d_model * d_k": "d_model * d_k + d_k"},
)
ratio.wrong(
    Mistake(
        "caret-for-power",
        "You use `^` as if it were a power.",
        "In Python `^` is the bitwise exclusive or. A power is written with `**`.",
        signs=r"\^",
    ),
    caret={"**": "^"},
)
ratio.wrong(
    "ratio-wrong-denominator",
    "You do not divide by the number of entries in M.",
    "M is square. Work out its entries for d_model = 4, and compare that with what you really "
    "divide by.",
    bare_count={"factored / full": "factored"},
    over_one_side={"d_model**2": "d_model"},
)
ratio.wrong(
    "ratio-divides-one-factor",
    "Only one factor's parameters are divided by those of M.",
    "Division comes before addition. Put the sum in brackets.",
    sum_without_brackets={"factored / full": "per_factor + per_factor / full"},
)
ratio.wrong(
    "ratio-inverted",
    "Your ratio is upside down.",
    "The factors go on top, so that a saving gives a number below 1.",
    full_on_top={"factored / full": "full / factored"},
)
ratio.wrong(
    "ratio-is-saving",
    "You return the share that is saved, not the share that remains.",
    "With 512 and 64 the factors hold a quarter of the parameters, and the result is that quarter.",
    saved_share={"factored / full": "1 - factored / full"},
)
ratio.wrong(
    "ratio-in-percent",
    "You return a percentage.",
    "Return the plain ratio, in which 1 means the same number of parameters.",
    in_percent={"factored / full": "100 * factored / full"},
)
ratio.wrong(
    "ratio-rounded",
    "Your ratio is rounded.",
    "Use true division, and return the quotient with all its digits.",
    floored={"/": "//"},
    two_places={"factored / full": "round(factored / full, 2)"},
    three_places={"factored / full": "round(factored / full, 3)"},
    four_places={"factored / full": "round(factored / full, 4)"},
)
ratio.wrong(
    "ratio-capped",
    "Your ratio is capped: it stops changing once the factors are wide.",
    "Wide factors really do hold more parameters than M. Do not cap the sizes or the result.",
    at_most_one={"factored / full": "min(1, factored / full)"},
    width_capped={"* d_k": "* min(d_k, d_model)"},
)
