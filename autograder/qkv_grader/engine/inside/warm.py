"""Pay for imports and first calls once, before any student's process is forked."""

import contextlib
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

import qkv.drivers
from qkv.running.calls import Call, perform
from qkv.running.values import TensorData
from qkv_grader.engine.wire import pack, unpack

# Python 3.11 specialises a function on its eighth call.
REHEARSALS = 10


def warm_up(imports: Sequence[str]) -> None:
    for statement in ("import numpy.random", "import qkv.checking.checks", *imports):
        # A failing import fails again in the notebook, where it is reported.
        with contextlib.suppress(Exception):
            exec(statement, {})
    if "torch" in sys.modules:
        _warm_torch()


def _warm_torch() -> None:
    import torch

    # A process that forks after torch has used two threads hangs its children.
    torch.set_num_threads(1)
    for module in pkgutil.iter_modules(qkv.drivers.__path__, "qkv.drivers."):
        importlib.import_module(module.name)
    x = torch.ones(2, 2, 2, requires_grad=True)
    torch.einsum("bij,bjk->bik", x @ x, x).masked_fill(x < 0, 0).softmax(-1).sum().backward()
    if "torch._dynamo" in sys.modules:
        torch.optim.Adam([x]).step()
    if einops := sys.modules.get("einops"):
        einops.rearrange(x, "a b c -> b (a c)")


def rehearse_calls() -> None:
    """Python and torch prepare code as it is first run, which each fork would do again."""
    numbers = np.linspace(-1, 1, 24).reshape(2, 3, 4)
    cases = [(_common_steps, Call((numbers,)))]
    if "torch" in sys.modules:
        tensor = numbers.view(TensorData)
        cases += [(_torch_steps, Call((tensor,), driver="qkv.drivers.autograd:gradients"))]
    for answer, case in cases * REHEARSALS:
        reply = perform(answer, Call(**unpack(pack(vars(case)))), ["torch.sort"])
        pack(reply)


def _common_steps(x: Any) -> Any:
    scores = x @ x.swapaxes(-1, -2) / 2
    return (scores * scores + 1).reshape(2, -1).sum(-1)


def _torch_steps(x: Any) -> Any:
    heads = x.view(2, 3, 2, 2).transpose(1, 2).permute(0, 1, 2, 3).contiguous()
    mask = (x[..., :1] > 0).unsqueeze(1).any(-1, keepdim=True)
    return _common_steps(heads.masked_fill(~mask, 0).softmax(dim=-1).flatten(-2))
