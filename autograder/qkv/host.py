"""Where a full package plugs in. The kit works without one, and knows none by name."""

from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from qkv.language import find_workspace, own_zip

if TYPE_CHECKING:
    from qkv.results import Item

ENTRY_POINTS = "qkv.hosts"


class Host(Protocol):
    def examples(self) -> list[dict[str, Any]]:
        """Each lesson's public examples, for a notebook that has no kit beside it."""

    def check(self, assignment: str, name: str, namespace: dict[str, Any]) -> "list[Item]":
        """The exercise `name`, or `quiz`, under the full graders."""

    def quiz_questions(self, assignment: str) -> list[dict[str, Any]]:
        """What the quiz player shows, with the keys."""


_host: Host | None = None


def register(host: Host) -> None:
    global _host
    _host = host


def load_installed() -> None:
    """Import each package that offers itself as a host. It then calls `register`."""
    if own_zip():  # A host is written for the kit that it was installed with.
        return
    for entry_point in metadata.entry_points(group=ENTRY_POINTS):
        entry_point.load()


def installed_host() -> Host | None:
    return _host


def workspace_host() -> Host | None:
    """The host, in a self-learner's workspace only. Elsewhere keys and graders stay unused."""
    return _host if find_workspace(Path.cwd()) else None
