"""Reading quiz answers from the text of cells, for grading and `check_file`. Nothing is run."""

import ast
import functools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from qkv.checking.answer_changes import Function, Watch, branch_taken
from qkv.checking.full_width import plain_answers
from qkv.checking.quiz_answers import MOST_OPTIONS, read_answer

# A cell's statements, each with its line. One that has a syntax error is given as text.
Statements = Sequence[tuple[int, ast.stmt | str]]

_LOOKALIKES = str.maketrans("“”‘’「」【】", "\"\"''[][]")
_ONLY_NUMBERS = re.compile(r"[\[(\"']*\d[\d\s,、.\"')\]]*")
_MAX_TEXT = 200
_WRAPPERS = {"array", "asarray", "tensor", "list", "tuple", "set", "sorted", "int", "Size"}


@dataclass(frozen=True)
class Typed:
    # A position among the reader's cells.
    cell: int
    line: int
    text: str
    # For `read_answer`. What cannot be followed stays text, which that refuses.
    value: Any


@dataclass(frozen=True)
class Reading:
    answer: Typed
    found: Literal["own cell", "without name", "other cell", "unclear"]
    # A different answer further down, which does not count.
    rival: Typed | None = None


def plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def assigns(text: str, name: str) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*{re.escape(name)}[ \t]*=", plain(text)))


class AnswerReader:
    def __init__(
        self, cells: Iterable[str], parse: Callable[[str], Statements], known: Collection[str]
    ) -> None:
        """`known` has the names of all the lesson's answers."""
        self._texts = [plain(plain_answers(text)) for text in cells]
        self._parse, self._known = functools.cache(parse), known

    def read(self, name: str, own: Sequence[int], released: str = "") -> Reading | None:
        """`own` are the question's own cells, and `released` is what they held at first."""
        last = self._follow(name, range(len(self._texts)))
        if answer := self._follow(name, own):
            differs = last and _options(last.value) != _options(answer.value)
            return Reading(answer, "own cell", last if differs else None)
        stray = list(self._stray_lines(own, released))
        stray = [line for line in stray if re.search(r"\b\d\b", line.text)] or stray
        if len(stray) == 1 and _ONLY_NUMBERS.fullmatch(stray[0].text):
            return Reading(stray[0], "without name")
        if last:
            return Reading(last, "other cell")
        # Whoever tried to answer should be told how, rather than that they did not.
        text = " / ".join(line.text for line in stray)[:_MAX_TEXT]
        return (
            Reading(Typed(stray[0].cell, stray[0].line, text, text), "unclear") if stray else None
        )

    def _follow(self, name: str, cells: Iterable[int]) -> Typed | None:
        """None, as released, is no answer and hides none."""
        answer: Typed | None = None
        watch = Watch(name, self._functions)
        for cell in cells:
            if not answer and name not in self._texts[cell]:
                continue
            waiting = list(reversed(self._parse(self._texts[cell])))
            while waiting:
                line, statement = waiting.pop()
                before = answer.value if answer else None
                if (taken := _branch(statement, name, before)) is not None:
                    waiting += [(line, inner) for inner in reversed(taken)]
                    continue
                for text in _given(statement, name, before, watch):
                    if text not in ("None", "", "''"):
                        answer = Typed(cell, line, text, _literal(text))
        return answer

    @functools.cached_property
    def _functions(self) -> dict[str, Function]:
        found: dict[str, Function] = {}
        for text in self._texts:
            for _, statement in self._parse(text):
                match statement:
                    case ast.FunctionDef(name):
                        found[name] = statement
                    case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                        found[name] = function
        return found

    def _stray_lines(self, own: Sequence[int], released: str) -> Iterator[Typed]:
        """Lines of an answer cell that name a number but assign to no question."""
        for cell in own:
            for number, line in enumerate(self._texts[cell].split("\n"), 1):
                code = line.partition("#")[0].strip()
                assigned = re.match(r"(\w+)\s*=(?!=)", code)
                is_known = assigned and assigned[1] in self._known
                is_released = line.strip() in released.split("\n")
                if re.search(r"\b\d+\b", code) and not is_known and not is_released:
                    yield Typed(cell, number, code, code)


