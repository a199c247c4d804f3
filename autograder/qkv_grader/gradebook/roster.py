"""The class as imports and the gradebook know it, and whose work each of a student's ids names."""

import re
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from qkv_grader.course import Course
from qkv_grader.gradebook.database import students_in
from qkv_grader.gradebook.layout import students_with_work
from qkv_grader.gradebook.ledger import Listed, read_ledger


@dataclass(frozen=True, order=True)
class Match:
    # The folder in submitted/ that has their work for the assignment, or would have.
    folder: str
    # Their own id, where that folder is a group's.
    member: str = ""


class ClassList:
    """For one assignment. The rosters of the others fill in what its own lacks."""

    def __init__(self, course: Course, assignment_id: str, db: sqlite3.Connection) -> None:
        self._course, self._id = course, assignment_id
        self._students = students_in(db)

    @cached_property
    def with_work(self) -> set[str]:
        return set(students_with_work(self._course, self._id))

    def named(self, typed: str) -> list[Match]:
        """Everyone who has this id. A person's name is none."""
        key = login_key(typed)
        found = set(map(self.match_of, self.rows_named(typed)))
        taken = {match.folder for match in found}
        found |= {Match(folder) for folder in self._folders.get(key, set()) - taken}
        return sorted(found or map(Match, self._others.get(key, ())))

    def rows_named(self, typed: str) -> list[Listed]:
        key = login_key(typed)
        return next((rows[key] for rows in self._rows_by_id if key in rows), [])

    def match_of(self, row: Listed) -> Match:
        """The row may be of another assignment's roster."""
        own = self._rows_by_id[0]
        if row not in own.get(login_key(row.student), []):
            ids = _lasting_ids(row)
            rows = (one for key in ids for one in own.get(key, []) if key in _lasting_ids(one))
            same = list({one.student: one for one in rows}.values())
            row = same[0] if len(same) == 1 else row.model_copy(update={"work": ""})
        if row.work in self.with_work:
            return Match(row.work, row.student if self._sharing[row.work] > 1 else "")
        # Work that came by another way, such as the exchange.
        ids = set(map(login_key, [row.student, row.lms_id, *row.logins]))
        folders = {folder for key in ids for folder in self._folders.get(key, ())}
        folders = {folder for folder in folders if not self._sharing[folder]}
        return Match(folders.pop() if len(folders) == 1 else row.student)

    def all_ids(self) -> list[str]:
        rows = (row for roster in self._rosters for row in roster)
        listed = [name for row in rows for name in (row.student, *row.logins)]
        return [*sorted(self.with_work), *self._students, *listed]

    @cached_property
    def _rosters(self) -> list[list[Listed]]:
        others = [name for name in reversed(self._course.assignment_ids) if name != self._id]
        return [read_ledger(self._course, name).roster for name in (self._id, *others)]

    @cached_property
    def _rows_by_id(self) -> list[dict[str, list[Listed]]]:
        indexes: list[dict[str, list[Listed]]] = []
        for roster in self._rosters:
            indexes.append({})
            for row in roster:
                ids = (row.student, *row.logins, row.lms_id, row.lms_id.partition("-")[2])
                for key in set(map(login_key, filter(None, ids))):
                    indexes[-1].setdefault(key, []).append(row)
        return indexes

    @cached_property
    def _sharing(self) -> Counter[str]:
        """For each folder, how many of this assignment's roster have their work in it."""
        return Counter(row.work for row in self._rosters[0])

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        return self._by_id(self.with_work)

    @cached_property
    def _others(self) -> dict[str, set[str]]:
        ids = self._course.assignment_ids
        elsewhere = (one for name in ids for one in students_with_work(self._course, name))
        return self._by_id({*self._students, *elsewhere})

    def _by_id(self, students: Iterable[str]) -> dict[str, set[str]]:
        index = defaultdict(set)
        for student in students:
            person = self._students.get(student)
            for name in filter(
                None, (student, *((person.email, person.lms_user_id) if person else ()))
            ):
                index[login_key(name)].add(student)
        return dict(index)


def _lasting_ids(row: Listed) -> set[str]:
    return set(map(login_key, [row.student, *row.logins]))


def login_key(login: str) -> str:
    text = unicodedata.normalize("NFKC", login).casefold().removeprefix("'")
    # A spreadsheet drops a student number's leading zeros, or adds a decimal one.
    number = re.fullmatch(r"0*(\d+)(\.0)?", text)
    return number[1] if number else text
