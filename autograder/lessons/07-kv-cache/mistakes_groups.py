"""Wrong answers to `share_kv_heads`."""

import torch  # noqa: F401
from torch import Tensor

from qkv_grader.authoring import Mistake, edits_of


def share_kv_heads(kv: Tensor, n_heads: int) -> Tensor:
    B, G, T, D = kv.shape
    group_size = n_heads // G
    return kv.repeat_interleave(group_size, dim=1)  # (B, H, T, D)


sharing = edits_of(share_kv_heads)
REPEAT = "kv.repeat_interleave(group_size, dim=1)"

# These three are also made inside `grouped_attention`, in mistakes_cache.py.
TILED = Mistake(
    "kv-heads-tiled",
    "Your shared heads run in the order 0, 1, 0, 1 instead of 0, 0, 1, 1.",
    "A group is a run of neighbours. Repeat each head on the spot, not the whole tensor.",
)
ONE_FOR_ALL = Mistake(
    "kv-one-head-for-all",
    "All your query heads get the same keys and values.",
    "That is the special case G = 1. Each group has a head of its own, unchanged.",
)
NOT_REPEATED = Mistake(
    "kv-heads-not-repeated",
    "Keys or values still have G heads where H are needed.",
    "Only an axis of length 1 stretches by itself. Give each of the H query heads its group's "
    "keys and values, by repeating or indexing.",
)

sharing.wrong(TILED, tiled={REPEAT: "kv.repeat(1, group_size, 1, 1)"})
sharing.wrong(
    "kv-repeat-count",
    "You repeat each head the wrong number of times.",
    "H query heads are shared out among G groups. How many does each group get?",
    repeated_for_every_head={"n_heads // G": "n_heads"},
    repeated_by_group_count={"n_heads // G": "G"},
)
sharing.wrong(
    "kv-group-index",
    "You find a query head's group by dividing by the number of groups.",
    "Divide by the number of query heads in one group. Try it on the lesson's table.",
    divided_by_group_count={REPEAT: "kv[:, torch.arange(n_heads) // G]"},
)
sharing.wrong(
    "kv-float-count",
    "Your number of repeats is a float.",
    "A count must be an int, and even 6 / 2 is a float in Python. Use whole-number division.",
    repeated_by_a_float={"n_heads // G": "n_heads / G"},
)
sharing.wrong(
    Mistake(
        "kv-views-an-expansion",
        "`view` cannot merge these axes, because their numbers do not lie in order in memory.",
        "Use a way of changing the shape that may copy.",
        signs=r"\.view(_as)?\(",
    ),
    expansion_viewed={
        REPEAT: "kv[:, :, None].expand(B, G, group_size, T, D).view(B, n_heads, T, D)"
    },
)
sharing.wrong(
    "kv-repeat-axis",
    "You repeat along an axis that does not count heads.",
    "The axes are (B, G, T, D), counted from 0. Name the one to repeat along.",
    repeats_samples={"dim=1": "dim=0"},
    repeats_tokens={"dim=1": "dim=2"},
    repeats_features={"dim=1": "dim=-1"},
    repeats_everything={"group_size, dim=1": "group_size"},
)
sharing.wrong(
    ONE_FOR_ALL,
    first_for_all={REPEAT: "kv[:, [0] * n_heads]"},
    mean_for_all={REPEAT: "kv.mean(1, keepdim=True).expand(-1, n_heads, -1, -1)"},
)
sharing.wrong(
    NOT_REPEATED,
    expanded={REPEAT: "kv.expand(-1, n_heads, -1, -1)"},
    expanded_to_named_sizes={REPEAT: "kv.expand(B, n_heads, T, D)"},
)
