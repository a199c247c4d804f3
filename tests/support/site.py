"""A built site, served under a sub-path as a plain file host would."""

import functools
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from support.browser import open_page


class PlainHost(SimpleHTTPRequestHandler):
    # Some hosts do not know this type.
    extensions_map = {".wasm": "application/octet-stream"}

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(site, host=PlainHost):
    """Gives the origin. The site is at `<origin>/<its folder's name>/`."""
    handler = functools.partial(host, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def visiting(site, path="index.html", **options):
    """A page of the site. It must raise no error, and ask no other host for anything."""
    with serving(site) as origin, open_page(origin, **options) as page:
        errors = []
        page.context.on("weberror", lambda raised: errors.append(raised.error))
        page.goto(f"{origin}/{site.name}/{path}")
        yield page
        assert not errors
        assert not page.refused


def type_answer(page, name, code):
    cell = page.locator(f".qkv-cell#{name}")
    cell.scroll_into_view_if_needed()
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)
    return cell


def result_of(cell):
    """Once the run has ended."""
    cell.locator(".qkv-stop").wait_for(state="detached")
    return cell.locator(".qkv-result").inner_text()


def run_answer(page, name, code):
    cell = type_answer(page, name, code)
    page.keyboard.press("Shift+Enter")
    return result_of(cell)
