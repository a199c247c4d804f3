"""What the full package gives the kit. Every `import qkv` loads this, so its imports are late."""

from typing import TYPE_CHECKING, Any

from qkv import host
from qkv.language import add_translations
from qkv_grader.places import package_translations

if TYPE_CHECKING:
    from qkv.results import Item


class FullPackage:
    def examples(self) -> list[dict[str, Any]]:
        from qkv_grader.learner import live

        return live.examples()

    def check(self, assignment: str, name: str, namespace: dict[str, Any]) -> "list[Item]":
        from qkv_grader.learner import live

        return live.check(assignment, name, namespace)

    def quiz_questions(self, assignment: str) -> list[dict[str, Any]]:
        from qkv_grader.learner import live

        return live.quiz_questions(assignment)


def register() -> None:
    host.register(FullPackage())
    add_translations(package_translations)
