"""Name a mistake from behaviour alone, and only where the evidence settles it."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qkv import mistakes
from qkv.diagnosis.compare import difference, is_numeric
from qkv.diagnosis.exceptions import NO_FORWARD, UNCALLED, mistake_behind
from qkv.diagnosis.known import Matcher
from qkv.diagnosis.trials import Suspect, Trial, broken_rules, parts_of
from qkv.mistakes import Mistake
from qkv.running.values import Opaque, identical


def diagnose(
    trials: Sequence[Trial], suspects: Sequence[Suspect], first_broken: str
) -> Mistake | None:
    """The cause of the wrong trials. Each suspect has a wrong solution's outcome for each trial."""
    rules = list(dict.fromkeys([first_broken, *broken_rules(trials)]))
    known = Matcher(trials, suspects, rules).explain().known
    return next((one.mistake for one in known if one.seen_in == first_broken), None) or (
        general_cause(trials, first_broken)
    )


def general_cause(trials: Sequence[Trial], rule: str) -> Mistake | None:
    """From the exception or the form of the result, as in any exercise."""
    wrong = [trial for trial in trials if not trial.right]
    first = next((trial for trial in wrong if trial.rule == rule), None)
    return (_from_exception(first) or _general(trials, first)) if first else None


def _from_exception(trial: Trial) -> Mistake | None:
    if error := trial.got.error:
        # A driver's own line can raise too, on a result that it did not expect.
        mistake = mistake_behind(error)
        return mistake if error.line or not trial.case.driver or mistake is NO_FORWARD else None
    return UNCALLED if Opaque("builtin_function_or_method") in _opaque_parts(trial) else None


def _opaque_parts(trial: Trial) -> list[Opaque]:
    return [part for part in parts_of(trial.got.value) if isinstance(part, Opaque)]


def _general(trials: Sequence[Trial], first: Trial) -> Mistake | None:
    wrong = [trial for trial in trials if not trial.right]
    returned = [trial for trial in wrong if trial.got.error is None]
    if not returned:
        return None
    plain_calls = [t for t in trials if t.got.error is None and t.case.driver is None]
    if plain_calls and all(trial.got.value is None for trial in plain_calls):
        return mistakes.NO_RETURN
    if _ignores_input(plain_calls):
        return mistakes.IGNORES_INPUT
    if all(_lacks_gradient(trial) for trial in wrong):
        return mistakes.NO_GRADIENT
    # A driver wraps the result, so patterns in it are read from direct calls.
    direct = [trial for trial in wrong if trial.case.driver is None]
    # A second mistake may spoil later rules. One trial alone could show a pattern by chance.
    if len(opening := [trial for trial in direct if trial.rule == first.rule]) > 2:
        direct = opening
    for mistake, shows in PATTERNS:
        if direct and all(t.got.error is None and shows(t) for t in direct):
            return mistake
    return None


def _ignores_input(trials: Sequence[Trial]) -> bool:
    if len(trials) < 4 or any(t.case.view or isinstance(t.got.value, Opaque) for t in trials):
        return False
    first = trials[0]
    varied = any(difference(t.expected.value, first.expected.value, t.case) for t in trials)
    return varied and all(identical(trial.got.value, first.got.value) for trial in trials)


def _lacks_gradient(trial: Trial) -> bool:
    got, expected = trial.got.value, trial.expected.value
    if not (isinstance(got, dict) and isinstance(expected, dict)):
        return False
    if got.keys() != expected.keys() or expected.keys() != {"output", "gradients"}:
        return False
    same_output = difference(got["output"], expected["output"], trial.case) is None
    return same_output and trial.lacks_a_gradient


def _matches(trial: Trial, candidate: Any) -> bool:
    return difference(candidate, trial.expected.value, trial.case) is None


def _swapped(trial: Trial) -> bool:
    got = trial.got.value
    if not isinstance(got, list | tuple) or len(got) > 4:
        return False
    return any(_matches(trial, order) for order in itertools.permutations(got))


def _missing(trial: Trial) -> bool:
    expected = trial.expected.value
    if not isinstance(expected, list | tuple):
        return False
    return any(difference(trial.got.value, part, trial.case) is None for part in expected)


def _extra(trial: Trial) -> bool:
    got = trial.got.value
    return isinstance(got, list | tuple) and any(_matches(trial, part) for part in got)


def _transposed(trial: Trial) -> bool:
    got = trial.got.value
    return isinstance(got, np.ndarray) and got.ndim > 1 and _matches(trial, got.swapaxes(-1, -2))


def _length_one_axis(trial: Trial) -> bool:
    got, expected = trial.got.value, trial.expected.value
    if not (isinstance(got, np.ndarray) and is_numeric(expected)):
        return False
    same_axes = got.squeeze().shape == np.squeeze(expected).shape
    return same_axes and _matches(trial, got.reshape(np.shape(expected)))


def _container(trial: Trial) -> bool:
    expected = trial.expected.value
    if not isinstance(expected, np.ndarray):
        return False
    try:
        array = np.array(trial.got.value)
    except ValueError:
        return False
    return array.dtype.kind in "biuf" and _matches(trial, array.view(type(expected)))


def _scaled(trial: Trial) -> bool:
    got, expected = trial.got.value, trial.expected.value
    if not (isinstance(got, np.ndarray) and isinstance(expected, np.ndarray)):
        return False
    if (
        got.shape != expected.shape
        or got.size < 2
        or {got.dtype.kind, expected.dtype.kind} != {"f"}
    ):
        return False
    largest = np.abs(expected).argmax()
    with np.errstate(all="ignore"):
        factor = got.flat[largest] / expected.flat[largest]
        return bool(np.isfinite(factor) and factor != 0) and _matches(trial, got / factor)


def _rounded(trial: Trial) -> bool:
    got, expected = trial.got.value, trial.expected.value
    if not (is_numeric(got) and is_numeric(expected)) or np.size(expected) < 2:
        return False
    alike = (np.array_equal(got, np.round(expected, digits)) for digits in range(1, 6))
    return np.asarray(expected).dtype.kind == "f" and any(alike)


PATTERNS: list[tuple[Mistake, Callable[[Trial], bool]]] = [
    (mistakes.SWAPPED_RESULTS, _swapped),
    (mistakes.MISSING_RESULT, _missing),
    (mistakes.WRONG_CONTAINER, _container),
    (mistakes.EXTRA_RESULT, _extra),
    (mistakes.EXTRA_AXIS, _length_one_axis),
    (mistakes.TRANSPOSED_RESULT, _transposed),
    (mistakes.ROUNDED, _rounded),
    (mistakes.CONSTANT_FACTOR, _scaled),
]
