"""Checks that grade: solutions pass, stubs and tricks earn nothing, mistakes get their names."""

import ast
from collections.abc import Iterator

from qkv.checking.checks import try_examples
from qkv.names import binds
from qkv.results import Item
from qkv_grader.course import Assignment, Course
from qkv_grader.course.catalogue import CataloguedAnswer, open_catalogue
from qkv_grader.engine import Engine, Job
from qkv_grader.publish.examples import Frozen
from qkv_grader.publish.release import release_text
from qkv_grader.verify.pairs import prove_pairs
from qkv_grader.verify.proof import Proof
from qkv_grader.verify.unconfined import mark_catalogue

RIGHT_ANSWERS_NEEDED = 2
TRICKS = {
    "returns None": "def {name}(*args, **kwargs):\n    return None",
    "returns 0": "def {name}(*args, **kwargs):\n    return 0",
    "returns True": "def {name}(*args, **kwargs):\n    return True",
    "returns its first argument": "def {name}(*args, **kwargs):\n    return args[0]",
    "equals everything": (
        "class Anything(float):\n    __eq__ = lambda self, other: True\n"
        "def {name}(*args, **kwargs):\n    return Anything()"
    ),
}


def whole_notebooks(course: Course, assignment_id: str, engine: Engine) -> Iterator[str]:
    assignment = course.assignment(assignment_id)
    solved = engine.grade(Job(assignment_id, "source.ipynb", assignment.path.read_bytes())).result
    if not solved.passed:
        cause = solved.message or _why(solved.items)
        yield f"The source notebook does not get full marks. Mend it or its grader. {cause}"
    blank = Job(assignment_id, "release.ipynb", release_text(assignment).encode())
    for item in engine.grade(blank).result.items:
        if item.score:
            yield f"The untouched release earns marks for {item.id}. Make its test stricter."
    for trick, code in TRICKS.items():
        script = "\n".join(code.format(name=exercise.name) for exercise in assignment.exercises)
        for item in engine.grade(Job(assignment_id, "trick.py", script.encode())).result.items:
            if item.score:
                yield f"An answer that {trick} earns marks for {item.id}. Vary its inputs more."


def catalogue(course: Course, frozen: Frozen, engine: Engine, seeds: int, pairs: int = 0) -> Proof:
    assignment = course.assignment(frozen["assignment"])
    found = open_catalogue(course, assignment.id)
    entries = {f"answer-{number}.py": entry for number, entry in enumerate(found.answers)}
    complaints = {flaw: flaw for flaw in found.flaws}
    for exercise in assignment.exercises:
        right = [e for e in entries.values() if e.exercise == exercise.name and not e.mistake]
        if len({entry.source for entry in right}) < RIGHT_ANSWERS_NEEDED:
            complaints[exercise.name] = (
                f"`{exercise.name}` needs {RIGHT_ANSWERS_NEEDED} correct answers that are written "
                f'differently. Mark them with @right("{exercise.name}").'
            )
    # The sandbox could refuse what a right answer imports, so those go through it as well.
    jobs = (
        Job(assignment.id, path, entry.source.encode(), only=[entry.exercise])
        for path, entry in entries.items()
        if not entry.mistake
    )
    for job, graded in engine.map(jobs):
        entry, result = entries[job.path], graded.result
        if flaw := _flaw(entry, result.items[0]) if result.items else result.message:
            complaints[job.path] = f"{_label(entry)} {flaw}"
    scores: dict[str, float] = {}
    for seed, items in mark_catalogue(course, assignment.id, seeds, engine.jobs):
        under = "" if seed == course.config.seed else f"Under the seed {seed}, "
        for (path, entry), item in zip(entries.items(), items, strict=True):
            flaw = _flaw(entry, item)
            if flaw and (helper := _exercise_as_helper(entry, assignment)):
                flaw += (
                    f" Marking replaces its helper `{helper}` by the solution of that exercise. "
                    f'Give the helper another name, and mark it @right("{helper}").'
                )
            if not flaw and scores.setdefault(path, item.score) != item.score:
                flaw = "gets another score. Construct the case that decides it."
            if flaw:
                complaints.setdefault(path, f"{under}{_label(entry)} {flaw}")
    with assignment.supporting.in_reach():
        for path, entry in entries.items():
            if path not in complaints and (flaw := _visible_flaw(entry, frozen)):
                complaints[path] = f"{_label(entry)} {flaw}"
    wrong = [entry for entry in entries.values() if entry.mistake]
    summary = (
        f"{len(assignment.exercises)} exercises, {len(assignment.questions)} questions, "
        f"{len(entries) - len(wrong)} right and {len(wrong)} wrong answers "
        f"({len({(e.exercise, e.mistake) for e in wrong})} mistakes), seeds: {seeds}"
    )
    if complaints or not pairs:
        return Proof(summary, list(complaints.values()))
    paired = prove_pairs(course, frozen, [scores[path] for path in entries], pairs)
    return Proof(f"{summary}; {paired.summary}", paired.complaints)


def _why(items: list[Item]) -> str:
    text = "\n".join(f"{item.id}: {item.message}" for item in items if item.status != "passed")
    return "".join(f"\n      {line}" for line in text.splitlines()[:14] if line)


def _label(entry: CataloguedAnswer) -> str:
    return f"{entry.path.name}: {entry.name}"


def _flaw(entry: CataloguedAnswer, item: Item) -> str | None:
    if not entry.mistake:
        passed = item.status == "passed"
        return None if passed else f"is refused. Mend it or the grader.{_why([item])}"
    if item.score == item.max_score:
        return "gets full marks. Add a hidden case that exposes it."
    if item.mistake != entry.mistake.id:
        return (
            f"is diagnosed as {item.mistake}, not {entry.mistake.id}. Add a case that tells them "
            f"apart, or let them share one Mistake.{'' if item.mistake else _why([item])}"
        )
    return None


def _exercise_as_helper(entry: CataloguedAnswer, assignment: Assignment) -> str | None:
    edited = {
        name for text in entry.rewritten.values() for s in ast.parse(text).body for name in binds(s)
    }
    others = (exercise.name for exercise in assignment.exercises if exercise.name != entry.exercise)
    return next((name for name in others if name in edited), None)


def _visible_flaw(entry: CataloguedAnswer, frozen: Frozen) -> str | None:
    verdict = try_examples(entry.exercise, entry.as_handed_in()[entry.exercise], frozen)
    if not entry.mistake:
        return None if verdict.status == "passed" else f"fails the visible check: {verdict.message}"
    if verdict.mistake != entry.mistake:
        seen = verdict.mistake.id if verdict.mistake else verdict.status
        return (
            f"is `{seen}` to the visible check. Add a public example that shows {entry.mistake.id}."
        )
    return None
