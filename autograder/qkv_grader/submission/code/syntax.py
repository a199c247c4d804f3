"""The statements that can run in a cell, whatever else is in it. Line numbers are kept."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from typing import Literal

from qkv_grader.submission.code.statements import Statement, statements_of

Mend = Literal["spaces", "pasted"]

# Parsing again after each fault is quadratic, so retries may cover a cell only so many times.
_RETRIES = 20
_SHORT_CELL = 1000
# Only these leave their definitions behind. Those of `%%timeit` and `%%python` are lost.
_PYTHON_CELL_MAGICS = {"time", "capture", "prun", "debug"}

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_COMMAND = re.compile(
    r"\s*(?:[\w, ]+= *)?[!%！％]"
    r"|\s*\?{1,2}[\w.*]*\s*$|\s*[\w.*]+\?{1,2}\s*$"
    r"|\s*(?:pip3?|conda|mamba|cd|ls|python3? -m pip) +[^=(\s]"
)
_TIMED = re.compile(r"(\s*(?:[\w, ]+= *)?)%time +(\S.*)")
_RUN = re.compile(r"%run +(-i +)?(?:\./)?((?!\d)\w+)(?:\.py)? *(?:#.*)?$")
_RUN_APART = "from {name} import *"
_RUN_HERE = "exec(compile(open('{name}.py', 'rb').read(), '{name}.py', 'exec'))"
_CD = re.compile(
    r"""(\s*)(?:%cd|cd(?= +[^=(\s]))(?: +-q)?(?: +(["']?)([^{$"'#]*?)\2)? *(?:#.*)?$"""
)
_COLAB = re.compile(r"(\s*)(?:from google\.colab\b|import google\.colab\b)[^;(]*$")
_COLAB_CALL = re.compile(r"(\s*)drive\.mount\([^;]*\)\s*(#.*)?$")
_PASTED = re.compile(
    r"^(?:(?:>>>|\.\.\.|In ?\[[\d ]*\]:| +\.{3,}:)(?: |$)|```\w*\s*$|Out\[\d+\]:.*)"
)
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}\u200b]|\u200b+\w")
_NAMED = re.compile(r"(?im)^(?:(?:async +)?(?:def|class)\s+(\w+)|(\w+) *(?:= *lambda\b|\(.*\):))")
_UNCLOSED = re.compile("never closed|unterminated triple|unexpected EOF")
# A terminal's colour codes are among them.
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]|\x1b\\[[0-9;]*m")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")


@dataclass(frozen=True)
class Fault:
    """Lines that were left out for a syntax error."""

    start: int
    text: str
    # Counted from 1 in the cell.
    line: int
    problem: str

    @property
    def name(self) -> str:
        """The function or class that it was meant to define, if any."""
        named = _NAMED.search(self.text)
        return named[1] or named[2] if named else ""


@dataclass
class Code:
    statements: list[Statement] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    # Lines that only a notebook understands, and that are not run.
    commands: list[str] = field(default_factory=list)
    mends: set[Mend] = field(default_factory=set)


def is_other_language(text: str) -> bool:
    """Whether a cell magic such as `%%bash` or `%%writefile` keeps the cell from Python."""
    magic = _CELL_MAGIC.match(text)
    return bool(magic and magic[1] not in _PYTHON_CELL_MAGICS)


def read_code(text: str) -> Code:
    code = Code()
    lines = text.split("\n")
    if is_other_language(text):
        code.commands.append(text.strip().partition("\n")[0])
        return code
    if "google.colab" in text:
        for index, line in enumerate(lines):
            if found := _COLAB.match(line) or _COLAB_CALL.match(line):
                code.commands.append(line.strip())
                lines[index] = found[1] and found[1] + "pass"
    if isinstance(tree := _parse(lines), ast.Module):
        code.statements += statements_of(tree, lines)
    else:
        _Salvage(lines, code).run()
    return code


def _parse(lines: list[str]) -> ast.Module | SyntaxError:
    text = "\n".join(lines)
    try:
        with warnings.catch_warnings(action="ignore"):
            # Only compiling finds a `return` outside a function and its like.
            compile(text, "<cell>", "exec", dont_inherit=True)
            return ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("too deeply nested")


