"""Who is in the class, and which folder holds each one's work for each assignment."""

from dataclasses import dataclass, field

from qkv_grader.course import Course
from qkv_grader.gradebook.database import Student, read_students, reading, students_in
from qkv_grader.gradebook.layout import students_with_work
from qkv_grader.gradebook.ledger import Listed, read_ledger
from qkv_grader.gradebook.roster import ClassList, Match, login_key

# An LMS makes these ids anew for each assignment.
PASSING_IDS = ("moodle-", "anon-")


@dataclass
class Member:
    student: Student
    # By assignment, their row in its roster.
    rows: dict[str, Listed] = field(default_factory=dict)
    # By assignment, for each that they handed in or are expected to.
    places: dict[str, Match] = field(default_factory=dict)


def class_members(course: Course) -> list[Member]:
    """Everyone on a roster, and then every folder of work that is none of theirs."""
    rosters = {name: read_ledger(course, name).roster for name in course.assignment_ids}
    listed = _on_rosters(rosters)
    unlisted: dict[str, Member] = {}
    with reading(course) as db:
        known = students_in(db)
        for name, roster in rosters.items():
            people = ClassList(course, name, db)
            for member in listed:
                row = member.rows.get(name) or next(iter(member.rows.values()))
                if name in member.rows or not row.student.startswith(PASSING_IDS):
                    match = people.match_of(row)
                    if name in member.rows or not roster or match.folder in people.with_work:
                        member.places[name] = match
            taken = {one.places[name].folder for one in listed if name in one.places}
            for folder in students_with_work(course, name):
                if folder not in taken:
                    member = unlisted.setdefault(folder, Member(known.get(folder, Student(folder))))
                    member.places[name] = Match(folder)
    if not listed:
        # As `nbgrader db student import` fills it. After a roster, it has ids that were replaced.
        for student in known.values():
            if not student.id.startswith(PASSING_IDS):
                unlisted.setdefault(student.id, Member(student))
    for folder, member in unlisted.items():
        if not folder.startswith(PASSING_IDS):
            member.places |= {name: Match(folder) for name in rosters if not rosters[name]}
    return sorted([*listed, *unlisted.values()], key=lambda member: member.student.id)


def student_names(course: Course) -> dict[str, str]:
    """By id. The gradebook has only those who have handed something in."""
    rows = (row for name in course.assignment_ids for row in read_ledger(course, name).roster)
    people = [*map(_student, rows), *read_students(course).values()]
    return {person.id: person.name for person in people if person.name}


def _student(row: Listed) -> Student:
    return Student(row.student, row.first_name, row.last_name, row.email)


def _on_rosters(rosters: dict[str, list[Listed]]) -> list[Member]:
    """Rows of two rosters are one person if they share an id, and never by a name."""
    members: list[Member] = []
    by_id: dict[str, set[int]] = {}
    # The latest roster has the names and ids as they are now.
    for name, roster in reversed(rosters.items()):
        earlier = {key: set(found) for key, found in by_id.items()}
        for row in roster:
            own, *logins = map(login_key, (row.student, *row.logins))
            same = earlier.get(own) or {n for key in logins for n in earlier.get(key, ())}
            place = next(iter(same)) if len(same) == 1 else None
            if place is None or name in members[place].rows:
                place = len(members)
                members.append(Member(_student(row)))
            members[place].rows[name] = row
            for key in (own, *logins):
                by_id.setdefault(key, set()).add(place)
    return members
