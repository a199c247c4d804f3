"""Changes to nbgrader for which it has no setting."""

import glob
import sys
from typing import Any

from nbgrader import utils
from nbgrader.apps import api
from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.exchange import ExchangeError

_find_notebooks = BaseConverter.init_notebooks


class Explained(NbGraderException, ExchangeError):
    """A failure whose cause is in the log already."""


def install() -> None:
    api.capture_log = _capture_log
    BaseConverter.init_notebooks = _init_notebooks
    # Only a server has loaded this, and it would slow every command to load it here.
    if formgrader := sys.modules.get("nbgrader.server_extensions.formgrader.base"):
        formgrader.BaseHandler.on_finish = _forget_rows


def _forget_rows(handler: Any) -> None:
    """The formgrader keeps rows between requests, and so would not see what a run has posted."""
    if gradebook := handler.settings["nbgrader_gradebook"]:
        gradebook.db.expire_all()


def _capture_log(app: Any, *arguments: Any, **options: Any) -> dict[str, Any]:
    """The formgrader prints a traceback under the log for every failure."""
    start, is_explained = app.start, False

    def watched() -> None:
        nonlocal is_explained
        try:
            start()
        except Explained:
            is_explained = True
            raise

    with utils.temp_attrs(app, start=watched):
        result = utils.capture_log(app, *arguments, **options)
    if is_explained:
        del result["error"]
    return result


def _init_notebooks(converter: Any) -> None:
    """nbgrader stops before it makes our exporter if it sees no `.ipynb`, as for a PDF or a zip."""
    has_own_work = getattr(converter.exporter_class, "has_own_work", None)
    coursedir = converter.coursedir
    folders = converter._format_source(coursedir.assignment_id, coursedir.student_id)
    sees_any = glob.glob(f"{folders}/{coursedir.notebook_id}.ipynb")
    if sees_any or not (has_own_work and has_own_work(converter)):
        _find_notebooks(converter)