class _Salvage:
    """Python's own parser says where each fault is, so strings are never mistaken for code."""

    def __init__(self, lines: list[str], code: Code) -> None:
        self.code = code
        self.budget = _RETRIES * max(sum(map(len, lines)), _SHORT_CELL)
        self.lines = lines
        if any(_PASTED.match(line) and line.strip() != "..." for line in lines):
            self.lines = [_PASTED.sub("", line) for line in lines]
            code.mends.add("pasted")
        self._dedent()

    def _dedent(self) -> None:
        """Jupyter takes the first line's indentation off the whole cell."""
        first = next((line for line in self.lines if re.match(r"\s*[^\s#]", line)), "")
        if indent := first[: len(first) - len(first.lstrip())]:
            self.lines = [line.removeprefix(indent) for line in self.lines]

    def run(self) -> None:
        starts, decorated = [0], False
        for index, line in enumerate(self.lines):
            if _STARTS_STATEMENT.match(line):
                if index and not decorated:
                    starts.append(index)
                decorated = line.startswith("@")
        starts.append(len(self.lines))
        position = 0
        while position < len(starts) - 1:
            position = self._take(starts, position)

    def _take(self, starts: list[int], position: int) -> int:
        """Keep or report the statement at `starts[position]`; return the next one's position."""
        start, first_error, still_open = starts[position], None, ""
        for following in range(position + 1, len(starts)):
            added = self.lines[starts[following - 1] : starts[following]]
            if first_error and not _may_close(still_open, "\n".join(added)):
                if self._may_retry(added):
                    continue
                break
            found = Code()
            lines = self.lines[start : starts[following]]
            outcome = self._mended(lines, found)
            if isinstance(outcome, ast.Module):
                self.code.statements += statements_of(outcome, lines, start)
                self.code.commands += found.commands
                self.code.mends |= found.mends
                return following
            if "unicode error" in outcome.msg:
                # The string is closed, so its last quotes must not open another.
                self._report(start, starts[following], outcome)
                return following
            first_error, still_open = first_error or outcome, outcome.msg
            is_open = _UNCLOSED.search(outcome.msg) or lines[-1].endswith("\\")
            if not (is_open or lines[0].startswith("@")) or not self._may_retry(lines):
                break
        assert first_error
        self._report(start, starts[position + 1], first_error)
        return position + 1

    def _may_retry(self, lines: list[str]) -> bool:
        self.budget -= sum(map(len, lines)) + len(lines)
        return self.budget > 0

    def _mended(self, lines: list[str], found: Code) -> ast.Module | SyntaxError:
        """Changes `lines` until they parse, or until a fault is no notebook habit."""
        while isinstance(outcome := _parse(lines), SyntaxError):
            index = min(max(outcome.lineno or 1, 1), len(lines)) - 1
            line = lines[index]
            if timed := _TIMED.match(line):
                lines[index] = timed[1] + timed[2]
            elif script := _RUN.match(line):
                lines[index] = (_RUN_HERE if script[1] else _RUN_APART).format(name=script[2])
            elif moved := _CD.match(line):
                folder = (moved[3] or "").replace("\\ ", " ").replace("\\", "/")
                lines[index] = f"{moved[1]}__cd__({folder!r})"
            elif line.startswith("%pylab"):
                lines[index] = "from numpy import *; import numpy"
            elif _COMMAND.match(line):
                found.commands.append(line.strip())
                _blank_command(lines, index)
            elif re.search("'(await|async \\w+)' outside (async )?function", outcome.msg) and (
                not _NAMED.match(lines[0])
            ):
                found.commands.append(line.strip())
                lines[:] = [""] * len(lines)
            elif "non-printable" in outcome.msg and self._mend_spaces(lines, index):
                found.mends.add("spaces")
            else:
                break
            if not self._may_retry(lines):
                return _parse(lines)
        return outcome

    def _mend_spaces(self, lines: list[str], index: int) -> bool:
        before = list(lines)
        lines[index] = _INVISIBLE.sub("", lines[index])
        if not re.match(r"\s*\u3000", lines[index]) or not lines[index].strip():
            lines[index] = _ODD_SPACE.sub(" ", lines[index])
            return lines != before
        # A full-width space may stand for one, two or four, which can change a loop's extent.
        readings = {}
        for width in (4, 2, 1):
            spaced = [_with_plain_indent(line, width) for line in lines]
            if isinstance(tree := self._mended(spaced, Code()), ast.Module):
                readings["".join(s.key for s in statements_of(tree, spaced))] = spaced
        if len(readings) == 1:
            lines[:] = readings.popitem()[1]
            return True
        return False

    def _report(self, start: int, end: int, error: SyntaxError) -> None:
        line = min(start + (error.lineno or 1), end)
        problem = re.sub(r"(?<=line )\d+", lambda number: str(start + int(number[0])), error.msg)
        problem = re.sub(r" \(detected at line \d+\)", "", problem)
        # A line that has lost its indentation cuts the function above it short.
        if re.search("outside function|unexpected indent", problem):
            kept = self.code.statements
            recent = range(len(kept) - 1, max(len(kept) - 30, -1), -1)
            above = next((index for index in recent if kept[index].defines), None)
            is_apart = _NAMED.match(self.lines[start])
            if above is not None and kept[above].is_unfinished_definition and not is_apart:
                start = kept[above].start
                del kept[above:]
        self.code.faults.append(Fault(start, "\n".join(self.lines[start:end]), line, problem))


def _may_close(problem: str, text: str) -> bool:
    """Spares a parse for each line of a long string or list."""
    if "triple" in problem:
        return '"""' in text or "'''" in text
    if "never closed" in problem:
        return any(bracket in text for bracket in ")]}")
    return True


def _blank_command(lines: list[str], index: int) -> None:
    line = lines[index]
    indent = line[: len(line) - len(line.lstrip())]
    lines[index] = indent and indent + "pass"
    while line.endswith("\\") and index + 1 < len(lines):
        index += 1
        line, lines[index] = lines[index], ""


def _with_plain_indent(line: str, width: int) -> str:
    body = line.lstrip()
    indent = line[: len(line) - len(body)].replace("\u3000", " " * width)
    return _ODD_SPACE.sub(" ", indent) + body
