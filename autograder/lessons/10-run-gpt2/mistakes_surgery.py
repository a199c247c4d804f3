"""Wrong answers to `rewire` and `symmetrise`."""

from typing import Any

import torch
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import edits_of


def rewire(params: dict[str, Any], sources: dict[str, str]) -> dict[str, Any]:
    blocks = []
    for old in params["blocks"]:
        new = dict(old)
        for role, source in sources.items():
            new["W_" + role] = old["W_" + source]
            new["b_" + role] = old["b_" + source]
        blocks.append(new)
    return {**params, "blocks": blocks}


def symmetrise(W_q: Tensor, W_k: Tensor) -> tuple[Tensor, Tensor]:
    A = torch.cat([W_q, W_k], dim=1)
    B = torch.cat([W_k, W_q], dim=1)
    return A / 2, B


wiring = edits_of(rewire)

wiring.wrong(
    "rewire-bias-stays",
    "A role gets its source's matrix, but keeps its own bias.",
    "For K to equal Q, the matrix and the bias must both be those of Q.",
    matrix_alone={'new["b_" + role] = old["b_" + source]': ""},
)
wiring.wrong(
    "rewire-backwards",
    "You copy from the role to its source.",
    "Read `sources` like an assignment: the key is what changes, and the value is where it comes "
    "from.",
    value_changes={"role, source in": "source, role in"},
)
wiring.wrong(
    "rewire-reads-changed",
    "In a swap, you read a matrix that you have already replaced.",
    "Read from the old block, and write to the new one.",
    reads_the_copy={"= old[": "= new["},
)
wiring.wrong(
    "rewire-first-role-only",
    "You change only the first role in `sources`.",
    "It may list several.",
    one_role={"sources.items()": "list(sources.items())[:1]"},
)
wiring.wrong(
    "rewire-first-block-only",
    "Only the first block is changed.",
    "Check that you return after the loop over the blocks, and not inside it.",
    one_block={'"blocks": blocks': '"blocks": blocks[:1] + params["blocks"][1:]'},
)
wiring.wrong(
    "rewire-nothing-changes",
    "The parameters that you return are the old ones.",
    "Put the changed blocks in the dict that you return.",
    old_returned={'{**params, "blocks": blocks}': "params"},
)
wiring.wrong(
    "rewire-blocks-alone",
    "You return the blocks without the rest of the model.",
    "The result has every key that `params` has.",
    a_list={'{**params, "blocks": blocks}': "blocks"},
)
wiring.wrong(CHANGES_ARGUMENTS, shallow_copy={"new = dict(old)": "new, old = old, dict(old)"})

factors = edits_of(symmetrise)

factors.wrong(
    "symmetrise-not-halved",
    "Your product is M + Mᵀ, twice the mean.",
    "The ½ has to go into the factors.",
    sum_of_both={"A / 2": "A"},
)
factors.wrong(
    "symmetrise-halved-twice",
    "Your product is half of what it should be.",
    "If both factors are halved, their product is quartered.",
    both_halved={"A / 2, B": "A / 2, B / 2"},
)
factors.wrong(
    "symmetrise-same-order",
    "Your product pairs W_q with W_q and W_k with W_k.",
    "That is symmetric, but it is made of neither M nor Mᵀ. Column i of A meets column i of B.",
    same_order={"[W_k, W_q]": "[W_q, W_k]"},
)
factors.wrong(
    "symmetrise-m-again",
    "Your product is M itself.",
    "One half of the columns must give Mᵀ. Write the transpose of W_q W_kᵀ as a product.",
    m_twice={"[W_q, W_k]": "[W_q, W_q]", "[W_k, W_q]": "[W_k, W_k]"},
)
factors.wrong(
    "symmetrise-too-narrow",
    "Your factors have only d_k columns.",
    "The mean of M and Mᵀ can have the rank 2·d_k. Averaging W_q and W_k ties them, and gives "
    "another matrix.",
    averaged={"A / 2, B": "(W_q + W_k) / 2, (W_q + W_k) / 2"},
)
factors.wrong(
    "symmetrise-stacked-rows",
    "You join the matrices one above the other.",
    "A factor keeps its d rows, and gains columns.",
    along_rows={"dim=1": "dim=0"},
)
factors.wrong(
    "symmetrise-returns-product",
    "You return one matrix.",
    "Attention needs the two factors, one for the queries and one for the keys.",
    multiplied_out={"A / 2, B": "A @ B.T / 2"},
)
