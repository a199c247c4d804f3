"""What `qkv similar` finds in a synthetic class with planted copies, and how long it takes.

python tests/benchmark_similar.py DIR. It grades the class into DIR, where a later run reuses it.
"""

import json
import random
import resource
import shutil
import sys
from collections import Counter
from pathlib import Path

from qkv_grader.course import Course, stock_course
from qkv_grader.course.catalogue import read_catalogue
from qkv_grader.demo.synthetic import student_id, with_own_helpers
from qkv_grader.learner.solution import REGION_MARKER
from qkv_grader.similar.findings import compare_pile
from qkv_grader.similar.papers import Pile
from qkv_grader.similar.stock import Stock
from support.courses import make_course, run, submit
from support.disguises import DISGUISES, disguised, renamed
from support.notebooks import blank
from support.papers import paper
from support.styles import honest_answers

# Each lesson's class size, and the answer that a partial copy takes.
LESSONS = {
    "01-softmax": (1000, "masked_softmax"),
    "07-kv-cache": (125, "cached_attention"),
    "10-run-gpt2": (125, "self_attention"),
}
SIZES = (125, 250, 500, 1000)
# Among each 125 students there are five of each.
PLANTED = ("stock, whole", "stock, one answer", "classmate, whole", "classmate, one answer")
# The share of honest answers that come from the catalogue, until each has been used once.
CATALOGUED = 0.1


def synthetic_work(course, assignment_id, students, seed):
    """Each student's answers, and for a planted copy its kind and whose work it is."""
    assignment, rng = course.assignment(assignment_id), random.Random(seed)
    stock = {one.name: REGION_MARKER.sub("", one.solution) for one in assignment.exercises}
    catalogue = read_catalogue(course, assignment_id)
    rng.shuffle(catalogue)
    unused = {name: [one for one in catalogue if one.exercise == name] for name in stock}
    work, planted = {}, {}
    for number in range(1, students + 1):
        answers = honest_answers(assignment, rng)
        for name in answers:
            if unused[name] and rng.random() < CATALOGUED:
                answers[name] = with_own_helpers(unused[name].pop())
        answers = {name: renamed(code, rng) for name, code in answers.items()}
        if (place := (number - 1) % 125 - 105) >= 0:
            kind, disguise = PLANTED[place // 5], DISGUISES[place % 5]
            source = None if kind.startswith("stock") else student_id(number - 100)
            names = stock if kind.endswith("whole") else [LESSONS[assignment_id][1]]
            answers |= {name: disguise(work.get(source, stock)[name], rng) for name in names}
            planted[student_id(number)] = kind, source
        work[student_id(number)] = answers
    return work, planted


def tally(findings, planted):
    """The copies found of each kind, and the students listed who had no part in any."""
    found = Counter()
    for student, (kind, source) in planted.items():
        wanted = "shared-answer" if source else "stock-solution"
        listed = (set(one["students"]) for one in findings if one["kind"] == wanted)
        found[kind] += any({student, source or student} <= students for students in listed)
    involved = {*planted, *(source for _, source in planted.values())}
    honest = {student for one in findings for student in one["students"]} - involved
    return [found[kind] for kind in PLANTED], len(honest)


def without_grading(course, assignment_id):
    """Each catalogued right answer as a pair among 125, and honest classes of 10."""
    lesson, rng = course.assignment(assignment_id), random.Random("small classes")
    work = [honest_answers(lesson, rng) for _ in range(200)]
    honest = [paper(lesson, student_id(n), answers) for n, answers in enumerate(work, 1)]
    stock, pairs, found = Stock(lesson), Counter(), Counter()
    for one in (one for one in read_catalogue(course, assignment_id) if not one.mistake):
        code = with_own_helpers(one)
        first = paper(lesson, "first", work[-1] | {one.exercise: code})
        second = paper(lesson, "second", work[-2] | {one.exercise: disguised(code, rng)})
        findings = compare_pile(lesson, Pile([first, second, *honest[:123]])).findings
        is_long = stock.is_long(one.exercise, first.answers[one.exercise].form)
        pairs[is_long] += 1
        found[is_long] += any({"first", "second"} <= {*each.students} for each in findings)
    small = (compare_pile(lesson, Pile(honest[n : n + 10])) for n in range(0, 200, 10))
    listed = {who for one in small for finding in one.findings for who in finding.students}
    return *(f"{found[long]} of {pairs[long]}" for long in (True, False)), f"{len(listed)} of 200"


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(folder):
    print("Lesson | Students | Planted of each | " + " | ".join(PLANTED), "| Honest listed | CPU s")
    for assignment_id, (students, _) in LESSONS.items():
        root = folder / assignment_id
        course = Course(root) if root.exists() else make_course(root, [assignment_id])
        work, planted = synthetic_work(course, assignment_id, students, seed="benchmark")
        assignment = course.assignment(assignment_id)
        shutil.rmtree(root / "submitted", ignore_errors=True)
        for size in (size for size in SIZES if size <= students):
            for student in list(work)[:size]:
                submit(course, student, assignment_id, blank(assignment, **work[student]))
            run(root, "qkv", "grade", "--jobs", 1)
            before = cpu_seconds()
            findings = json.loads(run(root, "qkv", "similar", "--json").stdout)["findings"]
            seconds = cpu_seconds() - before
            here = {one: planted[one] for one in list(work)[:size] if one in planted}
            found, honest = tally(findings, here)
            row = assignment_id, size, size // 25, *found, f"{honest} of {size * 19 // 25}"
            print(*row, f"{seconds:.1f}", sep=" | ", flush=True)
    print("\nLesson | Long pairs listed | Short pairs listed | Honest listed, in classes of 10")
    for assignment_id in LESSONS:
        print(assignment_id, *without_grading(stock_course(), assignment_id), sep=" | ")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
