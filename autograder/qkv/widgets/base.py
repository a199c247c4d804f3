"""Showing a widget, with a stand-in for wherever widgets do not run."""

from html import escape
from importlib import resources
from typing import Any

from qkv.display.report import message_html
from qkv.language import tr


def asset(name: str) -> str:
    return (resources.files("qkv.widgets") / name).read_text(encoding="utf-8")


def show_widget(name: str, content: dict[str, Any], stand_in: dict[str, Any]) -> None:
    """Runs `<name>.js` on `content`. `stand_in` is a MIME bundle that has `text/plain`."""
    from IPython.display import display

    try:
        import anywidget
        import traitlets
    except ImportError:
        display(stand_in, raw=True)
        return

    class Widget(anywidget.AnyWidget):
        _esm = asset("shared.js") + asset(f"{name}.js")
        _css = asset("widgets.css")
        content = traitlets.Dict().tag(sync=True)

    # The widget's own bundle carries what Colab needs in order to load it.
    view, metadata = Widget(content=content)._repr_mimebundle_() or ({}, {})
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
