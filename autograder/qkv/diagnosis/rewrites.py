"""Finding a fault by making a small change to the answer's code that mends it."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qkv.diagnosis.findings import Finding
from qkv.diagnosis.habits import HABITS, Habit, Scope
from qkv.diagnosis.lab import Lab, Variant
from qkv.diagnosis.step_faults import Familiar
from qkv.diagnosis.trials import Trial, wrong_under
from qkv.language import tr
from qkv.running.own_code import OwnCode
from qkv.running.tracing import Rewrite

MAX_REWRITES_TRIED = 160
# The gain of a change after which no better one need be looked for.
PROOF = 100


@dataclass(frozen=True)
class Mend:
    habit: Habit
    rewrites: tuple[Rewrite, ...]

    def finding(self, code: OwnCode, rule: str) -> Finding:
        mistake = self.habit.mistake
        reason = tr(mistake.observed) if self.habit.is_a_reason else ""
        return Finding(mistake, [rule], code.place(self.rewrites[0][0]), reason)


def find_mend(
    lab: Lab,
    variant: Variant,
    trials: Sequence[Trial],
    rule: str,
    is_familiar: Familiar | None = None,
) -> Mend | None:
    """A change that does good to this rule's wrong examples, and no harm to any other."""
    wrong = wrong_under(rule, trials)
    best, top = None, 0
    for mend in itertools.islice(_mends(lab, variant, wrong[0], HABITS), MAX_REWRITES_TRIED):
        changed = variant.plus(mend.rewrites)
        gain = _gain(lab, variant, changed, wrong, mend, is_familiar)
        if gain and mend.habit.swaps_variables:
            gain *= all(lab.trial(trial, changed).right for trial in trials if trial.counts)
        if gain > top and lab.spares(trials, changed, mend.habit.is_a_guard):
            best, top = mend, gain
            if gain == PROOF:
                break
    return best


def find_cure(
    lab: Lab, variant: Variant, wrong: Sequence[Trial], habits: Sequence[Habit]
) -> Mend | None:
    """The quick search, for a fault that is known: a change that makes all of `wrong` right."""
    for mend in itertools.islice(_mends(lab, variant, wrong[0], habits), MAX_REWRITES_TRIED):
        changed = variant.plus(mend.rewrites)
        after = (lab.trial(trial, changed) for trial in wrong)
        if mend.habit.raises or (mend.habit.is_evident and wrong[0].got.error):
            if next(after).got.error != wrong[0].got.error:
                return mend
        elif all(trial.right for trial in after):
            return mend
    return None


def _gain(
    lab: Lab,
    variant: Variant,
    changed: Variant,
    wrong: Sequence[Trial],
    mend: Mend,
    is_familiar: Familiar | None,
) -> int:
    def both(trial: Trial) -> tuple[Trial, Trial]:
        noting = trial.has_steps
        return lab.trial(trial, variant, noting), lab.trial(trial, changed, noting)

    before, after = both(wrong[0])
    if mend.habit.raises:
        return PROOF * (after.got.error != before.got.error)
    if mend.habit.is_evident and not before.is_as(after.got) and not after.got.error:
        return PROOF
    if after.right and all(both(trial)[1].right for trial in wrong):
        return PROOF
    if mend.habit.is_a_guess and (after.got.error or len(mend.rewrites) > 1):
        return 0
    # On one small example, a wrong change can happen to give the right numbers.
    if (new := _new_steps(before, after)) and all(_new_steps(*both(t)) for t in wrong[1:]):
        return 2 + new
    if mend.habit.is_a_guess:
        return 0
    if after.right and (before.got.error or before.is_particular):
        return 2
    if is_familiar and is_familiar([before], [after]):
        return int(is_familiar(*zip(*map(both, wrong), strict=True)))
    return 0


def _new_steps(before: Trial, after: Trial) -> int:
    """How many more come out right, the result's parts included. None may be lost."""
    was, now = (
        {step.words for step in one.steps if one.sightings.has(step)} for one in (before, after)
    )
    is_harmless = now >= was and (before.got.error or not after.got.error)
    parts = after.right_parts - before.right_parts
    return len(now - was) + parts if is_harmless and parts >= 0 else 0


def _mends(lab: Lab, variant: Variant, trial: Trial, habits: Sequence[Habit]) -> Iterator[Mend]:
    code, error = lab.code, trial.got.error
    taken = {site for site, _ in variant.rewrites}
    failing = set(code.failing(error)) if error else set()
    needs_shapes = any(habit.swaps_variables for habit in habits)
    noted = lab.trial(trial, variant, noting=True).got.noted if needs_shapes else ()
    shapes = {getattr(code.nodes[one.site], "id", ""): one.value.shape for one in noted}
    scopes = {
        n: Scope(code, n, error, shapes) for n in code.nodes if isinstance(n, ast.FunctionDef)
    }
    nodes = [
        (site, node, scope)
        for site, node in enumerate(code.nodes)
        if site not in taken and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if (scope := next((scopes[n] for n in code.around(node) if n in scopes), None))
    ]
    nodes.sort(key=lambda one: (one[0] not in failing, not code.is_in_answers_cell(one[0])))
    for habit in habits:
        # A verdict in words is met by many changes, so it cannot confirm a guess.
        if not habit.fits(error) or (habit.is_a_guess and isinstance(trial.expected.value, str)):
            continue
        found = [
            (site, options)
            for site, node, scope in nodes
            if site in failing or not habit.is_at_error
            if (options := list(habit.changes(node, scope)))
        ]
        for site, options in found:
            yield from (Mend(habit, ((site, o),)) for o in options)
        # One habit shows wherever it can, and mending one place of several may change nothing.
        for alike in zip(*(options for _, options in found), strict=False):
            if 1 < len(found) < 8 and not isinstance(code.nodes[found[0][0]], ast.Name):
                everywhere = tuple(zip((site for site, _ in found), alike, strict=True))
                yield Mend(habit, everywhere)
