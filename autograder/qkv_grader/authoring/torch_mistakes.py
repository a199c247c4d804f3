"""Mistakes that any exercise on an `nn.Module` or on an attention layer can have."""

from qkv.mistakes import Mistake

UNREGISTERED = Mistake(
    "layer-not-registered",
    "A matrix or layer that the module uses is not among its trainable `parameters()`.",
    "Training never changes it. Only an `nn.Parameter` or a layer assigned straight to `self` is "
    "registered. Print `named_parameters()` to see which are.",
)
MISSING_ATTRIBUTE = Mistake(
    "weights-not-stored",
    "The check cannot find a matrix under one of the names that the exercise gives.",
    "Create each once, in `__init__`, as an attribute of `self` with exactly that name.",
)
NO_SUPER = Mistake(
    "no-super-init",
    "Your module assigns a parameter or a layer before `nn.Module` has set itself up.",
    "The first line of `__init__` must be `super().__init__()`.",
)
BIAS = Mistake(
    "unwanted-bias",
    "Your module has a bias among its parameters.",
    "These projections are plain matrix products. torch's linear layers add a bias unless you "
    "tell them not to.",
)
CONSTANT_START = Mistake(
    "start-not-random",
    "At least one of your matrices does not start from random numbers.",
    "Equal entries get equal gradients or none. Draw the first value of every entry at random.",
)

# Causes: what to say when a rule breaks in a way that matches no catalogued answer.
OTHER_SIZES = Mistake(
    "layer-fails-on-other-sizes",
    "Your layer goes wrong for some head widths or counts, or for an axis of length 1.",
    "Take each width from the tensor that you are splitting or joining, and keep axes of length 1.",
)
LARGE_SCORES = Mistake(
    "layer-fails-on-large-scores",
    "Your layer goes wrong for very large or very negative scores.",
    "Let `torch.softmax` take the exponentials, in the input's dtype. Do not clip the scores, and "
    "block with a score that no real one can be below.",
)
GRADIENTS = Mistake(
    "layer-fails-on-gradients",
    "Your gradients are wrong, or cannot be worked out.",
    "Every step must stay in torch, keep its history and its dtype, and leave earlier results as "
    "they are, above all the softmax's.",
)
