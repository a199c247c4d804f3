"""Running an answer with the value of each expression noted, and with some of them changed."""

import __future__

import ast
import contextlib
import functools
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from types import CodeType, FrameType
from typing import Any

import numpy as np

from qkv.running.own_code import OwnCode, Start, own_functions, source_here
from qkv.running.values import live, plain

HOOK = "__qkv_value__"
# In a rewrite's text, the node of that site.
REFERENCE = re.compile(r"_(\d+)_")
MAX_VISITS = 4
MAX_BYTES = 400_000
MAX_EVALUATIONS = 200_000
NOTED = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.Attribute, ast.Name)
# Fields in which a call of the hook is not valid, or would change the meaning.
LEFT_ALONE = {"annotation", "returns", "decorator_list", "pattern", "defaults", "kw_defaults"}

# A site, and the code that takes its place.
Rewrite = tuple[int, str]
# By site and visit: the value to give, and whether to get there by multiplying the answer's own.
Replacements = Mapping[tuple[int, int], tuple[np.ndarray, bool]]


class EndlessLoop(BaseException):
    """A change has kept a loop from ending. No `except` of the answer's should hide that."""


class Tracer:
    def __init__(self, code: OwnCode, replaced: Replacements, notes: bool) -> None:
        # Each value's site, which visit to the site it was, its line in the answer's cell, itself.
        self.noted: list[tuple[int, int, int, Any]] = []
        self._code, self._replaced = code, replaced
        self._visits: Counter[int] = Counter()
        self._room, self._evaluations = MAX_BYTES * notes, 0

    def __call__(self, site: int, value: Any) -> Any:
        self._evaluations += 1
        if self._evaluations > MAX_EVALUATIONS:
            raise EndlessLoop
        visit = self._visits[site]
        self._visits[site] += 1
        if visit < MAX_VISITS and self._room > 0 and (size := _size_of(value)) is not None:
            self._room -= min(size, MAX_BYTES // 10) + 100
            if size < MAX_BYTES // 10:
                with contextlib.suppress(Exception):
                    self.noted.append((site, visit, self._line(site), plain(value)))
        other = self._replaced.get((site, visit))
        return _in_place_of(value, *other) if other else value

    def _line(self, site: int) -> int:
        if self._code.is_in_answers_cell(site):
            return self._code.nodes[site].lineno
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename != self._code.starts[0][0]:
            frame = frame.f_back
        return frame.f_lineno if frame else 0


@contextlib.contextmanager
def traced(
    answer: Any,
    starts: Sequence[Start],
    rewrites: Sequence[Rewrite],
    replaced: Replacements,
    notes: bool,
) -> Iterator[Tracer]:
    """The functions themselves are changed for the while, which reaches every holder of them."""
    code = _code_of(tuple(starts), tuple(source_here(filename) for filename, _ in starts))
    tracer = Tracer(code, replaced, notes)
    compiled: dict[tuple[str, str, int], CodeType] = {}
    for definition in code.definitions:
        inside = tuple(one for one in rewrites if code.definition_of(one[0]) is definition)
        compiled |= _compiled(code, definition, inside, notes or bool(replaced))
    with contextlib.ExitStack() as stack:
        for function in own_functions(answer):
            before = function.__code__
            after = compiled.get(_key(before))
            if after and after.co_freevars == before.co_freevars:
                function.__globals__[HOOK], function.__code__ = tracer, after
                stack.callback(function.__globals__.pop, HOOK, None)
                stack.callback(setattr, function, "__code__", before)
        yield tracer


@functools.lru_cache(maxsize=8)
def _code_of(starts: tuple[Start, ...], sources: tuple[str, ...]) -> OwnCode:
    by_file = {filename: text for (filename, _), text in zip(starts, sources, strict=True)}
    return OwnCode(starts, by_file.__getitem__)


@functools.lru_cache(maxsize=64)
def _compiled(
    code: OwnCode, definition: ast.stmt, rewrites: tuple[Rewrite, ...], is_watched: bool
) -> dict[tuple[str, str, int], CodeType]:
    module = ast.Module([_Rebuilder(code, dict(rewrites), is_watched).node(definition)], [])
    flags = __future__.annotations.compiler_flag
    pending = [compile(module, code.definitions[definition], "exec", flags, dont_inherit=True)]
    for one in pending:
        pending += [part for part in one.co_consts if isinstance(part, CodeType)]
    return {_key(one): one for one in pending}


def _key(code: CodeType) -> tuple[str, str, int]:
    return code.co_filename, code.co_qualname, code.co_firstlineno


class _Rebuilder:
    """Copies a tree, with the rewrites made and the hook round each expression."""

    def __init__(self, code: OwnCode, rewrites: dict[int, str], is_watched: bool) -> None:
        self._code, self._rewrites = code, rewrites
        # With no value wanted and no loop to stop, the rest of the tree is shared as it is.
        loops = any(isinstance(node, ast.While) for node in code.nodes)
        changed = [code.nodes[site] for site in rewrites]
        self._only: set[ast.AST] | None = None
        if not is_watched and not loops:
            self._only = {one for node in changed for one in (node, *code.around(node))}

    def node(self, node: Any, is_callee: bool = False) -> Any:
        if isinstance(node, list):
            return [one for part in node for one in self._with_follow_up(part)]
        if not isinstance(node, ast.AST) or not node._fields or isinstance(node, ast.JoinedStr):
            return node
        if self._only is not None and node not in self._only:
            return node
        site = self._code.sites.get(node, -1)
        if site in self._rewrites:
            return self._noted(site, self._from_text(self._rewrites[site], node), node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_dropped = isinstance(self._code.parents.get(node), ast.Expr)
        if isinstance(node, NOTED) and is_read and not (is_callee or is_dropped):
            return self._noted(site, self._copy(node), node)
        return self._copy(node)

    def _with_follow_up(self, node: Any) -> list[Any]:
        """`x /= 2` is no expression, so its value is noted after it."""
        built = [self.node(node)]
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            name, site = node.target.id, self._code.sites[node]
            built.append(_located(ast.parse(f"{name} = {HOOK}({site}, {name})").body[0], node))
        return built

    def _copy(self, node: ast.AST) -> ast.AST:
        fields = {
            name: value if name in LEFT_ALONE else self.node(value, name == "func")
            for name, value in ast.iter_fields(node)
        }
        return ast.copy_location(type(node)(**fields), node)

    def _noted(self, site: int, built: Any, original: ast.AST) -> Any:
        if isinstance(built, ast.stmt):
            return built
        parts = [ast.Name(HOOK, ast.Load()), ast.Constant(site)]
        hook, number = (ast.copy_location(part, original) for part in parts)
        return ast.copy_location(ast.Call(hook, [number, built], []), original)

    def _from_text(self, text: str, original: ast.AST) -> Any:
        def referred(site: int) -> Any:
            other = self._code.nodes[site]
            return self._copy(other) if other is original else self.node(other)

        class Filling(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> Any:
                return referred(int(found[1])) if (found := REFERENCE.fullmatch(node.id)) else node

            def visit_Expr(self, node: ast.Expr) -> Any:
                filled = self.visit(node.value)
                return (
                    filled
                    if isinstance(filled, ast.stmt)
                    else ast.copy_location(ast.Expr(filled), node)
                )

        statement = _located(ast.parse(text).body[0], original)
        return Filling().visit(statement if isinstance(original, ast.stmt) else statement.value)


def _located(tree: Any, original: ast.AST) -> Any:
    for node in ast.walk(tree):
        ast.copy_location(node, original)
    return tree


def _size_of(value: Any) -> int | None:
    """In bytes. None for what is neither an array, a tensor nor a float."""
    if isinstance(value, np.ndarray | np.generic):
        return value.nbytes
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return value.numel() * value.element_size()
    return 8 if isinstance(value, float) else None


def _in_place_of(value: Any, other: np.ndarray, by_factor: bool) -> Any:
    shape = tuple(getattr(value, "shape", ()))
    other = other.reshape(shape) if is_folded(shape, other.shape) else other
    if by_factor and shape == other.shape:
        with np.errstate(all="ignore"):
            factors = np.asarray(other) / np.asarray(plain(value))
        # Entries that the answer has masked by now are far off, and stay masked.
        usual = np.sort(factors[(np.abs(factors) > 1e-3) & (np.abs(factors) < 1e3)])
        return value * float(usual[usual.size // 2]) if usual.size else value
    return live(other)


def is_folded(shape: tuple[int, ...], usual: tuple[int, ...]) -> bool:
    """Whether only the batch axes differ, as where the heads are folded into the batch."""
    return len(shape) > 2 and shape[-2:] == usual[-2:] and math.prod(shape) == math.prod(usual)
