"""The data of the explorer's still pictures, computed by it in a browser: `make stills`."""

import json
import shutil
from collections.abc import Iterable
from typing import Any

import numpy as np

from qkv.widgets.attention_explorer import VIEWS
from qkv.widgets.base import script
from qkv_grader.places import KIT

COMPUTE = """async ([code, settings]) => {
  const module = await import(URL.createObjectURL(new Blob([code], {type: "text/javascript"})));
  return JSON.stringify(settings.map(module.compute));
}"""


def compute(page: Any, settings: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """`page` is Playwright's."""
    return json.loads(page.evaluate(COMPUTE, [script("explorer"), list(settings)]))


def stills(page: Any) -> dict[str, Any]:
    def shown(view: str, result: dict[str, Any]) -> dict[str, Any]:
        # Of the long rows of X, the picture has room for as many entries as a query has.
        result["tokens"] = [row[: len(result["queries"][0])] for row in result["tokens"]]
        names = result if view == "token" else ("scores", "weights")
        return {name: np.round(result[name], 5).tolist() for name in names}

    views = {name: [shown(name, r) for r in compute(page, some)] for name, some in VIEWS.items()}
    return {"generated": "By `make stills`. Do not edit.", "version": 1, "views": views}


def chromium_path() -> str | None:
    """With None, Playwright looks for a browser of its own."""
    # The shell is Chromium without its windows, and starts sooner.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        data = stills(playwright.chromium.launch(executable_path=chromium_path()).new_page())
    (KIT / "widgets" / "stills.json").write_text(json.dumps(data) + "\n", encoding="utf-8")
