"""What a grader is written with. `docs/authoring.md` shows how."""

import warnings
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pytest

from qkv.mistakes import Mistake
from qkv_grader.authoring.answers import edits_of, right, wrong
from qkv_grader.authoring.calls import Call, call
from qkv_grader.authoring.steps import Steps, step, steps_of

__all__ = [
    "Call",
    "Compare",
    "Mistake",
    "Rng",
    "Steps",
    "call",
    "edits_of",
    "exercise",
    "right",
    "rule",
    "step",
    "steps_of",
    "wrong",
]

Rng = np.random.Generator


class Compare(Protocol):
    """The `compare` fixture: fails the test unless student and reference agree on every call."""

    def __call__(self, *cases: Call) -> None: ...


def exercise(name: str, *, shortcuts: Sequence[str] = ()) -> pytest.MarkDecorator:
    """Mark a test class as the grader of `name`. Calling a shortcut earns nothing."""
    return _mark("exercise", name=name, shortcuts=tuple(shortcuts))


def rule(
    text: str,
    *,
    weight: float = 1,
    essential: bool = False,
    examples: Sequence[Call] = (),
    cause: Mistake | None = None,
) -> pytest.MarkDecorator:
    """Mark a test as the check of one stated rule. Breaking an essential rule earns nothing."""
    return _mark(
        "rule", text=text, weight=weight, essential=essential, examples=tuple(examples), cause=cause
    )


def _mark(kind: str, **fields: object) -> pytest.MarkDecorator:
    # Catalogues are also read inside other pytest runs, which have not registered our marks.
    with warnings.catch_warnings(action="ignore", category=pytest.PytestUnknownMarkWarning):
        return getattr(pytest.mark, kind).with_args(**fields)
