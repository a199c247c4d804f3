"""Choosing the next change that puts one of an answer's faults right."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from qkv import mistakes
from qkv.diagnosis import probes
from qkv.diagnosis.exceptions import mistake_behind
from qkv.diagnosis.findings import Finding
from qkv.diagnosis.habits import COMMON
from qkv.diagnosis.inquiry import Inquiry, Stage
from qkv.diagnosis.lab import Variant
from qkv.diagnosis.rewrites import find_cure, find_mend
from qkv.diagnosis.step_faults import StepFault, find_step_fault, likeness, place_of
from qkv.diagnosis.trials import broken_rules, wrong_under

MAX_RULES_TRIED = 3

# The answer with the change made, and the fault that this puts right.
Mended = tuple[Variant, Finding]


def next_mend(inquiry: Inquiry, stage: Stage) -> Mended | None:
    broken = broken_rules(stage.public)
    later = [rule for rule in broken[1:] if wrong_under(rule, stage.explanation.open)]
    is_known = inquiry.is_explained and len(stage.explanation.known) == 1
    for rule in [*broken[:1], *later][:MAX_RULES_TRIED]:
        for variant, finding in (_cures if is_known else _mends)(inquiry, stage, rule):
            if _ends_the_known(inquiry, stage, variant, rule):
                return variant, finding
        if inquiry.is_unsteady:
            break
    return None


def _cures(inquiry: Inquiry, stage: Stage, rule: str) -> Iterator[Mended]:
    lab, variant = inquiry.lab, stage.variant
    mend = find_cure(lab, variant, wrong_under(rule, stage.public), COMMON)
    if mend and lab.spares(stage.public, variant.plus(mend.rewrites), mend.habit.is_a_guard):
        yield variant.plus(mend.rewrites), mend.finding(lab.code, rule)


def _mends(inquiry: Inquiry, stage: Stage, rule: str) -> Iterator[Mended]:
    """The surest first. An answer that differs between calls is noted as such, and gets no more."""
    lab, variant, trials = inquiry.lab, stage.variant, stage.public
    broken = broken_rules(trials)
    # Behind a fault that stays, a guess or a likeness to a known mistake could be chance.
    is_clear = stage.explanation.is_clear(rule, broken)
    if rule == broken[0] and variant != inquiry.in_form:
        for slip in itertools.islice(inquiry.slips_beyond(variant, trials), 1):
            yield replace(variant, form=slip.form), Finding(slip.mistake, [rule])
    mend = find_mend(lab, variant, trials, rule)
    if mend and (is_clear or not mend.habit.is_a_guess):
        yield variant.plus(mend.rewrites), mend.finding(lab.code, rule)
    if unsteady := probes.differs_between_calls(lab, variant, wrong_under(rule, trials)[0]):
        inquiry.findings.add(replace(unsteady, rules=broken[broken.index(rule) :]))
    elif is_clear:
        yield from _grafts(inquiry, stage, rule)
        if mend := find_mend(lab, variant, trials, rule, inquiry.catalogue.leaves_a_known_result):
            yield variant.plus(mend.rewrites), mend.finding(lab.code, rule)


def _grafts(inquiry: Inquiry, stage: Stage, rule: str) -> Iterator[Mended]:
    lab, variant, wrong = inquiry.lab, stage.variant, wrong_under(rule, stage.public)
    fault = find_step_fault(lab, variant, wrong, inquiry.catalogue.leaves_a_known_step)
    if fault and fault.variant != variant and lab.spares(stage.public, fault.variant, True):
        finding = _at_step(inquiry, stage, fault)
        # A value that was put in may itself be what no longer fits under another rule.
        is_new_ground = variant.grafts and not inquiry.findings.first_seen_under(rule)
        if not (is_new_ground and finding.is_vague):
            yield fault.variant, finding


def _at_step(inquiry: Inquiry, stage: Stage, fault: StepFault) -> Finding:
    first, place = fault.examples[0], place_of(fault, inquiry.lab.code)
    is_first = fault.differs_first and stage.variant == inquiry.in_form
    finding = Finding(mistakes.WRONG_STEP, [first.rule], place, "", fault.step, is_first)
    if any(known.seen_in == first.rule for known in stage.explanation.known):
        return finding
    if mistake := inquiry.catalogue.at_step(fault):
        return replace(finding, mistake=mistake)
    if (raised := first.got.error) and not any(fault.values):
        return replace(finding, mistake=mistake_behind(raised) or finding.mistake, place=raised)
    if began := probes.first_not_finite(inquiry.lab, stage.variant, first):
        return replace(finding, mistake=began.mistake, place=began.place or place)
    return replace(finding, mistake=likeness(fault))


def _ends_the_known(inquiry: Inquiry, stage: Stage, variant: Variant, rule: str) -> bool:
    """Where one mistake's very values were seen, its mend must leave nothing wrong."""
    seen = [known for known in stage.explanation.known if known.seen_in == rule]
    exact = [t for known in seen for t in known.trials if t.is_particular and t in stage.public]
    return len(seen) > 1 or all(inquiry.lab.trial(trial, variant).right for trial in exact)
