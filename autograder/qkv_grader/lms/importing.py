"""`qkv import`: from a download to submitted/<student>/<assignment>/."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.errors import UnreadableSubmission, UserError
from qkv_grader.gradebook.layout import grading_lock
from qkv_grader.gradebook.ledger import Ledger, read_ledger, write_ledger
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import save_students
from qkv_grader.lms.archive import Listing, UnreadableMember, open_download
from qkv_grader.lms.arranging import RESERVED
from qkv_grader.lms.extensions import Granted, read_extensions, record_extension
from qkv_grader.lms.identity import Identity, identify, record_roster
from qkv_grader.lms.layouts import CanvasName, Handin, canvas_names, sort_by_student
from qkv_grader.lms.matching import listed_readings
from qkv_grader.lms.resubmissions import Imported, Placer
from qkv_grader.lms.roster import SUBMITTED, TIMESTAMP, Roster
from qkv_grader.submission import identify_assignment
from qkv_grader.submission.files.timestamp import TIMESTAMP_NAMES, instant_in

SAMPLE_SIZE = 9
UNSURE_USER = (
    "A group's name may end in a number, so the user's id could be a later one. "
    "Import again with Canvas's gradebook as --roster."
)


def import_download(
    course: Course,
    assignment_id: str,
    source: Path,
    roster: Roster | None = None,
    times: Roster | None = None,
    zone: tzinfo | None = None,
    force: bool = False,
) -> Imported:
    """`zone` is that of times that name none. `force` lets older work replace newer."""
    if course.root.is_relative_to(source.resolve()):
        raise UserError(f"{source} holds the course itself. Give a folder of submissions only.")
    if times and times.sheet.column(*SUBMITTED, *TIMESTAMP) is None:
        raise UserError(f"{times.sheet.path} needs the columns `student id` and `submitted`.")
    with open_download(source, course.config.limits.notebook_mb) as listing, grading_lock(course):
        ledger = read_ledger(course, assignment_id)
        handins, unplaced = _handins(course, assignment_id, listing, ledger, roster)
        identities, clashes = identify(handins, ledger, roster)
        layout = handins[0].layout if handins else "plain"
        outcome = Imported(layout, unplaced=listing.refused | unplaced | clashes)
        if not identities and not outcome.unplaced:
            hidden = f" but hidden ones: {', '.join(sorted(listing.passed_over))}"
            raise UserError(f"{source} holds no files{hidden * bool(listing.passed_over)}.")
        _check_assignment(course, assignment_id, source, handins)
        if roster and identities and layout != "canvas-anonymous":
            _check_roster(roster, identities)
        placer = Placer(course, assignment_id, ledger, outcome, force)
        placer.keep_graded_ids(identities)
        outcome.notes += _file_notes(listing, identities)
        # Every time is read before any file is written, so that a bad cell changes nothing.
        zone = zone or course.config.zone
        moments = _times(identities, roster, times, zone, outcome)
        granted = read_extensions(roster, identities, ledger, zone)
        placer.policy = _policy_of_cutoff(course, assignment_id, granted)
        try:
            for identity in identities:
                placer.place(identity, moments.get(identity.student))
            # An older download comes with an older worksheet.
            for student in sorted(
                granted.by_student.keys() & ledger.students.keys() - set(outcome.older)
            ):
                entry, dates = ledger.students[student], granted.by_student[student]
                outcome.notes += [(student, text) for text in record_extension(entry, dates, zone)]
            ledger.awaited = granted.awaited
            if roster:
                record_roster(ledger, roster, identities)
            outcome.notes += [(who, "Has an extension, and no work yet.") for who in ledger.awaited]
        finally:
            ledger.unplaced[source.name if layout == "plain" else "LMS"] = outcome.unplaced
            write_ledger(course, assignment_id, ledger)
        save_students(course, placer.students)
    return outcome


def _policy_of_cutoff(course: Course, assignment_id: str, granted: Granted) -> Policy | None:
    """With the extensions that this download brings."""
    if course.config.cutoff is None and course.config.assignment(assignment_id).cutoff is None:
        return None
    policy = Policy(course, assignment_id)
    for student, dates in granted.by_student.items():
        if student not in policy.listed_extensions | policy.entered_extensions:
            policy.extensions.pop(student, None)
            policy.add_granted(student, max(filter(None, dates), default=None))
    return policy


def _handins(
    course: Course, assignment_id: str, listing: Listing, ledger: Ledger, roster: Roster | None
) -> tuple[list[Handin], dict[str, str]]:
    def is_student(name: str) -> bool:
        return name in ledger.students or bool(roster and roster.known_as(name))

    users = {entry.lms_id for entry in ledger.students.values() if entry.layout == "canvas"}

    def narrow(names: list[CanvasName]) -> list[CanvasName]:
        listed = listed_readings(roster, names) if roster else []
        return listed or [one for one in names if one.user in users][:1] or names[:1]

    handins, unplaced = sort_by_student(listing.members, assignment_id, is_student, narrow)
    for handin in (handin for handin in handins if handin.layout == "plain"):
        for upload in list(handin.uploads):
            named = [one for one in course.assignment_ids if one in upload.member.name]
            if named and assignment_id not in named:
                unplaced[upload.member.name] = f"its name says that it is for {named[0]}"
                handin.uploads.remove(upload)
    return [handin for handin in handins if handin.uploads], unplaced


def _file_notes(listing: Listing, identities: list[Identity]) -> Iterator[tuple[str, str]]:
    for name in sorted(listing.passed_over):
        yield name, "Passed over, as hidden or the system's. Rename any that is a student's work."
    for identity in identities:
        handin = identity.handin
        for upload in handin.uploads:
            is_time = handin.layout == "plain" and upload.name.lower() in TIMESTAMP_NAMES
            if upload.name.lower() in RESERVED and not is_time:
                yield upload.member.name, "Passed over, since nbgrader would take it for its own."
            is_guess = handin.layout == "canvas" and not identity.people
            if is_guess and len(canvas_names(upload.member.name)) > 1:
                yield f"{upload.member.name} as {identity.student}", UNSURE_USER


def _check_assignment(
    course: Course, assignment_id: str, source: Path, handins: list[Handin]
) -> None:
    uploads = [one for handin in handins for one in handin.uploads if one.name.endswith(".ipynb")]
    found: Counter[str | None] = Counter()
    for upload in uploads[:SAMPLE_SIZE]:
        with contextlib.suppress(UnreadableMember):
            found[identify_assignment(upload.member.read(), upload.name, course)] += 1
    for other, count in found.most_common(1):
        if other and count > found[assignment_id] and 2 * count > min(len(uploads), SAMPLE_SIZE):
            raise UserError(
                f"The notebooks in {source} are for {other}, not {assignment_id}. "
                "Nothing was imported."
            )


def _check_roster(roster: Roster, identities: list[Identity]) -> None:
    if not any(identity.people for identity in identities):
        first = identities[0]
        hint = "Moodle's ids differ for each assignment, so use this assignment's worksheet. "
        raise UserError(
            f"{roster.sheet.path} lists nobody in this download ({first.student}: "
            f"{first.unlisted}). {hint * (first.handin.layout == 'moodle')}Nothing was imported."
        )


def _times(
    identities: list[Identity],
    roster: Roster | None,
    times: Roster | None,
    zone: tzinfo,
    outcome: Imported,
) -> dict[str, datetime | None]:
    """The dates of files are never used: an LMS sets them when it makes the zip."""
    moments: dict[str, datetime | None] = {}
    unused = dict.fromkeys(times.people.values() if times else ())
    roster_has_times = roster and roster.sheet.column(*SUBMITTED) is not None
    for identity in identities:
        moment = None
        if times:
            people = times.known_as(identity.student) or times.known_as(identity.lms_id)
            if len(people) == 1:
                unused.pop(people[0], None)
                moment = times.submitted_at(people[0], zone)
        moment = moment or _collected_at(identity.handin, zone)
        if roster and identity.people and not moment and roster_has_times:
            moment = roster.submitted_at(identity.people[0], zone)
        outcome.timed += bool(moment)
        moments[identity.student] = moment
    outcome.notes += [(one.id, "Has a row of times but is not in this download.") for one in unused]
    return moments


def _collected_at(handin: Handin, zone: tzinfo) -> datetime | None:
    """A plain folder may be one that nbgrader collected. In an LMS's zip a student wrote it."""
    for upload in handin.uploads:
        if handin.layout == "plain" and upload.name.lower() in TIMESTAMP_NAMES:
            try:
                return instant_in(upload.member.read()[:1024], zone)
            except (UnreadableSubmission, UnreadableMember) as error:
                raise UserError(f"{upload.member.name}: {error}") from None
    return None
