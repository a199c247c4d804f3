"""`nbgrader generate_assignment`, also for an assignment that already has submissions."""

from pathlib import Path
from typing import Any

from nbgrader.preprocessors import SaveCells

from qkv.language import KIT_FILE
from qkv_grader.course import Course, editions
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.posting import post
from qkv_grader.publish.examples import examples_for
from qkv_grader.publish.kit import kit_zip
from qkv_grader.submission.editions.recognise import stamp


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
        post(course, name, prepared=nb)
        for conflict in Policy(course, name).conflicts.values():
            self.log.warning("%s: %s", name, conflict.for_instructor)
        stamp(course.assignment(name), nb)
        editions.remember(course.assignment(name))
        return nb, resources
