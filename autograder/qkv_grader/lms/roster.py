"""Who is in a sheet: a Canvas gradebook, a Moodle grading worksheet or a plain roster."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Literal

from markupsafe import Markup

from qkv_grader.errors import UserError
from qkv_grader.gradebook.roster import login_key
from qkv_grader.lms.sheet import Row, Sheet, read_sheet, title_key
from qkv_grader.lms.times import read_extension, read_time

Kind = Literal["canvas", "moodle", "plain"]

MOODLE_ID = ("Identifier", "識別子", "ID")
MOODLE_GRADE = ("Grade", "評点", "評定")
MOODLE_MAXIMUM = ("Maximum grade", "最大評点")
MOODLE_GRADED_AT = ("Last modified (grade)", "最終更新日時 (評定)", "最終更新日時 (評点)")
MOODLE_CHANGEABLE = ("Grade can be changed", "評点変更可")
PLAIN_ID = ("Student ID", "ID", "Student number", "学籍番号", "学生番号", "Username", "Student")
NAME = ("Full name", "Name", "Student name", "フルネーム", "氏名", "名前", "姓 / 名", "名 / 姓")
LAST_NAME = ("Last name", "Surname", "Family name", "姓")
FIRST_NAME = ("First name", "Given name", "名")
EMAIL = ("Email address", "Email", "メールアドレス", "メール")
LOGINS = ("SIS User ID", "SIS Login ID", "ID number", "IDナンバー", "Username", "ユーザ名")
MOODLE_SUBMITTED = ("Last modified (submission)", "最終更新日時 (提出)")
SUBMITTED = (*MOODLE_SUBMITTED, "Submitted", "Submitted at", "提出日時")
# In a roster, this is when a form was filled in. Only in a sheet of times is it the work's.
TIMESTAMP = ("Timestamp", "タイムスタンプ")
EXPECTED = (
    "a Canvas gradebook (Student, ID, Section), a Moodle grading worksheet in English or Japanese "
    "(Identifier, Grade, Last modified (grade)), or a roster with a column `student id`"
)


@dataclass(frozen=True, eq=False)
class Person:
    row: Row
    # Canvas's user id, Moodle's participant id, or the roster's student id.
    id: str
    name: str
    last_name: str
    first_name: str
    email: str
    group: str
    status: str
    # What else names this person and nobody else: student number, login, e-mail address.
    logins: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.name or self.id} (line {self.row.line})"


@dataclass(frozen=True)
class Roster:
    kind: Kind
    sheet: Sheet
    people: dict[str, Person]
    _by_login: dict[str, list[Person]]

    def known_as(self, student: str) -> list[Person]:
        """Those whose student number, login or e-mail address is `student`. Names never count."""
        return self._by_login.get(login_key(student), [])

    def submitted_at(self, person: Person, zone: tzinfo) -> datetime | None:
        try:
            return read_time(person.row[self.sheet.column(*SUBMITTED, *TIMESTAMP)], zone)
        except ValueError as error:
            raise self.sheet.error(person.row, str(error)) from None

    def extension_of(self, person: Person, zone: tzinfo) -> datetime | None:
        try:
            return read_extension(person.status, zone)
        except ValueError as error:
            raise self.sheet.error(person.row, f"the extension's date {error}") from None


def read_roster(path: Path, encoding: str = "") -> Roster:
    sheet = read_sheet(path, lambda titles: _kind_of(titles) is not None, EXPECTED, encoding)
    kind = _kind_of({title_key(title) for title in sheet.header})
    assert kind
    id_column = sheet.column(*{"canvas": ("ID",), "moodle": MOODLE_ID, "plain": PLAIN_ID}[kind])
    name = sheet.column(*NAME, *(["Student"] if kind == "canvas" else []))
    last, first, email = (sheet.column(*titles) for titles in (LAST_NAME, FIRST_NAME, EMAIL))
    group, status = sheet.column("Group", "グループ"), sheet.column("Status", "ステータス", "状態")
    logins = [email, *map(sheet.column, LOGINS), id_column if kind == "plain" else None]
    people: dict[str, Person] = {}
    by_login: dict[str, list[Person]] = {}
    for row in sheet.rows:
        if not (person_id := _read_id(sheet, row, row[id_column], kind)):
            continue
        if earlier := people.get(person_id):
            problem = f"the id {person_id} is also on line {earlier.row.line}. Keep one row."
            raise sheet.error(row, problem)
        # Moodle leaves its page's HTML in these cells, such as round a suspended student's name.
        full_name, last_name, first_name, group_name, state = (
            Markup(row[column]).striptags() if kind == "moodle" else row[column]
            for column in (name, last, first, group, status)
        )
        if kind == "canvas" and name is not None:
            last_name, _, first_name = full_name.partition(", ")
        person = people[person_id] = Person(
            row,
            person_id,
            name=full_name or f"{first_name} {last_name}".strip(),
            last_name=last_name or full_name,
            first_name=first_name,
            email=row[email],
            group=group_name,
            status=state,
            logins=tuple(row[column] for column in logins if row[column]),
        )
        for key in set(map(login_key, person.logins)):
            by_login.setdefault(key, []).append(person)
    if not people:
        raise UserError(f"{path} has a header but lists no student.")
    return Roster(kind, sheet, people, by_login)


def _kind_of(titles: set[str]) -> Kind | None:
    def has(options: tuple[str, ...]) -> bool:
        return any(title_key(option) in titles for option in options)

    if {"id", "section"} <= titles and has(("Student", "LastName")):
        return "canvas"
    if has(MOODLE_ID) and has(MOODLE_GRADE) and has(MOODLE_GRADED_AT + MOODLE_MAXIMUM):
        return "moodle"
    return "plain" if has(PLAIN_ID) and len(titles - {""}) > 1 else None


def _read_id(sheet: Sheet, row: Row, cell: str, kind: Kind) -> str:
    text = unicodedata.normalize("NFKC", cell).removeprefix("'")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        raise sheet.error(row, f"a spreadsheet rounded the id to {cell}. Download the file again.")
    if kind == "plain":
        return re.sub(r"^(\d+)\.0$", r"\1", text)
    if kind == "canvas":
        digits = re.fullmatch(r"(\d{1,3}(?:[,.' ]\d{3})+|\d+)(?:[.,]00?)?", text)
    else:
        digits = re.fullmatch(r"\D+(\d+)", text)
    if digits:
        return str(int(re.sub(r"\D", "", digits[1])))
    if re.search(r"\d", text):
        example = "12345" if kind == "canvas" else "Participant 12345"
        raise sheet.error(row, f"{cell!r} is not an id such as {example}. Download the file again.")
    return ""
