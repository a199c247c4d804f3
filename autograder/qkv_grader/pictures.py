"""A notebook's pictures, checked so that a page can embed them."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

# Pictures in base64 by their media type, as a cell's attachment holds them.
Bundle = Mapping[str, str]

SVG = "image/svg+xml"
# In an <img>, an SVG can neither run a script nor fetch anything.
TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", SVG)
MAX_FILE_BYTES = 10 * 2**20

_BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
_DATA_URI = re.compile(r"data:([\w/+]+);base64,(.*)", re.DOTALL)
_FILE = re.compile(r"(?i)(?:\./)?(?:\w[\w .()-]*/)*\w[\w .()-]*\.(?:png|jpe?g|gif|webp|svg)")


def checked(bundle: Bundle) -> dict[str, str]:
    """The bundle's one best picture, or nothing."""
    for mime in TYPES:
        body = "".join(bundle.get(mime, ""))
        if mime == SVG and "<svg" in body:  # An output holds it as text.
            body = base64.b64encode(body.encode(errors="replace")).decode()
        if _BASE64.fullmatch(body := "".join(body.split())):
            return {mime: body}
    return {}


def data_uri(bundle: Bundle) -> str:
    """Empty where there is no picture."""
    return "".join(f"data:{mime};base64,{body}" for mime, body in checked(bundle).items())


def embedded(address: str, attachments: Mapping[str, Bundle]) -> dict[str, str]:
    """The picture that a Markdown cell holds itself: pasted by Jupyter, or by Colab."""
    if found := _DATA_URI.fullmatch(address):
        return checked({found[1]: found[2]})
    name = address.removeprefix("attachment:")
    if name == address:
        return {}
    return checked(attachments.get(name) or attachments.get(unquote(name)) or {})


def is_beside_notebook(address: str) -> bool:
    return bool(_FILE.fullmatch(unquote(address)))


def from_folder(address: str, folder: Path) -> dict[str, str]:
    path = folder / unquote(address)
    try:
        if not is_beside_notebook(address) or not path.resolve().is_relative_to(folder.resolve()):
            return {}
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            return {}
        mime = mimetypes.guess_type(path)[0] or "image/webp"
        return {mime: base64.b64encode(path.read_bytes()).decode()}
    except OSError:
        return {}
