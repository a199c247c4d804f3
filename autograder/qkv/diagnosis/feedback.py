"""From trials to what a student reads. Visible checks and hidden graders share it."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from qkv import mistakes
from qkv.diagnosis.compare import describe, difference, narrowed, widened
from qkv.diagnosis.exceptions import plain_words
from qkv.diagnosis.matching import Suspect, Trial, diagnose
from qkv.language import tr
from qkv.mistakes import Mistake
from qkv.results import ItemStatus, Matrix, Picture
from qkv.running.calls import Call, Failure
from qkv.running.driver_code import find_driver
from qkv.running.values import Opaque, TensorData, arrays_in

MAX_SHOWN_ENTRIES = 64
MAX_PICTURE_SIDE = 8
# What Python calls the function of a line that is in none.
TOP_LEVEL = "<module>"


@dataclass(frozen=True)
class Verdict:
    status: ItemStatus
    mistake: Mistake | None = None
    message: str = ""
    picture: Picture | None = None


@dataclass(frozen=True)
class Evidence:
    """What an answer did. Its own words and values are shown for `shown` trials only."""

    name: str
    parameters: Sequence[str]
    shown: Sequence[Trial]
    hidden: Sequence[Trial] = ()
    # Rules that broke, in order. A hidden test can break one with a plain assert.
    broken: Sequence[str] = ()
    # By rule: what to name when it is the first to break and nothing more exact is known.
    causes: Mapping[str, Mistake] = field(default_factory=dict)

    @property
    def trials(self) -> list[Trial]:
        return [*self.shown, *self.hidden]


def unattempted(name: str) -> Verdict:
    text = tr("Not done yet. Replace `raise NotImplementedError()` in `{name}` with your code.")
    return Verdict("unattempted", message=text.format(name=name))


def undefined(name: str) -> Verdict:
    text = tr("`{name}` is not defined. Keep that name in its answer cell, and run the cell.")
    return Verdict("unattempted", message=text.format(name=name))


def unfinished(name: str, trials: Sequence[Trial], exercises: Sequence[str]) -> Verdict | None:
    """The verdict on an answer that always runs into a stub, its own or another exercise's."""
    errors = [trial.got.error for trial in trials]
    stubs = [error for error in errors if error and error.kind == "NotImplementedError"]
    if not stubs or len(stubs) < len(errors) or not re.match(r"raise\b|$", stubs[0].code):
        return None
    other = stubs[0].function
    if other == name or other not in exercises:
        return unattempted(name)
    text = tr("`{name}` calls `{other}`, which is not done yet. Finish that one first.")
    return Verdict("error", message=text.format(name=name, other=other))


def shortcut_used(trials: Sequence[Trial]) -> str | None:
    return next((trial.got.shortcut for trial in trials if trial.got.shortcut), None)


def side_faults(trials: Sequence[Trial]) -> list[Mistake]:
    """Faults that are watched on every call, whatever its rule."""
    found = {
        mistakes.CHANGES_ARGUMENTS: any(t.got.changed and not t.expected.changed for t in trials),
        mistakes.LOSES_PRECISION: any(
            _given(t.case, np.float64) and narrowed(t.got.value, t.expected.value)
            for t in trials
            if t.right
        ),
    }
    return [mistake for mistake, present in found.items() if present]


def judge(
    evidence: Evidence,
    suspects: Callable[[], Sequence[Suspect]],
    locate: Callable[[Failure], str],
) -> Verdict:
    """`suspects` has an outcome for each of `evidence.trials`; `locate` words a failure's line."""
    trials = evidence.trials
    if shortcut := shortcut_used(trials):
        named = tr("The call is `{call}`.").format(call=shortcut)
        mistake = mistakes.LIBRARY_SHORTCUT
        return Verdict("failed", mistake, f"{mistake.explain()}\n{named}")
    faults = side_faults(trials)
    notes = [fault.explain() for fault in faults]
    if not evidence.broken:
        if faults:
            return Verdict("failed", faults[0], "\n\n".join(notes))
        return Verdict("passed", message=_tip(trials))

    wrong = [trial for trial in trials if not trial.right]
    examples = [trial for trial in evidence.shown if not trial.right]
    cause = diagnose(trials, suspects(), evidence.broken[0]) or _overfitted(evidence)
    cause = cause or evidence.causes.get(evidence.broken[0])
    example = min(examples, key=lambda t: _rank(t, evidence.broken), default=None)
    rule = example.rule if example else evidence.broken[0]
    parts = [cause.explain()] if cause else []
    parts.append(tr("The rule that breaks: {rule}").format(rule=tr(rule)))
    if example:
        parts.append(_walk_through(evidence, example, locate))
    elif raised := next((trial.got.error for trial in wrong if trial.got.error), None):
        text = tr("On a hidden input your code raised {error}.").format(error=raised.kind)
        parts.append(f"{text}\n{locate(_seen_from(evidence.name, raised))}".strip())
    status: ItemStatus = "error" if wrong and all(t.got.error for t in wrong) else "failed"
    return Verdict(
        status, cause, "\n\n".join(parts + notes), _picture(example) if example else None
    )


