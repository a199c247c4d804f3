from qkv_grader.course import stock_course
from qkv_grader.learner.grading import FileGrader
from qkv_grader.learner.progress import course_progress
from qkv_grader.learner.workspace import Workspace
from support.notebooks import solved, source_of, to_bytes


def test_progress_follows_an_edit_of_the_learners_module(workspace):
    course, folder = stock_course(), Workspace(workspace)
    lesson = course.assignment("01-softmax")
    notebook = folder.notebook(lesson.id)
    notebook.write_bytes(to_bytes(solved(lesson, softmax="from mine import softmax")))
    passed = []
    with FileGrader() as grader:
        for code in ("def softmax(x, axis=-1): return x", source_of(solved(lesson), "softmax")):
            notebook.with_name("mine.py").write_text(f"import numpy as np\n{code}", "utf-8")
            passed.append(course_progress(course, folder, grader)[0].passed)
    assert passed == [False, True]
