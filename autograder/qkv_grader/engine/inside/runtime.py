"""The student's process: it runs the notebook's code, then answers calls."""

import __future__

import ast
import contextlib
import copy
import importlib
import io
import itertools
import linecache
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import qkv.checking.checks
from qkv.running.calls import STUDENT_MODULE, Call, Discard, describe_failure, perform
from qkv.running.driver_code import add_source
from qkv.running.experiments import Experiment, conduct
from qkv.running.own_code import Start, own_functions, start_of
from qkv.running.shortcuts import watch_new_threads
from qkv.running.values import identical
from qkv_grader.engine.framing import Disconnected
from qkv_grader.engine.inside.bindings import Bindings
from qkv_grader.engine.inside.folders import Folders
from qkv_grader.engine.inside.metadata import ignore_metadata_in
from qkv_grader.engine.inside.namespace import corrected, relied_on, swapped
from qkv_grader.engine.inside.refusals import Refusals
from qkv_grader.engine.inside.sandbox import WITHOUT_SECCOMP
from qkv_grader.engine.inside.settings import Settings
from qkv_grader.engine.inside.stand_ins import allow_thread_pools, run_torch_uncompiled
from qkv_grader.engine.inside.state import InterpreterState, may_patch
from qkv_grader.engine.wire import Channel, pack

if TYPE_CHECKING:
    from qkv_grader.engine.inside.shell import Shell

# Type hints are never evaluated, so one whose import is gone costs nothing.
FLAGS = __future__.annotations.compiler_flag
# Waking the grader for each reply would cost as much as the calls themselves.
HELD_BACK_BYTES = 1 << 16


