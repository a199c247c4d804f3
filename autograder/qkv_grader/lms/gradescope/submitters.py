"""Who handed a submission in. Gradescope gives their e-mail addresses, and has no roster."""

from dataclasses import dataclass
from typing import Any

from qkv_grader.course import Course
from qkv_grader.gradebook.database import reading, students_in
from qkv_grader.gradebook.roster import ClassList, Match, login_key

# Stands for the folder that the work would have in submitted/.
THE_WORK = "(this submission)"


@dataclass(frozen=True)
class Submitters:
    emails: set[str]
    # What `addresses_by_id` gave when the autograder was exported.
    addresses: dict[str, list[str]]

    @classmethod
    def of(cls, metadata: dict[str, Any], settings: dict[str, Any]) -> "Submitters":
        emails = {login_key(user.get("email") or "") for user in metadata.get("users", [])}
        return cls(emails, settings.get("addresses", {}))

    @property
    def with_work(self) -> set[str]:
        return {THE_WORK}

    def named(self, typed: str) -> list[Match]:
        if self.emails.isdisjoint(map(login_key, [typed, *self.addresses.get(typed, [])])):
            return []
        return [Match(THE_WORK, typed if len(self.emails) > 1 else "")]

    def all_ids(self) -> list[str]:
        return []


def addresses_by_id(course: Course, assignment_id: str) -> dict[str, list[str]]:
    """For each student that course.yaml names. The rest of the roster stays out of the zip."""
    config, entry = course.config, course.config.assignment(assignment_id)
    with reading(course) as db:
        people, students = ClassList(course, assignment_id, db), students_in(db)
    found = {}
    for typed in (*config.extensions, *config.excused, *entry.extensions, *entry.excused):
        matches, ids = people.named(typed), [typed]
        if typed in people.with_work:
            matches = [match for match in matches if match.folder == typed]
        if len(matches) == 1:
            student = matches[0].member or matches[0].folder
            rows = [*people.rows_named(typed), *people.rows_named(student)]
            ids += [name for row in rows if people.match_of(row) in matches for name in row.logins]
            ids += [student, students[student].email if student in students else ""]
        found[typed] = sorted({name for name in ids if "@" in name})
    return found
