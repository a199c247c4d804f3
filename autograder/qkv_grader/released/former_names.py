"""Import paths of version 0.1.0. Each leads to where its code is now."""

import functools
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

GRADERS = "qkv_grader.graders"
_SUBMISSION = {
    "files": ["decode", "timestamp"],
    "cells": ["document", "draft", "match", "quiz", "rebuild", "release", "template"],
    "code": ["definitions", "program", "statements", "syntax"],
}
# Modules that moved whole. A lesson's id stands for its drivers.py.
MOVED_MODULES = {
    "qkv.answers": "qkv.checking.quiz_answers",
    "qkv.calls": "qkv.running.calls",
    "qkv.checks": "qkv.checking.checks",
    "qkv.compare": "qkv.diagnosis.compare",
    "qkv.diagnosis": "qkv.diagnosis.matching",
    "qkv.drivers.counterexample": "02-symmetry",
    "qkv.drivers.decoding": "07-kv-cache",
    "qkv.drivers.factors": "04-low-rank",
    "qkv.drivers.fused": "08-real-model",
    "qkv.drivers.masks": "01-softmax",
    "qkv.drivers.training": "06-training",
    "qkv.feedback": "qkv.diagnosis.feedback",
    "qkv.frozen": "qkv.checking.examples",
    "qkv.full_width": "qkv.checking.full_width",
    "qkv.module_mistakes": "qkv_grader.authoring.torch_mistakes",
    "qkv.report": "qkv.display.report",
    "qkv.saved": "qkv.checking.saved_notebook",
    "qkv.shortcuts": "qkv.running.shortcuts",
    "qkv.slips": "qkv.diagnosis.exceptions",
    "qkv.values": "qkv.running.values",
    "qkv_grader.course.names": "qkv.names",
    "qkv_grader.course.policy": "qkv_grader.gradebook.policy",
    "qkv_grader.lms.concerns": "qkv_grader.gradebook.needs_instructor",
    "qkv_grader.lms.disclosure": "qkv_grader.gradebook.disclosure",
    "qkv_grader.lms.ledger": "qkv_grader.gradebook.ledger",
    "qkv_grader.lms.placing": "qkv_grader.lms.resubmissions",
    "qkv_grader.nbgrader.gradebook": "qkv_grader.gradebook.database",
    "qkv_grader.nbgrader.layout": "qkv_grader.gradebook.layout",
    "qkv_grader.nbgrader.records": "qkv_grader.gradebook.records",
    "qkv_grader.nbgrader.stored": "qkv_grader.gradebook.stored",
    "qkv_grader.nbgrader.structure": "qkv_grader.gradebook.structure",
    "qkv_grader.nbgrader.terminal": "qkv_grader.terminal",
    "qkv_grader.publish.catalogues": "qkv_grader.publish.translations",
    "qkv_grader.publish.handout": "qkv_grader.handout.archive",
    "qkv_grader.report.feedback": "qkv_grader.lms.feedback",
    "qkv_grader.report.feedback_page": "qkv_grader.feedback.page",
    "qkv_grader.submission.files": "qkv_grader.submission.files.listing",
    "qkv_grader.submission.mend": "qkv_grader.submission.cells.undo_damage",
    "qkv_grader.verify.answers": "qkv_grader.verify.grading",
    **{
        f"qkv_grader.submission.{name}": f"qkv_grader.submission.{group}.{name}"
        for group, names in _SUBMISSION.items()
        for name in names
    },
}
_OF_TRAINING = """Builder StandInHead head_forward head_gradients head_parameters model_forward
    model_gradients model_parameters"""
