"""Small made-up parameters. Without `rng` they are readable, for the public examples."""

import itertools
import math
from typing import Any

import numpy as np

from qkv_grader.authoring import Rng
from qkv_grader.authoring.tensors import halves, tensor

Parameters = dict[str, Any]


class Maker:
    def __init__(self, rng: Rng | None, dtype: Any = np.float64) -> None:
        self.rng, self.dtype = rng, dtype
        self.starts = itertools.count()

    def numbers(self, *shape: int) -> np.ndarray:
        if self.rng is None:
            return tensor(halves(next(self.starts), *shape), self.dtype)
        return tensor(self.rng.standard_normal(shape), self.dtype)

    def projection(self, name: str, rows: int, columns: int) -> Parameters:
        shrink = 1 if self.rng is None else math.sqrt(rows)
        W = self.numbers(rows, columns) / shrink
        return {f"W_{name}": W, f"b_{name}": self.numbers(columns)}

    def norm(self, name: str, d: int) -> Parameters:
        return {f"gain_{name}": 1 + self.numbers(d) / 2, f"bias_{name}": self.numbers(d)}

    def attention(self, d: int, key_columns: int | None = None) -> Parameters:
        columns = {"q": key_columns or d, "k": key_columns or d, "v": d, "o": d}
        parts = [self.projection(name, d, count) for name, count in columns.items()]
        return {name: value for part in parts for name, value in part.items()}

    def block(self, d: int, hidden: int) -> Parameters:
        mlp = self.projection("up", d, hidden) | self.projection("down", hidden, d)
        return self.norm("1", d) | self.attention(d) | self.norm("2", d) | mlp

    def model(self, vocabulary: int, positions: int, d: int, n_blocks: int) -> Parameters:
        return {
            "W_token": self.numbers(vocabulary, d),
            "W_position": self.numbers(positions, d),
            "blocks": [self.block(d, d + 1) for _ in range(n_blocks)],
        } | self.norm("final", d)
