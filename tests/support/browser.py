"""Headless Chromium that reaches nothing but the test's own server."""

import re
import socket
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from qkv_grader.publish.stills import chromium_path

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def open_page(origin=None, **context_options):
    """A page whose requests are aborted unless they go to `origin` or to a file.

    `page.refused` lists the addresses that were aborted.
    """
    # JupyterLab shows a picture's `attachment:` address for a moment, before it resolves it.
    allowed = ("file://", "blob:", "data:", "attachment:", *([f"{origin}/"] if origin else []))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        try:
            options = {"viewport": {"width": 1100, "height": 800}, **context_options}
            # Without a GPU, each frame of an animation takes a core from the other tests.
            context = browser.new_context(reduced_motion="reduce", **options)
            page = context.new_page()
            page.refused = []

            def refuse(route):
                page.refused.append(route.request.url)
                route.abort()

            context.route(re.compile(f"^(?!{'|'.join(map(re.escape, allowed))})"), refuse)
            page.set_default_timeout(60_000)
            yield page
        finally:
            browser.close()
