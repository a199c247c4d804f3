"""Replacing pieces of code, whatever their layout."""

import ast
import contextlib
import functools
import re
import textwrap
from collections.abc import Mapping, Sequence

NUMBER = r"\d[\d_]*\.?\d*(?:e[-+]?\d+)?"
TOKEN = re.compile(rf"{NUMBER}|\w+|\S")


def edited(texts: Sequence[str], changes: Mapping[str, str]) -> list[str] | None:
    """`texts`, as `ast.unparse` writes them, with all changes made at once, everywhere.

    None unless each piece is found. Of two that start at one place, the longer counts.
    """
    pieces = sorted(changes, key=len, reverse=True)
    pattern = re.compile("|".join(f"({_pattern(piece)})" for piece in pieces))
    missing = set(pieces)

    def replace(found: re.Match[str]) -> str:
        piece = pieces[(found.lastindex or 1) - 1]
        missing.discard(piece)
        line = found.string[found.string.rfind("\n", 0, found.start()) + 1 :]
        indent = " " * (len(line) - len(line.lstrip(" ")))
        return _dedented(changes[piece]).replace("\n", f"\n{indent}")

    result = [pattern.sub(replace, text) for text in texts]
    return None if missing else result


def _dedented(code: str) -> str:
    return textwrap.dedent(code).strip() if code.startswith("\n") else code


@functools.cache
def _pattern(piece: str) -> str:
    spellings = [piece]
    # That drops spare brackets and commas, as it did in the answer.
    with contextlib.suppress(SyntaxError):
        code = _dedented(piece).strip()
        usual = ast.unparse(ast.parse(code))
        # Brackets that come or go at the ends could be those of a call: `a, b` in `f(a, b)`.
        if usual.startswith("(") == code.startswith("("):
            spellings.append(usual)
    return "|".join(dict.fromkeys(map(_with_any_spacing, spellings)))


def _with_any_spacing(code: str) -> str:
    return r"\s*".join(map(_whole_token, TOKEN.findall(code)))


def _whole_token(token: str) -> str:
    if token in "\"'":
        return "[\"']"
    if re.fullmatch(NUMBER, token):
        with contextlib.suppress(SyntaxError):
            token = repr(ast.literal_eval(token))
        return rf"(?<![\w.]){re.escape(token)}(?![\w.])"
    return rf"\b{token}\b" if token.isidentifier() else re.escape(token)
