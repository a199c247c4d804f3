"""The stock lessons, with answers that need no grading."""

import random

import pytest

from qkv_grader.course import Course, stock_course
from qkv_grader.course.editions import remember
from qkv_grader.course.translation import translate_assignment
from qkv_grader.report import side_by_side
from qkv_grader.similar import findings, shared
from qkv_grader.similar.papers import Paper, Pile
from qkv_grader.similar.wording import remarks
from support.disguises import disguised
from support.notebooks import edited, to_bytes, write_course
from support.papers import paper
from support.styles import honest_answers

COURSE = stock_course()
SOFTMAX, CACHE = COURSE.assignment("01"), COURSE.assignment("07")
ROW_BY_ROW = """\
def masked_softmax(scores, mask):
    flat = scores.reshape(-1, scores.shape[-1])
    keep = np.broadcast_to(mask, scores.shape).reshape(flat.shape)
    out = np.zeros_like(flat)
    for row in range(len(flat)):
        columns = np.flatnonzero(keep[row])
        if columns.size:
            out[row, columns] = softmax(flat[row, columns])
    return out.reshape(scores.shape)"""
ODD = "def softmax(x, axis=-1):\n    return np.abs(x).clip(0.01) / np.linalg.norm(x, 1)"
SLIPS = {
    "softmax": "def softmax(x, axis=-1):\n    e = np.exp(x - np.max(x))\n    return e / np.sum(e)",
    "scaled_scores": "def scaled_scores(Q, K):\n    return Q @ K.T / np.sqrt(Q.shape[1])",
    "row_entropy": "def row_entropy(w):\n    return -np.sum(w * np.log(w + 1e-9), axis=-1)",
}


def listed(lesson, papers):
    found = findings.compare_pile(lesson, Pile(papers)).findings
    return [(one.kind, one.students, one.items) for one in found]


def copied(answers, seed=0):
    return {name: disguised(code, random.Random(seed)) for name, code in answers.items()}


def solutions(lesson):
    return {exercise.name: exercise.solution for exercise in lesson.exercises}


@pytest.fixture(scope="module")
def honest():
    rng = random.Random("tests")
    return [paper(CACHE, f"honest-{n}", honest_answers(CACHE, rng)) for n in range(60)]


@pytest.mark.parametrize("lesson", COURSE.assignments(), ids=COURSE.assignment_ids)
def test_a_disguised_stock_solution_is_found(lesson):
    ((kind, students, items),) = listed(lesson, [paper(lesson, "a", copied(solutions(lesson)))])
    assert (kind, students) == ("stock-solution", ["a"]) and items


def test_short_right_answers_are_listed_for_the_stock_comments_alone():
    short = {name: code for name, code in solutions(SOFTMAX).items() if name != "masked_softmax"}
    papers = [paper(SOFTMAX, student, copied(short, student)) for student in "ab"]
    japanese = solutions(translate_assignment(SOFTMAX, "ja"))
    rewrapped = short["softmax"].replace(" makes the", "\n    # Makes  the")
    papers += [
        paper(SOFTMAX, "c", {"softmax": rewrapped}),
        paper(SOFTMAX, "d", {"scaled_scores": japanese["scaled_scores"]}),
    ]
    assert listed(SOFTMAX, papers) == [
        ("stock-solution", ["c"], ["softmax"]),
        ("stock-solution", ["d"], ["scaled_scores"]),
    ]


def test_the_solutions_of_other_editions(tmp_path):
    course = write_course(tmp_path, {SOFTMAX.id: SOFTMAX.notebook["cells"]})
    path = course.notebook_path("source", SOFTMAX.id)
    for solution in (ROW_BY_ROW, "def masked_softmax(scores, mask):\n    return later(scores)"):
        head, _, body = solution.partition("\n")
        marked = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
        path.write_bytes(to_bytes(edited(SOFTMAX.notebook, masked_softmax=marked)))
        remember(lesson := Course(tmp_path).assignment(SOFTMAX.id))
    papers = [
        paper(lesson, "earlier", copied({"masked_softmax": ROW_BY_ROW})),
        paper(lesson, "package", copied(solutions(SOFTMAX))),
    ]
    assert listed(lesson, papers) == [
        ("stock-solution", [student], ["masked_softmax"]) for student in ("earlier", "package")
    ]


