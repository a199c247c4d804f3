"""Deciding whether downloaded work is new, the same or older, and recording it."""

import contextlib
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.gradebook.layout import autograded, submitted
from qkv_grader.gradebook.ledger import Entry, Ledger
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import Student
from qkv_grader.lms import storing
from qkv_grader.lms.archive import UnreadableMember
from qkv_grader.lms.arranging import Work
from qkv_grader.lms.changes import Change, compare
from qkv_grader.lms.identity import Identity

MOODLE_LATE = re.compile(r"\blate\b|遅", re.IGNORECASE)
MOODLE_DRAFT = re.compile(r"^\s*(draft|下書き)", re.IGNORECASE)
PAST_CUTOFF = "This came after the cut-off, so the work imported before stays. --force takes it."
STORED_OTHERWISE = (
    "The stored files have other names or folders than the student gave them, so the notebook "
    "may not find them. They stay. --force stores them anew, as a resubmission."
)


@dataclass
class Imported:
    layout: str
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    # How many submissions came with a time.
    timed: int = 0
    # The reason for each file that was left out.
    unplaced: dict[str, str] = field(default_factory=dict)
    # Each is a student and a sentence.
    notes: list[tuple[str, str]] = field(default_factory=list)
    # Those of the unchanged whose download was older than their stored work.
    older: list[str] = field(default_factory=list)


@dataclass
class Placer:
    course: Course
    assignment_id: str
    ledger: Ledger
    outcome: Imported
    force: bool
    students: list[Student] = field(default_factory=list)
    # Only where the assignment has a cut-off.
    policy: Policy | None = None

    def keep_graded_ids(self, identities: list[Identity]) -> None:
        """A better id replaces a provisional one only until marks hang on it."""
        for identity in identities:
            if (earlier := identity.earlier) and earlier != identity.student:
                graded = autograded(self.course, earlier, self.assignment_id)
                if graded.exists() or self._folder(identity.student).exists():
                    note = f"Keeps this id for {self.assignment_id}, also under `extensions`."
                    self.outcome.notes.append((earlier, note))
                    identity.student = earlier

    def place(self, identity: Identity, moment: datetime | None) -> None:
        handin, student = identity.handin, identity.student
        try:
            work = Work(handin.uploads, self.assignment_id, self.course.config.limits)
        except UnreadableMember as cause:
            self.outcome.unplaced |= {one.member.name: str(cause) for one in handin.uploads}
            return
        self._rename(identity)
        folder, digest, arrangement = self._folder(student), work.digest, work.arrangement
        entry = self.ledger.students.get(student) or Entry(
            layout=handin.layout, lms_id=identity.lms_id
        )
        change = compare(work, handin, entry, folder, moment)
        if change is Change.STORED_OTHERWISE and not self.force:
            self.outcome.notes.append((student, STORED_OTHERWISE))
            # With none on record, the next import looks again.
            change, arrangement = Change.NONE, ""
        if change is Change.NONE:
            self.outcome.unchanged.append(student)
            if moment and entry.submitted not in (None, moment):
                self.outcome.notes.append((student, "The files are the same, but the time is new."))
        elif change is Change.OLDER and not self.force:
            self.outcome.unchanged.append(student)
            self.outcome.older.append(student)
            note = "This is older than the work imported before, which stays. --force takes it."
            self.outcome.notes.append((student, note))
            return
        elif not self.force and self._would_forfeit(student, entry, moment):
            self.outcome.unchanged.append(student)
            self.outcome.notes.append((student, PAST_CUTOFF))
            return
        else:
            (self.outcome.replaced if folder.is_dir() else self.outcome.new).append(student)
            if digest == entry.digest:
                stored = storing.stored_files(folder).items()
                entry.earlier_arrangements.append(entry.arrangement or work.arrangement_of(stored))
            elif entry.digest:
                entry.earlier_digests.append(entry.digest)
                entry.earlier_arrangements = []
            storing.store(self.course, student, self.assignment_id, work.files)
            if entry.submitted and not moment:
                self.outcome.notes.append((student, "The earlier work had a time. This has none."))
            entry.submitted = None
        if moment and moment != entry.submitted:
            storing.write_time(folder, moment)
        entry.digest, entry.arrangement = digest, arrangement
        entry.submitted = moment or entry.submitted
        self._record(identity, entry)

    def _would_forfeit(self, student: str, entry: Entry, moment: datetime | None) -> bool:
        """Whether work from after the cut-off would replace work that earns marks."""
        if not (self.policy and self._folder(student).is_dir()):
            return False
        is_past = self.policy.is_past_cutoff
        return is_past(student, moment) and not is_past(student, entry.submitted)

    def _folder(self, student: str) -> Path:
        return submitted(self.course, student, self.assignment_id)

    def _rename(self, identity: Identity) -> None:
        if identity.earlier and identity.earlier != identity.student:
            if (old := self._folder(identity.earlier)).is_dir():
                storing.move(old, self._folder(identity.student))
                with contextlib.suppress(OSError):
                    old.parent.rmdir()
            self.ledger.students[identity.student] = self.ledger.students.pop(identity.earlier)

    def _record(self, identity: Identity, entry: Entry) -> None:
        handin, student = identity.handin, identity.student
        self.ledger.students[student] = entry
        # A file sent by hand, or an anonymous download, must not undo what is known of a student.
        revealed = (entry.layout, handin.layout) == ("canvas", "canvas-anonymous")
        if handin.layout == entry.layout or not (handin.layout == "plain" or revealed):
            entry.layout, entry.lms_id, entry.name = handin.layout, identity.lms_id, handin.name
            entry.files = [upload.member.name for upload in handin.uploads]
            entry.attachments = [one.attachment for one in handin.uploads if one.attachment]
        if handin.layout == "moodle" and identity.people:
            entry.group = identity.people[0].group
        if handin.layout.startswith("canvas"):
            entry.late = handin.late
        elif identity.people and (status := identity.people[0].status):
            # Where one member has an extension, only the others' rows call the work late.
            entry.late = all(MOODLE_LATE.search(one.status) for one in identity.people)
            entry.draft = bool(MOODLE_DRAFT.search(status))
        if identity.unlisted and handin.layout != "canvas-anonymous":
            self.outcome.notes.append((student, f"Not in the roster: {identity.unlisted}."))
        if len(identity.people) == 1:
            (person,) = identity.people
            self.students.append(
                Student(student, person.first_name, person.last_name, person.email)
            )
        elif student in self.outcome.new:
            self.students.append(Student(student, last_name=handin.name))
