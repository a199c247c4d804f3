"""The course as an nbgrader course: its folders, its gradebook and nbgrader's commands."""

import os
import sys
from pathlib import Path
from typing import Any

_HOOKS = "qkv_grader.nbgrader.hooks"


def configure(c: Any, config_file: str | os.PathLike[str]) -> None:
    """Sets nbgrader up for the course that holds `config_file`. nbgrader_config.py calls this."""
    root = Path(config_file).resolve().parent
    c.CourseDirectory.root = str(root)
    # Names, not classes, and nothing that can raise: nbgrader answers an error in its
    # configuration by going on without it, which would run students' code unconfined.
    c.Autograde.exporter_class = f"{_HOOKS}.autograde.EngineExporter"
    c.GenerateFeedback.exporter_class = f"{_HOOKS}.feedback.FeedbackExporter"
    c.HTMLExporter.preprocessors = [
        f"{_HOOKS}.marker_copy.Disarm",
        f"{_HOOKS}.formgrader.ShowGrade",
    ]
    c.ExportApp.plugin_class = f"{_HOOKS}.export.CsvExport"
    c.ExchangeFactory.release_assignment = f"{_HOOKS}.release_assignment.ReleaseAssignment"
    c.ExchangeFactory.release_feedback = f"{_HOOKS}.release_feedback.ReleaseFeedback"
    c.GenerateAssignment.exporter_class = f"{_HOOKS}.markers.CheckingExporter"
    c.GenerateAssignment.preprocessors = [
        "nbgrader.preprocessors.IncludeHeaderFooter",
        "nbgrader.preprocessors.InstantiateTests",
        "qkv_grader.publish.release.CutDemonstrations",
        "nbgrader.preprocessors.LockCells",
        "qkv_grader.publish.release.ClearAnswers",
        "nbgrader.preprocessors.ClearOutput",
        "nbgrader.preprocessors.CheckCellMetadata",
        "nbgrader.preprocessors.ComputeChecksums",
        f"{_HOOKS}.generate.SaveEditedCells",
        "qkv_grader.publish.release.ClearSecrets",
        "nbgrader.preprocessors.ComputeChecksums",
        "nbgrader.preprocessors.CheckCellMetadata",
    ]
    try:
        from qkv_grader.course.config import CONFIG_FILE, read_config
        from qkv_grader.nbgrader.hooks import patches

        patches.install()
        settings = read_config(root / CONFIG_FILE)
        c.CourseDirectory.course_id = settings.course_id
        c.NbGraderAPI.timezone = settings.timezone
    except Exception as error:
        print(f"qkv: {error}", file=sys.stderr)
