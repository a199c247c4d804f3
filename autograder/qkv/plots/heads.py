"""Pictures of a real model's heads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qkv.language import tr
from qkv.plots.basic import figure, show
from qkv.running.values import plain


def head_grid(values: Any, title: str) -> None:
    """One number from 0 to 1 for each head, as a `(layers, heads)` table."""
    table = np.asarray(plain(values), dtype=float)
    layers, heads = table.shape
    (axes,) = figure(1, 1.5 + 0.5 * heads, 1 + 0.45 * layers)
    axes.figure.colorbar(axes.imshow(table, cmap="Blues", vmin=0, vmax=1), shrink=0.8)
    axes.set(title=title, xlabel=tr("head"), ylabel=tr("layer"))
    axes.set(xticks=range(heads), yticks=range(layers))
    for (layer, head), value in np.ndenumerate(table):
        colour = "white" if value > 0.58 else "black"
        axes.text(head, layer, f"{value:.2f}", ha="center", va="center", color=colour, size=9)
    show()


def token_maps(weights: Any, heads: Sequence[tuple[int, int]], tokens: Sequence[str]) -> None:
    """The `(layers, heads, T, T)` weights of each chosen `(layer, head)`, labelled by token."""
    side = max(4.6, 1.5 + 0.14 * len(tokens))
    for axes, (layer, head) in zip(figure(len(heads), side + 0.6, side), heads, strict=True):
        matrix = np.asarray(plain(weights[layer][head]), dtype=float)
        axes.figure.colorbar(axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1), shrink=0.8)
        title = tr("layer {layer}, head {head}").format(layer=layer, head=head)
        axes.set(title=title, xlabel=tr("key"), ylabel=tr("query"))
        labels = [token[:16] for token in tokens]
        axes.set_xticks(range(len(labels)), labels, rotation=90, size=9, parse_math=False)
        axes.set_yticks(range(len(labels)), labels, size=9, parse_math=False)
    show()
