"""Two catalogued edits at once: no third mistake is named, and no mark rises."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from qkv.checking.checks import try_examples
from qkv.diagnosis.trials import Trial
from qkv.mistakes import LIBRARY_SHORTCUT
from qkv.results import Item
from qkv.running.calls import Outcome, run
from qkv_grader.course import Course
from qkv_grader.course.catalogue import CataloguedAnswer, read_catalogue, together
from qkv_grader.engine.marking import Marker
from qkv_grader.engine.plugin import Session, with_graders
from qkv_grader.engine.students import LiveStudent
from qkv_grader.publish.examples import Frozen
from qkv_grader.verify.proof import Proof


@dataclass(frozen=True)
class MarkedPair:
    edits: tuple[CataloguedAnswer, CataloguedAnswer]
    both: CataloguedAnswer
    item: Item
    # The mistakes that the visible check names.
    visible: list[str]
    flaws: list[str]

    @property
    def is_named(self) -> bool:
        return {one.mistake.id for one in self.edits if one.mistake} <= {*self.item.mistakes}


def prove_pairs(course: Course, frozen: Frozen, scores: Sequence[float], count: int) -> Proof:
    """`scores` has what each catalogued answer earns alone, in the catalogue's order."""
    name = frozen["assignment"]

    def mark(session: Session) -> list[MarkedPair]:
        alone = list(zip(read_catalogue(course, name), scores, strict=True))
        return list(mark_pairs(Marker(session, name), alone, frozen, count))

    with course.assignment(name).supporting.in_reach():
        pairs = with_graders(course, [name], mark)
    summary = f"{len(pairs)} pairs of edits, both named in {sum(one.is_named for one in pairs)}"
    flaws = [f"{one.both.path.name}: {one.both.name} {flaw}" for one in pairs for flaw in one.flaws]
    return Proof(summary, flaws)


def mark_pairs(
    marker: Marker,
    scores: Sequence[tuple[CataloguedAnswer, float]],
    frozen: Frozen,
    count: int,
) -> Iterator[MarkedPair]:
    """Up to `count` for each exercise, and the same ones in every course."""
    for exercise in marker.assignment.exercises:
        wrong = [(one, score) for one, score in scores if one.exercise == exercise.name]
        wrong = [one for one in wrong if one[0].mistake not in (None, LIBRARY_SHORTCUT)]
        pairs = list(itertools.combinations(wrong, 2))
        random.Random(exercise.name).shuffle(pairs)
        marked = (_marked(marker, frozen, *pair) for pair in pairs)
        yield from itertools.islice(filter(None, marked), count)


def _marked(
    marker: Marker,
    frozen: Frozen,
    first: tuple[CataloguedAnswer, float],
    second: tuple[CataloguedAnswer, float],
) -> MarkedPair | None:
    edits = (first[0], second[0])
    both = together(edits)
    if not both or edits[0].mistake == edits[1].mistake:
        return None
    name, namespace = both.exercise, both.as_handed_in()
    examiner = marker.examiner(name)
    examples = [*examiner.examples, *examiner.hidden]
    trials, *alone = (
        [example.trial(run(entry.answer, example.case)) for example in examples]
        for entry in (both, *edits)
    )
    if _interfere(trials, alone):
        return None
    (item,) = marker.mark(LiveStudent(namespace, marker.assignment), only=[name])
    visible = [one.id for one in try_examples(name, namespace[name], frozen).mistakes]
    made = {one.mistake for one in edits}
    # Two edits may add up to a third mistake, or include it. That is no false cause.
    false = [
        mistake.id
        for named, seen in ((item.mistakes, trials), (visible, trials[: len(examiner.examples)]))
        for mistake, _ in examiner.suspects
        if mistake.id in named and mistake not in made
        if not any(_shows(seen, one) for other, one in examiner.suspects if other == mistake)
    ]
    flaws = [
        f"is told of {other}, which neither edit makes. Add a case that tells them apart."
        for other in dict.fromkeys(false)
    ]
    if item.score > (least := min(first[1], second[1])):
        flaws.append(f"earns {item.score:g}, and with one edit fewer only {least:g}.")
    return MarkedPair(edits, both, item, visible, flaws)


def _interfere(both: list[Trial], alone: Sequence[list[Trial]]) -> bool:
    """Whether one edit undoes the other, so that the pair is no answer with two faults."""
    return any(
        trial.right and not own.right
        for trials in alone
        for trial, own in zip(both, trials, strict=True)
    )


def _shows(trials: list[Trial], outcomes: Sequence[Outcome]) -> bool:
    """Whether the pair fails each call that this wrong answer fails, in just the same way."""
    pairs = zip(trials, outcomes, strict=False)
    return all(one.is_like(other) for one, other in pairs if not replace(one, got=other).right)
