"""Code as the operations that its results depend on, found without running it.

Each variable stands for whatever was last assigned to it. So names, comments, layout, the order of
independent statements, intermediate variables and statements that feed nothing all drop out.
"""

import ast
import builtins
import hashlib
from collections.abc import Iterable, Mapping, Sequence

from qkv.names import Names, root_name

# Under these keys, a scope has what its function does beside assigning, and that it has returned.
_EFFECTS, _ENDED = "<effects>", "<ended>"
_CONTAINERS = ("List", "Dict", "Set", "ListComp", "DictComp", "list()", "dict()")
# What an operation calls an input that is no operation.
_PLAIN = "value"
# No answer comes near this, but a file may be huge.
_MOST_VALUES = 20_000


class TooLarge(Exception):
    pass


class Value:
    """An operation on other values, or with no `inputs`, a constant, an argument or a name."""

    __slots__ = ("digest", "inputs", "kind", "label")

    def __init__(self, label: str, inputs: Sequence["Value"] = (), kind: str = "") -> None:
        self.label, self.inputs, self.kind = label, inputs, kind or label
        content = label.encode("utf-8", "replace") + b"\0" + b"".join(v.digest for v in inputs)
        self.digest: bytes = hashlib.blake2b(content, digest_size=12).digest()


Scope = dict[str, Value]


