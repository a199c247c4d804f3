"""What `qkv similar` prints."""

import json
import textwrap
from collections.abc import Sequence

from qkv_grader.course import Course
from qkv_grader.gradebook.members import student_names
from qkv_grader.similar.findings import Comparison
from qkv_grader.similar.wording import CAUTION, TITLES, remarks, what_matches
from qkv_grader.terminal import labelled, printable, tell

FINDINGS_VERSION = 1


def print_json(comparisons: Sequence[Comparison]) -> None:
    findings = [finding.to_json() for one in comparisons for finding in one.findings]
    print(json.dumps({"version": FINDINGS_VERSION, "findings": findings}, indent=1))
    for comparison in comparisons:
        for remark in remarks(comparison):
            tell(f"{comparison.assignment}: {remark}")


def print_list(course: Course, comparisons: Sequence[Comparison]) -> None:
    names = student_names(course)
    for comparison in comparisons:
        count = sum(len(paper.students) for paper in comparison.pile.papers)
        listed = len({student for one in comparison.findings for student in one.students})
        print(f"{comparison.assignment}: {count} compared, {listed or 'none'} to look at.")
        for finding in comparison.findings:
            who = "; ".join(labelled(one, names.get(one, "")) for one in finding.students)
            print(printable(f"  {TITLES[finding.kind]}: {who}"))
            print(printable(f"    {what_matches(finding)}"))
        for remark in remarks(comparison):
            print(f"  {remark}")
    if any(comparison.findings for comparison in comparisons):
        print("\n" + textwrap.fill(f"{CAUTION} `qkv report` shows the code side by side.", 80))
