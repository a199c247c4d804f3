"""Wrong answers to `induction_scores`."""

from torch import Tensor

from qkv_grader.authoring import edits_of


def induction_scores(P: Tensor, ids: Tensor) -> Tensor:
    same = ids[:, None] == ids[None, :]
    copies = same.tril(-1)
    targets = copies.roll(1, 1)
    counted = copies.any(1)
    on_target = (P * targets).sum(-1)
    return on_target[..., counted].mean(-1)


scoring = edits_of(induction_scores)

scoring.wrong(
    "scores-the-copy-itself",
    "You read the weight on the earlier copy itself.",
    "An induction head looks one position further, at the token that followed the copy.",
    no_shift={"copies.roll(1, 1)": "copies"},
)
scoring.wrong(
    "scores-before-the-copy",
    "You read the weight on the position before the earlier copy.",
    "The token that followed the copy is one column to its right.",
    shifts_left={"copies.roll(1, 1)": "copies.roll(-1, 1)"},
)
scoring.wrong(
    "targets-shifted-down",
    "You move the earlier copies down by a row, not along by a column.",
    "The query stays where it is. It is the key that lies one position later.",
    shifts_queries={"copies.roll(1, 1)": "copies.roll(1, 0)"},
)
scoring.wrong(
    "induction-mean-over-all-rows",
    "You average over all the rows, those without a target included.",
    "A token with no earlier copy is left out of the mean. It is no earlier copy of itself.",
    every_row={"on_target[..., counted]": "on_target"},
    own_copy={"copies.any(1)": "same.tril().any(1)"},
)
scoring.wrong(
    "induction-counts-first-copies",
    "You average over the rows whose token comes again later.",
    "The rows that count are those whose token has come before. Check the axis along which you "
    "look for a copy.",
    down_the_columns={"copies.any(1)": "copies.any(0)"},
)
scoring.wrong(
    "induction-mean-over-targets",
    "You divide by the number of targets, so a row with several counts several times.",
    "Add up the weights within a row first. Then average over rows.",
    by_targets={"on_target[..., counted].mean(-1)": "on_target.sum(-1) / targets.sum()"},
)
scoring.wrong(
    "induction-mean-within-row",
    "Where a row has several targets, you take the mean of its weights on them.",
    "Within a row, the weights are added. Only the rows are averaged.",
    by_row={"(P * targets).sum(-1)": "(P * targets).sum(-1) / targets.sum(-1)"},
)
scoring.wrong(
    "induction-reads-columns",
    "You read `P` with the query and the key swapped.",
    "The query picks the row, and its target picks the column.",
    transposed={"P * targets": "P.mT * targets"},
)
scoring.wrong(
    "induction-one-copy-only",
    "Where a token has several earlier copies, you use only one of them.",
    "Each earlier copy gives a target, and their weights are added.",
    the_first={"same.tril(-1)": "same.tril(-1) & (same.cumsum(1) == 1)"},
    the_latest={
        "same.tril(-1)": "same.tril(-1) & (same.tril(-1).flip(1).cumsum(1).flip(1) == 1)",
    },
    the_heaviest={"(P * targets).sum(-1)": "(P * targets).amax(-1)"},
)
scoring.wrong(
    "induction-skips-neighbours",
    "You miss a copy that stands just before the query.",
    "Its target is the query's own position, which a causal mask allows.",
    strictly_earlier_target={"copies.roll(1, 1)": "copies.roll(1, 1).tril(-1)"},
    gap_of_two={"same.tril(-1)": "same.tril(-2)"},
)
scoring.wrong(
    "induction-fixed-distance",
    "You read one diagonal of the weights, as if the second half of the text repeated the first.",
    "Copies may lie at any distance. Find them by comparing the ids.",
    half_the_length={
        "on_target[..., counted]": "P.diagonal(1 - len(ids) // 2, -2, -1)[..., 1:]",
    },
)
scoring.wrong(
    "induction-sum-of-rows",
    "You add up the rows' weights, and do not divide.",
    "The score is a mean, so that it lies between 0 and 1 for a text of any length.",
    only_sums={"mean(-1)": "sum(-1)"},
)
scoring.wrong(
    "one-induction-score-for-all",
    "You average over the leading axes too.",
    "Each matrix gets its own score, so average along the rows' axis only.",
    mean_of_everything={"mean(-1)": "mean()"},
)
