"""Finding the step that is wrong, by giving the answer its right value and seeing what follows."""

import ast
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from qkv import mistakes
from qkv.diagnosis.compare import is_numeric
from qkv.diagnosis.findings import Downstream
from qkv.diagnosis.habits.scope import name_of
from qkv.diagnosis.lab import Graft, Lab, Variant
from qkv.diagnosis.likenesses import LIKENESSES, is_reordered, is_scaled, is_transposed
from qkv.diagnosis.steps import Step, close, step_called
from qkv.diagnosis.trials import Trial
from qkv.mistakes import Mistake
from qkv.running.calls import Failure, Noted
from qkv.running.own_code import OwnCode
from qkv.running.tracing import is_folded
from qkv.running.values import arrays_in, identical

MAX_STEPS_TRIED = 4
MAX_VALUES_TRIED = 12

# Given some examples before and after a change: whether what is left is a known mistake.
Familiar = Callable[[Sequence[Trial], Sequence[Trial]], bool]


@dataclass(frozen=True, eq=False)
class StepFault:
    step: Step
    # With that step given its right value. The last step cannot be, and leaves it as it was.
    variant: Variant
    # The wrong examples, and what the answer has in that step's place in each.
    examples: Sequence[Trial]
    values: Sequence[dict[str, np.ndarray]]
    site: int | None
    # Whether the steps before it were seen to be right, and whether all the others were.
    is_first: bool
    is_alone: bool

    @property
    def differs_first(self) -> bool:
        """Whether a student can be told so."""
        seen = self.examples[0].sightings
        if self.step.values:
            # One that was computed and then left unused does not differ.
            return self.is_first and not seen.has(self.step)
        # The last step is blamed for want of another, so the one just before it must be clear.
        return self.is_first and all(map(seen.has, self.examples[0].steps[-2:-1]))


@dataclass(frozen=True, eq=False)
class KnownStep:
    """The step at which a catalogued wrong answer goes wrong, with its values by example."""

    words: str
    values: dict[int, dict[str, np.ndarray]]


def find_step_fault(
    lab: Lab,
    variant: Variant,
    wrong: Sequence[Trial],
    is_familiar: Familiar | None = None,
) -> StepFault | None:
    examples = [lab.trial(trial, variant, noting=True) for trial in wrong if trial.has_steps]
    if not examples or any(trial.right for trial in examples):
        return None
    first = examples[0]
    doubted = first.sightings.in_doubt()[:MAX_STEPS_TRIED]
    for step in (step for step in doubted if step.values):
        # The earliest place that helps, since a later one would also undo code that is right.
        for changed in _changes(lab, variant, first, step):
            if all(_helps(lab, some, changed, step, is_familiar) for some in ([first], examples)):
                return _fault(lab, variant, changed, examples, step)
    if not all(_only_the_last_is_left(trial) for trial in examples):
        return None
    # A wrong step need not show in those after it, and a right value may be spoilt afterwards.
    for step in first.steps:
        for changed in _changes(lab, variant, first, step):
            if all(lab.trial(trial, changed, noting=True).right for trial in examples):
                return _fault(lab, variant, changed, examples, step)
    last = first.steps[-1]
    return StepFault(last, variant, examples, [], _source_of_result(lab, first), True, True)


def place_of(fault: StepFault, code: OwnCode) -> Failure | None:
    """A step that is left out has no line, and nor has an array that is filled bit by bit."""
    first, site = fault.examples[0], fault.site
    if site is None or likeness(fault) is mistakes.STEP_MISSING or code.is_filled(site):
        return first.got.error
    place = code.place(site)
    read = [code.sites[n] for n in ast.walk(code.statement_of(code.nodes[site])) if n in code.sites]
    if any(map(code.is_filled, read)) or _reads_the_unseen(code, first, read):
        return Downstream(**vars(place))
    return place


def _reads_the_unseen(code: OwnCode, trial: Trial, sites: Collection[int | None]) -> bool:
    """Whether a variable there holds neither an argument nor a step that was seen to be right."""
    sound = arrays_in([trial.case.args, trial.case.kwargs])
    sound += [one.value for one in trial.sightings.found.values()]
    return any(
        not any(close(one.value, other, trial.case) for other in sound)
        for one in trial.got.noted
        if one.site in sites and isinstance(code.nodes[one.site], ast.Name)
    )


