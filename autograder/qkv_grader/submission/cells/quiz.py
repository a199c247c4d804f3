"""Reading quiz answers from the text of cells. Nothing is run."""

import ast
import functools
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qkv.language import tr
from qkv.names import binds
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft, place
from qkv_grader.submission.cells.template import Role, Slot
from qkv_grader.submission.code.syntax import Code, read_code

Parser = Callable[[SubmittedCell], Code]

_LOOKALIKES = str.maketrans("“”‘’「」【】", "\"\"''[][]")
_ONLY_NUMBERS = re.compile(r"[\[(\"']*\d[\d\s,、.\"')\]]*")
_MAX_TEXT = 200
# The methods of a list or a set that change which options it holds.
_CHANGING_METHODS = {*dir(list), *dir(set)} - {*dir(tuple), *dir(frozenset), "sort", "reverse"}
_WRAPPERS = {"array", "asarray", "tensor", "list", "tuple", "set", "sorted", "int"}


@dataclass(frozen=True)
class Answer:
    cell: SubmittedCell
    line: int
    text: str
    value: Any


def assigns(text: str, name: str) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*{re.escape(name)}[ \t]*=", _plain(text)))


def read_answers(draft: Draft) -> dict[Slot, Answer]:
    texts = {cell: _plain(cell.text) for cell in draft.own_code()}
    parse = functools.cache(
        lambda cell: draft.code(cell) if texts[cell] == cell.text else read_code(texts[cell])
    )
    answers = {}
    for slot in draft.template.slots:
        if slot.role is Role.QUESTION and (answer := _answer(draft, slot, texts, parse)):
            answers[slot] = answer
    return answers


def _answer(
    draft: Draft, slot: Slot, texts: dict[SubmittedCell, str], parse: Parser
) -> Answer | None:
    own = {cell: text for cell, text in texts.items() if draft.slots.get(cell) is slot}
    if answer := _last_assignment(slot.name, own, parse):
        last = _last_assignment(slot.name, texts, parse)
        if last and last.value != answer.value:
            ours = tr("{name} has another answer at {place}. The one in its own cell counts.")
            theirs = tr("You answered {name} twice. The answer in its own cell counts.")
            names = {"name": slot.name, "place": place(last.cell, last.line)}
            draft.note(Flag("two-answers", ours.format(**names), theirs.format(**names)))
        return answer
    stray = _stray_lines(draft, slot, own)
    if len(stray) == 1 and _ONLY_NUMBERS.fullmatch(stray[0].text):
        draft.note(tr("The answer to {name} was typed without its name.").format(name=slot.name))
        return stray[0]
    if answer := _last_assignment(slot.name, texts, parse):
        message = tr("The answer {name} was taken from {place}, outside its own cell.")
        draft.note_layout(message.format(name=slot.name, place=place(answer.cell, answer.line)))
        return answer
    # Whoever tried to answer should be told how, rather than that they did not.
    text = " / ".join(line.text for line in stray)[:_MAX_TEXT]
    return Answer(stray[0].cell, stray[0].line, text, text) if stray else None


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def _last_assignment(name: str, texts: dict[SubmittedCell, str], parse: Parser) -> Answer | None:
    """None, as released, is no answer and hides none."""
    for cell in reversed(texts):
        if name not in texts[cell]:
            continue
        code = parse(cell)
        typed = [
            (s.start, text)
            for s in code.statements
            if name in s.text
            for node in s.nodes
            for text in _assigned(node, name)
        ]
        for fault in code.faults:
            if found := re.match(rf"\s*{re.escape(name)}\s*=(?!=)([^#\n]*)", fault.text):
                typed.append((fault.start, found[1].strip()))
        answer = None
        for start, text in sorted(typed, key=lambda pair: pair[0]):
            if text not in ("None", ""):
                text = _extended(name, answer.value if answer else None, text)
                answer = Answer(cell, start + 1, text, _literal(text))
        if answer:
            return answer
    return None


def _extended(name: str, before: Any, text: str) -> str:
    """The whole list, where `text` adds to one."""
    adding = re.match(rf"{re.escape(name)}(\.append|\.add|\.extend|\.update| \+=? )(.*)", text)
    if not adding or not isinstance(before, list | set):
        return text
    added = _literal(adding[2])
    more = [added] if adding[1] in (".append", ".add") else added
    is_plain = isinstance(more, list | tuple | set) and all(type(one) is int for one in more)
    return repr([*before, *more]) if is_plain else text


def _assigned(node: ast.stmt, name: str) -> list[str]:
    """The text of each value that it gives the name, or its own text if it computes one."""
    pairs: list[tuple[ast.expr, ast.expr]] = []
    if isinstance(node, ast.AnnAssign) and node.value:
        pairs.append((node.target, node.value))
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                pairs += zip(target.elts, node.value.elts, strict=False)
            else:
                pairs.append((target, node.value))
    if texts := [_text(value) for target, value in pairs if getattr(target, "id", "") == name]:
        return texts
    is_changed = name in binds(node) or any(
        isinstance(part, ast.Attribute)
        and getattr(part.value, "id", "") == name
        and part.attr in _CHANGING_METHODS
        for part in ast.walk(node)
    )
    return [_text(node)[:_MAX_TEXT]] if is_changed else []


def _text(node: ast.AST) -> str:
    try:
        return ast.unparse(_as_meant(node) if isinstance(node, ast.expr) else node)
    except (RecursionError, ValueError):
        return "..."


def _as_meant(node: ast.expr) -> ast.expr:
    """`np.array([1, 3])` and `1 and 3` both name two options."""
    if isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords:
        is_wrapper = getattr(node.func, "id", getattr(node.func, "attr", "")) in _WRAPPERS
        return node.args[0] if is_wrapper else node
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


def _stray_lines(draft: Draft, slot: Slot, texts: dict[SubmittedCell, str]) -> list[Answer]:
    """Lines of an answer cell that name a number but assign to no question."""
    found = []
    for cell, text in texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            code = line.partition("#")[0].strip()
            assigned = re.match(r"(\w+)\s*=(?!=)", code)
            is_known = assigned and assigned[1] in draft.template.by_name
            if (
                re.search(r"\b\d\b", code)
                and not is_known
                and line.strip() not in slot.text.split("\n")
            ):
                found.append(Answer(cell, number, code, code))
    return found
