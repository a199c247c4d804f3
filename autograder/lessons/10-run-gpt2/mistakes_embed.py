"""Wrong answers to `embed`."""

import torch  # noqa: F401  (the edits use it)
from torch import Tensor

from qkv.mistakes import NO_RETURN
from qkv_grader.authoring import edits_of


def embed(ids: Tensor, W_token: Tensor, W_position: Tensor) -> Tensor:
    tokens = W_token[ids]
    positions = W_position[: len(ids)]
    return tokens + positions


edits = edits_of(embed)

edits.wrong(
    "embed-no-positions",
    "Your rows do not say where their tokens stand.",
    "Each row also needs a row of `W_position`.",
    tokens_alone={"positions = W_position[: len(ids)]": "", "tokens + positions": "tokens"},
)
edits.wrong(
    "embed-positions-by-id",
    "You look up `W_position` by the token's id.",
    "That table is indexed by where the token stands in the text, whichever token it is.",
    by_id={"W_position[: len(ids)]": "W_position[ids]"},
)
edits.wrong(
    "embed-wrong-positions",
    "Your text does not take the first rows of `W_position`.",
    "Positions count from 0, and the table usually has more rows than the text has tokens.",
    from_one={"[: len(ids)]": "[1 : len(ids) + 1]"},
    whole_table={"W_position[: len(ids)]": "W_position"},
)
edits.wrong(
    "embed-one-position",
    "Every token gets the same row of `W_position`.",
    "One number as an index picks one row. A slice picks a row for each token.",
    no_colon={"[: len(ids)]": "[len(ids)]"},
    first_row={"[: len(ids)]": "[0]"},
)
edits.wrong(
    "embed-concatenated",
    "You put the token's vector and the position's side by side.",
    "GPT-2 adds them, so a row keeps the width d.",
    side_by_side={"tokens + positions": "torch.cat([tokens, positions], dim=1)"},
)
edits.wrong(
    "embed-scaled",
    "You multiply the token's vector by the root of d.",
    "The original Transformer does that, but GPT-2 does not.",
    times_root={"tokens +": "tokens * tokens.shape[1] ** 0.5 +"},
)
edits.wrong(NO_RETURN, no_return={"return tokens + positions": "pass"})
