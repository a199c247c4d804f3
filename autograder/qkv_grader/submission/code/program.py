"""Choosing the statements to run, and their order."""

import builtins
import re

from qkv_grader.course.source import text_of
from qkv_grader.submission.cells.document import SubmittedCell
from qkv_grader.submission.cells.draft import Draft
from qkv_grader.submission.cells.template import Role, Slot
from qkv_grader.submission.code.definitions import Definition, check_of
from qkv_grader.submission.code.statements import Statement, code_of
from qkv_grader.submission.model import CodeCell

Step = tuple[SubmittedCell, str]

_WRITTEN_MODULE = re.compile(r"\s*%%(?:write)?file +(?:-a +)?(?:\./)?(\w+)\.py *(?=\n)")
_AS_MODULE = (
    "exec({code!r}, __import__('sys').modules.setdefault("
    "{name!r}, __import__('types').ModuleType({name!r})).__dict__)"
)


def plan(draft: Draft, definitions: dict[str, Definition]) -> list[Step]:
    """Each cell with the code to run for it. A cell may come up more than once."""
    pasted = _pasted_demonstrations(draft)
    relied_on = _relied_on(draft, pasted)
    left_out = _hiding_stubs(draft, definitions) | (set(pasted) - relied_on)
    uses_demonstrations = relied_on - {statement for _, statement in draft.own_statements()}
    steps: list[Step] = []
    late: list[Step] = []
    again: list[Step] = []
    undefined = {name for name, one in definitions.items() if isinstance(one.part, Statement)}
    redefined = {name: one.again.cell for name, one in definitions.items() if one.again}
    for cell in (cell for cell in draft.cells if cell.kind == "code"):
        slot = draft.slots[cell] if draft.is_locked(cell) else None
        if slot and slot.role is Role.SKIPPED:
            if uses_demonstrations:
                steps.append((cell, code_of([s for s in slot.statements if s in relied_on])))
            continue
        statements = slot.statements if slot else draft.code(cell).statements
        statements = [statement for statement in statements if statement not in left_out]
        is_test = slot is not None and slot.role is Role.OWN_TEST
        step = (cell, text_of(slot.source) if slot and is_test else code_of(statements))
        if slot:
            # Tests may share variables, so those after a late one wait as well.
            if _needs_any(draft, slot, undefined) or (late and is_test):
                late.append(step)
                if is_test:
                    continue
            elif _needs_any(draft, slot, set(redefined)) or (again and is_test):
                again.append(step)
            if slot is draft.template.setup and steps:
                steps.insert(0, step)
        steps.append(step)
        undefined -= {name for name in undefined if definitions[name].cell is cell}
        redefined = {name: last for name, last in redefined.items() if last is not cell}
    steps += again + late
    return _written_modules(draft) + [(cell, code) for cell, code in steps if code.strip()]


def code_cells(draft: Draft, steps: list[Step]) -> list[CodeCell]:
    index = {cell: position for position, cell in enumerate(draft.cells)}
    tests = {cell: slot.name for cell, slot in draft.slots.items() if slot.role is Role.OWN_TEST}
    own = {
        index[cell]: n
        for n, (cell, _) in enumerate(steps)
        if not draft.is_locked(cell) and cell in index
    }
    settled: dict[int, list[str]] = {}
    for slot in (slot for slot in draft.template.slots if slot.role is Role.EXERCISE):
        for cell in filter(None, (*draft.cells_of(slot), check_of(draft, slot.name))):
            if above := [position for position in own if position <= index[cell]]:
                settled.setdefault(own[max(above)], []).append(slot.name)
    return [
        CodeCell(code, index.get(cell), tests.get(cell), tuple(settled.get(number, ())))
        for number, (cell, code) in enumerate(steps)
    ]


def _written_modules(draft: Draft) -> list[Step]:
    """Modules that the notebook saves with `%%writefile`, and then imports."""
    steps = []
    for cell in draft.own_code():
        if magic := _WRITTEN_MODULE.match(cell.text):
            imported = re.compile(rf"(?m)^\s*(from|import) (.*, *)?{magic[1]}\b")
            if any(imported.search(other.text) for other in draft.own_code()):
                steps.append(
                    (cell, _AS_MODULE.format(code=cell.text[magic.end() :], name=magic[1]))
                )
    return steps


def _needs_any(draft: Draft, slot: Slot, names: set[str]) -> bool:
    """Whether an instructor's cell uses one of these answers, which belong above it."""
    above = {name for name in names if draft.template.wanted[name].position < slot.position}
    return bool(above and above & slot.reads)


def _hiding_stubs(draft: Draft, definitions: dict[str, Definition]) -> set[Statement]:
    template, stubs, bound = draft.template, set(), set(definitions)
    for _, statement in draft.own_statements():
        if not template.is_stub(statement):
            bound |= statement.binds
        elif statement.defines & bound & template.wanted.keys():
            stubs.add(statement)
    return stubs


def _pasted_demonstrations(draft: Draft) -> list[Statement]:
    """Our demonstrations and checks, where they stand in a script or in the student's cells."""
    template, pasted = draft.template, []
    for cell, statement in draft.own_statements():
        slot = draft.slots.get(cell)
        if statement.defines & template.wanted.keys() or (slot and slot.name in statement.binds):
            continue
        if statement.is_kit_call or statement.key in template.skipped_keys:
            pasted.append(statement)
    return pasted


def _relied_on(draft: Draft, pasted: list[Statement]) -> set[Statement]:
    """The statements that answers and own tests depend on, those of demonstrations included."""
    template, skipped = draft.template, set(pasted)
    waiting = [name for slot in template.slots if slot.role is Role.OWN_TEST for name in slot.reads]
    waiting += template.wanted
    sources: dict[str, list[Statement]] = {name: [] for name in (*vars(builtins), *template.wanted)}
    for slot in template.slots:
        for statement in slot.statements if slot.role is Role.SUPPORT else ():
            sources |= {name: [] for name in statement.binds}
    for cell, statement in draft.own_statements():
        if cell in draft.slots and draft.slots[cell].role is Role.OWN_ANSWER:
            waiting += statement.reads
        for name in statement.binds:
            if statement not in skipped or name not in template.wanted:
                sources.setdefault(name, []).append(statement)
    relied_on, seen = set[Statement](), set[str]()
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            for statement in sources[name] if name in sources else template.demonstrating(name):
                relied_on.add(statement)
                waiting += statement.reads
    return relied_on
