"""The pytest session that collects the graders once and then runs them for each student."""

import contextlib
import hashlib
import os
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from qkv.diagnosis.compare import agrees
from qkv.language import add_translations
from qkv.mistakes import Mistake
from qkv.running.calls import Call, Outcome
from qkv.running.values import live
from qkv_grader.authoring import Compare, call
from qkv_grader.course import Course
from qkv_grader.course.loading import load_module
from qkv_grader.errors import UserError

T = TypeVar("T")

UNUSED_PLUGINS = """cacheprovider capture doctest faulthandler junitxml logging pastebin stepwise
    terminal threadexception unraisableexception warnings"""


class CallTarget(Protocol):
    """One answer under one rule: where a test's calls go."""

    seed: str

    def got(self, case: Call) -> Outcome: ...

    def expected(self, case: Call) -> Outcome: ...


@dataclass(frozen=True)
class Rule:
    text: str
    weight: float
    essential: bool
    examples: tuple[Call, ...]
    cause: Mistake | None
    test: pytest.Item


@dataclass
class Grader:
    shortcuts: tuple[str, ...]
    rules: list[Rule] = field(default_factory=list)


class _LessonModule(pytest.Module):
    """pytest's own import would take every lesson's rules.py for one module."""

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        try:
            self.obj = load_module(self.path)
        except UserError as error:
            raise self.CollectError(str(error)) from error
        return super().collect()


class Session:
    """The plug-in. While it runs, `graders` holds each assignment's graders by exercise."""

    def __init__(
        self, course: Course, ids: Sequence[str], work: Callable[["Session"], Any]
    ) -> None:
        self.course = course
        self.graders: dict[str, dict[str, Grader]] = {assignment: {} for assignment in ids}
        self.result: Any = None
        self.problem: BaseException | None = None
        # Whether the last test could look at an answer's results itself.
        self.has_shown_values = False
        self._work = work
        # Each file's assignment, and its layer there.
        self._owners = {
            path: (assignment, rank)
            for assignment in ids
            for rank, layer in enumerate(course.lesson(assignment).layers)
            for path in layer
        }
        self._sitting: CallTarget
        self._raised: BaseException | None = None

    def run_test(self, rule: Rule, sitting: CallTarget) -> BaseException | None:
        """What made the test fail, if it did."""
        self._sitting, self._raised, self.has_shown_values = sitting, None, False
        runtestprotocol(rule.test, log=False)
        raised, self._raised = self._raised, None
        return raised

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        name = request.node.get_closest_marker("exercise").kwargs["name"]
        digest = hashlib.sha256(f"{self._sitting.seed}\0{name}\0{request.node.name}".encode())
        return np.random.default_rng(int.from_bytes(digest.digest(), "big"))

    @pytest.fixture
    def student(self) -> Callable[..., Any]:
        self.has_shown_values = True
        return _as_function(self._sitting.got)

    @pytest.fixture
    def reference(self) -> Callable[..., Any]:
        return _as_function(self._sitting.expected)

    @pytest.fixture
    def compare(self) -> Compare:
        def compare(*cases: Call) -> None:
            for case in cases:
                if not agrees(self._sitting.got(case), self._sitting.expected(case), case):
                    raise AssertionError("the student's result is not the reference's")

        return compare

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in ("exercise", "rule"):
            config.addinivalue_line("markers", marker)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Dir:
        # A package would be imported again in the set-up of every test.
        return pytest.Dir.from_parent(parent, path=path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(
        self, module_path: Path, parent: pytest.Collector
    ) -> pytest.Module:
        return _LessonModule.from_parent(parent, path=module_path)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if collector.path not in self._owners:
            return (yield)
        with self.course.assignment(self._owners[collector.path][0]).supporting.in_reach():
            return (yield)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.problem = UserError(f"A grader does not load:\n{report.longrepr}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        # pytest's own report renders a traceback, which takes longer than the test.
        if call.excinfo and not self._raised:
            self._raised = call.excinfo.value
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)  # type: ignore[arg-type]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.problem:
                self._sort(session.items)
                self.result = self._work(self)
        except BaseException as problem:
            self.problem = problem
        return True

    def _sort(self, tests: Sequence[pytest.Item]) -> None:
        layers: dict[tuple[str, str], int] = {}
        for test in tests:
            exercise, rule = test.get_closest_marker("exercise"), test.get_closest_marker("rule")
            if not exercise or not rule:
                raise UserError(f"{test.path}: {test.name} needs both @exercise and @rule.")
            (assignment, layer), name = self._owners[test.path], exercise.kwargs["name"]
            # The course's own files come last, and replace the stock grader.
            if layers.get((assignment, name)) != layer:
                layers[assignment, name] = layer
                self.graders[assignment][name] = Grader(exercise.kwargs["shortcuts"])
            self.graders[assignment][name].rules.append(Rule(**rule.kwargs, test=test))


def with_graders(course: Course, ids: Sequence[str], work: Callable[[Session], T]) -> T:
    """Collect the graders of these assignments, and call `work` while pytest is running."""
    session = Session(course, ids, work)
    for assignment in ids:
        add_translations(course.lesson(assignment).public_translations)
    files = [path for assignment in ids for path in course.grader_files(assignment)]
    tests = [str(path) for path in files if b"exercise(" in path.read_bytes()]
    if not tests:
        return work(session)
    options = ["--noconftest", "--assert=plain", "--import-mode=importlib", "-c", os.devnull]
    options += [f"-pno:{plugin}" for plugin in UNUSED_PLUGINS.split()]
    options += [
        "--disable-plugin-autoload",
        "--rootdir",
        _root_of(tests),
        "--confcutdir",
        tempfile.gettempdir(),
    ]
    with warnings.catch_warnings(action="ignore"), _without_users_options():
        code = pytest.main([*options, *tests], plugins=[session])
    if session.problem:
        raise session.problem
    if code == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if code not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise UserError(f"pytest could not run the graders in {course.root}: {code!r}")
    return session.result


@contextlib.contextmanager
def _without_users_options() -> Iterator[None]:
    """One such as `-k` would leave rules out, and so change a grade."""
    names = [name for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS") if name in os.environ]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _root_of(tests: Sequence[str]) -> str:
    return os.path.dirname(tests[0])


def _as_function(outcome_of: Callable[[Call], Outcome]) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        outcome = outcome_of(call(*args, **kwargs))
        if outcome.error:
            raise AssertionError(f"the answer raised {outcome.error.kind}")
        value = live(outcome.value)
        return value[()] if type(value) is np.ndarray else value

    return function
