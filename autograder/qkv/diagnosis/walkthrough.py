"""A failing example: in one line, and in full with just the part of the result that differs."""

import inspect
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from qkv.diagnosis.compare import describe, difference
from qkv.diagnosis.trials import Trial
from qkv.language import tr
from qkv.results import Matrix, Picture
from qkv.running.calls import Call, Failure
from qkv.running.driver_code import find_driver
from qkv.running.values import Opaque, TensorData, arrays_in

MAX_SHOWN_ENTRIES = 64
MAX_PICTURE_SIDE = 8
MAX_BRIEF = 150
MAX_DIGITS = 17


def symptom(trial: Trial) -> str:
    if error := trial.got.error:
        text = textwrap.shorten(_raised(error), MAX_BRIEF, placeholder="…")
        return tr("Your code raised {error}").format(error=text)
    return difference(trial.got.value, trial.expected.value, trial.case) or ""


def in_brief(trial: Trial, parameters: Sequence[str]) -> str:
    """Each array by its shape, where the arguments are few enough for one line."""
    arguments = _arguments(trial.case, parameters).items()
    sized = [f"{name} {v.shape}" for name, v in arguments if isinstance(v, np.ndarray)]
    plain = [f"{name}={v!r}" for name, v in arguments if isinstance(v, int | float | str)]
    if len(sized) > 4:
        sized = [one for one in sized if not one.startswith(("W_", "b_"))]
    listed = ", ".join([*sized, *plain])
    if not listed or len(listed) > MAX_BRIEF // 2:
        return tr("In the example: {symptom}").format(symptom=symptom(trial))
    return tr("With {arguments}: {symptom}").format(arguments=listed, symptom=symptom(trial))


def in_full(trial: Trial, parameters: Sequence[str]) -> str:
    case = trial.case
    lines = [tr("For example:")] if case.args or case.kwargs else []
    lines += [_summary(case.driver)] if case.driver else []
    arguments = _arguments(case, parameters).items()
    lines += [_labelled(f"{name} = ", value, exact=True) for name, value in arguments]
    if error := trial.got.error:
        lines.append(tr("Your code raised {error}").format(error=_raised(error)))
    else:
        lines += [_summary(case.view)] if case.view else []
        lines += _results(trial)
    return "\n".join(line for line in lines if line)


def _results(trial: Trial) -> list[str]:
    where, got, expected = _differing_part(trial.got.value, trial.expected.value, trial.case)
    heading = tr("The part that differs is `result{where}`.").format(where=where) if where else ""
    for digits in range(4, MAX_DIGITS + 1):
        wanted, mine = (_labelled("", value, digits=digits) for value in (expected, got))
        if wanted != mine:
            return [heading, tr("Expected:"), wanted, tr("Got:"), mine]
    return [symptom(trial)]


def _differing_part(got: Any, expected: Any, case: Call) -> tuple[str, Any, Any]:
    """With the indices that lead to it."""
    keys: Any = ()
    if isinstance(expected, dict) and isinstance(got, dict) and got.keys() == expected.keys():
        keys = expected
    elif isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        keys = range(len(got)) if len(got) == len(expected) else ()
    elif isinstance(expected, np.ndarray) and type(got) is type(expected):
        is_large = expected.ndim > 2 or (expected.ndim == 2 and expected.size > MAX_SHOWN_ENTRIES)
        keys = range(len(got)) if is_large and got.shape == expected.shape else ()
    for key in keys:
        if difference(got[key], expected[key], case):
            where, *parts = _differing_part(got[key], expected[key], case)
            return f"[{key!r}]{where}", parts[0], parts[1]
    return "", got, expected


def _arguments(case: Call, parameters: Sequence[str]) -> dict[str, Any]:
    names = list(parameters)
    if case.driver:
        own = list(inspect.signature(find_driver(case.driver)).parameters.values())[1:]
        if not (own and own[0].kind is own[0].VAR_POSITIONAL):
            names = [parameter.name for parameter in own]
    names += [f"#{position + 1}" for position in range(len(names), len(case.args))]
    return {**dict(zip(names, case.args, strict=False)), **case.kwargs}


def _raised(error: Failure) -> str:
    return f"{error.kind}: {error.text}" if error.text else error.kind


def _summary(name: str) -> str:
    return tr((inspect.getdoc(find_driver(name)) or "").partition("\n")[0])


def _labelled(label: str, value: Any, exact: bool = False, digits: int = 4) -> str:
    first, _, rest = _show(value, exact, digits)[:1500].partition("\n")
    hanging = textwrap.indent(rest, " " * len(label))
    return textwrap.indent(f"{label}{first}\n{hanging}".rstrip(), "    ")


def _show(value: Any, exact: bool, digits: int) -> str:
    if isinstance(value, np.ndarray):
        if value.size > MAX_SHOWN_ENTRIES:
            return describe(value)
        sizes = np.abs(value[value != 0]) if value.dtype.kind == "f" else np.ones(1)
        # In a result, tiny entries beside large ones are rounding. In an input they are meant.
        tiny = bool(sizes.size) and (sizes.min() if exact else sizes.max()) < 1e-4
        text = np.array2string(
            np.asarray(value), 90, digits, not tiny and digits < 8, separator=", "
        )
        single = value.dtype == np.float32 and not isinstance(value, TensorData)
        return re.sub(r"\n+", "\n", text) + ("  (float32)" if single else "")
    if isinstance(value, dict):
        return "\n".join(
            textwrap.dedent(_labelled(f"{k}: ", part, exact, digits)) for k, part in value.items()
        )
    if isinstance(value, list | tuple):
        parts = [_show(part, exact, digits) for part in value[:MAX_SHOWN_ENTRIES]]
        joint = ",\n" if any("\n" in part for part in parts) else ", "
        return "(" + joint.join(parts).replace("\n", "\n ") + ")"
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, str) and not exact:
        return repr(tr(value))
    return f"{value:.{digits + 3}g}" if isinstance(value, float) else repr(value)


def picture_of(trial: Trial) -> Picture | None:
    got, expected = arrays_in(trial.got.value), arrays_in(trial.expected.value)
    for mine, wanted in zip(got, expected, strict=False):
        small = all(
            a.ndim == 2 and 2 <= min(a.shape) <= max(a.shape) <= MAX_PICTURE_SIDE
            for a in (mine, wanted)
        )
        if small and mine.dtype.kind != "c" and difference(mine, wanted, trial.case):
            return Picture(_matrix(wanted), _matrix(mine))
    return None


def _matrix(array: np.ndarray) -> Matrix:
    return [[float(x) if np.isfinite(x) else None for x in row] for row in np.asarray(array)]
