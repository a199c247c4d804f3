"""Finding every fault of an answer: name one, put it right, and look at what is left."""

from collections.abc import Sequence
from dataclasses import replace

from qkv.diagnosis.exceptions import is_about_shapes, mistake_behind
from qkv.diagnosis.findings import Finding
from qkv.diagnosis.inquiry import Inquiry, Stage
from qkv.diagnosis.lab import Variant
from qkv.diagnosis.leftovers import add_idle_arguments, add_overlooked, add_the_rest
from qkv.diagnosis.locating import add_lines_and_steps
from qkv.diagnosis.mending import next_mend
from qkv.diagnosis.trials import Trial, broken_rules

MAX_MENDS = 7


def find_all(inquiry: Inquiry) -> Stage:
    """Fills the inquiry's findings, and returns the answer with all that could be mended."""
    evidence = inquiry.evidence
    stage = _stage(inquiry, Variant(), evidence.shown, evidence.hidden)
    is_by_asserts = broken_rules(stage.trials) != list(evidence.broken)
    inquiry.is_explained = not stage.explanation.open and not is_by_asserts
    for slip in inquiry.slips:
        stage = _after(inquiry, stage, Variant(slip.form), Finding(slip.mistake, []))
    ungrafted = stage
    for _ in range(0 if _is_one_known_step(inquiry, stage) else MAX_MENDS):
        if not (mend := next_mend(inquiry, stage)):
            break
        stage = _after(inquiry, stage, *mend)
        ungrafted = ungrafted if stage.variant.grafts else stage
    if not inquiry.is_explained:
        add_the_rest(inquiry, stage)
        add_idle_arguments(inquiry, ungrafted, stage)
    add_lines_and_steps(inquiry, stage)
    add_overlooked(inquiry, stage)
    return stage


def _stage(
    inquiry: Inquiry, variant: Variant, public: Sequence[Trial], hidden: Sequence[Trial] = ()
) -> Stage:
    """It also adds the catalogued mistakes that show there."""
    findings, explanation = inquiry.findings, inquiry.catalogue.explain([*public, *hidden])
    for known in explanation.known if explanation.open else ():
        if known.trials[0].has_steps and known.trials[0] in public:
            traced = inquiry.lab.trial(known.trials[0], variant, noting=True)
            if inquiry.catalogue.rule_out(known.mistake, traced):
                findings[:] = [one for one in findings if one.mistake != known.mistake]
                return _stage(inquiry, variant, public, hidden)
    # A catalogued answer may have two faults itself, of which a rewrite lays the second bare.
    if not inquiry.is_explained or (len(findings) == 1 and not variant.grafts):
        for known in explanation.known:
            seen = known.trials[0]
            found = Finding(known.mistake, list(known.rules), seen.got.error)
            findings.add(replace(found, case=seen.case, leads=known.leads))
    return Stage(variant, public, hidden, explanation)


def _after(inquiry: Inquiry, stage: Stage, variant: Variant, finding: Finding) -> Stage:
    """A mend goes by the name of the catalogued mistake that it ends, if there is one."""
    public = inquiry.lab.trials(stage.public, variant)
    pairs = zip(stage.public, public, strict=True)
    changed = [old for old, new in pairs if not old.right and not old.is_as(new.got)]
    finding.rules = broken_rules(changed) or finding.rules
    finding.case = changed[0].case if changed else None
    finding.mended_after = stage.mends
    raised = changed[0].got.error if changed else None
    # Nothing is known yet of the code behind an exception.
    if raised and not variant.grafts and not is_about_shapes(raised):
        inquiry.is_explained = False
    after = replace(_stage(inquiry, variant, public), mends=stage.mends + 1)
    touched = [one.mistake for one in stage.explanation.known if one.trials[0] in changed]
    left = [one.mistake for one in after.explanation.known]
    ended = [mistake for mistake in touched if mistake not in left] or touched
    if ended and finding.mistake not in ended:
        finding.mistake = ended[0]
    else:
        finding.fact = ""
    if not ended and raised and raised.line and not finding.place:
        finding.mistake, finding.place = mistake_behind(raised) or finding.mistake, raised
    if len(ended) == 1 or not inquiry.is_explained:
        inquiry.findings.add(finding)
    return after


def _is_one_known_step(inquiry: Inquiry, stage: Stage) -> bool:
    """Then there is nothing more to find, and most answers are spared the search."""
    if not inquiry.is_explained or len(stage.explanation.known) > 1 or not inquiry.step_fault:
        return False
    examples = [one for one in inquiry.evidence.shown if not one.is_on_gradients]
    if any(trial.got.error or trial.has_nan for trial in examples):
        return False
    variant = inquiry.step_fault.variant
    return not variant.grafts or all(inquiry.lab.trial(one, variant).right for one in examples)
