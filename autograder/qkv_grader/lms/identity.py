"""The student id that a downloaded submission gets in submitted/ and the gradebook."""

import contextlib
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from qkv_grader.gradebook.ledger import Entry, Ledger, Listed
from qkv_grader.lms.layouts import Handin
from qkv_grader.lms.matching import NoMatch, people_for
from qkv_grader.lms.roster import Person, Roster

PREFIXES = {"canvas": "canvas-", "canvas-anonymous": "anon-", "moodle": "moodle-", "plain": ""}
BOTH_CANVAS_LAYOUTS = {"canvas", "canvas-anonymous"}
MAX_ID_BYTES = 120


@dataclass
class Identity:
    handin: Handin
    student: str
    lms_id: str
    # The id under which an earlier import knew this work.
    earlier: str | None = None
    # The roster's rows: one, none, or a group's.
    people: tuple[Person, ...] = ()
    # Why the roster has no row for it.
    unlisted: str = ""


def identify(
    handins: list[Handin], ledger: Ledger, roster: Roster | None
) -> tuple[list[Identity], dict[str, str]]:
    """Who handed in what, and the reason for each file that cannot be given to one student."""
    by_lms_id = {(entry.layout, entry.lms_id): name for name, entry in ledger.students.items()}
    # Canvas keeps a file's id when it reveals the names, which links the two downloads.
    by_attachment = {
        attachment: name
        for name, entry in ledger.students.items()
        for attachment in entry.attachments
    }
    by_file = {
        PurePosixPath(file).name: name
        for name, entry in ledger.students.items()
        for file in entry.files
        if entry.layout == "canvas"
    }
    present = {by_lms_id.get((handin.layout, handin.lms_id)) for handin in handins}
    claims: dict[str, list[Identity]] = defaultdict(list)
    for handin in handins:
        identity = _identify(handin, roster)
        identity.earlier = by_lms_id.get((handin.layout, identity.lms_id))
        linked = by_attachment.get(handin.uploads[0].attachment)
        if linked and {ledger.students[linked].layout, handin.layout} == BOTH_CANVAS_LAYOUTS:
            identity.earlier = identity.earlier or linked
        if handin.layout == "canvas" and not identity.earlier:
            # The same files, in whose names an earlier import took another number for the id.
            files = {PurePosixPath(upload.member.name).name for upload in handin.uploads}
            known = (by_file[file] for file in sorted(files) if file in by_file)
            identity.earlier = next((name for name in known if name not in present), None)
            present.add(identity.earlier)
        if identity.earlier and not (identity.people or handin.layout == "canvas"):
            identity.student = identity.earlier
        # Windows and macOS do not tell folders apart by case.
        claims[identity.student.casefold()].append(identity)
    taken = {student.casefold(): student for student in ledger.students}
    identities, unplaced = [], {}
    for key, rivals in claims.items():
        names = {rival.handin.lms_id for rival in rivals}
        if taken.get(key, rivals[0].student) != rivals[0].student:
            names.add(taken[key])
        if key and len(rivals) == len(names) == 1:
            identities += rivals
            continue
        cause = f"{' and '.join(sorted(names))} would share one student id. Rename one"
        for upload in (upload for rival in rivals for upload in rival.handin.uploads):
            unplaced[upload.member.name] = cause if key else "its name makes no student id"
    return identities, unplaced


def record_roster(ledger: Ledger, roster: Roster, identities: list[Identity]) -> None:
    """Earlier rows stay, since each section may come with a sheet of its own."""
    work: dict[Person, str] = {}
    for student, entry in ledger.students.items():
        with contextlib.suppress(NoMatch):
            work |= dict.fromkeys(people_for(roster, student, entry), student)
    work |= {person: one.student for one in identities for person in one.people}
    rows = {row.student: row for row in ledger.roster}
    for person in roster.people.values():
        lms_id = "" if roster.kind == "plain" else PREFIXES[roster.kind] + person.id
        student = safe_name(_lasting_id(roster, person)) or lms_id or person.id
        earlier = rows.pop(lms_id, None) or rows.get(student)
        rows[student] = Listed(
            student=student,
            first_name=person.first_name,
            last_name=person.last_name,
            email=person.email,
            logins=list(person.logins),
            lms_id=lms_id,
            work=work.get(person, earlier.work if earlier else ""),
        )
    ledger.roster = list(rows.values())


def safe_name(text: str) -> str:
    """A name that is one ordinary path component on every system, and no glob pattern."""
    name = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFKC", text)).strip("._-@")
    name = re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", name)
    return name.encode()[:MAX_ID_BYTES].decode(errors="ignore")


def _identify(handin: Handin, roster: Roster | None) -> Identity:
    lms_id = handin.lms_id
    if roster and handin.layout == "plain" and not roster.known_as(lms_id):
        # As in 2026001_Surname.ipynb.
        known = [part for part in re.split(r"[_\s]+", lms_id) if roster.known_as(part)]
        lms_id = known[0] if len(known) == 1 else lms_id
    identity = Identity(handin, safe_name(PREFIXES[handin.layout] + lms_id), lms_id)
    if roster is None:
        return identity
    try:
        entry = Entry(layout=handin.layout, lms_id=lms_id, name=handin.name)
        identity.people = tuple(people_for(roster, identity.student, entry))
    except NoMatch as cause:
        identity.unlisted = str(cause)
    with contextlib.suppress(ValueError):
        (person,) = identity.people
        identity.student = safe_name(_lasting_id(roster, person)) or identity.student
    return identity


def _lasting_id(roster: Roster, person: Person) -> str:
    """An id that is the same in every assignment, as Moodle's participant id is not."""
    if roster.kind != "moodle":
        return PREFIXES[roster.kind] + person.id
    unique = (login for login in person.logins if roster.known_as(login) == [person])
    return next(unique, "").lower()
