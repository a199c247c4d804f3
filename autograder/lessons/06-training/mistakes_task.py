"""Wrong answers to `pointer_targets`."""

import torch  # noqa: F401
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import Mistake, edits_of, wrong

from .causes import FLOAT_TARGETS, NO_BATCH, ONE_BATCH_AXIS


def pointer_targets(tokens: Tensor, payloads: Tensor) -> Tensor:
    n = tokens.shape[-1]
    wanted = (tokens - 1) % n
    position_of = tokens.argsort(-1)  # Entry t says where token t stands.
    positions = position_of.gather(-1, wanted)
    return payloads.gather(-1, positions)


targets = edits_of(pointer_targets)

targets.wrong(
    "previous-position",
    "Your target is the payload at the previous position, whichever token stands there.",
    "The predecessor is the token whose value is one less. It can stand anywhere.",
    payloads_rolled={"gather(-1, positions)": "roll(1, -1)"},
)
targets.wrong(
    "value-as-position",
    "You use the predecessor's value as if it were its position.",
    "The tokens are shuffled, so a value is not a position. First find where that value stands.",
    indexed_by_value={"position_of.gather(-1, wanted)": "wanted"},
)
targets.wrong(
    "points-at-successor",
    "You look for the token whose value is one more, not one less.",
    "Check the direction of your shift: token 3 needs token 2.",
    one_added={"tokens - 1": "tokens + 1"},
)
targets.wrong(
    "targets-in-value-order",
    "Your targets are listed by token value, not by position.",
    "Entry i of the result belongs to the token at position i. One more look-up puts them back.",
    left_sorted={"gather(-1, positions)": "gather(-1, position_of).roll(1, -1)"},
)
targets.wrong(
    "returns-positions",
    "You return positions, not the payloads that stand there.",
    "One look-up is left. The target is the payload at the predecessor's position.",
    stops_at_positions={"payloads.gather(-1, positions)": "positions"},
)
targets.wrong(
    "returns-predecessors",
    "You return token values, not payloads.",
    "Find where the predecessor stands, and read the payload beside it.",
    stops_at_values={"payloads.gather(-1, positions)": "wanted"},
)
targets.wrong(
    "permutation-not-inverted",
    "One of your look-ups runs the wrong way between positions and values.",
    "`tokens` maps a position to a value, and finding a token needs the reverse. Say for each "
    "index which of the two it holds.",
    tokens_as_positions={"tokens.argsort(-1)": "tokens"},
    unsorted_by_argsort={"tokens - 1": "tokens.argsort(-1) - 1"},
)
targets.wrong(
    "fixed-length",
    "You assume that a sequence has 8 tokens.",
    "Take n from the last axis of `tokens`.",
    wraps_at_eight={"tokens.shape[-1]": "8"},
)
targets.wrong(
    "length-from-batch-axis",
    "You wrap round by the size of the first axis.",
    "In a batch the first axis counts sequences. The length of one sequence is the last axis.",
    wraps_by_len={"tokens.shape[-1]": "len(tokens)"},
)
targets.wrong(
    ONE_BATCH_AXIS,
    two_axes_unpacked={"n = tokens.shape[-1]": "_, n = tokens.shape"},
    all_on_axis_one={"shape[-1]": "shape[1]", "argsort(-1)": "argsort(1)", "gather(-1": "gather(1"},
    look_ups_on_axis_one={"argsort(-1)": "argsort(1)", "gather(-1": "gather(1"},
)
targets.wrong(
    NO_BATCH,
    first_axis_indexed={".gather(-1, wanted)": "[wanted]", ".gather(-1, positions)": "[positions]"},
)
targets.wrong(FLOAT_TARGETS, into_float_zeros={"return": "return torch.zeros(tokens.shape) +"})
targets.wrong(CHANGES_ARGUMENTS, subtracted_in_place={"tokens - 1": "tokens.sub_(1)"})

NO_WRAP = Mistake(
    "no-wrap-round",
    "Token 0 is left without its predecessor.",
    "Its predecessor is the token with the largest value. No token has the value -1, so the count "
    "must wrap round.",
)
targets.wrong(NO_WRAP, clamped_at_zero={"% n": ".clamp(min=0)"}, minus_one_gathered={"% n": ""})


@wrong("pointer_targets", NO_WRAP)
def matches_nothing(tokens: Tensor, payloads: Tensor) -> Tensor:
    points_at = tokens[..., None] - 1 == tokens[..., None, :]
    return (points_at * payloads[..., None, :]).sum(-1)
