"""Keeping the extensions in an assignment's record as Moodle's worksheet has them."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo

from qkv_grader.gradebook.ledger import Entry, Ledger
from qkv_grader.lms.identity import Identity
from qkv_grader.lms.matching import NoMatch, people_for
from qkv_grader.lms.roster import Person, Roster


@dataclass
class Granted:
    # For each student with work, the extension in each of their rows. A group has several.
    by_student: dict[str, list[datetime | None]]
    awaited: dict[str, datetime]


def read_extensions(
    roster: Roster | None, identities: list[Identity], ledger: Ledger, zone: tzinfo
) -> Granted:
    """Also for earlier work that this download lacks. A row with no status says nothing."""
    if (
        roster is None
        or roster.kind != "moodle"
        or not any(one.status for one in roster.people.values())
    ):
        return Granted({}, ledger.awaited)
    rows: dict[str, list[Person]] = {}
    for student, entry in ledger.students.items():
        # Only a participant id shows that the worksheet is this assignment's.
        if entry.layout == "moodle":
            with contextlib.suppress(NoMatch):
                rows[student] = people_for(roster, student, entry)
    rows |= {identity.student: list(identity.people) for identity in identities}
    dates = {person: roster.extension_of(person, zone) for person in roster.people.values()}
    by_student = {
        student: [dates[person] for person in people]
        for student, people in rows.items()
        if any(person.status for person in people)
    }
    with_work = {person for people in rows.values() for person in people}
    awaited = {
        f"{person.name} (participant {person.id})".lstrip(): date
        for person, date in dates.items()
        if date and person not in with_work
    }
    return Granted(by_student, awaited)


def record_extension(entry: Entry, dates: list[datetime | None], zone: tzinfo) -> Iterator[str]:
    """Sets `entry.extension`, and says what has changed."""

    def shown(date: datetime) -> str:
        return f"{date.astimezone(zone):%Y-%m-%d %H:%M %Z}"

    before, entry.extension = entry.extension, max(filter(None, dates), default=None)
    if entry.extension and entry.extension != before:
        earlier = f", in place of {shown(before)}" if before else ""
        yield f"Moodle grants an extension until {shown(entry.extension)}{earlier}."
    elif before and not entry.extension:
        yield f"Moodle no longer has the extension until {shown(before)}, so it is withdrawn."
    if len(set(dates)) > 1:
        yield "The members' extensions differ. The whole group gets the longest."