def likeness(fault: StepFault) -> Mistake:
    """How the step's values differ from the right ones, where there is a word for it."""
    pairs = [
        (value, step.values[name][0], trial.case)
        for trial, values in zip(fault.examples, fault.values, strict=False)
        if (step := step_called(fault.step.words, trial.steps))
        for name, value in values.items()
    ]
    if fault.examples[0].sightings.has(fault.step):
        return mistakes.STEP_UNUSED
    if pairs and all(map(_is_unchanged_input, fault.examples, fault.values)):
        return mistakes.STEP_MISSING
    found = (mistake for mistake, shows in LIKENESSES if all(shows(*pair) for pair in pairs))
    return next(found, mistakes.WRONG_STEP) if pairs else mistakes.WRONG_STEP


def _helps(
    lab: Lab, examples: list[Trial], changed: Variant, step: Step, is_familiar: Familiar | None
) -> bool:
    after = [lab.trial(trial, changed, noting=True) for trial in examples]
    if not _replaces_its_like(examples[0], changed.grafts[-1], step):
        # What stood there may have been meant as something else, so this takes more.
        is_single = len(step.values) == 1 and examples[0].sightings.leads_up_to(step)
        pairs = zip(examples, after, strict=True)
        return all(new.right or (is_single and _gets_further(old, new, step)) for old, new in pairs)
    if all(_gets_further(*pair, step) for pair in zip(examples, after, strict=True)):
        return True
    # Of several right values, the one that was put in may not be the one that the answer meant.
    if any(len(right) > 1 for right in step.values.values()):
        return False
    # The value that was put in, handed straight back, is none of the answer's doing.
    given = [right[0] for right in step.values.values()]
    result = after[0].got.value
    is_back = is_numeric(result) and any(close(np.asarray(result), v, after[0].case) for v in given)
    return bool(is_familiar and not is_back and is_familiar(examples, after))


def _replaces_its_like(trial: Trial, graft: Graft, step: Step) -> bool:
    there = (one for one in trial.got.noted if (one.site, one.visit) == graft[:2])
    right = step.values[graft.name][0]
    return any(
        _is_shaped_like(one.value, right) or is_transposed(one.value, right, trial.case)
        for one in there
    )


def _only_the_last_is_left(trial: Trial) -> bool:
    seen = trial.sightings
    return not any(map(seen.has_part_of, seen.in_doubt())) and seen.leads_up_to(trial.steps[-1])


def _fault(
    lab: Lab, before: Variant, after: Variant, examples: list[Trial], step: Step
) -> StepFault:
    grafts = after.grafts[len(before.grafts) :]
    values = [
        {
            name: noted.value
            for site, visit, name, *_ in grafts
            for noted in trial.got.noted
            if (noted.site, noted.visit) == (site, visit)
        }
        for trial in examples
    ]
    first = examples[0]
    scaled = [is_scaled(v, step.values[name][0], first.case) for name, v in values[0].items()]
    is_first = first.sightings.leads_up_to(step) or (bool(scaled) and all(scaled))
    # An argument passed on as it came is no attempt at a step.
    given = arrays_in([first.case.args, first.case.kwargs])
    passed_on = [v for v in values[0].values() if any(close(v, one, first.case) for one in given)]
    untouched = len(passed_on) == len(step.values)
    mended = all(lab.trial(trial, after, noting=True).right for trial in examples)
    # An expression that raised may have been given values that were already wrong.
    skipped = after.rewrites[len(before.rewrites) :]
    inside = {lab.code.sites.get(n) for site, _ in skipped for n in ast.walk(lab.code.nodes[site])}
    hides_more = _reads_the_unseen(lab.code, first, inside)
    is_alone = is_first and mended and not (untouched or hides_more)
    # The value may have been put in where it is used. It went wrong where it was made.
    wrong = list(values[0].values())[:1]
    made = (one.site for one in first.got.noted for value in wrong if identical(one.value, value))
    site = grafts[0].site
    if isinstance(lab.code.nodes[site], ast.Name) and not passed_on:
        site = lab.code.origin_of(next(made, site))
    return StepFault(step, after, examples, values, site, is_first, is_alone)


def _gets_further(before: Trial, after: Trial, step: Step) -> bool:
    """Whether the result or some later step now comes out right."""
    if after.right:
        return True
    words = [one.words for one in after.steps]
    if step.words not in words:
        return False
    given = [right[0] for right in after.steps[words.index(step.words)].values.values()]
    return any(
        after.sightings.has(later) and not before.sightings.has(later)
        for later in after.steps[words.index(step.words) + 1 :]
        if not any(close(v, r[0], after.case) for v in given for r in later.values.values())
    )


