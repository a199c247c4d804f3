"""Marking an assignment's exercises, so that each mistake is charged once."""

import functools
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from qkv.checking.examples import FrozenExercise
from qkv.diagnosis import feedback
from qkv.diagnosis.feedback import Verdict
from qkv.diagnosis.trials import Trial
from qkv.language import tr
from qkv.mistakes import CHANGES_ARGUMENTS, LIBRARY_SHORTCUT, LOSES_PRECISION, Mistake
from qkv.results import Item
from qkv_grader.course import Exercise
from qkv_grader.course.catalogue import CataloguedAnswer, read_catalogue
from qkv_grader.course.steps import read_steps, steps_on
from qkv_grader.engine.examiner import Examiner
from qkv_grader.engine.launch import Stopped
from qkv_grader.engine.lineup import Lineup
from qkv_grader.engine.plugin import Session
from qkv_grader.engine.review import review
from qkv_grader.engine.students import Assessment, Examinee, stopped_verdict
from qkv_grader.errors import UserError

# These are seen directly, on every call, and not by likeness to a wrong answer.
WATCHED = (CHANGES_ARGUMENTS, LIBRARY_SHORTCUT, LOSES_PRECISION)


class Marker:
    def __init__(self, session: Session, assignment_id: str) -> None:
        self.assignment = session.course.assignment(assignment_id)
        self._session = session
        self._graders = session.graders[assignment_id]
        self._reference = self.assignment.reference()
        self._names = [exercise.name for exercise in self.assignment.exercises]
        self._examiners: dict[str, Examiner] = {}
        self._steps = read_steps(session.course, assignment_id)
        # By exercise and seed.
        self.lineups: dict[tuple[str, str], Lineup] = {}
        for name in self._names:
            if name not in self._graders:
                folder = session.course.root / "graders" / assignment_id
                raise UserError(
                    f"The exercise `{name}` has no grader. Add a test class marked "
                    f'@exercise("{name}") to a file in {folder}.'
                )

    def examiner(self, name: str, seed: str | None = None) -> Examiner:
        seed = seed or self._session.course.config.seed
        if name not in self._examiners or self._examiners[name].seed != seed:
            wrong_answers = functools.partial(self._wrong_answers, name)
            self._examiners[name] = Examiner(
                self._session,
                self._graders[name],
                name,
                self._reference[name],
                wrong_answers,
                seed,
                self.assignment.supporting.in_reach,
                functools.partial(steps_on, self._steps.get(name)),
            )
        return self._examiners[name]

    def lineup(self, examiner: Examiner) -> Lineup:
        name, key = examiner.name, (examiner.name, examiner.seed)
        if key not in self.lineups:
            right = [one for one in self._catalogue if one.exercise == name and not one.mistake]
            self.lineups[key] = Lineup(
                right,
                self._suspected(name),
                examiner.suspects,
                examiner.examples,
                examiner.hidden,
                self.assignment.supporting.in_reach,
            )
        return self.lineups[key]

    def freeze(self, name: str) -> FrozenExercise:
        examiner = self.examiner(name)
        frozen, lineup = examiner.freeze(), self.lineup(examiner)
        if not lineup.is_current:
            return replace(frozen, examples=[replace(one, steps=()) for one in frozen.examples])
        return replace(
            frozen, known_steps=list(map(lineup.known_step, range(len(frozen.suspects))))
        )

    def mark(
        self,
        student: Examinee,
        seed: str | None = None,
        only: Collection[str] | None = None,
        marking: str | None = None,
    ) -> list[Item]:
        """With `only`, earlier exercises are examined just where those rely on them."""
        is_partial = (marking or self._session.course.config.marking) == "partial"
        absent = {name: student.missing(name) for name in self._names}
        wanted = set(self._names if only is None else only)
        wanted.update(*(student.relies_on(name) for name in list(wanted)))
        examiners = {name: self.examiner(name, seed) for name in self._names if name in wanted}
        marks = {name: (0.0, v) for name, v in absent.items() if v and name in wanted}
        # Every example runs before any hidden input, so that no shown text can carry one.
        public = {}
        for name, examiner in examiners.items():
            if name not in marks:
                tried = self._try_examples(examiner, student)
                if isinstance(tried, Verdict):
                    marks[name] = (0.0, tried)
                else:
                    public[name] = tried
        for name, trials in public.items():
            examine = functools.partial(examiners[name].examine, student, trials)
            marks[name] = self._guarded(student, name, examine)
        # These are the answers that later ones call, even where an earlier version earns more.
        faulty = {n for n, (_, v) in marks.items() if v.status not in ("passed", "unattempted")}
        for name, examiner in examiners.items():
            again = functools.partial(self._again, examiner, student)
            marks[name] = student.or_rewound(name, marks[name], again)
        unreviewed = []
        for name, examiner in examiners.items():
            earlier = self._names[: self._names.index(name)]
            wrong = [other for other in student.relies_on(name) if other in faulty & {*earlier}]
            if wrong and marks[name][1].status not in ("passed", "unattempted"):
                first = marks[name]
                marks[name] = self._with_corrections(examiner, student, wrong, first, is_partial)
            elif only is None or name in only:
                unreviewed.append(examiner)
        for examiner in unreviewed:
            marks[examiner.name] = self._reviewed(
                examiner, student, marks[examiner.name], is_partial
            )
        return [
            _item(exercise, *marks[exercise.name])
            for exercise in self.assignment.exercises
            if only is None or exercise.name in only
        ]

    def _try_examples(self, examiner: Examiner, student: Examinee) -> list[Trial] | Verdict:
        try:
            trials = student.attempt(examiner.name, lambda: examiner.try_examples(student))
        except Stopped as stop:
            return stopped_verdict(stop.cause, self._session.course.config.limits)
        return feedback.unfinished(examiner.name, trials, self._names) or trials

    def _with_corrections(
        self,
        examiner: Examiner,
        student: Examinee,
        wrong: list[str],
        first: Assessment,
        is_partial: bool,
    ) -> Assessment:
        with student.corrected(wrong, self.assignment.reference_code(before=examiner.name)):
            again = self._again(examiner, student)
            share, verdict = self._reviewed(examiner, student, again, is_partial)
        names = ", ".join(f"`{name}`" for name in wrong)
        if verdict.status == "passed":
            text = tr(
                "This answer is right, and has its marks. It fails only because it calls your "
                "{names}, which is marked above."
            )
            return share, replace(verdict, message=text.format(names=names))
        own_share, own = self._reviewed(examiner, student, first, is_partial)
        if share < own_share:
            return own_share, own
        note = tr("This was marked with a correct {names} in place of yours.").format(names=names)
        if (verdict.status, verdict.mistakes, share) == (own.status, own.mistakes, own_share):
            # The same faults, for which the first run has an example to show.
            verdict = own
        return share, replace(verdict, message=f"{verdict.message}\n\n{note}")

    def _reviewed(
        self, examiner: Examiner, student: Examinee, first: Assessment, is_partial: bool
    ) -> Assessment:
        if not first[1].evidence:
            return first
        return review(examiner, self.lineup(examiner), student, first, is_partial)

    def _again(self, examiner: Examiner, student: Examinee) -> Assessment:
        return self._guarded(
            student,
            examiner.name,
            lambda: examiner.examine(student, examiner.try_examples(student), quiet=True),
        )

    def _guarded(
        self, student: Examinee, name: str, examine: Callable[[], Assessment]
    ) -> Assessment:
        try:
            return student.attempt(name, examine)
        except Stopped as stop:
            return 0.0, stopped_verdict(stop.cause, self._session.course.config.limits)

    @functools.cached_property
    def _catalogue(self) -> list[CataloguedAnswer]:
        return read_catalogue(self._session.course, self.assignment.id)

    def _wrong_answers(self, name: str) -> list[tuple[Mistake, Callable[..., Any]]]:
        return [(one.mistake, one.answer) for one in self._suspected(name) if one.mistake]

    def _suspected(self, name: str) -> list[CataloguedAnswer]:
        wrong = (one for one in self._catalogue if one.exercise == name and one.mistake)
        return [one for one in wrong if one.mistake not in WATCHED]


def _item(exercise: Exercise, share: float, verdict: Verdict) -> Item:
    points = exercise.points
    score = points if share == 1 else min(points, round(points * share, 2))
    return verdict.as_item(exercise.name, score, points)
