"""Wrong answers to `previous_token_scores` and `find_previous_token_head`."""

from torch import Tensor

from qkv_grader.authoring import Mistake, edits_of


def previous_token_scores(P: Tensor) -> Tensor:
    line = P.diagonal(offset=-1, dim1=-2, dim2=-1)  # (..., T - 1)
    return line.mean(-1)


def find_previous_token_head(P: Tensor) -> tuple[int, int]:
    n_layers, n_heads = P.shape[:2]
    scores = P.diagonal(offset=-1, dim1=-2, dim2=-1).mean(-1)  # (n_layers, n_heads)
    best = int(scores.argmax())
    layer, head = divmod(best, n_heads)
    return layer, head


edits_of(previous_token_scores, find_previous_token_head).wrong(
    "reads-above-diagonal",
    "You read the line above the diagonal, where a token attends to the next one.",
    "Rows are queries, so the previous token is one column to the left.",
    next_token={"offset=-1": "offset=1"},
)

scoring = edits_of(previous_token_scores)

scoring.wrong(
    "reads-main-diagonal",
    "You read the diagonal itself, where a token attends to itself.",
    "The previous token is one column to the left of it.",
    same_token={"offset=-1": "offset=0"},
)
scoring.wrong(
    "previous-token-wrong-count",
    "You do not divide your sum by the number of weights in it.",
    "Token 0 has no previous token, so there are T - 1.",
    divides_by_t={"mean(-1)": "sum(-1) / P.shape[-1]"},
    only_sums={"mean": "sum"},
)
scoring.wrong(
    "previous-token-wraps",
    "You count token 0 too, with the last token as its previous one.",
    "Token 0 has no previous token. Start from token 1.",
    starts_at_zero={"diagonal(offset=-1": "roll(1, -1).diagonal(offset=0"},
)
scoring.wrong(
    "diagonal-of-first-axes",
    "With leading axes, you take the diagonal of the first two axes.",
    "The matrices lie in the last two. Name those axes when you take the diagonal.",
    default_axes={", dim1=-2, dim2=-1": ""},
)
scoring.wrong(
    "one-score-for-all-heads",
    "You average over the leading axes too.",
    "Each matrix gets its own score, so average along the diagonal only.",
    mean_of_everything={"mean(-1)": "mean()"},
)
scoring.wrong(
    "previous-token-whole-area",
    "You take a whole block or triangle of the weights, not one line of them.",
    "Each row gives just one weight. Print what you select from one matrix: it should hold T - 1 "
    "numbers.",
    mean_of_a_block={"line.mean(-1)": "P[..., 1:, :-1].mean((-2, -1))"},
    all_earlier_tokens={"line.mean(-1)": "P.tril(-1).sum((-2, -1)) / (P.shape[-1] - 1)"},
)

finding = edits_of(find_previous_token_head)

finding.wrong(
    "flat-head-index",
    "You return one number, a head's place when all layers are counted through.",
    "Turn it into a layer and a head within that layer.",
    stays_flat={"return layer, head": "return best"},
)
finding.wrong(
    "unravelled-by-layers",
    "You split the flat index by the number of layers.",
    "A row of the table of scores is one layer, so its length is the number of heads.",
    divides_by_layers={"divmod(best, n_heads)": "divmod(best, n_layers)"},
    remainder_by_layers={"divmod(best, n_heads)": "best // n_heads, best % n_layers"},
)
finding.wrong(
    "fixed-head-count",
    "You split the flat index as if every layer had 12 heads.",
    "That is distilgpt2's number. Take it from the shape of `P`.",
    divides_by_twelve={"divmod(best, n_heads)": "divmod(best, 12)"},
)
finding.wrong(
    "layer-is-a-fraction",
    "Your layer is a fraction.",
    "Count only the whole rows that come before the best entry.",
    true_division={"divmod(best, n_heads)": "best / n_heads, best % n_heads"},
)
finding.wrong(
    Mistake(
        "divmod-of-a-tensor",
        "You give `divmod` a tensor.",
        "A tensor stays a tensor even when it holds one number. Make it a Python integer first.",
        signs=r"\bdivmod\(",
    ),
    keeps_the_tensor={"int(scores.argmax())": "scores.argmax()"},
)
finding.wrong(
    "always-the-last-head",
    "You return the last head of the last layer, wherever the best one is.",
    "Compare each head with the best score so far, and remember that score as well as its place.",
    never_raises_the_bar={"scores.argmax()": "(scores > 0).flatten().nonzero()[-1]"},
)
finding.wrong(
    "lowest-scoring-head",
    "You find the head with the lowest score.",
    "The best head has the highest.",
    takes_argmin={"argmax": "argmin"},
)
finding.wrong(
    "heads-counted-from-one",
    "You count layers and heads from 1.",
    "Both count from 0.",
    counts_from_one={"return layer, head": "return layer + 1, head + 1"},
)
finding.wrong(
    "layer-and-head-chosen-apart",
    "You pick the layer that is best on average, but the best head can lie in a poor layer.",
    "Look for the single highest entry of the whole table.",
    best_on_average={
        "divmod(best, n_heads)": "int(scores.mean(1).argmax()), int(scores.mean(0).argmax())"
    },
)
