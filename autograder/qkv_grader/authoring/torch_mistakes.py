"""Mistakes that any exercise on an `nn.Module` or on an attention layer can have."""

from qkv.mistakes import Mistake

UNREGISTERED = Mistake(
    "layer-not-registered",
    "A matrix or layer that the module uses is not among its trainable `parameters()`, so "
    "training would never change it.",
    "A plain tensor is not registered, nor is the result of arithmetic on an `nn.Parameter`, nor "
    "a layer inside a list. Print `named_parameters()` to see what is.",
)
MISSING_ATTRIBUTE = Mistake(
    "weights-not-stored",
    "The check cannot find a matrix under one of the names that the exercise gives.",
    "Create each in `__init__`, as an attribute of `self` with exactly that name. A layer made "
    "inside `forward` would start from new random numbers on every call.",
)
NO_SUPER = Mistake(
    "no-super-init",
    "Your module assigns a parameter or a layer before `nn.Module` has set itself up.",
    "Keep `super().__init__()` as the first line of `__init__`.",
)
BIAS = Mistake(
    "unwanted-bias",
    "Your module has a bias among its parameters.",
    "`nn.Linear` adds one unless you tell it not to.",
)
CONSTANT_START = Mistake(
    "start-not-random",
    "At least one of your matrices does not start from random numbers.",
    "Equal entries get equal gradients or none, and `torch.empty` holds whatever was in memory. "
    "Draw the first values at random.",
)

# Causes: what is seen when a layer is right on ordinary inputs and breaks one later rule.
OTHER_SIZES = Mistake(
    "layer-fails-on-other-sizes",
    "Your layer is right for the usual sizes. It goes wrong for other head widths, or for an axis "
    "of length 1.",
    "Take each width from the tensor that you are splitting or joining, and do not `squeeze`.",
)
LARGE_SCORES = Mistake(
    "layer-fails-on-large-scores",
    "Your layer is right for ordinary scores, and wrong for very large or very negative ones.",
    "Let `torch.softmax` take the exponentials, in the input's dtype. Do not clip the scores, and "
    "block with a score that no real one can be below.",
)
GRADIENTS = Mistake(
    "layer-fails-on-gradients",
    "Your output is right, but its gradients are wrong or cannot be worked out.",
    "Look for a step that leaves torch, detaches a tensor, casts it to float32, or overwrites it "
    "in place. The softmax's result in particular must stay as it is.",
)
