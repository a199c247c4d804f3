"""What `qkv site` refuses, and the parts of it that need no browser."""

import json

import numpy as np
import pytest
import scipy.special
import scipy.stats

from qkv.language import LANGUAGES
from qkv_grader.course import stock_course
from qkv_grader.course.source import text_of
from qkv_grader.errors import UserError
from qkv_grader.markup import to_html
from qkv_grader.site.destination import RECORD, Destination
from qkv_grader.site.in_page import scipy as stand_in
from qkv_grader.site.lesson import SiteLesson
from qkv_grader.site.libraries import Libraries
from qkv_grader.writing import write_files
from support.courses import edit_source, files_in, make_course, run


def test_katex_sets_every_formula_of_the_course():
    course = stock_course()
    lessons = [SiteLesson(course, id, each) for id in course.assignment_ids for each in LANGUAGES]
    cells = [cell for lesson in lessons for cell in lesson.source.notebook["cells"]]
    texts = [text_of(cell) for cell in cells if cell["cell_type"] == "markdown"]
    texts += [why for one in lessons for q in one.source.questions for why in q.explanations]
    given = "".join(to_html(text, maths="tex") for text in texts)
    typeset = Libraries().typeset(given)
    assert typeset.count('class="katex"') == given.count('class="math') > 2000
    assert "#cc0000" not in typeset  # KaTeX's colour for what it cannot read.


@pytest.mark.parametrize("dtype", [np.float32, np.float64, int])
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_the_stand_in_agrees_with_scipy(dtype, axis):
    scores = (np.random.default_rng(0).normal(size=(2, 3, 4)) * 3 + 10_000).astype(dtype)
    if dtype is not int:
        scores[0, 0, 0] = -np.inf
    weights = scipy.special.softmax(scores, axis=-1)
    calls = [
        (name, stand_in.special, scipy.special, (scores, axis), {})
        for name in ("softmax", "log_softmax", "logsumexp")
    ]
    calls += [
        ("entr", stand_in.special, scipy.special, (weights - 0.1 * (axis == 0),), {}),
        ("xlogy", stand_in.special, scipy.special, (weights, weights), {}),
        ("entropy", stand_in.stats, scipy.stats, (weights,), {"axis": axis, "base": 2}),
    ]
    for name, ours, theirs, given, named in calls:
        got, expected = (getattr(one, name)(*given, **named) for one in (ours, theirs))
        np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-6, err_msg=name)
    assert stand_in.special.softmax(scores).dtype == weights.dtype
    with pytest.raises(ImportError, match="expit is not in this page's Python"):
        stand_in.special.expit(scores)


def test_other_drawn_numbers_make_another_question_of_a_kept_answer(tmp_path):
    def draw_others(cells):
        for cell in cells:
            cell["source"] = text_of(cell).replace("d_k=(9, 16, 25, 36)", "d_k=(49, 64)")

    def digests(course):
        lesson = SiteLesson(course, "01-softmax", "en")
        return {(one.id, lesson.question_digest(one.id)) for one in lesson.source.questions}

    course = make_course(tmp_path / "course")
    changed = digests(course) - digests(edit_source(course, "01-softmax", draw_others))
    assert [name for name, _ in changed] == ["q_worked_weight"]


def test_a_file_of_the_owners_is_never_replaced_or_removed(tmp_path):
    built, folder = tmp_path / "built", tmp_path / "site"
    write_files(built, {"index.html": b"new", "search.html": b"new"})
    write_files(tmp_path, {"site/search.html": b"mine", "beside": b"mine"})
    before = files_in(folder)
    with pytest.raises(UserError, match="search.html was not written by `qkv site`"):
        Destination(folder).replace_with(built)
    assert files_in(folder) == before

    record = {"version": 1, "files": ["search.html", "../beside"]}
    (folder / RECORD).write_text(json.dumps(record), encoding="utf-8")
    Destination(folder).replace_with(built)
    assert (folder / "search.html").read_bytes() == b"new" and (tmp_path / "beside").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--only", "99"], "no assignment '99'"),
        (["."], "index.html was not written"),
        ([], "Node.js"),
    ],
)
def test_the_command_names_what_stops_it(tmp_path, arguments, cause):
    (tmp_path / "index.html").touch()
    bare = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert cause in run(tmp_path, "qkv", "site", *arguments, code=2, variables=bare).stderr
    assert not (tmp_path / "site").exists()
