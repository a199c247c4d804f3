"""The pictures that stand in for a widget, each as a PNG in base 64."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from qkv import colours
from qkv.language import tr
from qkv.plots import figure

Still = Mapping[str, Any]
# After a step's title. Only the start of a row of X is shown.
_MARKS = {"row": " …", "query": " (Q)", "keys": " (K)", "values": " (V)"}


def settings_picture(stills: Sequence[Still], titles: Sequence[str], words: Still) -> str:
    """The scores and weights under each of two settings."""
    top = max(abs(score) for still in stills for row in still["scores"] for score in row)
    scales = {"scores": ("RdBu_r", -top, top), "weights": ("Blues", 0, 1)}
    panels = figure(4, width=2.8, height=2.9)
    free = iter(panels)
    for title, still in zip(titles, stills, strict=True):
        for name, (shades, low, high) in scales.items():
            axes = next(free)
            image = axes.imshow(still[name], cmap=shades, vmin=low, vmax=high)
            axes.figure.colorbar(image, shrink=0.7)
            axes.set_title(f"{words[name]}\n{title}", size=10)
            axes.set(xlabel=tr("key"), ylabel=tr("query"), xticks=[], yticks=[])
    return _png(panels[0].figure)


def token_picture(still: Still, token: int, words: Still) -> str:
    """One token's way. What is its own stands level with its key and its value."""
    own = np.arange(len(still["keys"]))[:, None] == token
    steps = [
        ("row", np.where(own, still["tokens"], np.nan), "grey"),
        ("query", np.where(own, still["queries"], np.nan), colours.Q),
        ("keys", np.array(still["keys"]), colours.K),
        ("score", np.array(still["scores"])[token, :, None], "grey"),
        ("weight", np.array(still["weights"])[token, :, None], "grey"),
        ("values", np.array(still["values"]), colours.V),
        ("output", np.where(own, still["outputs"], np.nan), colours.V),
    ]
    (first,) = figure(1, width=12, height=2.6)
    whole = first.figure
    first.remove()
    panels = whole.subplots(1, len(steps), width_ratios=[max(2, m.shape[1]) for _, m, _ in steps])
    for number, (axes, (name, matrix, colour)) in enumerate(zip(panels, steps, strict=True), 1):
        shades = LinearSegmentedColormap.from_list(name, ["white", colour])
        axes.imshow(abs(matrix), cmap=shades, vmin=0, vmax=1.5 * np.nanmax(abs(matrix)))
        axes.set_title(f"{number}. {words[name]}{_MARKS.get(name, '')}", size=10)
        axes.set(xticks=[], yticks=range(len(matrix)), aspect="auto", frame_on=False)
        axes.tick_params(length=0, labelleft=number == 1)
        for (row, column), value in np.ndenumerate(matrix):
            if not np.isnan(value):
                axes.text(column, row, f"{value:z.2f}", ha="center", va="center", size=9)
    panels[0].set_ylabel(tr("token"))
    return _png(whole)


def head_picture(weights: Any, tokens: Sequence[str], title: str) -> str:
    side = max(4.6, 1.5 + 0.14 * len(tokens))
    (axes,) = figure(1, side + 0.6, side)
    axes.figure.colorbar(axes.imshow(weights, cmap="Blues", vmin=0, vmax=1), shrink=0.8)
    axes.set(title=title, xlabel=tr("key"), ylabel=tr("query"))
    labels = [token[:16] for token in tokens]
    axes.set_xticks(range(len(labels)), labels, rotation=90, size=9, parse_math=False)
    axes.set_yticks(range(len(labels)), labels, size=9, parse_math=False)
    return _png(axes.figure)


def _png(whole: Any) -> str:
    png = io.BytesIO()
    whole.savefig(png, format="png", dpi=80)
    plt.close(whole)
    return base64.b64encode(png.getvalue()).decode()
