from qkv_grader.course.lesson import stock_lesson
from qkv_grader.course.loading import load_module


def lesson_module(assignment_id, name):
    """A file of a stock lesson's folder, which is no importable package."""
    return load_module(stock_lesson(assignment_id).folder / f"{name}.py")
