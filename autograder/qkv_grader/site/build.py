"""From a course to its website."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from qkv.language import LANGUAGES
from qkv_grader.course import Course, editions
from qkv_grader.course.language import speaking_in
from qkv_grader.course.source import text_of
from qkv_grader.engine.pool import available_cores
from qkv_grader.errors import UserError
from qkv_grader.site.demonstrations import Shown, run_demonstrations
from qkv_grader.site.destination import Destination
from qkv_grader.site.front import front_page
from qkv_grader.site.generator import generate
from qkv_grader.site.lesson import SiteLesson
from qkv_grader.site.libraries import Libraries
from qkv_grader.site.page import LessonWriter
from qkv_grader.site.wording import LANGUAGE_NAMES
from qkv_grader.terminal import progress_bar, tell

# A kernel that holds GPT-2 takes about a gigabyte.
MAX_KERNELS = 4


def build_site(course: Course, ids: Sequence[str] | None, target: Path) -> list[SiteLesson]:
    """Returns the lessons in the first language. `target` changes only once all is built."""
    wanted = set(map(course.resolve_id, ids or course.assignment_ids))
    if not wanted:
        raise UserError("course.yaml lists no assignment, so there is nothing to put on a site.")
    languages = LANGUAGES if course.is_stock else (course.config.language,)
    lessons = {
        language: [SiteLesson(course, id, language) for id in course.assignment_ids if id in wanted]
        for language in languages
    }
    first = lessons[languages[0]]
    destination, libraries = Destination(target), Libraries()
    for lesson in first:
        editions.remember_earlier(lesson.source)
    _fetch_model(first)
    shown = _demonstrate([lesson for some in lessons.values() for lesson in some])
    folders = {language: f"{language}/" for language in languages} | {languages[0]: ""}
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "site")
        assets = libraries.write_assets(built)
        for language, folder in folders.items():
            root = "../" if folder else ""
            context = {
                "qkv_root": root,
                "qkv_assets": assets,
                "qkv_other_languages": [
                    (other, LANGUAGE_NAMES[other], folders[other])
                    for other in languages
                    if other != language
                ],
            }
            with speaking_in(language):
                pages = {".": front_page(lessons[language], root + assets)} | {
                    f"lessons/{one.id}": LessonWriter(one, shown[one], libraries).write()
                    for one in lessons[language]
                }
                generate(pages, language, context, libraries, built / folder)
        # GitHub Pages would otherwise leave out the folders whose names start with `_`.
        (built / ".nojekyll").touch()
        destination.replace_with(built)
    for lesson in first:
        editions.remember(lesson.source)
    return first


def _fetch_model(lessons: Sequence[SiteLesson]) -> None:
    """Here, so that a download's progress does not end up on a page."""
    needing = [one.id for one in lessons if any("gpt2.load(" in text_of(c) for c in one.cells)]
    if needing:
        from qkv import gpt2

        if gpt2.load() is None:
            tell(f"Without the model, the pages of {', '.join(needing)} will lack some plots.")


def _demonstrate(lessons: Sequence[SiteLesson]) -> dict[SiteLesson, Shown]:
    shown = {}
    with (
        progress_bar("Drawing the plots", len(lessons)) as advance,
        ThreadPoolExecutor(min(MAX_KERNELS, available_cores())) as pool,
    ):
        # Read here, since making a kit runs the graders, and threads cannot share those.
        given = [(lesson, lesson.cells, lesson.files) for lesson in lessons]
        runs = pool.map(lambda each: run_demonstrations(*each), given)
        for lesson, run in zip(lessons, runs, strict=True):
            shown[lesson] = run
            advance()
    for lesson in lessons:
        for failure in shown[lesson].failures:
            tell(f"In {lesson.id} ({lesson.language}), {failure}. Its page shows no output there.")
    return shown
