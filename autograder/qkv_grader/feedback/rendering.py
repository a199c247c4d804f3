"""Templates, and the filters through which all text passes on its way into a page."""

import functools
from collections.abc import Callable
from typing import Any

import jinja2
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from qkv.display.report import findings_html, item_text, message_html
from qkv_grader.gradebook.scores import number
from qkv_grader.inert import fenced, inert_markdown
from qkv_grader.markup import to_html, with_pictures

PAGE_VERSION = 1
_OWN = "qkv_grader.feedback"


def render(template: str, **values: Any) -> bytes:
    return render_from(_OWN, template, values)


def render_from(package: str, template: str, values: dict[str, Any]) -> bytes:
    text = templates_of(package).get_template(template).render(version=PAGE_VERSION, **values)
    # JSON lets a notebook hold half a surrogate pair, which UTF-8 cannot.
    return text.encode("utf-8", "replace")


@functools.cache
def templates_of(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, _OWN)]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        markdown=_markdown,
        message=lambda text: Markup(message_html(text)),
        findings=lambda item: Markup(findings_html(item) if item else ""),
        item_text=item_text,
        python=_python,
        points=lambda value: number(value, 2),
        percent=lambda share: f"{share:.0%}",
        fenced=fenced,
        illustrated=_illustrated,
        quoted=_quoted,
    )
    return environment


@functools.lru_cache(maxsize=2048)
def _markdown(text: str, inline: bool = False) -> Markup:
    return Markup(to_html(text, inline=inline))


@functools.lru_cache(maxsize=256)
def _python(code: str) -> Markup:
    # Messages cite line numbers, so leading empty lines stay.
    return Markup(highlight(code, PythonLexer(stripnl=False), HtmlFormatter(linenos="inline")))


def _illustrated(text: str, picture: Callable[[str], str], links: bool) -> Markup:
    return Markup(with_pictures(text, picture, links=links))


def _quoted(markdown: str) -> str:
    """A Markdown block that `markdown` cannot break out of, with its HTML as text."""
    return "\n".join(f"> {line}" for line in inert_markdown(markdown)[0].splitlines())
