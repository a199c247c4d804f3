"""Pay for imports and first calls once, before any student's process is forked."""

import contextlib
import importlib
import pkgutil
import sys
from collections.abc import Sequence

import qkv.drivers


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
