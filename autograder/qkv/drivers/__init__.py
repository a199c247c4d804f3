"""Drivers and views that several lessons share. A lesson's own are in its `drivers.py`.

A driver, `driver(answer, *args)`, runs beside the student's code. It can build a module, take
gradients or make several calls. A view, `view(result, *args)`, runs beside the checker and reduces
a result that has many right forms to one. Students can read both, so neither holds a solution.
"""

from qkv.running.values import Opaque, TensorData

# What a view is given in place of a tensor, and of an object that is no plain data.
__all__ = ["Opaque", "TensorData", "verdict"]


def verdict(words: str) -> str:
    # Marks a view's result for translation. It is compared as it is, and translated when shown.
    return words
