"""The real GPT-2, for the lessons' demonstrations. No check and no grader uses it."""

from importlib.util import find_spec

from qkv.gpt2.loading import FILES, MODEL_NAME, is_loaded, load
from qkv.gpt2.texts import TEXTS

# A NumPy lesson may have no torch. `load` then says so, and gives no model to use these with.
if find_spec("torch"):
    from qkv.gpt2.heads import with_new_factors
    from qkv.gpt2.model import LAST_DRAWABLE, MAX_TOKENS, Gpt2, Layer, Trace

__all__ = [
    "FILES",
    "LAST_DRAWABLE",
    "MAX_TOKENS",
    "MODEL_NAME",
    "TEXTS",
    "Gpt2",
    "Layer",
    "Trace",
    "is_loaded",
    "load",
    "with_new_factors",
]
