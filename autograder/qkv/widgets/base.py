"""Showing a widget, with a stand-in for wherever widgets do not run."""

from collections.abc import Callable, Sequence
from html import escape
from importlib import resources
from typing import Any

from qkv import colours
from qkv.display.report import message_html
from qkv.language import tr

# As JupyterLab, VS Code and Colab mark theirs.
DARK_THEMES = ':is([data-jp-theme-light="false"], .vscode-dark, html[theme="dark"])'


def asset(name: str) -> str:
    return (resources.files("qkv.widgets") / name).read_text(encoding="utf-8")


def script(name: str, parts: Sequence[str] = ()) -> str:
    """One module, of `<name>.js` and the files that it relies on."""
    return "".join(asset(f"{one}.js") for one in ("shared", *parts, name))


def style() -> str:
    def roles(where: str, palette: dict[str, str]) -> str:
        variables = " ".join(f"--qkv-{role}: {colour};" for role, colour in palette.items())
        return f"{where} .qkv-widget {{ {variables} }}\n"

    return asset("widgets.css") + roles("", colours.ON_LIGHT) + roles(DARK_THEMES, colours.ON_DARK)


def show_widget(
    name: str,
    content: dict[str, Any],
    stand_in: dict[str, Any],
    parts: Sequence[str] = (),
    answer: Callable[[Any], dict[str, Any]] | None = None,
) -> None:
    """Runs `<name>.js` on `content`. `stand_in` is a MIME bundle that has `text/plain`.

    `answer` gives the reply to whatever the script sends to the kernel.
    """
    from IPython.display import display

    try:
        import anywidget
        import traitlets
    except ImportError:
        display(stand_in, raw=True)
        return

    class Widget(anywidget.AnyWidget):
        _esm = script(name, parts)
        _css = style()
        content = traitlets.Dict().tag(sync=True)

    widget = Widget(content=content)
    if answer:
        widget.on_msg(lambda _, message, buffers: widget.send(answer(message)))
    # The widget's own bundle carries what Colab needs in order to load it.
    view, metadata = widget._repr_mimebundle_() or ({}, {})
    display({"text/html": _once_reopened(stand_in), "text/plain": ""}, raw=True)
    display({**view, **stand_in}, metadata=metadata, raw=True)


def _once_reopened(stand_in: dict[str, Any]) -> str:
    """Hidden, unless stand_in.css finds that the widget below it is gone."""
    words, picture = stand_in["text/plain"], ""
    if png := stand_in.get("image/png"):
        picture = f'<img alt="{escape(words)}" src="data:image/png;base64,{png}">'
        words = tr("Run this cell to change the settings yourself.")
    return (
        f'<div class="qkv-stand-in" style="display:none">{picture}{message_html(words)}</div>'
        f"<style>{asset('stand_in.css')}</style>"
    )
