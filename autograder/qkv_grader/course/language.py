"""Speaking a course's language for a while."""

import contextlib
from collections.abc import Iterator

from qkv.language import current_language, use_language
from qkv_grader.course.folder import Course


def speaking(course: Course) -> contextlib.AbstractContextManager[None]:
    return speaking_in(course.config.language)


@contextlib.contextmanager
def speaking_in(language: str) -> Iterator[None]:
    before = current_language()
    use_language(language)
    try:
        yield
    finally:
        use_language(None)
        if current_language() != before:
            use_language(before)
