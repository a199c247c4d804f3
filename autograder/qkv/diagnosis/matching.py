"""Name a mistake from behaviour alone, and only where the evidence settles it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qkv import mistakes
from qkv.diagnosis.compare import agrees, difference, is_numeric
from qkv.diagnosis.exceptions import UNCALLED, mistake_behind
from qkv.mistakes import Mistake
from qkv.running.calls import Call, Outcome
from qkv.running.values import Opaque, arrays_in, identical

# A typo raises these too, so sharing one with a wrong solution shows nothing.
TYPO_ERRORS = {"NameError", "UnboundLocalError", "NotImplementedError"}


@dataclass(frozen=True, eq=False)
class Trial:
    """One call under one rule, with the reference's outcome and the student's."""

    rule: str
    case: Call
    expected: Outcome
    got: Outcome

    @cached_property
    def right(self) -> bool:
        return agrees(self.got, self.expected, self.case)


Suspect = tuple[Mistake, Sequence[Outcome]]


def diagnose(
    trials: Sequence[Trial], suspects: Sequence[Suspect], first_broken: str
) -> Mistake | None:
    """The cause of the wrong trials. Each suspect has a wrong solution's outcome for each trial."""
    wrong = [trial for trial in trials if not trial.right]
    if not wrong:
        return None
    first = next((trial for trial in wrong if trial.rule == first_broken), wrong[0])
    return (
        _catalogued(trials, suspects, first_broken)
        or _from_exception(first)
        or _general(trials, first)
    )


def _from_exception(trial: Trial) -> Mistake | None:
    if error := trial.got.error:
        # A driver's own line can raise too, on a result that it did not expect.
        return mistake_behind(error) if error.line or not trial.case.driver else None
    return UNCALLED if Opaque("builtin_function_or_method") in _opaque_parts(trial) else None


def _opaque_parts(trial: Trial) -> list[Opaque]:
    return [part for part in _parts(trial.got.value) if isinstance(part, Opaque)]


def _catalogued(
    trials: Sequence[Trial], suspects: Sequence[Suspect], first_broken: str
) -> Mistake | None:
    whole: set[Mistake] = set()
    partial: dict[Mistake, int] = {}
    # The wrong trials come first, because they rule most suspects out at once.
    decisive = [i for i, t in enumerate(trials) if not t.right and t.rule == first_broken]
    decisive += [i for i, trial in enumerate(trials) if trial.right]
    for mistake, outcomes in suspects:
        pairs = list(zip(trials, outcomes, strict=True))
        if not all(_alike(*pairs[position]) for position in decisive):
            continue
        alike = [pair for pair in pairs if _alike(*pair)]
        shared = [(trial, outcome) for trial, outcome in alike if not trial.right]
        if len(alike) == len(pairs):
            if any(_telling(trial, outcome) for trial, outcome in shared):
                whole.add(mistake)
        # With a second mistake elsewhere, the first still shows in the first rule that it breaks.
        elif any(trial.rule == first_broken and _fingerprint(trial) for trial, _ in shared):
            partial[mistake] = max(partial.get(mistake, 0), len(alike))
    best = whole or {m for m, count in partial.items() if count == max(partial.values())}
    return best.pop() if len(best) == 1 else None


def _alike(trial: Trial, suspect: Outcome) -> bool:
    if trial.got.error or suspect.error:
        return bool(trial.got.error and suspect.error)
    return difference(trial.got.value, suspect.value, trial.case) is None


def _telling(trial: Trial, suspect: Outcome) -> bool:
    """Whether failing this trial as the suspect does is evidence of the same cause."""
    got, known = trial.got.error, suspect.error
    if got is None or known is None:
        return True
    return got.kind not in TYPO_ERRORS and (got.kind, got.text) == (known.kind, known.text)


def _fingerprint(trial: Trial) -> bool:
    """Whether the wrong value is too particular to be shared by chance, as 0 or NaN could be."""
    if trial.got.error:
        return False
    got, expected = _parts(trial.got.value), _parts(trial.expected.value)
    if len(got) == len(expected):
        pairs = zip(got, expected, strict=True)
        got = [part for part, wanted in pairs if difference(part, wanted, trial.case)]
    arrays = [np.asarray(part) for part in got if isinstance(part, float)] + arrays_in(got)
    floats = [a for a in arrays if a.dtype.kind == "f" and np.isfinite(a).all()]
    fractions = any((np.abs(a - np.round(a)) > 1e-3).any() for a in floats)
    counts = any(type(part) is int and abs(part) > 1000 for part in got)
    return fractions or counts or any(a.dtype.kind == "i" and len(np.unique(a)) > 3 for a in arrays)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else [value]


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
    return same_output and any(gradient is None for gradient in _parts(got["gradients"]))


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


PATTERNS: list[tuple[Mistake, Callable[[Trial], bool]]] = [
    (mistakes.SWAPPED_RESULTS, _swapped),
    (mistakes.MISSING_RESULT, _missing),
    (mistakes.WRONG_CONTAINER, _container),
    (mistakes.EXTRA_RESULT, _extra),
    (mistakes.EXTRA_AXIS, _length_one_axis),
    (mistakes.TRANSPOSED_RESULT, _transposed),
    (mistakes.CONSTANT_FACTOR, _scaled),
]
