"""The driver that checks gradients."""

from collections.abc import Callable
from typing import Any

import torch


def gradients(answer: Callable[..., Any], *args: Any, **kwargs: Any) -> dict[str, Any]:
    """Call your function, then differentiate its (first) result by each float tensor passed in."""
    leaves = {
        position: arg.clone().requires_grad_()
        for position, arg in enumerate(args)
        if isinstance(arg, torch.Tensor) and arg.is_floating_point()
    }
    # Copies of the leaves: writing into an argument is a separate rule, and is charged there.
    inputs = [leaves[i].clone() if i in leaves else arg for i, arg in enumerate(args)]
    output = backpropagate(answer(*inputs, **kwargs))
    return {"output": output, "gradients": [leaf.grad for leaf in leaves.values()]}


def backpropagate(result: Any) -> Any:
    """Run backward from a result, or from the first of several, and return that one."""
    output = result[0] if isinstance(result, tuple | list) and result else result
    if isinstance(output, torch.Tensor) and output.requires_grad:
        # Unequal weights, because a plain sum of softmax rows has no gradient.
        unequal = torch.arange(output.numel(), dtype=output.dtype).cos().reshape(output.shape)
        (output * unequal).sum().backward()
    return output