class Runtime:
    """Each public method is a request that the grader can make."""

    def __init__(self, channel: Channel, settings: Settings) -> None:
        self._channel = channel
        self._settings = settings
        self._pid = os.getpid()
        self._module = ModuleType(STUDENT_MODULE)
        self._namespace = vars(self._module)
        self._corrections = contextlib.ExitStack()
        self._shell: Shell | None = None

    def begin(
        self,
        exercises: list[str],
        keep_outputs: bool,
        home: str = ".",
        overruled: Sequence[str] = (),
    ) -> None:
        self._folders = Folders(self._settings.scratch, home)
        self._refusals.overruled = set(map(os.path.realpath, overruled))
        # What `submission.code.syntax` turns `%cd` into.
        self._namespace["__cd__"] = self._folders.cd
        self._state = InterpreterState()
        self._exercises = exercises
        self._bindings = Bindings(self._namespace, exercises)
        self._own_main, sys.modules[STUDENT_MODULE] = sys.modules[STUDENT_MODULE], self._module
        # Copies of our checks and demonstrations would only use up the student's time.
        for name in ("check", "check_quiz", "check_file", "ready"):
            setattr(qkv, name, lambda *args, **kwargs: None)
        warnings.simplefilter("ignore")
        if keep_outputs:
            from qkv_grader.engine.inside.shell import Shell

            self._shell = Shell(self._module, self._settings.output_kb)
        else:
            self._namespace["display"] = lambda *args, **kwargs: None
        allow_thread_pools()
        run_torch_uncompiled()
        watch_new_threads()
        self._state.restore()

    def run_cell(
        self, number: int, source: str, skip: list[int], settles: Sequence[str] = ()
    ) -> dict[str, Any]:
        """Run statement by statement, so that one that fails costs nothing but itself."""
        filename = f"<cell {number}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        statements = ast.parse(source).body
        failures, refusals, skipped = [], [], set(skip)
        with contextlib.ExitStack() as stack:
            outputs = stack.enter_context(self._shell.capture()) if self._shell else []
            for position, statement in enumerate(statements):
                if position in skipped:
                    continue
                self._channel.send({"at": position})
                self._refusals.take()
                last = position == len(statements) - 1 and not source.rstrip().endswith(";")
                if error := self._run(statement, filename, echo=last):
                    failures.append([position, asdict(describe_failure(error))])
                    self._refusals.note(error)
                    if self._shell:
                        self._shell.report(error)
                if refusal := self._refusals.take():
                    refusals.append([position, refusal])
        self._bindings.end_cell(settles)
        self._folders.settle(settles)
        return {"failures": failures, "refusals": refusals, "outputs": outputs}

    def run_test(self, source: str) -> dict[str, Any]:
        assert self._shell
        self._bindings.restore()
        self._state.restore()
        self._folders.go_home()
        reply = self._where_files_are(partial(self._shell.run_test, source, self._refusals.note))
        self._folders.resume()
        return reply

    def finish(self) -> dict[str, Any]:
        restored = self._bindings.restore()
        self._state.restore()
        self._folders.go_home()
        names, namespace = self._exercises, self._namespace
        defined = [name for name in names if callable(namespace.get(name))]
        uses = {name: relied_on(name, namespace, names) for name in defined}
        self._earlier = {name: self._bindings.earlier_versions(name) for name in defined}
        reused = {name: list(map(sorted, versions)) for name, versions in self._earlier.items()}
        for name, versions in self._earlier.items():
            for changes in versions:
                with swapped(namespace, changes):
                    uses[name] += relied_on(name, namespace, names)
        return {"uses": uses, "restored": restored, "reused": reused}

    def correct(self, names: list[str], code: str) -> None:
        self._corrections.enter_context(corrected(self._namespace, names, code))
        for changes in itertools.chain(*self._earlier.values()):
            changes.update({name: self._namespace[name] for name in names})

    def call(
        self,
        name: str,
        case: dict[str, Any],
        shortcuts: list[str],
        rewound: int,
        drivers: Sequence[str] = (),
        experiment: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """`rewound` counts the answer's earlier versions from 1. Only changed arguments go back."""
        for source in drivers:
            add_source(source)

        def attempt() -> dict[str, Any]:
            self._state.before_call()
            sys.stdin = io.StringIO()
            answer: Any = self._namespace.get(name)
            if experiment:
                reply = conduct(answer, Call(**case), Experiment.from_plain(experiment), shortcuts)
            else:
                reply = perform(answer, Call(**case), shortcuts, self._refusals.note)
            if identical(reply["arguments"], [case["args"], case["kwargs"]]):
                del reply["arguments"]
            return reply

        with self._rewound(name, rewound):
            return self._where_files_are(attempt, name)

    def own_functions(self, name: str, rewound: int) -> list[Start]:
        with self._rewound(name, rewound):
            return list(map(start_of, own_functions(self._namespace.get(name))))

    def serve(self, unenforced: list[str]) -> None:
        self._refusals = Refusals(self._settings, unenforced)
        if WITHOUT_SECCOMP not in unenforced:
            ignore_metadata_in(self._settings.scratch)
        self._channel.send({"reply": unenforced})
        with contextlib.suppress(Disconnected):
            while True:
                request, *each = self._channel.receive()
                replies = []
                for arguments in each:
                    try:
                        reply = getattr(self, request)(**arguments)
                    except Exception:
                        self._channel.send({"broken": traceback.format_exc()})
                        return
                    self._leave_if_forked()
                    replies.append(pack({"reply": reply}))
                    if arguments is each[-1] or sum(map(len, replies)) > HELD_BACK_BYTES:
                        self._channel.send_all(replies)
                        replies.clear()

    def _rewound(self, name: str, version: int) -> contextlib.AbstractContextManager[None]:
        return swapped(self._namespace, self._earlier[name][version - 1] if version else {})

    def _where_files_are(
        self, attempt: Callable[[], dict[str, Any]], answer: str = ""
    ) -> dict[str, Any]:
        replies = []
        for _ in self._folders.tries(answer):
            self._refusals.take()
            reply, refusal = attempt(), self._refusals.take()
            replies.append(reply | {"refusal": refusal})
            if not refusal or refusal[0] != "absent":
                return replies[-1]
        return replies[0]

    def _run(self, statement: ast.stmt, filename: str, echo: bool) -> BaseException | None:
        nodes = list(ast.walk(statement))
        if may_patch(nodes):
            self._state.guard_modules()
        sys.stdin = io.StringIO()
        streams = (sys.stdout, sys.stderr) if self._shell else (Discard(), Discard())
        sys.stdout, sys.stderr = streams
        try:
            if self._shell and echo and isinstance(statement, ast.Expr):
                code = compile(ast.Expression(statement.value), filename, "eval")
                self._shell.echo(eval(code, self._namespace))
            else:
                self._execute(statement, filename)
                _import_ahead(nodes)
        except MemoryError:
            # What it allocated may still be held. The grader starts again without this statement.
            os._exit(1)
        except BaseException as error:
            return error
        finally:
            self._state.after_statement()
            self._folders.after_statement()
            if any(isinstance(node, ast.alias) for node in nodes):
                run_torch_uncompiled()
            self._leave_if_forked()
            sys.stdout, sys.stderr = streams
            self._bindings.note(statement, nodes)
        return None

    def _execute(self, statement: ast.stmt, filename: str) -> None:
        try:
            if isinstance(statement, ast.ImportFrom) and statement.module in ("torch", "torch.jit"):
                importlib.import_module("torch")
                run_torch_uncompiled()
            exec(compile(ast.Module([statement], []), filename, "exec", FLAGS), self._namespace)
        except ImportError:
            # In `import pandas, numpy`, a library that is not installed must not cost the others.
            if isinstance(statement, ast.Import | ast.ImportFrom) and len(statement.names) > 1:
                for alias in statement.names:
                    alone = copy.copy(statement)
                    alone.names = [alias]
                    with contextlib.suppress(ImportError):
                        self._execute(alone, filename)
            raise

    def _leave_if_forked(self) -> None:
        if os.getpid() != self._pid:
            os._exit(0)


def _import_ahead(nodes: list[ast.AST]) -> None:
    """An import inside a function would spend an exercise's time, and far more while watched."""
    if isinstance(nodes[0], ast.FunctionDef | ast.ClassDef):
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                with contextlib.suppress(Exception):
                    exec(compile(ast.Module([node], []), "<import>", "exec"), {})
