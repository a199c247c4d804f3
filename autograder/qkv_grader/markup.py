"""Markdown with `$...$` mathematics, as HTML that needs no network, or as plain text."""

import functools
import html
import re
from collections.abc import Callable
from typing import Any, Literal
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

Maths = Literal["mathml", "tex", "tex-dollars"]

SUPERSCRIPTS = str.maketrans("0123456789+−⊤T𝖳", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀᵀᵀ")
ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304"}
SPACED = set("=≠≈<>≤≥+−×·⋅∈→∼∝")
NAMED_FUNCTIONS = {"log", "ln", "exp", "max", "min", "cos", "sin", "det", "dim", "tanh"}
# Marks a place that needs a space if a letter follows: `W_q W_k`, but `d_k)`.
THIN = "\u2009"


def to_html(markdown: str, *, inline: bool = False, maths: Maths = "mathml") -> str:
    """Raw HTML in `markdown` stays text. `tex` leaves `\\(...\\)` for a page that has MathJax."""
    parser, markdown = _parser(maths), _described(markdown)
    return (parser.renderInline(markdown) if inline else parser.render(markdown)).strip()


def with_pictures(markdown: str, picture: Callable[[str], str], *, links: bool) -> str:
    """`picture` gives the data URI for an address, or nothing. Raw HTML stays text."""
    return _picture_parser(links).render(markdown, {"picture": picture}).strip()


def to_text(markdown: str) -> str:
    """For a terminal: no emphasis marks, and mathematics in Unicode."""
    blocks = []
    for token in _parser("tex").parse(_described(markdown)):
        if token.children:
            blocks.append("".join(map(_inline_text, token.children)))
        elif token.type.startswith("math"):
            blocks.append("    " + _unicode_maths(token.content))
        elif token.content:
            blocks.append(token.content.rstrip())
    return "\n\n".join(blocks)


def maths_to_text(text: str) -> str:
    """Plain text with its `$...$` mathematics in Unicode, and all else as it is."""
    return re.sub(r"\$(?! )([^$\n]+)(?<! )\$(?!\d)", lambda found: _unicode_maths(found[1]), text)


def _described(markdown: str) -> str:
    """Away from its cell, an attached picture leaves its alternative text."""
    return re.sub(r"(?m)^!\[(.*)\]\(attachment:[^\s)]+\)$", r"(\1)", markdown)


@functools.cache
def _parser(maths: Maths) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    renderer = {"mathml": _mathml, "tex": _delimited_tex, "tex-dollars": _dollar_tex}[maths]
    return parser.use(dollarmath_plugin, renderer=renderer, double_inline=True, allow_labels=False)


@functools.cache
def _picture_parser(links: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    if not links:
        parser.disable(["link", "autolink", "reference"])
    parser.add_render_rule("image", _image)
    parser.use(amsmath_plugin, renderer=lambda tex: _mathml(tex, {"display_mode": True}))
    # A `$` before a digit ends no formula, so "$5 and $6" stay prices.
    options = {"double_inline": True, "allow_labels": False, "allow_digits": False}
    return parser.use(dollarmath_plugin, renderer=_mathml, **options)


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: dict[str, Any]) -> str:
    alt, address = tokens[index].content, tokens[index].attrs["src"]
    if uri := env["picture"](address):
        return f'<img alt="{html.escape(alt)}" src="{html.escape(uri)}">'
    return html.escape(f"![{alt}]({address[:200]})")


def _delimited_tex(tex: str, options: dict[str, Any]) -> str:
    return html.escape(rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)")


def _dollar_tex(tex: str, options: dict[str, Any]) -> str:
    """Canvas loads MathJax where a page has `\\(` or `$$`, but not for `\\[`."""
    return html.escape(f"$${tex}$$") if options["display_mode"] else _delimited_tex(tex, options)


def _mathml(tex: str, options: dict[str, Any]) -> str:
    formula = _formula(tex, "block" if options["display_mode"] else "inline")
    if formula is None:
        return f"<code>{html.escape(tex)}</code>"
    return tostring(formula, encoding="unicode", short_empty_elements=False)


def _formula(tex: str, display: str) -> Element | None:
    # The library's `convert` unescapes its whole output, which lets `\text{<b>}` through as markup.
    try:
        formula = convert_to_element(tex.replace("{,}", r"\text{,}"), display=display)
    except Exception:  # Its errors have no common base class.
        return None
    for element in formula.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib.pop("href", None)
    return formula


def _inline_text(token: Any) -> str:
    if token.type.startswith("math"):
        return _unicode_maths(token.content)
    return {"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content)


def _unicode_maths(tex: str) -> str:
    formula = _formula(tex, "inline")
    if formula is None:
        return tex
    text = re.sub(rf"{THIN}+(?=[\w√])", " ", _spelled(formula)).replace(THIN, "")
    text = " ".join(text.split())
    # A minus that opens an expression is a sign.
    text = re.sub(r"(^|[(\[]|[=≈<>≤≥,] ) ?− ", r"\1−", text)
    return re.sub(r"(?<=[(\[]) ", "", text)


def _spelled(element: Element) -> str:
    parts = [_spelled(child) for child in element]
    text = element.text or ""
    match element.tag, parts:
        case "mfrac", [above, below]:
            return f"({_grouped(above)}/{_grouped(below)})"
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case (("msub" | "munder"), [base, below]):
            return f"{base.rstrip()}_{_grouped(below, index=True)}{THIN}"
        case "msup", [base, above]:
            return base.rstrip() + _raised(above)
        case (("msubsup" | "munderover"), [base, below, above]):
            return f"{base.rstrip()}_{_grouped(below, index=True)}{_raised(above)}{THIN}"
        case "mover", [base, accent]:
            return base + ACCENTS.get(accent, accent)
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return ", ".join(parts)
        case "mspace", _:
            return " "
    if text in SPACED:
        return f" {text} "
    if element.tag != "mtext" and text in NAMED_FUNCTIONS:
        return f" {text}{THIN}"
    return ", " if text == "," and element.tag == "mo" else text + "".join(parts)


def _grouped(text: str, index: bool = False) -> str:
    text = text.strip()
    simple = r"[^\W_]+" if index else r"√?([\d.]+|\w(_\w+)?)"
    return text if re.fullmatch(simple, text) else f"({text})"


def _raised(text: str) -> str:
    if re.fullmatch(r"[⊤T𝖳]|[−+]?\d+", tight := text.replace(" ", "")):
        return tight.translate(SUPERSCRIPTS)
    return "^" + _grouped(text) + THIN
