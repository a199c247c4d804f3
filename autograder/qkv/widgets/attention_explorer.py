"""The attention explorer. The browser does its arithmetic, so the kit holds no solution."""

import json
from typing import Any

from qkv.language import tr
from qkv.widgets.base import asset, show_widget

_USUAL = {
    "d_k": 16,
    "scaled": True,
    "causal": False,
    "projections": "separate",
    "head": 0,
    "token": 3,
}

# Where the explorer starts, and the setting that the static picture sets beside it.
# stills.json holds the numbers of each, as explorer.js computes them.
VIEWS: dict[str, tuple[dict[str, Any], ...]] = {
    "scaling": ({**_USUAL, "d_k": 64, "scaled": False}, {**_USUAL, "d_k": 64}),
    "symmetry": ({**_USUAL, "projections": "none"}, {**_USUAL, "projections": "none", "d_k": 2}),
    "projections": ({**_USUAL, "projections": "tied"}, _USUAL),
    "heads": (_USUAL, {**_USUAL, "head": 1}),
    "token": ({**_USUAL, "d_k": 4},),
}
# Where the followed token stands, if not below the maps. Scaling is taught before values are.
_PATH = {"token": "first", "scaling": "folded"}


def explorer(view: str = "projections") -> None:
    """Show the explorer, starting from `scaling`, `symmetry`, `projections`, `heads` or `token`."""
    if view not in VIEWS:
        words = tr("There is no view {view}. Choose one of: {views}.")
        raise ValueError(words.format(view=repr(view), views=", ".join(VIEWS)))
    content = {"start": VIEWS[view][0], "words": _words(), "path": _PATH.get(view, "last")}
    show_widget("explorer", content, _stand_in(view), parts=["explorer_token"])


def _stand_in(view: str) -> dict[str, str]:
    from qkv.widgets.still_pictures import settings_picture, token_picture

    words, stills = _words(), json.loads(asset("stills.json"))["views"][view]
    if view == "token":
        caption = tr("One token's way from its row of X, through Q, K and V, to its output.")
        picture = token_picture(stills[0], VIEWS[view][0]["token"], words)
    else:
        caption = tr("Attention scores and weights under two settings.")
        titles = [_difference(view, settings, words) for settings in VIEWS[view]]
        picture = settings_picture(stills, titles, words)
    return {"text/plain": caption, "image/png": picture}


def _difference(view: str, settings: dict[str, Any], words: dict[str, str]) -> str:
    return {
        "scaling": words["scaled"] if settings["scaled"] else tr("Not scaled"),
        "symmetry": f"Q = K = X, d_k = {settings['d_k']}",
        "projections": words[settings["projections"]],
        "heads": tr("Head {head}").format(head=settings["head"]),
    }[view]


def _words() -> dict[str, str]:
    return {
        "d_k": "d_k",
        "scaled": tr("Divide by √d_k"),
        "causal": tr("Causal mask"),
        "projections": tr("Projections"),
        "none": tr("None (Q = K = X)"),
        "tied": tr("Tied (W_q = W_k)"),
        "separate": tr("Separate W_q and W_k"),
        "head": tr("Head"),
        "scores": tr("Scores S"),
        "weights": tr("Weights P"),
        "spread": tr("Standard deviation of S"),
        "asymmetry": tr("Asymmetry of S"),
        "entropy": tr("Mean row entropy (at most 1.79)"),
        "many": tr("That entropy, averaged over {count} draws"),
        "self": tr("Mean weight on itself"),
        "follow": tr("Follow one token"),
        "token": tr("Token"),
        "row": tr("Its row of X"),
        "query": tr("Its query"),
        "keys": tr("Every key"),
        "score": tr("Its scores"),
        "weight": tr("Its weights"),
        "values": tr("Every value"),
        "output": tr("Its output"),
        "sized": tr("{formula}, width {size}"),
        "mix": tr("p V: each value times its weight, added up"),
        "legend": tr(
            "Six random tokens, and random, untrained projections. Rows are queries and columns "
            "are keys. With no projection, d_k is the width of the tokens themselves."
        ),
    }
