"""imports/<assignment>/record.json: which student each downloaded submission became."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.writing import write_whole

Layout = Literal["canvas", "canvas-anonymous", "moodle", "plain"]


class Entry(BaseModel):
    layout: Layout
    # Canvas's user id or anonymous id, Moodle's participant or group id, or a plain name.
    lms_id: str
    # As the download spells it.
    name: str = ""
    # The names in the download, and Canvas's ids for them.
    files: list[str] = []
    attachments: list[int] = []
    digest: str = ""
    earlier_digests: list[str] = []
    # Digests of which file has which path. Version 0.1.0 kept none.
    arrangement: str = ""
    earlier_arrangements: list[str] = []
    # Whether the LMS calls the work late. None where it does not say.
    late: bool | None = None
    submitted: datetime | None = None
    draft: bool = False
    # The due date of an extension that the LMS granted.
    extension: AwareDatetime | None = None
    # By Moodle's worksheet. Some versions put a group's file into the zip once for each member.
    group: str = ""


class Listed(BaseModel):
    """A row of a roster that an import was given."""

    # What their own folder in submitted/ is or would be called.
    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    # Student number, login and e-mail address.
    logins: list[str] = []
    # As in `canvas-5003` or `moodle-7003`.
    lms_id: str = ""
    # The folder that their work went to, which may be a group's.
    work: str = ""


class Ledger(BaseModel):
    version: Literal[1] = 1
    students: dict[str, Entry] = {}
    # For the LMS's last download and for each plain folder, why each file was left out.
    unplaced: dict[str, dict[str, str]] = {}
    # The LMS's extensions of those who have handed nothing in, by the LMS's name for each.
    awaited: dict[str, AwareDatetime] = {}
    # Everyone in this assignment's rosters, with work or without.
    roster: list[Listed] = []


def imports_folder(course: Course, assignment_id: str) -> Path:
    return course.root / "imports" / assignment_id


def earlier_folder(course: Course, assignment_id: str, student: str) -> Path:
    return imports_folder(course, assignment_id) / "earlier" / student


def read_ledger(course: Course, assignment_id: str) -> Ledger:
    path = imports_folder(course, assignment_id) / "record.json"
    try:
        return Ledger.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Ledger()
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",):
            raise UserError(f"{path} was written by a newer qkv. Upgrade qkv-course.") from None
        raise UserError(
            f"{path} is damaged ({first['msg']}). Restore it, or delete it and import again."
        ) from None


def write_ledger(course: Course, assignment_id: str, ledger: Ledger) -> None:
    content = ledger.model_dump_json(indent=1).encode()
    write_whole(imports_folder(course, assignment_id) / "record.json", content)
