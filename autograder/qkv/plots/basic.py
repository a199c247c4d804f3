"""Heat maps, lines and bars, drawn the same way in every lesson."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qkv.language import current_language, tr
from qkv.running.values import plain

MAX_LABELLED_SIDE = 8
JAPANESE_FONTS = ("IPAexGothic", "Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Meiryo")


def figure(panels: int = 1, width: float = 6.0, height: float = 3.4) -> list[Any]:
    """The axes of a new figure with `panels` side by side, each `width` inches wide."""
    import matplotlib.pyplot as plt

    if current_language() == "ja":
        plt.rcParams["font.family"] = ["DejaVu Sans", *_japanese_fonts()]
    size = (width * panels, height)
    _, axes = plt.subplots(1, panels, figsize=size, layout="constrained", squeeze=False)
    return list(axes[0])


@functools.cache
def _japanese_fonts() -> list[str]:
    from matplotlib.font_manager import fontManager

    with contextlib.suppress(ImportError):
        import matplotlib_fontja  # noqa: F401  (registers IPAexGothic)
    installed = {font.name for font in fontManager.ttflist}
    found = [name for name in JAPANESE_FONTS if name in installed]
    if not found:
        print(
            tr("For Japanese labels, run `%pip install matplotlib-fontja` and restart the kernel.")
        )
    return found[:1]


def _numbers(values: Any) -> np.ndarray:
    return np.asarray(values if isinstance(values, range) else plain(values), dtype=float)


def show() -> None:
    import matplotlib.pyplot as plt

    plt.show()


def heatmaps(
    matrices: Mapping[str, Any],
    *,
    xlabel: str = "",
    ylabel: str = "",
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    shared_scale: bool = False,
) -> None:
    """One titled panel for each matrix. Small ones show their numbers."""
    arrays = {title: _numbers(matrix) for title, matrix in matrices.items()}
    side = min(4.6, 12 / len(arrays))
    panels = figure(len(arrays), side, side * 0.86)
    for axes, (title, array) in zip(panels, arrays.items(), strict=True):
        pool = np.concatenate([a.ravel() for a in (arrays.values() if shared_scale else [array])])
        pool = pool[np.isfinite(pool)]
        top = np.abs(pool).max(initial=0) or 1.0
        signed = (pool < 0).any()
        image = axes.imshow(
            array, cmap="RdBu_r" if signed else "Blues", vmin=-top if signed else 0, vmax=top
        )
        axes.figure.colorbar(image, shrink=0.8)
        axes.set(title=title, xlabel=xlabel, ylabel=ylabel)
        axes.locator_params(integer=True, min_n_ticks=1)
        if rows is not None:
            axes.set_yticks(range(len(rows)), rows, parse_math=False)
        if columns is not None:
            slant = {"rotation": 45, "ha": "right"} if len("".join(columns)) > 20 else {}
            axes.set_xticks(range(len(columns)), columns, parse_math=False, **slant)
        if max(array.shape) <= MAX_LABELLED_SIDE:
            size = min(10, 12 * side / array.shape[1])
            whole = (pool == pool.round()).all()
            for (row, column), value in np.ndenumerate(array):
                colour = "white" if top >= abs(value) > 0.6 * top else "black"
                text = f"{value:.0f}" if whole or abs(value) >= 10 else f"{value:.2f}"
                axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
    show()


def lines(x: Any, series: Mapping[str, Any], *, marker: str = "", **settings: Any) -> None:
    """One labelled line for each series. `settings` go to `Axes.set`: `xlabel`, `yscale`, ..."""
    (axes,) = figure()
    for label, y in series.items():
        axes.plot(_numbers(x), _numbers(y), marker=marker, ms=4, label=label)
    axes.set(**settings)
    axes.grid(alpha=0.3)
    axes.legend()
    show()


def bars(labels: Sequence[str], series: Mapping[str, Any], **settings: Any) -> None:
    """A group of bars at each label, one for each series."""
    (axes,) = figure()
    width = 0.8 / len(series)
    for position, (name, heights) in enumerate(series.items()):
        centres = np.arange(len(labels)) - 0.4 + width * (position + 0.5)
        drawn = axes.bar(centres, _numbers(heights), width, label=name)
        axes.bar_label(drawn, fmt="%.3g", size=8)
    axes.set_xticks(range(len(labels)), labels)
    axes.margins(y=0.12)
    axes.set(**settings)
    if len(series) > 1:
        axes.legend()
    show()
