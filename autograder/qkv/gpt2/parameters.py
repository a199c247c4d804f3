"""GPT-2's parameters as plain data: a dict of tensors, laid out for `X @ W + b`.

W_token                  (vocabulary, d)   also the output layer, transposed
W_position               (positions, d)
blocks                   a list with a dict for each layer:
    gain_1, bias_1       (d,)              the layer normalisation before attention
    W_q, W_k, W_v        (d, d)            head h has columns h * d_k to (h + 1) * d_k
    b_q, b_k, b_v        (d,)
    W_o, b_o             (d, d), (d,)      head h has those rows of W_o
    gain_2, bias_2       (d,)              the layer normalisation before the MLP
    W_up, b_up           (d, 4 d), (4 d,)
    W_down, b_down       (4 d, d), (d,)
gain_final, bias_final   (d,)
"""

from typing import Any

import torch

from qkv.language import tr

Parameters = dict[str, Any]
State = dict[str, torch.Tensor]

# The library's name for each tensor, and ours for the parts that lie side by side in it.
OUTER = {
    "wte.weight": ["W_token"],
    "wpe.weight": ["W_position"],
    "ln_f.weight": ["gain_final"],
    "ln_f.bias": ["bias_final"],
}
BLOCK = {
    "ln_1.weight": ["gain_1"],
    "ln_1.bias": ["bias_1"],
    "attn.c_attn.weight": ["W_q", "W_k", "W_v"],
    "attn.c_attn.bias": ["b_q", "b_k", "b_v"],
    "attn.c_proj.weight": ["W_o"],
    "attn.c_proj.bias": ["b_o"],
    "ln_2.weight": ["gain_2"],
    "ln_2.bias": ["bias_2"],
    "mlp.c_fc.weight": ["W_up"],
    "mlp.c_fc.bias": ["b_up"],
    "mlp.c_proj.weight": ["W_down"],
    "mlp.c_proj.bias": ["b_down"],
}


def from_library(state: State, n_layers: int) -> Parameters:
    def copies(table: dict[str, list[str]], prefix: str) -> State:
        return {
            name: part.clone()
            for theirs, ours in table.items()
            for name, part in zip(ours, state[prefix + theirs].chunk(len(ours), -1), strict=True)
        }

    return copies(OUTER, "") | {"blocks": [copies(BLOCK, f"h.{n}.") for n in range(n_layers)]}


def to_library(parameters: Parameters, like: State) -> State:
    """`parameters` under the library's names. Each must have the shape that it has in `like`."""
    n_layers = sum(name.endswith(".ln_1.weight") for name in like)
    if len(parameters["blocks"]) != n_layers:
        raise ValueError(tr("The model has {count} blocks.").format(count=n_layers))
    groups = [(OUTER, "", parameters)]
    groups += [(BLOCK, f"h.{n}.", block) for n, block in enumerate(parameters["blocks"])]
    state = {}
    for table, prefix, given in groups:
        for theirs, ours in table.items():
            shape = like[prefix + theirs].chunk(len(ours), -1)[0].shape
            parts = [_shaped(given[name], name, shape) for name in ours]
            state[prefix + theirs] = torch.cat(parts, -1) if len(parts) > 1 else parts[0]
    return state


def _shaped(value: torch.Tensor, name: str, shape: torch.Size) -> torch.Tensor:
    tensor = torch.as_tensor(value, dtype=torch.float32)
    if tensor.shape != shape:
        message = tr("`{name}` has the shape {given}, and the model needs {shape}.")
        raise ValueError(message.format(name=name, given=tuple(tensor.shape), shape=tuple(shape)))
    return tensor
