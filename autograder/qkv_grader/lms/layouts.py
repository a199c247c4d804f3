"""Telling from the names in a download whose work each file is."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from qkv_grader.gradebook.ledger import Layout
from qkv_grader.lms.archive import Member, UnreadableMember

WORK_SUFFIXES = (".ipynb", ".py")
_CANVAS_FILE = r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{{5}})_{_CANVAS_FILE}")
# Canvas lower-cases the name. Versions that kept hyphens in it wrote `late` in lower case.
_CANVAS_NAME = re.compile(r"[^A-Z .]*")
# No id of Canvas's starts with 0, as the month does in name_2026_04_hw.ipynb.
_AFTER_CANVAS_NAME = re.compile(rf"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_(?!0){_CANVAS_FILE}")
MOODLE = re.compile(
    r"(?:^|/)(?P<name>[^/_]*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
# Those who are in no group share a submission, whose folder has no id. Moodle calls that group 0.
MOODLE_DEFAULT_GROUP = re.compile(
    r"(?:^|/)(?P<name>[^/_]+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)


@dataclass(frozen=True)
class CanvasName:
    """One way to divide the name of a file in Canvas's download."""

    name: str
    user: str
    late: bool
    attachment: int
    file: str


Narrow = Callable[[list[CanvasName]], list[CanvasName]]


@dataclass(frozen=True)
class Upload:
    member: Member
    # The student's own name for the file.
    name: str
    # Canvas numbers files in the order of their upload.
    attachment: int = 0
    # The folders that the student put it in.
    folders: tuple[str, ...] = ()


@dataclass
class Handin:
    layout: Layout
    lms_id: str
    name: str = ""
    late: bool = False
    uploads: list[Upload] = field(default_factory=list)


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def canvas_names(path: str) -> list[CanvasName]:
    """`team_2_5003_903_x` is user 2's `903_x`, or else user 5003's `x`, for the group Team_2."""
    name, found = PurePosixPath(path).name, dict[str, CanvasName]()
    if CANVAS_ANONYMOUS.fullmatch(name):
        return []
    for at in (at for at, character in enumerate(name) if character == "_"):
        if _CANVAS_NAME.fullmatch(name, 0, at) and (rest := _AFTER_CANVAS_NAME.fullmatch(name, at)):
            late, attachment = bool(rest["late"]), int(rest["attachment"] or 0)
            one = CanvasName(name[:at], rest["id"], late, attachment, rest["file"] or rest["entry"])
            found.setdefault(one.user, one)
    return list(found.values())


def sort_by_student(
    members: list[Member],
    assignment_id: str,
    is_student: Callable[[str], bool],
    narrow: Narrow = lambda names: names[:1],
) -> tuple[list[Handin], dict[str, str]]:
    """Each student's files, and the reason for each file that belongs to nobody.

    `narrow` keeps the likely ones among the readings of a name from Canvas.
    """
    found, rivals = [_from_moodle(member) for member in members], dict[str, list[CanvasName]]()
    if not any(found):
        rivals = {member.name: narrow(canvas_names(member.name)) for member in members}
        found = [_from_canvas(member, rivals[member.name]) for member in members]
        # A few plain files may happen to be named like Canvas's.
        if 2 * sum(map(bool, found)) < len(found):
            found, rivals = _from_plain(members, assignment_id, is_student), {}
    handins: dict[tuple[str, str], Handin] = {}
    unplaced = {}
    for member, one in zip(members, found, strict=True):
        if one is None:
            unplaced[member.name] = "its name does not say whose work it is"
        elif len(users := [name.user for name in rivals.get(member.name, [])]) > 1:
            unplaced[member.name] = (
                f"it could be the work of user {' or '.join(users)}. "
                "Rename it as name_<user>_<next number>_work.ipynb"
            )
        elif (handin := handins.setdefault((one.layout, one.lms_id), one)) is not one:
            if handin.name != one.name and one.layout == "moodle":
                unplaced[member.name] = f"{handin.name} has the same participant id"
                continue
            if handin.name != one.name and len(canvas_names(member.name)) > 1:
                unplaced[member.name] = (
                    f"{handin.name} has the same id. Add Canvas's gradebook as --roster"
                )
                continue
            if one.uploads[0].attachment > max(upload.attachment for upload in handin.uploads):
                handin.late = one.late
            handin.uploads += one.uploads
    return list(handins.values()), unplaced


def _from_moodle(member: Member) -> Handin | None:
    if match := MOODLE.search(member.name) or MOODLE_DEFAULT_GROUP.search(member.name):
        *folders, name = match["file"].split("/")
        upload = Upload(member, name, folders=tuple(folders))
        lms_id = str(int(match.groupdict().get("id", 0)))
        return Handin("moodle", lms_id, match["name"], uploads=[upload])
    return None


def _from_canvas(member: Member, names: list[CanvasName]) -> Handin | None:
    if match := CANVAS_ANONYMOUS.fullmatch(PurePosixPath(member.name).name):
        upload = Upload(member, match["file"] or match["entry"], int(match["attachment"] or 0))
        return Handin("canvas-anonymous", match["id"], late=bool(match["late"]), uploads=[upload])
    for one in names:
        upload = Upload(member, one.file, one.attachment)
        return Handin("canvas", one.user, one.name, one.late, [upload])
    return None


def _from_plain(
    members: list[Member], assignment_id: str, is_student: Callable[[str], bool]
) -> list[Handin | None]:
    paths = [PurePosixPath(member.name).parts for member in members]
    owned, owners = paths, [_owner(path, assignment_id) for path in paths]
    # Zipping a folder wraps the whole class in it.
    while len({path[0] for path in paths}) == 1 and all(len(path) > 1 for path in paths):
        if is_student(paths[0][0]):
            break
        paths = [path[1:] for path in paths]
        inner = [_owner(path, assignment_id) for path in paths]
        if len(set(inner) - {""}) > 1:
            if any(owners) and not any(map(is_student, inner)) and _is_one_work(members, paths):
                break
            owned, owners = paths, inner
    return [
        Handin("plain", owner, uploads=[Upload(member, path[-1], folders=path[1:-1])])
        if owner
        else None
        for member, path, owner in zip(members, owned, owners, strict=True)
    ]


def _is_one_work(members: list[Member], paths: list[tuple[str, ...]]) -> bool:
    """Whether these are one notebook and files that it uses, and so no class."""
    notebooks = [at for at, path in enumerate(paths) if is_notebook(path[-1])]
    if len(notebooks) != 1 or len(paths[notebooks[0]]) > 1:
        return False
    names = "|".join({re.escape(path[0].removesuffix(".py")) for path in paths})
    pattern = rf"\b(?:from|import) +(?:{names})\b|[\"'](?:\./)?(?:{names})/"
    with contextlib.suppress(UnreadableMember):
        return bool(re.search(pattern.encode(), members[notebooks[0]].read()))
    return False


def _owner(path: tuple[str, ...], assignment_id: str) -> str:
    if len(path) > 1:
        return "" if path[0] == assignment_id else path[0]
    file = PurePosixPath(path[0])
    if file.suffix.lower() not in WORK_SUFFIXES:
        return ""
    stem = re.sub(r"(?i)^copy of |\s*\(\d+\)$|-Copy\d+$| - Copy$|\s*のコピー$", "", file.stem)
    stem = re.sub(rf"(?i){re.escape(assignment_id)}(-\d\d?$)?", "", stem).strip(" _-.")
    return "" if re.fullmatch(r"(?i)untitled\d*", stem) else stem
