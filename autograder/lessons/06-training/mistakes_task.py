"""Wrong answers for the pointer task's targets."""

import torch
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import Mistake, wrong


def beside(wanted: Tensor, tokens: Tensor, payloads: Tensor) -> Tensor:
    return payloads.gather(-1, tokens.argsort(-1).gather(-1, wanted))


def predecessors(tokens: Tensor) -> Tensor:
    return (tokens - 1) % tokens.shape[-1]


PREVIOUS_POSITION = Mistake(
    "previous-position",
    "Your target is the payload at the previous position, whichever token stands there.",
    "The predecessor is the token whose value is one less. It can stand anywhere.",
)
VALUE_AS_POSITION = Mistake(
    "value-as-position",
    "For the token with value t, you read the payload at position t - 1.",
    "The tokens are shuffled, so a value is not a position. First find where that value stands.",
)
SUCCESSOR = Mistake(
    "points-at-successor",
    "Each token gets the payload beside the token whose value is one more.",
    "Check the direction of your shift: token 3 needs token 2.",
)
SORTED_TARGETS = Mistake(
    "targets-in-value-order",
    "Your targets are right, but they are listed by token value.",
    "Entry i of the result belongs to the token at position i. One more look-up puts them back.",
)
POSITIONS = Mistake(
    "returns-positions",
    "You return the position of each predecessor.",
    "That is the hard part done. The target is the payload at that position.",
)
WANTED_TOKENS = Mistake(
    "returns-predecessors",
    "You return the value of each predecessor.",
    "Find where that token stands, and read the payload beside it.",
)
NO_WRAP = Mistake(
    "no-wrap-round",
    "Token 0 is left without its predecessor.",
    "Its predecessor is the token with the largest value. No token has the value -1, and "
    "`gather` takes no negative index.",
)
NOT_INVERTED = Mistake(
    "permutation-not-inverted",
    "One of your look-ups runs the wrong way between positions and values.",
    "`tokens` maps a position to a value, and its `argsort` maps a value to a position. Say for "
    "each index which of the two it holds.",
)
FIXED_LENGTH = Mistake(
    "fixed-length",
    "Your answer is right for sequences of 8 tokens only.",
    "Take n from the last axis of `tokens`.",
)
FIRST_AXIS_LENGTH = Mistake(
    "length-from-batch-axis",
    "You wrap round by the size of the first axis.",
    "`len(tokens)` counts sequences when there is a batch. The length of one is the last axis.",
)
FLOAT_TARGETS = Mistake(
    "targets-not-int64",
    "Your targets have the right values, but not the dtype int64.",
    "The loss will need class numbers as int64. `torch.zeros(shape)` and `.float()` give floats.",
)
NO_BATCH = Mistake(
    "one-sequence-only",
    "Your answer is right for one sequence, but not for a batch.",
    "Look up along the last axis. `a[index]`, `len` and a plain loop use the first, which in a "
    "batch counts sequences.",
)
ONE_BATCH_AXIS = Mistake(
    "one-batch-axis-only",
    "Your answer is right with one batch axis, but not with every other number of them.",
    "Count axes from the end, with `dim=-1`, so that any number of them may come first.",
)


@wrong("pointer_targets", PREVIOUS_POSITION)
def rolls_the_payloads(tokens: Tensor, payloads: Tensor) -> Tensor:
    return payloads.roll(1, -1)


@wrong("pointer_targets", VALUE_AS_POSITION)
def indexes_by_value(tokens: Tensor, payloads: Tensor) -> Tensor:
    return payloads.gather(-1, predecessors(tokens))


@wrong("pointer_targets", SUCCESSOR)
def adds_one(tokens: Tensor, payloads: Tensor) -> Tensor:
    return beside((tokens + 1) % tokens.shape[-1], tokens, payloads)


@wrong("pointer_targets", SORTED_TARGETS)
def stays_sorted(tokens: Tensor, payloads: Tensor) -> Tensor:
    return payloads.gather(-1, tokens.argsort(-1)).roll(1, -1)


@wrong("pointer_targets", POSITIONS)
def stops_at_positions(tokens: Tensor, payloads: Tensor) -> Tensor:
    return tokens.argsort(-1).gather(-1, predecessors(tokens))


@wrong("pointer_targets", WANTED_TOKENS)
def stops_at_values(tokens: Tensor, payloads: Tensor) -> Tensor:
    return predecessors(tokens)


@wrong("pointer_targets", NO_WRAP)
def clamps_at_zero(tokens: Tensor, payloads: Tensor) -> Tensor:
    return beside((tokens - 1).clamp(min=0), tokens, payloads)


@wrong("pointer_targets", NO_WRAP)
def gathers_minus_one(tokens: Tensor, payloads: Tensor) -> Tensor:
    return beside(tokens - 1, tokens, payloads)


@wrong("pointer_targets", NO_WRAP)
def matches_nothing(tokens: Tensor, payloads: Tensor) -> Tensor:
    return ((tokens[..., None] - 1 == tokens[..., None, :]) * payloads[..., None, :]).sum(-1)


@wrong("pointer_targets", NOT_INVERTED)
def tokens_as_positions(tokens: Tensor, payloads: Tensor) -> Tensor:
    return payloads.gather(-1, tokens.gather(-1, predecessors(tokens)))


@wrong("pointer_targets", NOT_INVERTED)
def unsorts_by_argsort(tokens: Tensor, payloads: Tensor) -> Tensor:
    order = tokens.argsort(-1)
    return payloads.gather(-1, order).roll(1, -1).gather(-1, order)


@wrong("pointer_targets", FIXED_LENGTH)
def wraps_at_eight(tokens: Tensor, payloads: Tensor) -> Tensor:
    return beside((tokens - 1) % 8, tokens, payloads)


@wrong("pointer_targets", FIRST_AXIS_LENGTH)
def wraps_by_len(tokens: Tensor, payloads: Tensor) -> Tensor:
    return beside((tokens - 1) % len(tokens), tokens, payloads)


@wrong("pointer_targets", ONE_BATCH_AXIS)
def unpacks_two_axes(tokens: Tensor, payloads: Tensor) -> Tensor:
    _, n = tokens.shape
    return beside((tokens - 1) % n, tokens, payloads)


@wrong("pointer_targets", ONE_BATCH_AXIS)
def works_on_axis_one(tokens: Tensor, payloads: Tensor) -> Tensor:
    wanted = (tokens - 1) % tokens.shape[1]
    return torch.gather(payloads, 1, tokens.argsort(1).gather(1, wanted))


@wrong("pointer_targets", CHANGES_ARGUMENTS)
def subtracts_in_place(tokens: Tensor, payloads: Tensor) -> Tensor:
    order = tokens.argsort(-1)
    tokens -= 1
    return payloads.gather(-1, order.gather(-1, tokens % tokens.shape[-1]))


@wrong("pointer_targets", ONE_BATCH_AXIS)
def gathers_on_axis_one(tokens: Tensor, payloads: Tensor) -> Tensor:
    return payloads.gather(1, tokens.argsort(1).gather(1, predecessors(tokens)))


@wrong("pointer_targets", NO_BATCH)
def indexes_the_first_axis(tokens: Tensor, payloads: Tensor) -> Tensor:
    return payloads[tokens.argsort()[predecessors(tokens)]]


@wrong("pointer_targets", FLOAT_TARGETS)
def fills_float_zeros(tokens: Tensor, payloads: Tensor) -> Tensor:
    return torch.zeros(tokens.shape) + beside(predecessors(tokens), tokens, payloads)
