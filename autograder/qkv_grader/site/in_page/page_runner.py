"""Runs cells in the browser's Python, each time in a fresh namespace."""

import ast
import contextlib
import importlib
import io
import json
import linecache
import sys
import time
import traceback
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

MAX_PRINTED = 10_000
# Of the time that a diagnosis may take in a notebook. Python is slower here.
EXTRA_PATIENCE = 4

# Takes a message's kind and its content.
Post = Callable[..., None]


class Printed(io.TextIOBase):
    """Goes to the page at once, since a loop that never ends is stopped without warning."""

    def __init__(self, post: Post) -> None:
        self._post, self._room = post, MAX_PRINTED

    def write(self, text: str) -> int:
        if self._room > 0:
            self._post("printed", text=text[: self._room])
            self._room -= len(text)
            if self._room <= 0:
                self._post("cut")
        return len(text)


def prepare(kit: str) -> None:
    # The kit bounds a diagnosis by CPU time, for which a browser has no clock.
    time.thread_time = lambda: time.perf_counter() / EXTRA_PATIENCE
    sys.path.append(kit)
    importlib.import_module("qkv.checking.checks")


def run_cells(request: str, send: Callable[[str], None]) -> None:
    """`request` lists the cells. The output of those that are `shown` goes to the page."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["_ih"] = []
    for cell in json.loads(request):

        def post(kind: str, cell: dict[str, Any] = cell, **content: Any) -> None:
            if cell["shown"] or kind in ("began", "error"):
                send(json.dumps({"kind": kind, "at": cell["at"], **content}))

        post("began")
        _stand_in_for_ipython(post)
        printed = Printed(post)
        try:
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
                _run(cell["name"], cell["source"], vars(main), post)
        except BaseException as error:
            # An answer above that is still to do is no news.
            if cell["shown"] or not isinstance(error, NotImplementedError):
                post("error", text=_described(error))
            # An answer that is defined is still checked, as it is still graded.
            if cell["shown"] and not callable(vars(main).get(cell["name"])):
                return


def _run(name: str, source: str, namespace: dict[str, Any], post: Post) -> None:
    from qkv.checking.full_width import plain_answers

    filename, code = f"<cell {name}>", plain_answers(source)
    linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
    tree = ast.parse(code, filename)
    namespace["_ih"].append(source)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, filename, "exec"), namespace)
    if isinstance(last, ast.Expr):
        _display(post, eval(compile(ast.Expression(last.value), filename, "eval"), namespace))


def _display(post: Post, value: Any) -> None:
    """Only the kit's own HTML is shown as HTML."""
    from qkv.checking.checks import NotYet
    from qkv.display.report import Report

    if isinstance(value, Report):
        items = [{"id": i.id, "status": i.status, "mistakes": i.mistakes} for i in value.items]
        post("html", html=value._repr_html_(), items=items)
    elif value is not None and not isinstance(value, NotYet):
        print(repr(value))


def _stand_in_for_ipython(post: Post) -> None:
    """The little of it that the kit uses. The whole would double the time to the first check."""

    def display(value: Any, raw: bool = False) -> None:
        if raw:
            post("html", html=value["text/html"], items=[])
        else:
            _display(post, value)

    shell = SimpleNamespace(input_transformers_cleanup=[])
    no_magics = SimpleNamespace(transform_cell=str)
    modules: dict[str, Any] = {
        "IPython": SimpleNamespace(
            get_ipython=lambda: shell, display=SimpleNamespace(display=display)
        ),
        "IPython.core.inputtransformer2": SimpleNamespace(TransformerManager=lambda: no_magics),
    }
    sys.modules.update(modules)


def _described(error: BaseException) -> str:
    """With the learner's own frames only."""
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith("<cell")
    ]
    return "".join([*traceback.format_list(frames[-5:]), *traceback.format_exception_only(error)])
