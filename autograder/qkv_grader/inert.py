"""A student's Markdown with its HTML and links as text. Mathematics, code and pictures stay.

Where code or mathematics ends is for the formgrader's own parser to say, so it is asked.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from qkv_grader import pictures

Attachments = dict[str, dict[str, str]]

# The parser can take quadratic time, so longer text is escaped without it.
MAX_PARSED_CHARACTERS = 100_000

_OPENING = r"<(?=[A-Za-z/!?]|[^\s<>]+@)|(?<=\])[(:]"
_HAZARD = re.compile(
    r"!\[(?P<alt>[^\[\]\n]{0,300})\]"
    r"\(<?(?P<address>(?:[^()<>\"\n]|\(\w*\))++)>?(?: ?\"[^\"\n]*\")?\)"
    r"|(?i:<img\b[^<>]{0,300}?\bsrc=[\"']?"
    r"(?P<source>(?<=[\"'])[^\"'<>\n]++|[^\"'<>\s]++)[^<>]{0,300}>)"
    rf"|{_OPENING}"
)
_ENTITIES = {"<": "&lt;", "(": "&#40;", ":": "&#58;"}
# Of Unicode's private use area: one stands at each end of a hazard's number.
_MARK = "\ue000"
_MARKED = re.compile(rf"{_MARK}(\d+){_MARK}")
_PLAIN_NAME = re.compile(r"attachment:([\w.-]+)", re.ASCII)
_VERBATIM = {"codespan", "block_code", "inline_math", "block_math", "latex_environment"}


def inert_markdown(
    text: str, attachments: Mapping[str, pictures.Bundle] | None = None
) -> tuple[str, Attachments]:
    """The text, and the attachments that it shows. A second pass changes nothing."""
    text = text.replace(_MARK, "")
    hazards: list[re.Match[str]] = []
    shown: Attachments = {}

    def mask(hazard: re.Match[str]) -> str:
        hazards.append(hazard)
        return f"{_MARK}{len(hazards) - 1}{_MARK}"

    masked = _HAZARD.sub(mask, text)
    if not hazards:
        return text, {}
    if len(masked) > MAX_PARSED_CHARACTERS:
        return _escaped(text), {}
    verbatim = {
        number
        for token in _tokens(masked)
        if token["type"] in _VERBATIM
        for number in _MARKED.findall(token.get("raw") or token.get("attrs", {}).get("body", ""))
    }

    def unmask(mark: re.Match[str]) -> str:
        hazard = hazards[int(mark[1])]
        if mark[1] in verbatim:
            return hazard[0]
        picture = _picture(hazard, attachments or {}, shown)
        return picture or _ENTITIES.get(hazard[0]) or _escaped(hazard[0])

    result = _MARKED.sub(unmask, masked)
    if any(_is_active(token, shown) for token in _tokens(result)):
        return _escaped(text), {}
    return result, shown


def fenced(text: str, language: str = "text") -> str:
    """A Markdown code block that `text` cannot break out of."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _escaped(text: str) -> str:
    return re.sub(_OPENING, lambda found: _ENTITIES[found[0]], text)


def _picture(
    hazard: re.Match[str], attachments: Mapping[str, pictures.Bundle], shown: Attachments
) -> str:
    address = (hazard["address"] or hazard["source"] or "").strip()
    alt = re.sub(r"[^\w .,-]", "", hazard["alt"] or "")
    if picture := pictures.embedded(address, attachments):
        # nbconvert fails on a whole page for a name that a URL would spell otherwise.
        plain = _PLAIN_NAME.fullmatch(address)
        name = plain[1] if plain else hashlib.sha256(repr(picture).encode()).hexdigest()[:16]
        shown[name] = picture
        return f"![{alt}](attachment:{name})"
    return f"![{alt}]({quote(unquote(address))})" if pictures.is_beside_notebook(address) else ""


def _is_active(token: dict[str, Any], shown: Attachments) -> bool:
    address = token.get("attrs", {}).get("url", "")
    if token["type"] == "image":
        is_pasted = address in (f"attachment:{name}" for name in shown)
        return not is_pasted and not pictures.is_beside_notebook(address)
    if token["type"] == "link":
        # The parser links a web address that is written out, which hides nothing.
        return not address.startswith(("http://", "https://"))
    return token["type"] in ("inline_html", "block_html")


def _tokens(text: str) -> Iterator[dict[str, Any]]:
    from nbconvert.filters.markdown_mistune import MarkdownWithMath

    waiting = list(MarkdownWithMath(renderer=None)(text))  # type: ignore[arg-type]
    while waiting:
        token: Any = waiting.pop()
        waiting += token.get("children", [])
        yield token