# Names that went another way than their module.
MOVED_NAMES = {
    "qkv.calls": {
        **dict.fromkeys(["Call", "call"], "qkv_grader.authoring.calls"),
        "from_kit": "qkv.running.driver_code",
    },
    "qkv.drivers.modules": {
        **dict.fromkeys(_OF_TRAINING.split(), "06-training"),
        "backpropagate": "qkv.drivers.autograd",
    },
    "qkv.frozen": {"EXAMPLES_VERSION": "qkv_grader.publish.examples"},
    "qkv.language": {"read_messages": "qkv_grader.released.former_functions"},
    "qkv.results": dict.fromkeys(["RESULTS_VERSION", "Result", "total"], "qkv_grader.results"),
    "qkv_grader.course.quantities": {"in_zone": "qkv_grader.dates"},
    "qkv_grader.course.source": {"comment_prose": "qkv_grader.course.question"},
    "qkv_grader.engine.confined": dict.fromkeys(
        ["DEFINITIONS", "IMPORT_ALLOWANCE", "IMPORTS", "MAX_RESTARTS", "PATIENCE"],
        "qkv_grader.engine.notebook_run",
    ),
    "qkv_grader.engine.launch": {"WATCH_INTERVAL": "qkv_grader.engine.watchdog"},
    "qkv_grader.lms.concerns": dict.fromkeys(
        ["LATE_WITHOUT_TIME", "NO_TIME"], "qkv_grader.gradebook.lms_times"
    ),
    "qkv_grader.lms.sheet": {"as_text": "qkv_grader.spreadsheet"},
    "qkv_grader.lms.storing": {"MAX_STEM_BYTES": "qkv_grader.lms.arranging"},
    "qkv_grader.nbgrader.hooks.feedback": {
        "ReleaseFeedback": "qkv_grader.nbgrader.hooks.release_feedback"
    },
    "qkv_grader.nbgrader.records": {"NO_RESPONSE": "qkv_grader.gradebook.posting"},
    "qkv_grader.publish.catalogues": {"write_catalogue": "qkv_grader.released.former_functions"},
    "qkv_grader.report.feedback_page": {
        "MAX_CODE_CHARACTERS": "qkv_grader.feedback.work",
        "Part": "qkv_grader.feedback.parts",
    },
    "qkv_grader.report.rendering": {"PAGE_VERSION": "qkv_grader.feedback.rendering"},
    "qkv_grader.submission.decode": {"decodings": "qkv_grader.released.former_functions"},
    "qkv_grader.submission.model": dict.fromkeys(
        ["for_instructor", "needs_instructor"], "qkv_grader.flags"
    ),
}
RENAMED = {
    "qkv.calls": {"from_kit": "find_driver"},
    "qkv.slips": {"SLIPS": "BY_MESSAGE", "slip_behind": "mistake_behind"},
    "qkv_grader.course.catalogue": {"Entry": "CataloguedAnswer"},
    "qkv_grader.course.yaml_text": {"Document": "YamlDocument"},
    "qkv_grader.engine.plugin": {"Sitting": "CallTarget"},
    "qkv_grader.engine.students": {"Mark": "Assessment", "Student": "Examinee"},
    "qkv_grader.learner.grading": {"Grader": "FileGrader"},
    "qkv_grader.nbgrader.structure": {"Cell": "GradebookCell"},
    "qkv_grader.submission.document": {"Cell": "SubmittedCell"},
    "qkv_grader.submission.mend": {"mend_cells": "undo_damage"},
}
_AFFECTED = {*MOVED_MODULES, *MOVED_NAMES, *RENAMED}


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name == GRADERS:
            from qkv_grader.released import archive

            return PathFinder.find_spec(name, [str((archive.ARCHIVE / archive.GRADERS).parent)])
        if name not in _AFFECTED:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    """Loads the module of that name, if there still is one, and lets it find its former names."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._loader:
            module.__loader__ = module.__spec__.loader = self._loader  # type: ignore[union-attr]
            self._loader.exec_module(module)
        _forward(module)


def install() -> None:
    sys.meta_path.insert(0, _Finder())  # type: ignore[arg-type]
    for name in _AFFECTED & sys.modules.keys():
        _forward(sys.modules[name])


def _forward(module: ModuleType) -> None:
    vars(module)["__getattr__"] = functools.partial(_find, module)


def _find(module: ModuleType, name: str) -> Any:
    former = module.__name__
    moved, renamed = MOVED_NAMES.get(former, {}), RENAMED.get(former, {})
    if name == "__all__" and former in MOVED_MODULES:
        names = [*moved, *renamed, *vars(_load(MOVED_MODULES[former]))]
        return [one for one in names if not one.startswith("_")]
    # `from package import submodule` asks for the attribute before it imports.
    is_submodule = PathFinder.find_spec(name, vars(module).get("__path__", []))
    if not name.startswith("_") and not is_submodule:
        home = vars(_load(moved.get(name) or MOVED_MODULES.get(former, former)))
        if (current := renamed.get(name, name)) in home:
            return home[current]
    raise AttributeError(f"module {former!r} has no attribute {name!r}")


def _load(place: str) -> ModuleType:
    if place.startswith("qkv"):
        return importlib.import_module(place)
    from qkv_grader.course.loading import load_module
    from qkv_grader.places import stock_lessons

    return load_module(stock_lessons() / place / "drivers.py")
