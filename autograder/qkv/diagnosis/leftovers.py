"""What can still be said of the faults that neither the catalogue nor a mend accounts for."""

from collections.abc import Sequence
from dataclasses import replace

from qkv import mistakes
from qkv.diagnosis import probes
from qkv.diagnosis.exceptions import mistake_behind
from qkv.diagnosis.findings import Finding
from qkv.diagnosis.habits import PLAIN_REASONS
from qkv.diagnosis.inquiry import Inquiry, Stage
from qkv.diagnosis.matching import general_cause
from qkv.diagnosis.rewrites import find_cure
from qkv.diagnosis.trials import Trial, broken_rules, raised_under, wrong_under


def add_the_rest(inquiry: Inquiry, stage: Stage) -> None:
    evidence, findings, explanation = inquiry.evidence, inquiry.findings, stage.explanation
    accounted = {rule for one in findings for rule in one.rules}
    # Mends are tried on examples, so they tell nothing of a rule that only hidden inputs break.
    unseen = {*evidence.broken} - accounted - {*broken_rules(evidence.shown)}
    named = {rule for known in explanation.known for rule in known.rules}
    left = unseen | ({*broken_rules(explanation.open)} - named)
    broken = [rule for rule in evidence.rules if rule in {*left, *broken_rules(stage.trials)}]
    for rule in (rule for rule in broken if rule in left):
        trials = evidence.trials if rule in unseen else stage.trials
        is_doubtful = stage.variant.grafts and not findings.first_seen_under(rule)
        if explanation.is_clear(rule, broken) and not (inquiry.is_unsteady or is_doubtful):
            finding = _general(inquiry, stage, trials, rule)
            # A fault on ordinary input is in the way of every other rule.
            finding.rules = broken if rule == evidence.rules[0] else finding.rules
            if finding.mistake or not stage.variant.grafts:
                findings.add(finding)
        # Only a new exception is sure not to be an earlier fault again.
        elif (raised := raised_under(rule, trials)) and raised.line:
            mistake = mistake_behind(raised)
            if mistake and not any(one.place == raised for one in findings):
                findings.add(Finding(mistake, [rule], raised))


def add_idle_arguments(inquiry: Inquiry, stage: Stage, last: Stage) -> None:
    """Each takes the place of a vaguer finding, and gives way to any other that explains it."""
    evidence = inquiry.evidence
    for idle in probes.idle_arguments(
        inquiry.lab, stage.variant, stage.public, evidence.parameters
    ):
        same = inquiry.findings.first_seen_under(idle.rules[0])
        vague = [one for one in same if one.is_vague or one.mistake in evidence.causes.values()]
        if vague:
            vague[0].mistake, vague[0].fact = idle.mistake, idle.fact
            vague[0].rules = list(dict.fromkeys([*vague[0].rules, *idle.rules]))
        elif wrong_under(idle.rules[0], last.public) and not any(
            inquiry.catalogue.is_catalogued(one.mistake) for one in same
        ):
            inquiry.findings.add(idle)


def add_overlooked(inquiry: Inquiry, stage: Stage) -> None:
    """A known mistake may fail a later rule in the same way as a second fault does."""
    lab, variant, broken = inquiry.lab, stage.variant, broken_rules(stage.public)
    for rule in (rule for rule in broken[1:] if not inquiry.findings.first_seen_under(rule)):
        if mend := find_cure(lab, variant, wrong_under(rule, stage.public), PLAIN_REASONS):
            first = wrong_under(broken[0], stage.public)[0]
            finding = replace(mend.finding(lab.code, rule), fact="")
            is_new = not any(one.fact and one.place == finding.place for one in inquiry.findings)
            if is_new and first.is_as(lab.trial(first, variant.plus(mend.rewrites)).got):
                inquiry.findings.add(finding)


def _general(inquiry: Inquiry, stage: Stage, trials: Sequence[Trial], rule: str) -> Finding:
    finding = Finding(general_cause(trials, rule), [rule], raised_under(rule, trials))
    if not finding.mistake and (public := wrong_under(rule, stage.public)):
        finding = probes.first_not_finite(inquiry.lab, stage.variant, public[0]) or finding
    if not finding.mistake and inquiry.evidence.fits_only_examples:
        finding.mistake = mistakes.FITS_ONLY_EXAMPLES
    finding.mistake = finding.mistake or inquiry.evidence.causes.get(rule)
    return finding
