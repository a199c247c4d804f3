"""The visible checks that a notebook calls."""

import contextlib
import os
import sys
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from qkv.checking.drawing import ID_NAME, how_to_give_id, read_id
from qkv.checking.examples import assignment_of, forms_of, frozen_assignments, read_exercise
from qkv.checking.live_answers import as_typed, with_typed_numbers
from qkv.checking.quiz_answers import Form, read_answer
from qkv.checking.stopping import stopping_briefly
from qkv.diagnosis import feedback
from qkv.diagnosis.inquiry import Inquiry
from qkv.diagnosis.knowledge import Knowledge
from qkv.diagnosis.lab import Lab, OutOfTime
from qkv.diagnosis.trials import Evidence, broken_rules
from qkv.display.report import Report, show
from qkv.host import workspace_host
from qkv.language import tr
from qkv.results import Item
from qkv.running.calls import run
from qkv.running.reaching import called_during

# `nbgrader validate` cuts off longer lines.
VALIDATE_WIDTH = 80

# What the notebook asked to check, and this kit does not know.
_unknown: set[str] = set()


class NotYet(float):
    """Ends a check that did not pass. `nbgrader validate` reads it as 0, and people see nothing."""

    def _repr_html_(self) -> str:
        return "<span></span>"


def check(name: str) -> NotYet | None:
    """Check the answer `name` of the calling notebook."""
    namespace = sys._getframe(1).f_globals
    with stopping_briefly():
        frozen = assignment_of(name)
        if frozen is None:
            _unknown.add(name)
            _say_kit_lacks(name)
            return None
        if host := workspace_host():
            return _finish(host.check(frozen["assignment"], name, namespace))
        note = tr("These are the public examples. Grading also uses hidden inputs.")
        item = _pointing_back(public_check(name, namespace), namespace, frozen)
        return _finish([item], note)


def check_quiz(assignment: str) -> NotYet | None:
    """Check that each question has a well-formed answer. Only a workspace says which are right."""
    namespace = sys._getframe(1).f_globals
    if host := workspace_host():
        with stopping_briefly():
            return _finish(host.check(assignment, "quiz", namespace))
    if assignment not in frozen_assignments():
        _say_kit_lacks(assignment)
        return None
    note = tr("This checks the form of your answers only, not whether they are right.")
    return _finish(answer_forms(assignment, namespace), note)


def answer_forms(assignment: str, namespace: dict[str, Any]) -> list[Item]:
    forms = forms_of(assignment)
    answers = with_typed_numbers((name for name in forms if not forms[name].options), namespace)
    items = [_well_formed(name, answers.get(name), form) for name, form in forms.items()]
    return [*items, *missing_id(forms.values(), namespace)]


def _say_kit_lacks(name: str) -> None:
    print(tr("`{name}` has no visible check in this kit.").format(name=name))
    if len(lessons := list(frozen_assignments())) == 1:
        print(tr("It is the kit of {lesson}.").format(lesson=lessons[0]), how_to_change_kit())


def how_to_change_kit() -> str:
    return tr(
        "If this notebook starts with a folded cell, run it and then the cell below it. If not, "
        "put this lesson's own `qkv-kit.zip` beside the notebook, and restart the kernel."
    )


def missing_id(forms: Iterable[Form], namespace: dict[str, Any]) -> list[Item]:
    if not any(form.is_drawn for form in forms) or read_id(as_typed(ID_NAME, namespace)):
        return []
    return [Item(ID_NAME, "unattempted", 0, 0, message=how_to_give_id())]


def ready(*names: str) -> bool:
    """Whether these answers pass their public examples. If not, say which are left."""
    namespace = sys._getframe(1).f_globals
    # Other names that the kit lacks are the instructor's own exercises, which have no check.
    if unknown := [name for name in names if name in _unknown]:
        _say_kit_lacks(unknown[0])
        return False
    with stopping_briefly():
        left = [name for name in names if _verdict(name, namespace, False).status != "passed"]
    if left:
        listed = ", ".join(f"`{name}`" for name in left)
        print(tr("Finish {names} first, then run this cell again.").format(names=listed))
    return not left


def public_check(name: str, namespace: dict[str, Any]) -> Item:
    """An answer against the frozen examples. It carries no marks."""
    return _verdict(name, namespace).as_item(name)


def _pointing_back(item: Item, namespace: dict[str, Any], frozen: dict[str, Any]) -> Item:
    """With no solution to put in its place, an earlier answer's fault looks like this one's."""
    if item.status in ("passed", "unattempted"):
        return item
    names, examples = list(frozen["exercises"]), read_exercise(frozen, item.id).examples
    called = called_during(lambda: [run(namespace[item.id], e.case) for e in examples], namespace)
    text = tr(
        "This calls your `{name}`, which does not pass its check. The fault may be there, so "
        "get that one to pass first."
    )
    notes = [
        text.format(name=name)
        for name in names[: names.index(item.id)]
        if name in called and _verdict(name, namespace, False).status in ("failed", "error")
    ]
    return replace(item, message="\n\n".join([*notes, item.message]))


def _verdict(name: str, namespace: dict[str, Any], inquire: bool = True) -> feedback.Verdict:
    answer = namespace.get(name)
    if not callable(answer):
        return feedback.undefined(name)
    frozen = assignment_of(name)
    if frozen is None:
        return feedback.Verdict("passed")
    return try_examples(name, answer, frozen, inquire)


def try_examples(
    name: str, answer: Callable[..., Any], frozen: dict[str, Any], inquire: bool = True
) -> feedback.Verdict:
    exercise = read_exercise(frozen, name)
    trials = [each.trial(run(answer, each.case, exercise.shortcuts)) for each in exercise.examples]
    if verdict := feedback.unfinished(name, trials, list(frozen["exercises"])):
        return verdict
    if verdict := feedback.lacks_a_module(trials):
        return verdict
    rules = list(dict.fromkeys(trial.rule for trial in trials))
    broken = broken_rules(trials)
    evidence = Evidence(name, exercise.parameters, trials, (), broken, exercise.causes, rules)
    verdict = feedback.judge(evidence, lambda: exercise.suspects, feedback.locate_here)
    if verdict.evidence and inquire:
        knowledge = Knowledge(exercise.suspects, exercise.known_steps.__getitem__)
        lab = Lab.here(answer)
        with contextlib.suppress(OutOfTime, RecursionError), lab.for_a_while():
            return feedback.conclude(Inquiry(evidence, knowledge, lab), feedback.locate_here)
    return verdict


def _well_formed(name: str, value: Any, form: Form) -> Item:
    try:
        chosen = read_answer(value, form.options) if form.options else None
        typed = None if form.options else form.numbers(value)
    except ValueError:
        return Item(name, "error", 0, 0, message=form.advice(name))
    return Item(
        name, "passed" if chosen or typed else "unattempted", 0, 0, chosen=chosen, typed=typed
    )


def _finish(items: list[Item], note: str = "") -> NotYet | None:
    show(Report(items, note))
    left = [item for item in items if item.status != "passed"]
    if left and os.environ.get("NBGRADER_VALIDATING"):
        # It shows a failed cell's stderr, and without one speaks of partial credit.
        for line in repr(Report(left)).split("\n"):
            indent = line[: len(line) - len(line.lstrip())]
            print(textwrap.fill(line, VALIDATE_WIDTH, subsequent_indent=indent), file=sys.stderr)
    return NotYet(0) if left else None
