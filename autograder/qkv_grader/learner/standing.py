"""What results say about where the learner stands."""

from collections.abc import Sequence

from qkv.results import Item
from qkv_grader.results import Result


def is_question(item: Item) -> bool:
    return item.id.startswith("q_")


def is_started(result: Result) -> bool:
    return any(item.status != "unattempted" for item in result.items)


def first_open(result: Result) -> Item | None:
    return next((item for item in result.items if item.status != "passed"), None)


def up_next(results: Sequence[Result]) -> Result | None:
    """The first unfinished result, unless the learner skipped it and is at work on a later one."""
    unfinished = [result for result in results if not result.passed]
    under_way = [r for r in unfinished if is_started(r) or r.status == "ungraded"]
    return next(iter(under_way or unfinished), None)


def tally(result: Result) -> tuple[str, str]:
    """How many exercises passed, and how many questions, each as `2/5`."""

    def share(items: list[Item]) -> str:
        return f"{sum(item.status == 'passed' for item in items)}/{len(items)}"

    questions = [item for item in result.items if is_question(item)]
    return share([item for item in result.items if not is_question(item)]), share(questions)