def _branch(statement: ast.stmt | str, name: str, value: Any) -> list[ast.stmt] | None:
    is_known = isinstance(value, list | tuple | set | int)
    values = {name: value} if is_known else {}
    return None if isinstance(statement, str) else branch_taken(statement, values)


def _given(statement: ast.stmt | str, name: str, before: Any, watch: Watch) -> list[str]:
    """The text of each value that it gives the name, or its own text if that is not plain."""
    if isinstance(statement, str):
        found = re.match(rf"\s*{re.escape(name)}\s*=(?!=)([^#\n]*)", statement)
        return [found[1].strip()] if found else []
    if whole := _extended(statement, name, before):
        return [whole]
    pairs = _assignments(statement)
    if values := [value for target, value in pairs if target == name]:
        if _text(values[-1]) != "None":
            # No other name can change a number, a string or a tuple.
            is_fixed = isinstance(values[-1], ast.Constant | ast.Tuple)
            watch.depths = {n: 0 for n, value in pairs if value is values[-1] and not is_fixed}
        return list(map(_text, values))
    try:
        is_changed = watch.is_changed_by(statement)
    except RecursionError:
        is_changed = any(getattr(node, "id", "") == name for node in ast.walk(statement))
    return [_text(statement)[:_MAX_TEXT]] if is_changed else []


def _assignments(statement: ast.stmt) -> list[tuple[str, ast.expr]]:
    pairs: list[tuple[ast.expr, ast.expr]] = []
    if isinstance(statement, ast.AnnAssign) and statement.value:
        pairs.append((statement.target, statement.value))
    elif isinstance(statement, ast.Assign):
        for target in statement.targets:
            if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
                for pair in zip(target.elts, statement.value.elts, strict=False):
                    if any(isinstance(side, ast.Starred) for side in pair):
                        break
                    pairs.append(pair)
            else:
                pairs.append((target, statement.value))
    return [(target.id, value) for target, value in pairs if isinstance(target, ast.Name)]


def _extended(statement: ast.stmt, name: str, before: Any) -> str:
    """The whole list, where the statement adds plain numbers to it."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "append" | "add"), [one])):
            added: ast.expr = ast.List([one], ast.Load())
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "extend" | "update"), [added])):
            pass
        case ast.AugAssign(ast.Name(owner), ast.Add(), added):
            pass
        case ast.Assign([ast.Name(owner)], ast.BinOp(ast.Name(left), ast.Add(), added)):
            owner = owner if left == owner else ""
        case _:
            return ""
    if owner != name or not isinstance(before, list | set):
        return ""
    more = _literal(_text(added))
    is_plain = isinstance(more, list | tuple | set) and all(type(one) is int for one in more)
    return repr([*before, *more]) if is_plain else ""


def _text(node: ast.AST) -> str:
    try:
        return ast.unparse(_as_meant(node) if isinstance(node, ast.expr) else node)
    except (RecursionError, ValueError):
        return "..."


def _as_meant(node: ast.expr) -> ast.expr:
    """`np.array([1, 3])` and `1 and 3` both name two options."""
    if isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords:
        is_wrapper = getattr(node.func, "id", getattr(node.func, "attr", "")) in _WRAPPERS
        rounds = ast.unparse(node.func) == "int" and not isinstance(node.args[0], ast.Constant)
        return node.args[0] if is_wrapper and not rounds else node
    inner = node.elts[0] if isinstance(node, ast.List) and len(node.elts) == 1 else node
    if isinstance(inner, ast.BoolOp) and isinstance(inner.op, ast.And):
        return ast.List(inner.values)
    return node


def _literal(text: str) -> Any:
    try:
        value = ast.literal_eval(text if len(text) <= _MAX_TEXT else "?")
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text[:_MAX_TEXT] + ("…" if len(text) > _MAX_TEXT else "")
    parts = list(value) if isinstance(value, list | tuple | set) else [value]
    return value if all(isinstance(part, int | float | str) for part in parts) else text


def _options(value: Any) -> Any:
    try:
        return read_answer(value, MOST_OPTIONS)
    except ValueError:
        return value
