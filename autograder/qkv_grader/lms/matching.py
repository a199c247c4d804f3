"""Which rows of a sheet a student's work belongs to. A name can veto a match but never make one."""

from collections import defaultdict

from qkv_grader.gradebook.ledger import Entry, Ledger
from qkv_grader.lms.layouts import CanvasName, canvas_names
from qkv_grader.lms.roster import Person, Roster
from qkv_grader.lms.sheet import title_key

# What Moodle calls every student under blind marking.
BLIND_NAMES = ("participant", "参加者")
DEFAULT_GROUP = ("defaultgroup", "デフォルトグループ")


class NoMatch(Exception):
    """The message names the cause."""


def people_for(roster: Roster, student: str, entry: Entry | None, email: str = "") -> list[Person]:
    """One person, or the members of a Moodle group."""
    if entry and entry.layout == "canvas-anonymous" and roster.kind == "canvas":
        raise NoMatch(
            "Canvas's anonymous ids match no gradebook row. "
            "Download and import the submissions again once Canvas shows the names"
        )
    if entry and entry.layout == roster.kind == "canvas":
        return [_canvas_user(roster, entry)]
    if entry and entry.layout == roster.kind == "moodle":
        return _participants(roster, entry)
    logins = [student, email, entry.lms_id if entry and entry.layout == "plain" else ""]
    people = list(dict.fromkeys(person for login in logins for person in roster.known_as(login)))
    if len(people) == 1:
        return people
    if people:
        raise NoMatch(f"it could be {' or '.join(person.label for person in people)}")
    raise NoMatch(f"no row has {student} as its student number, login or e-mail address")


def match_class(
    roster: Roster, emails: dict[str, str], ledger: Ledger
) -> tuple[dict[Person, str], dict[str, str]]:
    """The student of each row that has exactly one, and why each other student has no row.

    `emails` has every student, with the address in the gradebook or an empty one.
    """
    claims: dict[Person, list[str]] = defaultdict(list)
    unmatched = {}
    for student, email in emails.items():
        try:
            for person in people_for(roster, student, ledger.students.get(student), email):
                claims[person].append(student)
        except NoMatch as error:
            unmatched[student] = str(error)
    for person, rivals in claims.items():
        if len(rivals) > 1:
            cause = f"{' and '.join(rivals)} both match {person.label}"
            unmatched |= dict.fromkeys(rivals, f"{cause}. Keep one of them in submitted/")
    return {person: only[0] for person, only in claims.items() if len(only) == 1}, unmatched


def listed_readings(roster: Roster, names: list[CanvasName]) -> list[CanvasName]:
    """Those of a file's name whose user is in the roster. A namesake's rules out the others."""

    def rows(user: str) -> list[Person]:
        if roster.kind == "canvas":
            return [roster.people[user]] if user in roster.people else []
        return roster.known_as(f"canvas-{user}") or roster.known_as(user)

    listed = [(one, person) for one in names for person in rows(one.user)[:1]]
    # Sites differ in the order of a name's parts.
    own = [one for one, row in listed if sorted(title_key(one.name)) == sorted(title_key(row.name))]
    return own[:1] or [one for one, _ in listed]


def _canvas_user(roster: Roster, entry: Entry) -> Person:
    # An import without a roster could not tell a number in a group's name from the user's id.
    readings = (listed_readings(roster, canvas_names(file)) for file in entry.files)
    user, *others = sorted({one.user for names in readings for one in names}) or [entry.lms_id]
    if others:
        raise NoMatch(f"its file could be the work of user {' or '.join([user, *others])}")
    if user not in roster.people:
        raise NoMatch(f"no row has the ID {user}")
    return roster.people[user]


def _participants(roster: Roster, entry: Entry) -> list[Person]:
    name = title_key(entry.name)
    # A group's folder looks like a student's, and its id may equal some participant's.
    # The default group's name is in the language of whoever downloads.
    names = {name, *DEFAULT_GROUP} if entry.lms_id == "0" else {name}
    members = [one for one in roster.people.values() if one.group and title_key(one.group) in names]
    if len(groups := {one.group for one in members}) > 1:
        raise NoMatch(f"it could be the group {' or '.join(sorted(groups))}")
    if members:
        return members
    if entry.lms_id == "0":
        raise NoMatch(f"no row has {entry.name!r} in a column `Group`")
    if not (person := roster.people.get(entry.lms_id)):
        raise NoMatch(f"no row has the participant id {entry.lms_id}")
    if name.rstrip("0123456789") in BLIND_NAMES or (person.name and _spells(name, person.name)):
        return [person]
    if not person.name:
        raise NoMatch(f"line {person.row.line} has no `Full name` to confirm {entry.name!r} by")
    raise NoMatch(f"the download calls {entry.lms_id} {entry.name!r}, but that is {person.label}")


def _spells(folder_name: str, full_name: str) -> bool:
    # Sites differ in the order of a name's parts, and some put a login or a group before it.
    return all(title_key(part) in folder_name for part in full_name.split())
