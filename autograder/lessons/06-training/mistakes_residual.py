"""Wrong answers to `residual_update`."""

from torch import Tensor, nn

from qkv.mistakes import EXTRA_RESULT, NO_GRADIENT
from qkv_grader.authoring import edits_of


def residual_update(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    output, weights = head(X)
    update = output @ W_o  # (B, n, d)
    return X + update


residual = edits_of(residual_update)

PLUS_EQUALS = {"return X + update": "X += update\nreturn X"}
residual.wrong(
    "in-place-residual",
    "You overwrite a tensor that backward still needs, such as the head's input.",
    "Make a new tensor for the sum, instead of adding in place.",
    plus_equals=PLUS_EQUALS,
    plus_equals_on_a_clone=PLUS_EQUALS | {"output, weights =": "X = X.clone()\noutput, weights ="},
)
residual.wrong(
    "no-residual",
    "You do not add X to the head's contribution.",
    "On the residual path, what came in is kept and the contribution is added to it.",
    input_replaced={"X + update": "update"},
)
residual.wrong(
    "residual-without-w-o",
    "You do not pass the head's output through `W_o`.",
    "The output has width `d_v` and lives in the head's own space. `W_o` brings it back.",
    raw_output_added={"@ W_o": ""},
)
residual.wrong(
    "w-o-after-the-sum",
    "X goes through `W_o` as well.",
    "Only the head's output is projected. X reaches the sum untouched.",
    sum_projected={"@ W_o": "", "X + update": "(X + update) @ W_o"},
)
residual.wrong(
    "residual-w-o-transposed",
    "You multiply by the transpose of `W_o`.",
    "`W_o` is already `(d_v, d)`, the way that this course writes every projection.",
    transposed={"@ W_o": "@ W_o.T"},
)
residual.wrong(
    "pair-used-as-output",
    "You treat what the head returns as a tensor, but it is a pair.",
    "The head's output is its first part.",
    pair_multiplied={"output, weights =": "output ="},
)
residual.wrong(
    "residual-path-detached",
    "One of the two paths from X to your result passes no gradient back.",
    "Both the head and the sum need X with its history. Leaving X unchanged does not take cutting "
    "it off.",
    skip_detached={"X + update": "X.detach() + update"},
    heads_input_detached={"head(X)": "head(X.detach())"},
)
residual.wrong(NO_GRADIENT, sum_detached={"X + update": "(X + update).detach()"})
residual.wrong(EXTRA_RESULT, weights_returned_too={"X + update": "X + update, weights"})
