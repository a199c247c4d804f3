"""Wrong answers to `ablate_heads`."""

from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import edits_of


def ablate_heads(W_o: Tensor, heads: list[tuple[int, int]], n_heads: int) -> Tensor:
    d_v = W_o.shape[1] // n_heads
    ablated = W_o.clone()
    for layer, head in heads:
        rows = slice(head * d_v, (head + 1) * d_v)
        ablated[layer, rows] = 0
    return ablated


ablating = edits_of(ablate_heads)
ROWS = "slice(head * d_v, (head + 1) * d_v)"

ablating.wrong(
    "ablates-columns",
    "You zero columns of `W_o`. That silences some features of the stream, for all heads.",
    "After `W_o` the heads are already mixed. Which of its axes meets their concatenated outputs?",
    after_the_mixing={"ablated[layer, rows]": "ablated[layer, :, rows]"},
)
ablating.wrong(
    "ablates-one-row",
    "You zero a single row for each head.",
    "A head's output has `d_v` numbers, and each of them has a row of `W_o`.",
    row_of_that_number={ROWS: "head"},
    first_of_the_block={ROWS: "head * d_v"},
)
ablating.wrong(
    "ablates-interleaved-rows",
    "You zero every H-th row.",
    "Heads are concatenated, so a head's rows are neighbours.",
    strided={ROWS: "slice(head, None, n_heads)"},
)
ablating.wrong(
    "ablation-block-misplaced",
    "Your block of zeros starts or ends on the wrong row.",
    "Heads count from 0, each earlier head takes up `d_v` rows, and a slice leaves out its end.",
    starts_at_the_head={ROWS: "slice(head, head + d_v)"},
    counts_from_one={ROWS: "slice((head - 1) * d_v, head * d_v)"},
    no_brackets={"(head + 1) * d_v": "head + 1 * d_v"},
)
ablating.wrong(
    "ablates-in-every-layer",
    "You zero the head of that number in every layer.",
    "Head 2 of one layer has nothing to do with head 2 of another. Use both numbers of a pair.",
    ignores_the_layer={"ablated[layer, rows]": "ablated[:, rows]"},
)
ablating.wrong(
    "ablates-whole-layer",
    "You zero all the heads of a layer.",
    "The heads that are not named must go on writing.",
    ignores_the_head={"ablated[layer, rows]": "ablated[layer]"},
)
ablating.wrong(
    "ablates-one-head-only",
    "Only one head of the list is zeroed.",
    "Make one copy before the loop, and return it after the loop.",
    the_first={"in heads": "in heads[:1]"},
    the_last={"in heads": "in heads[-1:]"},
)
ablating.wrong(
    "keeps-the-named-heads",
    "You keep the named heads, and zero all the others.",
    "The list names the heads to switch off.",
    inverted={"return ablated": "return W_o - ablated"},
)
ablating.wrong(
    "ablation-width-from-d",
    "You take a head's width to be `d / H`.",
    "That holds in GPT-2, but not in every layer. Get it from the rows of `W_o`.",
    from_the_stream={"W_o.shape[1]": "W_o.shape[2]"},
)
ablating.wrong(
    CHANGES_ARGUMENTS,
    no_copy={"W_o.clone()": "W_o"},
    detached_only={"W_o.clone()": "W_o.detach()"},
)
