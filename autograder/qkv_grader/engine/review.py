"""A second look at a wrong answer, once the strict marks can no longer be disturbed."""

import contextlib
import functools
import itertools
from dataclasses import replace

from qkv.diagnosis import feedback
from qkv.diagnosis.inquiry import Inquiry
from qkv.diagnosis.lab import Lab, OutOfTime
from qkv.language import tr
from qkv.running.calls import Call, Outcome
from qkv.running.experiments import Experiment
from qkv_grader.engine.examiner import Examiner
from qkv_grader.engine.launch import Stopped
from qkv_grader.engine.lineup import Lineup
from qkv_grader.engine.partial import Credit, PartialMarking
from qkv_grader.engine.students import Assessment, Examinee

# Fewer than an answer has already made within one time limit.
CALLS_TO_A_LIMIT = 8


def review(
    examiner: Examiner, lineup: Lineup, student: Examinee, first: Assessment, is_partial: bool
) -> Assessment:
    """With every fault that can be found. If the answer stops on the way, what is known stands."""
    share, verdict = first
    evidence = verdict.evidence
    assert evidence
    if not lineup.is_current:
        evidence = replace(evidence, shown=[replace(one, steps=()) for one in evidence.shown])
    name, credit, calls = examiner.name, Credit(share), itertools.count()

    def watched(case: Call, experiment: Experiment) -> Outcome:
        return experimented(case, experiment, examiner.grader.shortcuts)

    def experimented(
        case: Call, experiment: Experiment, shortcuts: tuple[str, ...] = ()
    ) -> Outcome:
        if is_marking and next(calls) % CALLS_TO_A_LIMIT == 0:
            student.renew_time()
        return student.experiment(name, case, experiment, shortcuts)

    is_marking = is_partial and bool(evidence.broken)
    with contextlib.suppress(Stopped, OutOfTime, RecursionError):
        code = student.attempt(name, functools.partial(student.own_code, name))
        inquiry = Inquiry(evidence, lineup.knowledge, Lab(code, experimented))
        if is_marking:
            marking = PartialMarking(examiner, lineup, inquiry, Lab(code, watched))
            credit = student.attempt(name, functools.partial(marking.best, share))
        is_marking = False
        student.renew_time()
        with inquiry.lab.for_a_while():
            verdict = feedback.conclude(inquiry, student.locate, credit.held)
    if is_marking:
        student.note_unsettled(name)
        text = tr("Marks: your code stopped when it was run again, so it has no partial marks.")
        credit = Credit(share, text)
    return credit.share, replace(verdict, message=f"{verdict.message}\n\n{credit.reason}".strip())
