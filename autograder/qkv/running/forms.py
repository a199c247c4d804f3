"""Calling an answer that has a slip of form as if it had none."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Form:
    # The exercise's own names for the parameters.
    parameters: tuple[str, ...] = ()
    # Keywords go to whichever parameter stands in their place.
    renamed: bool = False
    # Where the answer's results go: `(1, 0)` swaps two, and `(0, (1, 2))` nests three.
    layout: Any = None
    # How many batch axes it insists on, which parameters take them, and after how many others.
    batch_axes: int = 0
    batched: tuple[str, ...] = ()
    core_axes: int = 0
    # These two are put right where the results are compared.
    container: bool = False
    length_one: bool = False


def adapted(answer: Callable[..., Any], form: Form) -> Callable[..., Any]:
    if form.renamed:
        answer = functools.partial(_by_position, answer, form.parameters)
    if form.layout is not None:
        answer = functools.partial(_laid_out, answer, form.layout)
    if form.batch_axes:
        answer = functools.partial(_in_batches, answer, form)
    return answer


def results_in(value: Any, is_whole: bool = True) -> list[Any]:
    """Flattened. A list of plain numbers further in stands for an array."""
    if isinstance(value, dict):
        value = tuple(value.values())
    is_group = isinstance(value, list) and (is_whole or any(hasattr(v, "shape") for v in value))
    if isinstance(value, tuple) or is_group:
        return [one for part in value for one in results_in(part, is_whole=False)]
    return [value]


def _by_position(
    answer: Callable[..., Any], parameters: tuple[str, ...], /, *args: Any, **kwargs: Any
) -> Any:
    own = list(inspect.signature(answer).parameters)
    names = {ours: its for ours, its in zip(parameters, own, strict=False) if ours not in own}
    return answer(*args, **{names.get(name, name): value for name, value in kwargs.items()})


def _laid_out(answer: Callable[..., Any], layout: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = answer(*args, **kwargs)
    if hasattr(result, "register_forward_hook"):
        result.register_forward_hook(lambda module, inputs, output: _arranged(output, layout))
        return result
    return _arranged(result, layout)


def _arranged(result: Any, layout: Any) -> Any:
    results = results_in(result)
    places = results_in(layout)
    # Spare results may only trail, or an answer could offer several guesses.
    if len(results) != len(places) and places != list(range(len(places))):
        raise ValueError("another number of results")
    return _each(results.__getitem__, layout)


def _each(function: Callable[..., Any], *values: Any) -> Any:
    if isinstance(values[0], tuple | list):
        return tuple(_each(function, *parts) for parts in zip(*values, strict=True))
    return function(*values)


def _in_batches(answer: Callable[..., Any], form: Form, /, *args: Any, **kwargs: Any) -> Any:
    """Gives it axes of length 1 where there are too few, and loops over those too many."""
    given = {**dict(zip(form.parameters, args, strict=False)), **kwargs}
    axes = {name: getattr(given.get(name), "ndim", 0) for name in form.batched}
    most = axes[form.batched[0]]

    def again(change: Callable[[Any], Any]) -> Any:
        changed = given | {name: change(given[name]) for name in axes if axes[name] == most}
        by_position = [changed.pop(name) for name in form.parameters[: len(args)]]
        return _in_batches(answer, form, *by_position, **changed)

    if most in (*range(form.core_axes), form.core_axes + form.batch_axes):
        return answer(*args, **kwargs)
    if most < form.core_axes + form.batch_axes:
        return _each(_only_entry, again(lambda array: array[None]))
    length = len(given[form.batched[0]])
    return _each(_stacked, *(again(functools.partial(_entry, at)) for at in range(length)))


def _entry(at: int, array: Any) -> Any:
    return array[at % len(array)]


def _only_entry(batch: Any) -> Any:
    (entry,) = batch
    return entry


def _stacked(*entries: Any) -> Any:
    torch = sys.modules.get("torch")
    return (torch if torch and isinstance(entries[0], torch.Tensor) else np).stack(entries)
