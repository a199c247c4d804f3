"""The words for findings, in the terminal and the report. They say what matches, and never why."""

from collections.abc import Iterator

from qkv_grader.similar.findings import Comparison, Finding

CAUTION = (
    "A match is a reason to look, and no more: it can come from a lecture, a shared source, "
    "permitted teamwork or chance. No grade has been changed."
)
TITLES = {
    "shared-answer": "Matching answers",
    "shared-id": "Same typed id",
    "stock-solution": "Matches the stock solution",
}
LONGEST_ID = 60


def what_matches(finding: Finding) -> str:
    return " ".join(_sentences(finding))


def _sentences(finding: Finding) -> Iterator[str]:
    typed = finding.typed_id[:LONGEST_ID]
    if finding.kind == "shared-answer":
        yield f"The same code, but for names and layout, in {', '.join(finding.items)}."
    if finding.quoted:
        yield f"Its comments, word for word, in {', '.join(finding.quoted)}."
    if unquoted := [name for name in finding.solutions if name not in finding.quoted]:
        yield f"Its code, but for names and layout, in {', '.join(unquoted)}."
    if finding.matching:
        exercises = len(finding.papers[0].answers)
        yield f"Exercises that match, short ones included: {finding.matching} of {exercises}."
    if finding.kind == "shared-id":
        yield f"Each has the id “{typed}”, and so the same numbers to work with."
    elif typed:
        yield f"The typed id is the source notebook's own, “{typed}”."


def remarks(comparison: Comparison) -> Iterator[str]:
    """What the list leaves out."""
    for name, count in comparison.widespread.items():
        yield (
            f"{count} submissions have the same answer to {name}. With so many, it may come from "
            "a lecture or a common source, so that alone lists nobody."
        )
    if count := len(comparison.pile.ungraded):
        yield (
            f"Not graded yet: {count}. Until `qkv grade` has run, their typed ids and their short "
            "wrong answers are not compared."
        )
    if count := len(comparison.pile.unreadable):
        yield f"Not compared, since the work cannot be read or graded: {count}."
