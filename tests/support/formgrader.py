"""nbgrader's formgrader, served from a course and opened in a browser."""

import secrets
import subprocess
from contextlib import contextmanager

from support.browser import free_port, open_page
from support.courses import SCRIPTS, environment


@contextmanager
def open_formgrader(course):
    """A page that is signed in, and the formgrader's address."""
    port, token = free_port(), secrets.token_hex(16)
    options = ("--ip=127.0.0.1", f"--port={port}", "--port-retries=0", "--allow-root")
    with subprocess.Popen(
        [SCRIPTS / "jupyter-server", *options],
        cwd=course.root,
        env=environment(course.root, JUPYTER_TOKEN=token),
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            assert any("is running at" in line for line in server.stderr)
            with open_page(f"http://127.0.0.1:{port}") as page:
                page.set_default_timeout(180_000)
                page.goto(f"http://127.0.0.1:{port}/formgrader/manage_assignments?token={token}")
                yield page, f"http://127.0.0.1:{port}/formgrader"
        finally:
            server.kill()
