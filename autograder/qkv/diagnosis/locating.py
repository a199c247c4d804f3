"""Giving each fault that is found its line and its step, where they can be had."""

from qkv import mistakes
from qkv.diagnosis import probes
from qkv.diagnosis.findings import Finding
from qkv.diagnosis.habits import COMMON, COMMON_REASONS, REASONS
from qkv.diagnosis.inquiry import Inquiry, Stage
from qkv.diagnosis.rewrites import find_cure
from qkv.diagnosis.step_faults import place_of
from qkv.diagnosis.trials import broken_rules, wrong_under


def add_lines_and_steps(inquiry: Inquiry, stage: Stage) -> None:
    if inquiry.is_unsteady:
        return
    for number, rule in enumerate(broken_rules(stage.public)):
        here = [one for one in inquiry.findings.first_seen_under(rule) if one.mended_after is None]
        # Of two in one rule, it is not known which a line belongs to.
        if len(here) == 1:
            if number == 0:
                _add_step(inquiry, stage, here[0])
            _add_line(inquiry, stage, here[0], rule)
    for finding in inquiry.findings:
        if finding.mended_after == len(inquiry.slips) and not finding.step:
            _add_step_of_rewrite(inquiry, finding)


def _add_step(inquiry: Inquiry, stage: Stage, finding: Finding) -> None:
    is_unmended = stage.variant == inquiry.in_form
    if fault := inquiry.step_fault if is_unmended else inquiry.step_fault_of(stage.variant):
        finding.step, finding.is_first_step = fault.step, fault.differs_first and is_unmended
        finding.place = finding.place or place_of(fault, inquiry.lab.code)
        finding.mistake = finding.mistake or mistakes.WRONG_STEP


def _add_line(inquiry: Inquiry, stage: Stage, finding: Finding, rule: str) -> None:
    lab, wrong = inquiry.lab, wrong_under(rule, stage.public)
    if any(known.mistake == finding.mistake for known in stage.explanation.known):
        habits = COMMON_REASONS if finding.place else [*COMMON, *REASONS]
        mend = find_cure(lab, stage.variant, wrong, habits)
        # A guess may fit one example by chance, and then spoils those that were right.
        if mend and (
            not mend.habit.is_a_guess
            or lab.spares(stage.public, stage.variant.plus(mend.rewrites), False)
        ):
            in_the_code = mend.finding(lab.code, rule)
            finding.place, finding.fact = in_the_code.place, in_the_code.fact
    began = probes.first_not_finite(lab, stage.variant, wrong[0])
    if began and (began.mistake is mistakes.OVERFLOW or not finding.place):
        finding.place = began.place


def _add_step_of_rewrite(inquiry: Inquiry, finding: Finding) -> None:
    """Where the first wrong step is on the very line that was rewritten."""
    fault = inquiry.step_fault
    if fault and fault.site is not None and finding.place == inquiry.lab.code.place(fault.site):
        finding.step, finding.is_first_step = fault.step, fault.differs_first
