"""JupyterLab as `qkv start` opens it, on a private port and with private settings."""

import json
import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from qkv_grader.course.source import grade_id
from support.browser import free_port, open_page
from support.learner import QKV

FOLDERS = "JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR JUPYTER_RUNTIME_DIR IPYTHONDIR"


@contextmanager
def running_lab(workspace, home, *options, settings=None, command=None):
    """Yields a page on JupyterLab. `settings` are JupyterLab's, by plugin id.

    `command` starts it in place of `qkv start`.
    """
    port, token = free_port(), secrets.token_hex()
    config = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "port_retries": 0, "open_browser": False},
        "IdentityProvider": {"token": token},
        "LabApp": {
            "open_browser": False,
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
        },
    }
    home.mkdir()
    (home / "jupyter_server_config.json").write_text(json.dumps(config), encoding="utf-8")
    # With every cell in the page, a test can find one by its position.
    whole = {"@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"}}
    for plugin, values in (whole | (settings or {})).items():
        path = home / "lab" / "user-settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    environment = os.environ | dict.fromkeys(FOLDERS.split(), str(home))
    command = command or [*QKV, "start", str(workspace), *options]
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as lab:
        try:
            origin = f"http://127.0.0.1:{port}"
            with open_page(origin) as page:
                _wait_for(port, lab)
                page.goto(f"{origin}/lab?token={token}")
                yield page
        finally:
            lab.terminate()


def _wait_for(port, lab):
    for _ in range(1200):
        assert lab.poll() is None, "qkv start ended"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("JupyterLab did not start")


class Notebook:
    """The open lesson."""

    def __init__(self, page, lesson):
        self._page = page
        self._ids = [grade_id(cell) for cell in lesson.notebook["cells"]]
        self._runs = 0
        expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle", timeout=120_000)

    def cell(self, name):
        return self._page.locator(".jp-Notebook .jp-Cell").nth(self._ids.index(name))

    def run(self, name, typed=None, key="ControlOrMeta+Enter", meanwhile=None):
        """Runs a cell, after replacing its text with `typed`, and returns its output area."""
        cell = self.cell(name)
        cell.locator(".cm-content").click()
        if typed is not None:
            self._page.keyboard.press("ControlOrMeta+a")
            self._page.keyboard.insert_text(typed)
        return self.run_from_focus(name, key, meanwhile)

    def run_from_focus(self, name, key="Shift+Enter", meanwhile=None):
        """Presses `key` wherever the focus is, and waits for the cell to have run."""
        cell = self.cell(name)
        self._page.keyboard.press(key)
        if meanwhile:
            meanwhile()
        self._runs += 1
        expect(cell.locator(".jp-InputPrompt")).to_have_text(f"[{self._runs}]:", timeout=120_000)
        return cell.locator(".jp-OutputArea")
