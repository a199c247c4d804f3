"""The data of the explorer's still pictures, computed by it in a browser: `make stills`."""

import json
import shutil
from collections.abc import Iterable
from typing import Any

import numpy as np

from qkv.widgets.attention_explorer import VIEWS
from qkv.widgets.base import asset
from qkv_grader.places import KIT

COMPUTE = """async ([code, settings]) => {
  const module = await import(URL.createObjectURL(new Blob([code], {type: "text/javascript"})));
  return JSON.stringify(settings.map(module.compute));
}"""


def compute(page: Any, settings: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """`page` is Playwright's."""
    return json.loads(page.evaluate(COMPUTE, [asset("explorer.js"), list(settings)]))


def stills(page: Any) -> dict[str, Any]:
    def rounded(result: dict[str, Any]) -> dict[str, Any]:
        return {name: np.round(result[name], 3).tolist() for name in ("scores", "weights")}

    views = {name: [rounded(r) for r in compute(page, pair)] for name, pair in VIEWS.items()}
    return {"generated": "By `make stills`. Do not edit.", "version": 1, "views": views}


def chromium_path() -> str | None:
    """With None, Playwright looks for a browser of its own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        data = stills(playwright.chromium.launch(executable_path=chromium_path()).new_page())
    (KIT / "widgets" / "stills.json").write_text(json.dumps(data) + "\n", encoding="utf-8")
