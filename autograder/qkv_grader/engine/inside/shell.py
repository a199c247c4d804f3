"""Outputs as a kernel would give them, for assignments with an instructor's own graded cells."""

import base64
import contextlib
import io
import json
import numbers
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.profiledir import ProfileDir
from traitlets.config import Config

from qkv.running.calls import describe_failure

Output = dict[str, Any]


class Shell:
    def __init__(self, module: ModuleType, output_kb: int) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        # An empty profile: making a real one changes file modes, which the sandbox refuses.
        self._ipython = InteractiveShell.instance(
            user_module=module, config=config, profile_dir=ProfileDir()
        )
        self._ipython.display_pub.publish = self._publish  # type: ignore[method-assign,assignment]
        # A traceback would show the lines of a hidden test.
        self._ipython.showtraceback = lambda *args, **kwargs: None  # type: ignore[method-assign]
        self._ipython.showsyntaxerror = self._ipython.showtraceback  # type: ignore[method-assign,assignment]
        self._ipython.ast_node_interactivity = "last_expr"
        self._ipython.displayhook.write_output_prompt = lambda: None  # type: ignore[method-assign]
        self._ipython.displayhook.write_format_data = self._publish  # type: ignore[method-assign,assignment]
        # Half of the limit on a reply, because JSON's escapes take room too.
        self._room = output_kb * 1024 // 2
        self._outputs: list[Output] = []
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.show = lambda *args, **kwargs: self._draw_figures()  # type: ignore[attr-defined]

    @contextlib.contextmanager
    def capture(self) -> Iterator[list[Output]]:
        self._outputs = []
        with (
            contextlib.redirect_stdout(_Stream(self)),
            contextlib.redirect_stderr(_Stream(self)),
        ):
            yield self._outputs
            self._draw_figures()

    def run_test(
        self, source: str, on_error: Callable[[BaseException], None] = lambda error: None
    ) -> dict[str, Any]:
        """The cell's outputs, its error, and the number or truth value that it ends in."""
        with self.capture() as outputs:
            run = self._ipython.run_cell(source)
            error = run.error_before_exec or run.error_in_exec
        if error:
            on_error(error)
        value = run.result
        if isinstance(value, bool | np.bool_):
            value = bool(value)
        else:
            value = float(value) if isinstance(value, numbers.Real) else None
        failure = describe_failure(error) if error else None
        return {
            "outputs": outputs,
            "value": value,
            "error": failure and [failure.kind, failure.text],
        }

    def echo(self, value: Any) -> None:
        if value is not None:
            self._publish(self._ipython.display_formatter.format(value)[0])  # type: ignore[union-attr]

    def report(self, error: BaseException) -> None:
        failure = describe_failure(error)
        self.write(f"{failure.kind}: {failure.text}\n")

    def write(self, text: str) -> None:
        if not self._fits(text):
            return
        if not self._outputs or "text" not in self._outputs[-1]:
            self._outputs.append({"text": ""})
        self._outputs[-1]["text"] += text

    def _publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        kept = {
            mime: base64.b64encode(body).decode() if isinstance(body, bytes) else body
            for mime, body in data.items()
            if isinstance(body, str | bytes)
        }
        if self._fits(kept):
            self._outputs.append({"data": kept})

    def _fits(self, content: Any) -> bool:
        if self._room < 0:
            return False
        self._room -= len(json.dumps(content))
        if self._room < 0:
            self._outputs.append({"text": "[Further output is past limits.output_kb.]\n"})
        return self._room >= 0

    def _draw_figures(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        for number in pyplot.get_fignums() if pyplot else ():
            assert pyplot
            image = io.BytesIO()
            with contextlib.suppress(Exception):
                pyplot.figure(number).savefig(image, format="png", bbox_inches="tight")
                self._publish({"image/png": image.getvalue(), "text/plain": "<Figure>"})
            pyplot.close(number)


class _Stream(io.TextIOBase):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def write(self, text: str) -> int:
        self._shell.write(text)
        return len(text)
