"""`nbgrader generate_assignment`, also for an assignment that already has submissions."""

from pathlib import Path
from typing import Any

from nbgrader.preprocessors import SaveCells

from qkv.language import KIT_FILE
from qkv_grader.course import Course
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import transaction
from qkv_grader.gradebook.structure import sync_structure
from qkv_grader.publish.examples import examples_for
from qkv_grader.publish.kit import kit_zip


class SaveEditedCells(SaveCells):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        # nbgrader converts from inside the course's folder.
        course, name = Course(Path.cwd()), resources["nbgrader"]["assignment"]
        if resources["nbgrader"]["notebook"] != name or not layout.uses_engine(course, name):
            return super().preprocess(nb, resources)
        # The visible checks in the kit must follow an edited exercise too.
        kit = kit_zip(examples_for(course, name), course.config.language, course.lesson(name))
        for step in ("source", "release"):
            path = course.notebook_path(step, name).with_name(KIT_FILE)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(kit)
        with transaction(course) as db:
            sync_structure(db, course, name, prepared=nb)
        return nb, resources