def test_a_long_answer_is_listed_and_the_short_ones_beside_it_are_not():
    answers = honest_answers(SOFTMAX, random.Random(1)) | {"masked_softmax": ROW_BY_ROW}
    papers = [paper(SOFTMAX, "a", answers), paper(SOFTMAX, "b", copied(answers))]
    assert listed(SOFTMAX, papers) == [("shared-answer", ["a", "b"], ["masked_softmax"])]


def test_an_odd_mistake_is_listed_and_common_slips_are_not():
    papers = [paper(SOFTMAX, one, SLIPS, is_wrong=True, is_diagnosed=True) for one in "ab"]
    papers += [paper(SOFTMAX, one, copied({"softmax": ODD}, one), is_wrong=True) for one in "cd"]
    nothing = {"softmax": "def softmax(x, axis=-1):\n    return np.exp(x)"}
    papers += [paper(SOFTMAX, one, nothing, is_wrong=True) for one in "ef"]
    assert listed(SOFTMAX, papers) == [("shared-answer", ["c", "d"], ["softmax"])]


def test_a_comment_in_common_tips_a_plain_answer():
    code = """\
def masked_softmax(scores, mask):
    weights = softmax(np.where(mask, scores, -np.inf), axis=-1)  # {}
    return np.where(np.isnan(weights) | ~mask, 0, weights)"""

    def pair(*comments):
        answers = ({"masked_softmax": code.format(comment)} for comment in comments)
        return listed(SOFTMAX, [paper(SOFTMAX, "ab"[n], one) for n, one in enumerate(answers)])

    mine = "no idea why the empty rows come out wrong"
    assert pair(mine, mine) and not pair(mine, "the rows with nothing in them become zeros")


def test_a_class_with_a_ring_in_it(honest):
    answers = honest_answers(CACHE, random.Random("ring"))
    ring = [paper(CACHE, f"ring-{n}", copied(answers, n)) for n in range(9)]
    found = listed(CACHE, [*honest, *ring])
    ((kind, students, items),) = (one for one in found if "ring-0" in one[1])
    assert (kind, students) == ("shared-answer", [f"ring-{n}" for n in range(9)])
    assert {"cached_attention", "grouped_attention"} <= set(items)


def test_one_answer_that_much_of_the_class_has_is_told_without_names():
    papers = [paper(SOFTMAX, f"s{n}", {"masked_softmax": ROW_BY_ROW}) for n in range(5)]
    comparison = findings.compare_pile(SOFTMAX, Pile(papers))
    assert not comparison.findings
    assert next(remarks(comparison)).startswith("5 submissions have the same answer to masked_")


def test_a_large_group_is_judged_once_and_fits_the_page(monkeypatch):
    answers = paper(CACHE, "", honest_answers(CACHE, random.Random("ring"))).answers
    stock = paper(CACHE, "", solutions(CACHE)).answers
    papers = [Paper([f"s{n}"], answers if n % 2 else stock) for n in range(400)]
    judged, judge = [], shared.Sharing._judge
    monkeypatch.setattr(shared.Sharing, "_judge", lambda *all: judged.append(1) or judge(*all))
    comparison = findings.compare_pile(CACHE, Pile(papers))
    assert len(comparison.findings) == 201 and len(judged) < 10

    monkeypatch.setattr(side_by_side, "compare_class", lambda *_: comparison)
    entries = side_by_side.similar_work(COURSE, CACHE.id, []).entries
    assert len(entries) == 201 and all(entry.is_cut for entry in entries)
    assert 0 < sum(pair.size for one in entries for pair in one.pairs) <= side_by_side.MOST_IN_ALL
