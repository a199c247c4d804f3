"""Speaking a course's language for a while."""

import contextlib
from collections.abc import Iterator

from qkv.language import current_language, use_language
from qkv_grader.course.folder import Course


@contextlib.contextmanager
def speaking(course: Course) -> Iterator[None]:
    before = current_language()
    use_language(course.config.language)
    try:
        yield
    finally:
        use_language(None)
        if current_language() != before:
            use_language(before)
