"""Wrong answers to `previous_token_head` and `induction_head`.

They are told apart by the verdicts of `drivers.py`, so each text holds for any head with its
verdict.
"""

import torch
from torch import Tensor

from qkv_grader.authoring import edits_of

from . import causes


def previous_token_head(n_vocab: int, n_positions: int) -> tuple[Tensor, ...]:
    widths = [n_vocab, n_positions, n_vocab, n_vocab]
    token, position, previous, _prediction = torch.eye(sum(widths)).split(widths, dim=1)
    W_q = 100 * position[:, 1:]
    W_k = position[:, :-1]
    W_v = token
    W_o = previous.T
    return W_q, W_k, W_v, W_o


def induction_head(n_vocab: int, n_positions: int) -> tuple[Tensor, ...]:
    widths = [n_vocab, n_positions, n_vocab, n_vocab]
    token, _position, previous, prediction = torch.eye(sum(widths)).split(widths, dim=1)
    W_q = 100 * token
    W_k = previous
    W_v = token
    W_o = prediction.T
    return W_q, W_k, W_v, W_o


both = edits_of(previous_token_head, induction_head)
first = edits_of(previous_token_head)
second = edits_of(induction_head)

both.wrong(
    "hand-head-not-four-matrices",
    "Your result is not four matrices.",
    "Return `W_q`, `W_k`, `W_v` and `W_o`, each with two axes, and not their products.",
    products={"(W_q, W_k, W_v, W_o)": "(W_q @ W_k.T, W_v @ W_o)"},
)
both.wrong(
    "hand-head-query-key-shapes",
    "`W_q` and `W_k` do not both have the shape `(d, d_k)`.",
    "Each needs a row for every column of the stream. A query and a key have the same width.",
    keys_transposed={"(W_q, W_k, W_v, W_o)": "(W_q, W_k.T, W_v, W_o)"},
)
both.wrong(
    "hand-head-value-output-shapes",
    "`W_v` and `W_o` do not have the shapes `(d, d_v)` and `(d_v, d)`.",
    "`W_v` leads from the stream into the head, and `W_o` leads back. A slot's matrix reads, and "
    "its transpose writes.",
    output_not_transposed={"(W_q, W_k, W_v, W_o)": "(W_q, W_k, W_v, W_o.T)"},
)
both.wrong(
    "hand-head-not-finite",
    "Your matrices hold infinity or NaN.",
    "Infinity times 0 is NaN. A large finite factor makes the weights sharp enough.",
    infinite_factor={"100": "torch.inf"},
)
both.wrong(
    "hand-head-too-soft",
    "The wanted key has the highest score, but too much weight goes to the others.",
    "Softmax gives a score of 0 some weight too, and the scores are divided by √d_k first. Widen "
    "the gap.",
    no_factor={"100": "1"},
    enough_for_five_keys={"100": "8"},
)
both.wrong(causes.LARGEST_SIZES, enough_for_few_keys={"100": "20"}, as_by_hand={"100": "10"})
first.wrong(
    "hand-head-looks-everywhere",
    "Your head spreads its weight evenly: every key that it may see has the same score.",
    "If a query matches a later position, the causal mask hides that match. Check which way "
    "you shift, and that the query and the key read a slot that holds something.",
    looks_ahead={"[:, 1:]": "[:, :-1]", "[:, :-1]": "[:, 1:]"},
)
first.wrong(
    "hand-head-looks-at-itself",
    "Each position looks at itself.",
    "The query of position i must match the key of position i − 1, so one of the two needs a "
    "shift.",
    no_shift={"position[:, 1:]": "position", "position[:, :-1]": "position"},
    both_shifted={"[:, :-1]": "[:, 1:]"},
)
first.wrong(
    "previous-head-matches-tokens",
    "Each position looks at the copies of its own token.",
    "Which position comes before another has nothing to do with their tokens. Read another slot.",
    reads_tokens={"position[:, 1:]": "token", "position[:, :-1]": "token"},
)
first.wrong(causes.LOOKS_ELSEWHERE, two_back={"[:, 1:]": "[:, 2:]", "[:, :-1]": "[:, :-2]"})
second.wrong(
    "induction-head-finds-the-copy",
    "Each position looks at the copies of its own token, itself included.",
    "You want the position after the earlier copy. What does that position know about the copy?",
    tied={"W_k = previous": "W_k = token"},
)
second.wrong(
    "induction-query-key-swapped",
    "Each position looks at the copies of the token before it.",
    "The query says what this position is looking for, and the key what a position can be found "
    "by. Check which slot each of them reads.",
    swapped={"100 * token": "100 * previous", "W_k = previous": "W_k = token"},
)
second.wrong(
    "induction-query-reads-previous",
    "Each position looks at those that have the same previous token as it has.",
    "The search is for what followed this position's own token.",
    tied={"100 * token": "100 * previous"},
)
second.wrong(
    "induction-head-looks-everywhere",
    "Your head spreads its weight evenly: every key that it may see has the same score.",
    "Check that the query and the key read slots that hold something. `prediction` is still empty.",
    empty_keys={"W_k = previous": "W_k = prediction"},
)
second.wrong(
    causes.LOOKS_ELSEWHERE,
    by_distance={
        "100 * token": "100 * _position[:, 2:]",
        "W_k = previous": "W_k = _position[:, :-2]",
    },
)
both.wrong(
    "hand-head-writes-nothing",
    "Your head writes nothing but zeros.",
    "`W_v` must read a slot that holds something, and `W_o` must carry it on to the empty one.",
    reads_the_empty_slot={"W_v = token": "W_v = previous", "W_o = previous.T": "W_o = token.T"},
    zero_values={"W_v = token": "W_v = 0 * token"},
)
both.wrong(
    "hand-head-copies-whole-row",
    "Your head copies the whole row that it finds, each slot into itself.",
    "That mixes another position's token and place with this one's. Read one slot, and write into "
    "another.",
    identity={"(W_q, W_k, W_v, W_o)": "(W_q, W_k, torch.eye(sum(widths)), torch.eye(sum(widths)))"},
)
both.wrong(
    "hand-head-writes-over-token",
    "Your head writes into the slot `token`, on top of the position's own token.",
    "`W_o` chooses where the value lands, and it need not be the slot that `W_v` read.",
    back_where_it_was={"(W_q, W_k, W_v, W_o)": "(W_q, W_k, W_v, W_v.T)"},
)
both.wrong(
    "hand-head-writes-wrong-size",
    "What your head writes is too large or too small.",
    "The large factor belongs in the scores only. Nothing scales the values afterwards.",
    sharpened_values={"W_v = token": "W_v = 9 * token"},
)
both.wrong(
    "hand-head-writes-other-slots",
    "Your head also writes into slots that it should leave alone.",
    "The stream keeps what it had, since the head's output is added to it. Write only what is new.",
    keeps_the_token={"(W_q, W_k, W_v, W_o)": "(W_q, W_k, W_v, W_o + token.T)"},
)
first.wrong(
    "previous-head-writes-prediction",
    "Your head writes into the slot `prediction`.",
    "That slot is for the second head. Check the order of the four slots.",
    last_slot={"previous.T": "_prediction.T"},
)
second.wrong(
    "induction-value-reads-previous",
    "Your head copies the slot `previous`, so it would predict the query's own token again.",
    "That slot is what the position is found by. What it has to offer lies in another.",
    values_are_keys={"W_v = token": "W_v = previous"},
)
second.wrong(
    "induction-head-writes-previous",
    "Your head writes into the slot `previous`.",
    "The first head has filled that slot. The next token is read from the last one.",
    as_the_first_head={"prediction.T": "previous.T"},
)
