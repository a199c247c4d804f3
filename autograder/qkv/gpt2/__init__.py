"""The real GPT-2, for the lessons' demonstrations. No check and no grader uses it."""

from qkv.gpt2.heads import with_new_factors
from qkv.gpt2.loading import FILES, MODEL_NAME, is_loaded, load
from qkv.gpt2.model import LAST_DRAWABLE, MAX_TOKENS, Gpt2, Layer, Trace
from qkv.gpt2.texts import TEXTS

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