def _changes(lab: Lab, variant: Variant, trial: Trial, step: Step) -> Iterator[Variant]:
    """Each way to put the step's missing values into the answer, the likeliest first."""
    names = trial.sightings.missing(step)
    if not names:
        for name, seen in ((name, trial.sightings.found[name]) for name in step.values):
            later = trial.got.noted[trial.got.noted.index(seen) :]
            for at in (one for one in _places(lab, trial, step, name) if one in later):
                # One number put in anywhere may give the right result by chance.
                if at.value.ndim and not close(at.value, seen.value, trial.case):
                    yield variant.plus(grafts=[Graft(at.site, at.visit, name)])
        return
    choices = [_places(lab, trial, step, name) for name in names]
    picks = (
        pick
        for pick in itertools.product(*choices)
        if len({one.value.tobytes() for one in pick}) == len(pick)
    )
    for pick in itertools.islice(picks, 2 * MAX_VALUES_TRIED):
        for choice in range(len(step.values[names[0]])):
            places = zip(pick, names, strict=True)
            yield variant.plus(grafts=[_graft(at, step, n, choice, trial) for at, n in places])
    if trial.got.error:
        finished = {one.site for one in trial.got.noted}
        nodes = lab.code.nodes
        failing = [site for site in lab.code.failing(trial.got.error) if site not in finished]
        whole = [site for site in failing if isinstance(nodes[site], ast.Call | ast.BinOp)]
        for site in whole[:MAX_STEPS_TRIED][::-1]:
            grafts = [Graft(site, visit, name) for visit, name in enumerate(names)]
            yield variant.plus([(site, "None")], grafts)


def _graft(at: Noted, step: Step, name: str, choice: int, trial: Trial) -> Graft:
    by_factor = is_scaled(at.value, step.values[name][choice], trial.case)
    before = [one for one in trial.steps[: trial.steps.index(step)] if not one.optional][-1:]
    follows = "".join(one.words for one in before if trial.sightings.has(one))
    return Graft(at.site, at.visit, name, choice, by_factor, follows)


def _places(lab: Lab, trial: Trial, step: Step, name: str) -> list[Noted]:
    """Where the answer may have this value wrong, in the order in which it ran."""
    right, noted, seen = step.values[name][0], trial.got.noted, trial.sightings
    # A value made before the step before is hardly an attempt at this one.
    before = trial.steps[: trial.steps.index(step)][-1:]
    starts = [noted.index(seen.found[n]) for one in before for n in one.values if n in seen.found]
    made, used, known = [], {}, set()
    for one in noted[min(starts, default=0) :]:
        key = one.value.tobytes()
        if _may_stand_for(one.value, right) and not _is_a_mould(lab.code, one.site):
            if key in known and isinstance(lab.code.nodes[one.site], ast.Name):
                used[key] = one
            else:
                made.append(one)
            known.add(key)
    shaped = [one for one in made if _is_shaped_like(one.value, right)]
    if len(step.values) > 1:
        # Its own numbers in another order single out each of several values.
        shaped = [one for one in shaped if is_reordered(one.value, right, trial.case)] or shaped
    else:
        shaped += [one for one in used.values() if _is_shaped_like(one.value, right)]
    others = [one for one in made if one.value.ndim and not _is_shaped_like(one.value, right)]
    turned = [one for one in others if is_transposed(one.value, right, trial.case)]
    is_needed = not shaped or trial.got.error
    return [*turned, *shaped][:MAX_VALUES_TRIED] + (others[-MAX_STEPS_TRIED:] if is_needed else [])


def _is_a_mould(code: OwnCode, site: int) -> bool:
    """Whether only its shape and dtype count."""
    node = code.nodes[site]
    parent = code.parents[node]
    is_read = getattr(parent, "attr", "") in ("shape", "size", "dtype")
    return (
        is_read or name_of(parent).endswith("_like") or name_of(node).startswith(("zeros", "empty"))
    )


def _may_stand_for(value: np.ndarray, right: np.ndarray) -> bool:
    """A mask stands for no numbers, and masked scores stand for no step before the masking."""
    is_masked = [bool((one == -np.inf).any()) for one in (value, right)]
    return (value.dtype.kind == "b") == (right.dtype.kind == "b") and is_masked[0] <= is_masked[1]


def _is_shaped_like(value: np.ndarray, right: np.ndarray) -> bool:
    return value.shape == right.shape or is_folded(value.shape, right.shape)


def _source_of_result(lab: Lab, trial: Trial) -> int | None:
    """Where the first part of the result that is no right value was made."""
    right = [*arrays_in(trial.expected.value), *(n.value for n in trial.sightings.found.values())]
    for part in [] if trial.got.error else arrays_in(trial.got.value):
        if not any(close(part, one, trial.case) for one in right):
            made = (one for one in trial.got.noted if close(one.value, part, trial.case))
            return next((one.site for one in made), None)
    return None


def _is_unchanged_input(trial: Trial, values: dict[str, np.ndarray]) -> bool:
    earlier = [one.value for one in trial.sightings.found.values()]
    return any(close(value, one, trial.case) for value in values.values() for one in earlier)
