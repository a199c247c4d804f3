"""Slips of form: the answer's idea can be graded once its arguments or results are rearranged."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qkv import mistakes
from qkv.diagnosis.compare import difference, has_form, is_numeric
from qkv.diagnosis.trials import Trial, broken_rules
from qkv.mistakes import Mistake
from qkv.running.forms import Form, results_in

LAYOUTS: list[Any] = [0, (0, 1), (1, 0), *itertools.permutations(range(3))]
LAYOUTS += [(a, (b, c)) for a, b, c in itertools.permutations(range(3))]
MAX_SLIPS = 3


@dataclass(frozen=True)
class Slip:
    mistake: Mistake
    # With this slip and the earlier ones put right.
    form: Form


def find_slips(
    trials: Sequence[Trial], form: Form, again: Callable[[Trial, Form], Trial]
) -> Iterator[Slip]:
    """Beyond those that `form` has already put right."""
    for _ in range(MAX_SLIPS):
        if not (slip := _next_slip(trials, form, again)):
            return
        yield slip
        form = slip.form
        trials = [again(trial, form) for trial in trials]


def conformed(got: Any, expected: Any, form: Form) -> Any:
    """`got` in the expected containers and with its axes of length 1, as far as `form` allows."""
    if got is None or not (form.container or form.length_one):
        return got
    if isinstance(expected, dict) and isinstance(got, dict) and got.keys() == expected.keys():
        return {key: conformed(got[key], part, form) for key, part in expected.items()}
    if isinstance(expected, list | tuple):
        is_stack = form.container and isinstance(got, np.ndarray) and got.ndim > 0
        if (is_stack or isinstance(got, list | tuple)) and len(got) == len(expected):
            return tuple(conformed(*pair, form) for pair in zip(got, expected, strict=True))
        return got
    if form.container and isinstance(expected, np.ndarray) and expected.ndim:
        with contextlib.suppress(ValueError):
            if (array := np.array(got)).dtype.kind in "biuf":
                got = array.view(type(expected))
    if form.length_one and is_numeric(got) and is_numeric(expected):
        array = got if isinstance(got, np.ndarray) else np.asarray(got)
        if array.squeeze().shape == np.squeeze(expected).shape:
            kind = type(expected) if np.ndim(expected) and not array.ndim else type(array)
            return array.reshape(np.shape(expected)).view(kind)
    return got


def _next_slip(
    trials: Sequence[Trial], form: Form, again: Callable[[Trial, Form], Trial]
) -> Slip | None:
    refused = (t for t in trials if t.got.error and not t.got.error.line and t.case.kwargs)
    if not form.renamed and (trial := next(refused, None)):
        renamed = replace(form, renamed=True)
        if again(trial, renamed).got.error != trial.got.error:
            return Slip(mistakes.RENAMED_PARAMETER, renamed)
    rule = next(iter(broken_rules(trials)), None)
    wrong = [trial for trial in trials if trial.rule == rule and not trial.right]
    best, top = None, _fitness(wrong)
    for slip in _possible(trials, wrong[0], form) if wrong else ():
        first = again(wrong[0], slip.form)
        if _fitness([first]) <= _fitness(wrong[:1]) and (len(wrong) < 2 or first.got.error):
            continue
        after = [again(trial, slip.form) for trial in wrong]
        fitness = _fitness(after)
        helps = fitness > top and fitness[1] == len(after)
        if helps and all(again(trial, slip.form).right for trial in trials if trial.right):
            best, top = slip, fitness
    return best


def _possible(trials: Sequence[Trial], wrong: Trial, form: Form) -> Iterator[Slip]:
    got, expected = wrong.got.value, wrong.expected.value
    is_direct = not (wrong.case.driver or wrong.case.view)
    if not wrong.got.error and not has_form(got, expected):
        yield Slip(mistakes.WRONG_CONTAINER, replace(form, container=True))
        yield Slip(mistakes.EXTRA_AXIS, replace(form, length_one=True))
    if form.layout is None and (isinstance(got, tuple | list | dict) or not is_direct):
        count = len(results_in(got))
        for layout in LAYOUTS:
            places = results_in(layout)
            if not is_direct or len(places) == len(results_in(expected)):
                mistake = mistakes.SWAPPED_RESULTS
                if places == sorted(places):
                    spare = count > len(places) or layout == 0
                    mistake = mistakes.EXTRA_RESULT if spare else mistakes.NESTED_RESULTS
                yield Slip(mistake, replace(form, layout=layout))
    batched, core = _batched_parameters(trials, form.parameters)
    if batched and not form.batch_axes and wrong.got.error and wrong.rule == trials[0].rule:
        for count in (1, 2):
            batch = replace(form, batch_axes=count, batched=batched, core_axes=core)
            yield Slip(mistakes.NEEDS_BATCH_AXIS, batch)


def _batched_parameters(
    trials: Sequence[Trial], parameters: Sequence[str]
) -> tuple[tuple[str, ...], int]:
    """Those that some example gives more axes than the first example's first argument has."""
    given = [
        {**dict(zip(parameters, trial.case.args, strict=False)), **trial.case.kwargs}
        for trial in trials
        if not trial.case.driver
    ]
    axes = {name: [getattr(one.get(name), "ndim", 0) for one in given] for name in parameters}
    if not given or not parameters or max(axes[parameters[0]]) == axes[parameters[0]][0]:
        return (), 0
    core = axes[parameters[0]][0]
    return tuple(name for name in parameters if max(axes[name]) > core), core


def _fitness(trials: Sequence[Trial]) -> tuple[int, int, int]:
    """How many are right, how many have the right form, and how many of their parts are right."""
    formed = [t for t in trials if not t.got.error and has_form(t.got.value, t.expected.value)]
    right_parts = sum(
        difference(got, expected, trial.case) is None
        for trial in formed
        for got, expected in zip(
            results_in(trial.got.value), results_in(trial.expected.value), strict=False
        )
    )
    return sum(trial.right for trial in trials), len(formed), right_parts
