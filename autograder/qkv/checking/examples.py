"""Public examples, frozen with the results of the reference and of each catalogued mistake."""

import functools
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from qkv.checking.quiz_answers import Form
from qkv.diagnosis.step_faults import KnownStep
from qkv.diagnosis.steps import Step
from qkv.diagnosis.trials import Suspect, Trial
from qkv.host import installed_host
from qkv.language import kit_file
from qkv.mistakes import Mistake
from qkv.running.calls import Call, Failure, Outcome
from qkv.running.driver_code import add_source
from qkv.running.values import decode, encode

EXAMPLES_FOLDER = "qkv/examples/"


@dataclass(frozen=True)
class Example:
    rule: str
    case: Call
    expected: Outcome
    steps: Sequence[Step] = ()

    def trial(self, got: Outcome) -> Trial:
        return Trial(self.rule, self.case, self.expected, got, self.steps)


@dataclass(frozen=True)
class FrozenExercise:
    parameters: list[str]
    shortcuts: list[str]
    examples: list[Example]
    suspects: list[Suspect]
    causes: dict[str, Mistake]
    # For each suspect.
    known_steps: Sequence[KnownStep | None] = ()

    def to_json(self) -> dict[str, Any]:
        steps = [step for example in self.examples for step in example.steps]
        return {
            "parameters": self.parameters,
            "shortcuts": self.shortcuts,
            "examples": [
                [example.rule, encode(vars(example.case)), _freeze(example.expected)]
                for example in self.examples
            ],
            "suspects": [
                [asdict(mistake), [_freeze(outcome) for outcome in outcomes]]
                for mistake, outcomes in self.suspects
            ],
            "causes": {rule: asdict(mistake) for rule, mistake in self.causes.items()},
            "step_texts": {step.words: [step.advice, step.optional] for step in steps},
            "steps": [encode({s.words: s.values for s in one.steps}) for one in self.examples],
            "known_steps": [
                one and [one.words, encode(list(one.values.items()))] for one in self.known_steps
            ],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "FrozenExercise":
        texts = data.get("step_texts", {})
        steps = [
            [Step(words, texts[words][0], v, texts[words][1]) for words, v in decode(one).items()]
            for one in data.get("steps", [])
        ]
        examples = [
            Example(rule, Call(**decode(case)), _thaw(expected), steps[at] if steps else ())
            for at, (rule, case, expected) in enumerate(data["examples"])
        ]
        known_steps = [
            one and KnownStep(one[0], dict(decode(one[1])))
            for one in data.get("known_steps", [None] * len(data["suspects"]))
        ]
        suspects: list[Suspect] = [
            (Mistake(**mistake), [_thaw(outcome) for outcome in outcomes])
            for mistake, outcomes in data["suspects"]
        ]
        causes = {rule: Mistake(**mistake) for rule, mistake in data.get("causes", {}).items()}
        return cls(data["parameters"], data["shortcuts"], examples, suspects, causes, known_steps)


@functools.cache
def frozen_assignments() -> dict[str, dict[str, Any]]:
    """Each assignment's frozen data. A course's own kit comes first."""
    own = resources.files("qkv") / "examples"
    if zipfile.is_zipfile(kit_file()):
        with zipfile.ZipFile(kit_file()) as kit:
            names = [n for n in kit.namelist() if n.startswith(EXAMPLES_FOLDER) and "." in n]
            found = [json.loads(kit.read(name)) for name in names]
    elif own.is_dir():
        found = [json.loads(file.read_bytes()) for file in own.iterdir()]
    else:
        found = host.examples() if (host := installed_host()) else []
    return {data["assignment"]: data for data in found}


def assignment_of(exercise: str) -> dict[str, Any] | None:
    """Where a copy of a lesson has the same exercise, the notebook's folder decides."""
    having = {name: a for name, a in frozen_assignments().items() if exercise in a["exercises"]}
    return having.get(Path.cwd().name) or next(iter(having.values()), None)


def forms_of(assignment: str) -> dict[str, Form]:
    """By question. Those with four options have no entry of their own in the data."""
    frozen = frozen_assignments().get(assignment, {})
    forms = frozen.get("forms", {})
    return {name: Form(**forms.get(name, {})) for name in frozen.get("questions", [])}


# By name. Decoding an exercise can take longer than checking an answer to it.
_last_read: dict[str, tuple[dict[str, Any], FrozenExercise]] = {}


def read_exercise(frozen: dict[str, Any], name: str) -> FrozenExercise:
    # Version 1 has no drivers of its own.
    for source in frozen.get("drivers", []):
        add_source(source)
    data = frozen["exercises"][name]
    if name not in _last_read or _last_read[name][0] is not data:
        _last_read[name] = data, FrozenExercise.from_json(data)
    return _last_read[name][1]


def _freeze(outcome: Outcome) -> dict[str, Any]:
    if outcome.error:
        return {"error": [outcome.error.kind, outcome.error.text]}
    return {"value": encode(outcome.value), **({"changed": True} if outcome.changed else {})}


def _thaw(data: dict[str, Any]) -> Outcome:
    if "error" in data:
        return Outcome(error=Failure(*data["error"]))
    return Outcome(decode(data["value"]), changed=data.get("changed", False))