def point_at(line: int, code: str, function: str = "") -> str:
    """`function` holds the line, and is empty where that is the answer itself."""
    if function in ("", TOP_LEVEL):
        text = tr("Line {line} of your cell:")
    elif function.isidentifier():
        text = tr("Line {line} of the cell that defines `{function}`:")
    else:
        text = tr("This code, on line {line} of its cell:")
    return text.format(line=line, function=function) + f"\n    {code}" if code else ""


def _seen_from(answer: str, failure: Failure) -> Failure:
    return replace(failure, function="") if failure.function == answer else failure


def _overfitted(evidence: Evidence) -> Mistake | None:
    if not evidence.shown or not all(trial.right for trial in evidence.shown):
        return None
    ordinary = [trial for trial in evidence.hidden if trial.rule == evidence.shown[0].rule]
    overfitted = len(ordinary) > 1 and not any(trial.right for trial in ordinary)
    return mistakes.FITS_ONLY_EXAMPLES if overfitted else None


def _given(case: Call, dtype: type) -> bool:
    return any(array.dtype == dtype for array in arrays_in([case.args, case.kwargs]))


def _tip(trials: Sequence[Trial]) -> str:
    if any(_given(t.case, np.float32) and widened(t.got.value, t.expected.value) for t in trials):
        return tr(
            "Tip: float32 input comes back as float64, which doubles its memory. Dividing by "
            "`np.sqrt(d)` does that, and `math.sqrt(d)` does not. It costs no marks."
        )
    return ""


def _rank(trial: Trial, broken: Sequence[str]) -> tuple[int, int]:
    order = broken.index(trial.rule) if trial.rule in broken else len(broken)
    return order, sum(array.size for array in arrays_in([trial.case.args, trial.case.kwargs]))


def _walk_through(evidence: Evidence, trial: Trial, locate: Callable[[Failure], str]) -> str:
    case = trial.case
    names = list(evidence.parameters)
    lines = [tr("For example:")] if case.args or case.kwargs else []
    if case.driver:
        lines.append(_summary(case.driver))
        own = list(inspect.signature(find_driver(case.driver)).parameters.values())[1:]
        if not (own and own[0].kind is own[0].VAR_POSITIONAL):
            names = [parameter.name for parameter in own]
    names += [f"#{position + 1}" for position in range(len(names), len(case.args))]
    arguments = {**dict(zip(names, case.args, strict=False)), **case.kwargs}
    lines += [_labelled(f"{name} = ", value, exact=True) for name, value in arguments.items()]
    if error := trial.got.error:
        raised = f"{error.kind}: {error.text}" if error.text else error.kind
        lines += [tr("Your code raised {error}").format(error=raised)]
        lines += [locate(_seen_from(evidence.name, error)), plain_words(error)]
    else:
        if case.view:
            lines.append(_summary(case.view))
        lines += [tr("Expected:"), _labelled("", trial.expected.value)]
        lines += [tr("Got:"), _labelled("", trial.got.value)]
        if any(array.ndim for array in arrays_in([trial.expected.value, trial.got.value])):
            lines.append(difference(trial.got.value, trial.expected.value, case) or "")
    return "\n".join(line for line in lines if line)


def _summary(name: str) -> str:
    return tr((inspect.getdoc(find_driver(name)) or "").partition("\n")[0])


def _labelled(label: str, value: Any, exact: bool = False) -> str:
    first, _, rest = _show(value, exact)[:1500].partition("\n")
    hanging = textwrap.indent(rest, " " * len(label))
    return textwrap.indent(f"{label}{first}\n{hanging}".rstrip(), "    ")


def _show(value: Any, exact: bool) -> str:
    if isinstance(value, np.ndarray):
        if value.size > MAX_SHOWN_ENTRIES:
            return describe(value)
        sizes = np.abs(value[value != 0]) if value.dtype.kind == "f" else np.ones(1)
        # In a result, tiny entries beside large ones are rounding. In an input they are meant.
        tiny = bool(sizes.size) and (sizes.min() if exact else sizes.max()) < 1e-4
        text = np.array2string(np.asarray(value), 90, 4, suppress_small=not tiny, separator=", ")
        single = value.dtype == np.float32 and not isinstance(value, TensorData)
        return re.sub(r"\n+", "\n", text) + ("  (float32)" if single else "")
    if isinstance(value, dict):
        return "\n".join(
            textwrap.dedent(_labelled(f"{k}: ", part, exact)) for k, part in value.items()
        )
    if isinstance(value, list | tuple):
        parts = [_show(part, exact) for part in value[:MAX_SHOWN_ENTRIES]]
        joint = ",\n" if any("\n" in part for part in parts) else ", "
        return "(" + joint.join(parts).replace("\n", "\n ") + ")"
    if isinstance(value, Opaque):
        return value.description
    return f"{value:.7g}" if isinstance(value, float) else repr(value)


def _picture(trial: Trial) -> Picture | None:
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