class Flow:
    """`definitions` has the top-level statement that binds each global name.

    The names in `opaque`, the other exercises, stand for themselves whatever their code is.
    """

    def __init__(self, definitions: Mapping[str, ast.stmt], opaque: Iterable[str] = ()) -> None:
        self._definitions, self._opaque = definitions, set(opaque)
        self._globals: Scope = {}
        self._attributes: dict[str, str] = {}
        self._depth = 0
        self.made: list[Value] = []
        # For a variable as a loop finds it, what one turn of the loop makes of it.
        self.next_turn: dict[Value, Value] = {}

    @property
    def globals_used(self) -> list[str]:
        return list(self._globals)

    def global_value(self, name: str) -> Value:
        if name in self._opaque or name not in self._definitions:
            is_known = name in self._opaque or hasattr(builtins, name)
            return Value(name, kind=name if is_known else _PLAIN)
        if name not in self._globals:
            # What the definition finds if it mentions itself.
            self._globals[name] = Value("itself", kind=_PLAIN)
            scope: Scope = {}
            depth, self._depth = self._depth, 0
            self.run([self._definitions[name]], scope)
            self._depth = depth
            self._globals[name] = scope.get(name, self._globals[name])
        return self._globals[name]

    def run(self, statements: Sequence[ast.stmt], scope: Scope) -> None:
        for statement in statements:
            if _ENDED not in scope:
                self._statement(statement, scope)

    def _statement(self, node: ast.stmt, scope: Scope) -> None:
        match node:
            case ast.Assign(targets, assigned):
                value = self._value(assigned, scope)
                for target in targets:
                    self._assign(target, value, scope)
            case ast.AnnAssign(target, _, ast.expr() as assigned):
                self._assign(target, self._value(assigned, scope), scope)
            case ast.AugAssign(target, operator, operand):
                self._assign(
                    target, self._value(ast.BinOp(target, operator, operand), scope), scope
                )
            case ast.Return(result):
                self._effect("return", scope, self._value(result or ast.Constant(None), scope))
                scope[_ENDED] = scope[_EFFECTS]
            case ast.Break() | ast.Continue():
                self._effect(type(node).__name__, scope)
            case ast.Expr(ast.Call() as call):
                self._bare_call(call, scope)
            case ast.If(test, body, orelse):
                self._branches(self._value(test, scope), [body, orelse], scope)
            case ast.Match(subject, cases):
                self._branches(self._value(subject, scope), [one.body for one in cases], scope)
            case ast.For() | ast.While():
                self._loop(node, scope)
            case ast.With(_, body):
                self.run(body, scope)
            case ast.Try(body, _, orelse, finalbody):
                self.run([*body, *orelse, *finalbody], scope)
            case ast.FunctionDef():
                scope[node.name] = self._function(node.args, node.body, scope)
            case ast.ClassDef():
                scope[node.name] = self._class(node, scope)
            case ast.Import(names) | ast.ImportFrom(_, names):
                for alias in names:
                    scope[alias.asname or alias.name.partition(".")[0]] = _imported(node, alias)

    def _assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            scope[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            is_listed = value.label == "Tuple" and len(value.inputs) == len(target.elts)
            for index, part in enumerate(target.elts):
                item = value.inputs[index] if is_listed else self._item(value, index)
                self._assign(part, item, scope)
        elif isinstance(target, ast.Starred):
            self._assign(target.value, self._make("rest", [value]), scope)
        elif name := root_name(target):
            scope[name] = self._make("set", [self._value(target, scope), value])

    def _item(self, value: Value, index: int) -> Value:
        return self._make("Subscript", [value, Value(str(index))])

    def _effect(self, label: str, scope: Scope, *inputs: Value) -> None:
        before = [scope[_EFFECTS]] if _EFFECTS in scope else []
        scope[_EFFECTS] = self._make(label, [*before, *inputs])

    def _bare_call(self, call: ast.Call, scope: Scope) -> None:
        name = root_name(call.func)
        if name in scope and scope[name].kind in _CONTAINERS:
            # Filling a list matters only if the list does.
            scope[name] = self._make("fill", [self._value(call, scope)], scope[name].kind)
        elif name in scope or not (isinstance(call.func, ast.Name) and hasattr(builtins, name)):
            self._effect("do", scope, self._value(call, scope))

    def _branches(self, test: Value, bodies: list[list[ast.stmt]], scope: Scope) -> None:
        ends = [dict(scope) for _ in bodies]
        for body, end in zip(bodies, ends, strict=True):
            self.run(body, end)
        going_on = [end for end in ends if _ENDED not in end]
        for name in dict.fromkeys(name for end in ends for name in end if name != _ENDED):
            reaching = ends if name == _EFFECTS else going_on or ends
            values = [end.get(name, _UNSET) for end in reaching]
            is_same = len({value.digest for value in values}) == 1
            kind = values[0].kind if values[0].kind in _CONTAINERS else ""
            scope[name] = values[0] if is_same else self._make("IfExp", [test, *values], kind)
        if not going_on:
            scope[_ENDED] = test

    def _loop(self, node: ast.For | ast.While, scope: Scope) -> None:
        inside = dict(scope)
        for name in Names(*node.body).binds & scope.keys():
            inside[name] = self._make("carried", [scope[name]], scope[name].kind)
        over = self._value(node.iter if isinstance(node, ast.For) else node.test, inside)
        if isinstance(node, ast.For):
            self._assign(node.target, self._make("each", [over]), inside)
        start = dict(inside)
        self.run(node.body, inside)
        for name, value in inside.items():
            if name != _ENDED and value is not start.get(name):
                if name in start and start[name].label == "carried":
                    self.next_turn[start[name]] = value
                scope[name] = self._make("loop", [over, value], value.kind)

    def _function(self, arguments: ast.arguments, body: list[ast.stmt], outer: Scope) -> Value:
        scope = {name: value for name, value in outer.items() if name != _EFFECTS}
        listed = [*arguments.posonlyargs, *arguments.args, arguments.vararg]
        names = [one.arg for one in (*listed, *arguments.kwonlyargs, arguments.kwarg) if one]
        self._depth += 1
        for index, name in enumerate(names):
            scope[name] = Value(f"argument {self._depth}.{index}", kind=_PLAIN)
        self.run(body, scope)
        self._depth -= 1
        # What it leaves in an argument, such as `self`, is a result only where nothing is returned.
        filled = [scope[name] for name in names if scope[name].inputs and _ENDED not in scope]
        return self._make("def", [scope.get(_EFFECTS, _UNSET), *filled])

    def _class(self, node: ast.ClassDef, outer: Scope) -> Value:
        for part in ast.walk(node):
            if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
                self._attributes.setdefault(part.attr, f"attribute {len(self._attributes)}")
        methods = [one for one in node.body if isinstance(one, ast.FunctionDef)]
        values = [self._function(one.args, one.body, outer) for one in methods]
        return self._make("class", sorted(values, key=lambda value: value.digest))

    def _value(self, node: ast.AST | None, scope: Scope) -> Value:
        match node:
            case None:
                return _UNSET
            case ast.Name(name):
                return scope[name] if name in scope else self.global_value(name)
            case ast.Constant(constant):
                # Looking up one key is the same step as looking up another.
                is_key = isinstance(constant, str) and constant.isidentifier()
                return Value(_spelled(constant), kind="key" if is_key else "")
            case ast.Attribute(owner, name):
                return self._attribute(self._value(owner, scope), name)
            case ast.Call():
                return self._call(node, scope)
            case ast.UnaryOp(ast.USub(), operand):
                value = self._value(operand, scope)
                is_operation = value.inputs or value.kind == _PLAIN
                return self._make("USub", [value]) if is_operation else Value(f"-{value.label}")
            case ast.NamedExpr(target, assigned):
                scope[target.id] = self._value(assigned, scope)
                return scope[target.id]
            case ast.Lambda(arguments, result):
                return self._function(arguments, [ast.Return(result)], scope)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node, dict(scope))
            case ast.Slice(lower, upper, step):
                parts: list[ast.AST | None] = [lower, upper, step]
                return self._make("Slice", [self._value(part, scope) for part in parts])
        children = list(ast.iter_child_nodes(node))
        operators = [type(one).__name__ for one in children if isinstance(one, _OPERATORS)]
        inputs = [self._value(one, scope) for one in children if isinstance(one, ast.expr)]
        return self._make(" ".join(operators) or type(node).__name__, inputs)

    def _attribute(self, owner: Value, name: str) -> Value:
        if owner.label.startswith("import ") and not owner.inputs:
            return Value(f"{owner.label}.{name}")
        return self._make(f".{self._attributes.get(name, name)}", [owner])

    def _call(self, node: ast.Call, scope: Scope) -> Value:
        function = self._value(node.func, scope)
        keywords = sorted(node.keywords, key=lambda keyword: keyword.arg or "")
        given = [self._value(one, scope) for one in (*node.args, *(k.value for k in keywords))]
        named = " ".join(keyword.arg or "**" for keyword in keywords)
        is_method = function.label.startswith(".")
        if not is_method and (function.inputs or function.kind == _PLAIN):
            # The student's own function, whose arguments they may have renamed.
            return self._make("call", [function, *given])
        kind = f"{function.label.rpartition('.')[2]}()"
        return self._make(f"{function.label}({named})", [*function.inputs, *given], kind)

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, scope: Scope
    ) -> Value:
        inputs = []
        for clause in node.generators:
            inputs.append(each := self._make("each", [self._value(clause.iter, scope)]))
            self._assign(clause.target, each, scope)
            inputs += [self._value(test, scope) for test in clause.ifs]
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        inputs += [self._value(result, scope) for result in results]
        return self._make(type(node).__name__, inputs)

    def _make(self, label: str, inputs: Sequence[Value], kind: str = "") -> Value:
        if len(self.made) > _MOST_VALUES:
            raise TooLarge
        self.made.append(value := Value(label, inputs, kind))
        return value


_UNSET = Value("unset")
_OPERATORS = (ast.operator, ast.unaryop, ast.boolop, ast.cmpop)


def _imported(node: ast.stmt, alias: ast.alias) -> Value:
    """The same under any alias."""
    if isinstance(node, ast.ImportFrom):
        return Value(f"import {node.module}.{alias.name}")
    return Value(f"import {alias.name if alias.asname else alias.name.partition('.')[0]}")


def _spelled(constant: object) -> str:
    if isinstance(constant, float) and constant.is_integer():
        constant = int(constant)
    # Python refuses to write a huge integer in decimal.
    return f"{constant:x}" if type(constant) is int else repr(constant)
