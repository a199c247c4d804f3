"""Causes that are read from an exception, held to what NumPy and torch really raise."""

import math

import numpy as np
import pytest
import torch

from qkv.diagnosis.exceptions import mistake_behind, plain_words
from qkv.running.calls import STUDENT_MODULE, run
from qkv_grader.authoring import call


def failure(expression, header="x, t, mask=None"):
    namespace = {"__name__": STUDENT_MODULE, "np": np, "torch": torch, "math": math}
    answer = eval(f"lambda {header}: {expression}", namespace)
    return run(answer, call(np.ones((2, 3)), torch.ones(2, 3))).error


@pytest.mark.parametrize(
    ("expression", "mistake"),
    [
        ("max(x)", "array-as-condition"),
        ("t if t else 0", "array-as-condition"),
        ("math.exp(x)", "array-as-number"),
        ("math.exp(t)", "array-as-number"),
        ("t.item()", "array-as-number"),
        ("x.sum(dim=0)", "torch-spelling"),
        ("x.masked_fill(x, 0)", "torch-spelling"),
        ("t.astype(float)", "numpy-spelling"),
        ("np.exp(t.requires_grad_())", "numpy-spelling"),
        ("x.size(-1)", "not-a-function"),
        ("t.shape(0)", "not-a-function"),
        ("x - x.max", "function-not-called"),
        ("t.size[0]", "function-not-called"),
        ("x / d_k", "unknown-name"),
        ("np.ln(x)", "unknown-function"),
        ("x ^ 2", "caret-as-power"),
        ("t ^ 2", "caret-as-power"),
        ("np.ones(2, 3)", "missing-brackets"),
        ("x.reshape(6 / 2, 2)", "float-as-size"),
        ("t.view(2, 6 / 2)", "float-as-size"),
        ("t[:, : 4 / 2]", "float-as-size"),
        ("torch.sqrt(4)", "number-as-tensor"),
        ("~mask", "none-not-handled"),
        ("x @ x", None),
        ("x[5]", "index-out-of-range"),
        ("np.sum()", "wrong-arguments"),
        ("1 // 0", None),
    ],
)
def test_an_exception_names_its_mistake_or_none(expression, mistake):
    assert getattr(mistake_behind(failure(expression)), "id", None) == mistake


def test_a_changed_def_line():
    assert mistake_behind(failure("x", header="x")).id == "changed-signature"


@pytest.mark.parametrize(
    ("expression", "words"),
    [("x @ x", "product"), ("t @ t", "product"), ("x + x.T", "lined"), ("t + t.T", "lined")],
)
def test_a_clash_of_shapes_is_put_in_plain_words(expression, words):
    assert words in plain_words(failure(expression))
