"""Finding a course, and the files in it."""

import functools
import hashlib
import unicodedata
from dataclasses import replace
from pathlib import Path

from qkv.language import tr
from qkv_grader.course.config import CONFIG_FILE, CourseConfig, read_config
from qkv_grader.course.editions import edition_files
from qkv_grader.course.lesson import Lesson
from qkv_grader.course.source import Assignment, read_assignment
from qkv_grader.course.yaml_text import YamlDocument
from qkv_grader.errors import UserError
from qkv_grader.places import KIT, PACKAGE, is_clone, stock_lessons, stock_root
from qkv_grader.released import archive
from qkv_grader.terminal import tell


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.config: CourseConfig = read_config(self.root / CONFIG_FILE)
        self._assignments: dict[str, Assignment] = {}

    @property
    def assignment_ids(self) -> list[str]:
        return [entry.id for entry in self.config.assignments]

    @property
    def is_stock(self) -> bool:
        return self.root == stock_root()

    def resolve_id(self, typed: str) -> str:
        """The assignment meant by `01-softmax`, `01`, `1` or `softmax`."""
        wanted = unicodedata.normalize("NFKC", typed).strip().rstrip("/\\").casefold()
        if typed in self.assignment_ids:
            return typed
        matches = []
        for assignment_id in self.assignment_ids:
            number, _, name = assignment_id.casefold().partition("-")
            if wanted in (assignment_id.casefold(), number, number.lstrip("0"), name or number):
                matches.append(assignment_id)
        if len(matches) != 1:
            known = ", ".join(self.assignment_ids)
            words = tr("There is no assignment {name}. Choose one of: {known}.")
            raise UserError(words.format(name=repr(typed), known=known))
        return matches[0]

    def assignment(self, assignment_id: str) -> Assignment:
        assignment_id = self.resolve_id(assignment_id)
        if assignment_id not in self._assignments:
            path = self.notebook_path("source", assignment_id)
            self._assignments[assignment_id] = replace(
                read_assignment(assignment_id, path),
                lesson_folder=self.lesson(assignment_id).folder,
            )
        return self._assignments[assignment_id]

    def forget(self, assignment_id: str) -> None:
        """Its source notebook has been rewritten."""
        self._assignments.pop(assignment_id, None)

    def assignments(self) -> list[Assignment]:
        return [self.assignment(assignment_id) for assignment_id in self.assignment_ids]

    def notebook_path(self, step: str, assignment_id: str) -> Path:
        """`step` is `source` or `release`."""
        return self.root / step / assignment_id / f"{assignment_id}.ipynb"

    def lesson(self, assignment_id: str) -> Lesson:
        return Lesson((stock_lessons() if self.is_stock else self.root / "graders") / assignment_id)

    def grader_folders(self, assignment_id: str) -> list[Path]:
        return self.lesson(assignment_id).folders

    def grader_files(self, assignment_id: str) -> list[Path]:
        return [path for layer in self.lesson(assignment_id).layers for path in layer]

    def fingerprint(self, assignment_id: str) -> str:
        """Changes whenever the same file could get another result or message. It keys caches."""
        source = self.assignment(assignment_id)
        kept = [source.path, *edition_files(source)]
        parts = [_grading_code_digest(), repr(self.lesson(assignment_id).code).encode()]
        parts += [source.supporting.digest(), self.config.marking.encode()]
        return self._digest(self.config.language, [*parts, *map(Path.read_bytes, kept)])

    def former_digest(self, assignment_id: str, notebook: bytes, language: str) -> str:
        """The fingerprint that version 0.1.0 stored with a result."""
        lesson = self.lesson(assignment_id)
        own = [path.read_bytes() for path in sorted(lesson.folder.glob("[!_.]*.py"))]
        graders = archive.grader_code(assignment_id) + own
        return self._digest(language, [archive.CODE_DIGEST, notebook, *graders])

    def _digest(self, language: str, parts: list[bytes]) -> str:
        settings = (self.config.seed, language, self.config.limits.model_dump_json())
        return hashlib.sha256(b"".join([repr(settings).encode(), *parts])).hexdigest()


def find_course(start: Path) -> Course | None:
    """The course whose folder holds `start`. A clone of the project stands for the stock course."""
    if root := _course_root(start):
        return stock_course() if is_clone(root) else Course(root)
    return None


def _course_root(start: Path) -> Path | None:
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / CONFIG_FILE).is_file() and (folder / "source").is_dir():
            return folder
    return None


def open_course(start: Path | None = None) -> Course:
    """The course that an instructor's command runs in."""
    start = start or Path.cwd()
    if root := _course_root(start):
        course = Course(root)
        if (encoding := YamlDocument(course.root / CONFIG_FILE).saved.encoding) != "utf-8":
            tell(f"{CONFIG_FILE} was read as {encoding}. If that is wrong, save it as UTF-8.")
        return course
    raise UserError(
        f"{start} is not a course folder: it needs {CONFIG_FILE} and source/. "
        "Change into your course, or make one with `qkv init DIR`."
    )


def stock_course() -> Course:
    """The course that comes with the package."""
    return Course(stock_root())


@functools.cache
def _grading_code_digest() -> bytes:
    parts = ("authoring", "course", "engine", "submission")
    folders = (KIT, *(PACKAGE / part for part in parts))
    files = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()
