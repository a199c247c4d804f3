"""An answer's form: what is left of it when all that a copy can change for free is taken away."""

import ast
import functools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from qkv.names import Names
from qkv_grader.similar.flow import Flow, TooLarge, Value
from qkv_grader.submission.code.syntax import read_code

# An operation, and the kind of each of its inputs.
Step = tuple[str, ...]

# They hold an answer together, and are no choice of its writer.
_GLUE = {"def", "class", "return", "do", "fill", "carried", "each", "loop"}
_GLUE |= {"Tuple", "List", "Slice", "FormattedValue"}


@dataclass(frozen=True)
class Form:
    digest: bytes
    # One that is repeated, as for each of Q, K and V, counts once.
    steps: frozenset[Step]
    # The global names that it uses, its own included.
    names: tuple[str, ...] = field(default=(), compare=False)

    @property
    def size(self) -> int:
        """The number of its steps' inputs."""
        return sum(len(step) - 1 for step in self.steps)


@functools.lru_cache(maxsize=256)
def definitions_in(code: str) -> dict[str, ast.stmt]:
    """The last statement to bind each name, of those that Python can read."""
    nodes = (node for statement in read_code(code).statements for node in statement.nodes)
    return {name: node for node in nodes for name in Names(node).binds}


def form_of(name: str, definitions: Mapping[str, ast.stmt], others: Collection[str]) -> Form | None:
    """Of the definition `name` with its helpers, but without the exercises `others`."""
    if name not in definitions:
        return None
    flow = Flow(definitions, set(others) - {name})
    try:
        result = flow.global_value(name)
    except (TooLarge, RecursionError):
        return None
    reached, waiting, turns = set[Value](), [result], []
    while waiting:
        if (value := waiting.pop()) not in reached:
            reached.add(value)
            waiting += value.inputs
            if value in flow.next_turn:
                waiting.append(flow.next_turn[value])
                turns.append(flow.next_turn[value].digest)
    digest = b"".join([result.digest, *sorted(turns)])
    return Form(digest, _steps(reached), tuple(flow.globals_used))


def steps_in(code: str, definitions: Mapping[str, ast.stmt]) -> frozenset[Step]:
    """All of them, whether or not a result depends on them."""
    flow = Flow(definitions)
    for statement in read_code(code).statements:
        nodes = [ast.Return(n.value) if isinstance(n, ast.Expr) else n for n in statement.nodes]
        flow.run(nodes, {})
    return _steps(flow.made)


def operation_of(step: Step) -> str:
    """`sum`, for both `np.sum(x)` and `x.sum(axis=0)`."""
    return step[0].partition("(")[0].rpartition(".")[2]


def _steps(values: Iterable[Value]) -> frozenset[Step]:
    operations = (value for value in values if value.inputs and value.label not in _GLUE)
    return frozenset((one.label, *(part.kind for part in one.inputs)) for one in operations)
