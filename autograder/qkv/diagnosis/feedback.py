"""From trials to a verdict. Visible checks and hidden graders share it."""

import linecache
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from qkv import mistakes
from qkv.diagnosis.compare import narrowed, widened
from qkv.diagnosis.findings import Finding
from qkv.diagnosis.inquiry import Inquiry
from qkv.diagnosis.matching import diagnose
from qkv.diagnosis.probes import write_to_argument
from qkv.diagnosis.search import find_all
from qkv.diagnosis.trials import Evidence, Suspect, Trial, raised_under
from qkv.diagnosis.wording import Wording
from qkv.language import tr
from qkv.mistakes import Mistake
from qkv.results import Item, ItemStatus, Picture, RightStep, RuleResult
from qkv.running.calls import Call, Failure
from qkv.running.values import arrays_in

# What Python calls the function of a line that is in none.
TOP_LEVEL = "<module>"


@dataclass(frozen=True)
class Verdict:
    status: ItemStatus
    mistake: Mistake | None = None
    message: str = ""
    picture: Picture | None = None
    mistakes: Sequence[Mistake] = ()
    rules: Sequence[RuleResult] = ()
    steps: Sequence[RightStep] = ()
    details: str = ""
    # Where there is more to find out.
    evidence: Evidence | None = field(default=None, compare=False, repr=False)

    def as_item(self, name: str, score: float = 0, max_score: float = 0) -> Item:
        mistake = self.mistake.id if self.mistake else None
        return Item(
            *(name, self.status, score, max_score, mistake, self.message),
            picture=self.picture,
            mistakes=[one.id for one in self.mistakes],
            rules=list(self.rules),
            steps=list(self.steps),
            details=self.details,
        )


def unattempted(name: str) -> Verdict:
    text = tr("Not done yet. Replace `raise NotImplementedError()` in `{name}` with your code.")
    return Verdict("unattempted", message=text.format(name=name))


def undefined(name: str) -> Verdict:
    text = tr("`{name}` is not defined. Keep that name in its answer cell, and run the cell.")
    return Verdict("unattempted", message=text.format(name=name))


def lacks_a_module(trials: Sequence[Trial]) -> Verdict | None:
    """For a check on the learner's own Python, which may have less than the grader's."""
    for error in (trial.got.error for trial in trials):
        if error and error.kind in ("ImportError", "ModuleNotFoundError"):
            text = tr(
                "Your code asks for something that this Python does not have, so it could not be "
                "checked. The set-up cell imports all that the exercise needs."
            )
            return Verdict("error", message=f"{text}\n    {error.code}\n{error.kind}: {error.text}")
    return None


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
            narrowed(t.got.value, t.expected.value) and _given(t.case, np.float64)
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
    """From the calls made so far, which name one cause at most. An inquiry finds the others.

    `suspects` has an outcome for each of `evidence.trials`; `locate` words a failure's line.
    """
    trials = evidence.trials
    findings = []
    if shortcut := shortcut_used(trials):
        named = tr("The call is `{call}`.").format(call=shortcut)
        mistake = mistakes.LIBRARY_SHORTCUT
        rules = [RuleResult(tr(rule), rule not in evidence.broken) for rule in evidence.rules]
        return Verdict("failed", mistake, f"{mistake.explain()}\n{named}", rules=rules)
    if evidence.broken:
        rule = evidence.broken[0]
        cause = diagnose(trials, suspects(), rule)
        cause = cause or (mistakes.FITS_ONLY_EXAMPLES if evidence.fits_only_examples else None)
        raised = raised_under(rule, trials)
        findings.append(Finding(cause or evidence.causes.get(rule), [rule], raised))
    findings += [Finding(fault, []) for fault in side_faults(trials)]
    return _verdict(Wording(evidence, findings, locate))


def conclude(
    inquiry: Inquiry, locate: Callable[[Failure], str], held: Collection[str] = ()
) -> Verdict:
    """Every fault that can be found. `held` has the rules that count as held in another form."""
    evidence = inquiry.evidence
    mended = find_all(inquiry)
    findings: list[Finding] = inquiry.findings
    # An exception may have come before the code that has one.
    trials = [*evidence.trials, *([] if inquiry.is_explained else mended.public)]
    for fault in side_faults(trials):
        is_write = fault is mistakes.CHANGES_ARGUMENTS
        place = write_to_argument(inquiry.lab.code) if is_write else None
        findings = [one for one in findings if one.mistake != fault] + [Finding(fault, [], place)]
    return _verdict(Wording(evidence, findings, locate, inquiry.right_steps, held))


def _verdict(wording: Wording) -> Verdict:
    evidence, findings = wording.evidence, wording.findings
    if not findings:
        return Verdict("passed", message=_tip(evidence.trials), rules=wording.rules())
    wrong = [trial for trial in evidence.trials if not trial.right]
    named = tuple(dict.fromkeys(one.mistake for one in findings if one.mistake))
    steps = [RightStep(*one) for _, lines in wording.right_steps for one in lines.items()]
    return Verdict(
        "error" if wrong and all(trial.got.error for trial in wrong) else "failed",
        named[0] if named else None,
        wording.message(),
        wording.picture(),
        named,
        wording.rules(),
        steps,
        wording.details(),
        evidence,
    )


def point_at(line: int, code: str, function: str = "") -> str:
    """`function` holds the line, and is empty where that is the answer itself."""
    if function in ("", TOP_LEVEL):
        text = tr("Line {line} of your cell:")
    elif function.isidentifier():
        text = tr("Line {line} of the cell that defines `{function}`:")
    else:
        text = tr("This code, on line {line} of its cell:")
    return text.format(line=line, function=function) + f" `{code}`" if code else ""


def locate_here(place: Failure) -> str:
    """For an answer in this very process."""
    code = place.code or linecache.getline(place.filename, place.line).strip()[:200]
    return point_at(place.line, code, place.function)


def _given(case: Call, dtype: type) -> bool:
    return any(array.dtype == dtype for array in arrays_in([case.args, case.kwargs]))


def _tip(trials: Sequence[Trial]) -> str:
    if any(widened(t.got.value, t.expected.value) and _given(t.case, np.float32) for t in trials):
        return tr(
            "Tip: float32 input comes back as float64, which doubles its memory. Dividing by "
            "`np.sqrt(d)` does that, and `math.sqrt(d)` does not. It costs no marks."
        )
    return ""
