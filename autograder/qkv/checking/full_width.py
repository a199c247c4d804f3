"""An answer typed as `q_name = ２`, or as `q_name = 2,048`, is no syntax error."""

import re
import sys
import unicodedata

from qkv.checking.drawing import ID_NAME
from qkv.checking.typed_numbers import SIGNS, WITH_THOUSANDS

ANSWER = re.compile(
    r"(?m)^q_\w+[ 　]*[=＝][-\d 　,，、\[\]［］「」()（）.．。－−ー+＋*＊/／×÷]+(?=#|$)"
)
PUNCTUATION = SIGNS

_ID = re.compile(
    rf"(?m)^{ID_NAME}[ 　]*[=＝][ 　]*(?:[\"”“＂「](.*?)[\"”“＂」]|(\d+))[ 　]*(?=#|$)"
)
# Python would take `1,000` for the pair (1, 0), and `2 × 3` may be a shape or a product.
_KEPT_AS_TEXT = re.compile(
    rf"(?m)^(q_\w+ *= *)({WITH_THOUSANDS}|\(?\d+(?: *[x×] *\d+)+\)?)(?= *(#|$))"
)


def plain_answers(code: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return ambiguous_as_text(unicodedata.normalize("NFKC", found[0])).translate(PUNCTUATION)

    def plain_id(found: re.Match[str]) -> str:
        is_plain = found[0].isascii() and not found[2]
        return found[0] if is_plain else f"{ID_NAME} = {found[1] or found[2] or ''!r}"

    return ambiguous_as_text(_ID.sub(plain_id, ANSWER.sub(plain, code)))


def ambiguous_as_text(code: str) -> str:
    """In quotes, for a reader that knows how many numbers the question wants."""
    return _KEPT_AS_TEXT.sub(lambda found: found[1] + repr(found[2].replace("×", "x")), code)


def accept_in_this_kernel() -> None:
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    if shell := get_shell and get_shell():
        shell.input_transformers_cleanup.append(lambda lines: list(map(plain_answers, lines)))
