"""course.yaml: its keys, and what to say when one is wrong."""

import difflib
import re
import unicodedata
import zoneinfo
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    field_validator,
    model_validator,
)

from qkv_grader.course import lists, quantities
from qkv_grader.course.yaml_text import Location, YamlDocument
from qkv_grader.dates import UnclearDate, in_zone
from qkv_grader.errors import UserError

CONFIG_FILE = "course.yaml"

Date = Annotated[datetime, PlainValidator(quantities.read_date)]
Duration = Annotated[timedelta, PlainValidator(quantities.read_duration)]
Extension = Annotated[datetime | timedelta, PlainValidator(quantities.read_extension)]
AfterDue = Annotated[timedelta, PlainValidator(quantities.read_time_after_due)]
Cutoff = Annotated[datetime | timedelta | None, PlainValidator(quantities.read_cutoff)]
CourseCutoff = Annotated[timedelta | None, PlainValidator(quantities.read_course_cutoff)]
Names = Annotated[list[str], BeforeValidator(lists.read_names)]
Answers = Annotated[list[str | list[str]], PlainValidator(lists.read_answers)]
Percent = Annotated[float, PlainValidator(quantities.read_percent)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _empty_keys_take_their_defaults(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}


class Limits(Section):
    """What one submission may use."""

    cpu_seconds: float = Field(5.0, gt=0, le=86_400)
    wall_seconds: float = Field(60.0, gt=0, le=86_400)
    memory_mb: int = Field(1024, gt=0, le=1_000_000)
    processes: int = Field(1, gt=0, le=10_000)
    output_kb: int = Field(2048, gt=0, le=1_000_000)
    file_mb: int = Field(16, gt=0, le=1_000_000)
    notebook_mb: int = Field(50, gt=0, le=1_000)


class Late(Section):
    """Penalties are percentages of the assignment's points."""

    grace: Duration = timedelta()
    penalty_per_day: Percent = 0.0
    max_penalty: Percent = 100.0


class AssignmentConfig(Section):
    id: str
    due: Date | None = None
    # Keys set here replace the course's.
    late: Late = Late()
    extensions: dict[str, Extension] = {}
    drop: Names = []
    release_explanations: bool = False
    # If it is set, even to None, it replaces the course's.
    cutoff: Cutoff = None
    excused: Names = []
    accept: dict[str, Answers] = {}
    full_marks: Names = []

    @field_validator("id")
    @classmethod
    def _names_a_folder(cls, value: str) -> str:
        return _folder_name(value.rstrip("/"))


class CourseConfig(Section):
    version: Literal[1] = 1
    course_id: str = "qkv"
    language: Literal["en", "ja"] = "en"
    timezone: str = "UTC"
    seed: str = Field(min_length=1)
    late: Late = Late()
    assignments: list[AssignmentConfig]
    limits: Limits = Limits()
    marking: Literal["strict", "partial"] = "strict"
    # These hold for every assignment.
    cutoff: CourseCutoff = None
    extensions: dict[str, AfterDue] = {}
    excused: Names = []

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.timezone)

    def assignment(self, assignment_id: str) -> AssignmentConfig:
        return next(entry for entry in self.assignments if entry.id == assignment_id)

    @field_validator("version", mode="before")
    @classmethod
    def _is_ours(cls, value: Any) -> int:
        if str(value) not in ("1", "1.0"):
            raise ValueError(f"this qkv reads version 1, not {value}. Upgrade qkv-course.")
        return 1

    @field_validator("course_id")
    @classmethod
    def _names_a_folder(cls, value: str) -> str:
        return _folder_name(value)

    @field_validator("language", "marking", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, value: str) -> str:
        # EST and its like are zones too, but without the summer time that their users expect.
        if value == "UTC" or ("/" in value and _zone_exists(value)):
            return value
        zones = sorted(name for name in zoneinfo.available_timezones() if "/" in name)
        spelled = value.casefold().replace(" ", "_")
        if same := [name for name in ("UTC", *zones) if name.casefold() == spelled]:
            return same[0]
        by_city = [name for name in zones if name.casefold().endswith(f"/{spelled}")]
        hint = f"Did you mean `{by_city[0]}`? " if by_city else did_you_mean(value, zones)
        raise ValueError(
            f"`{value}` is not a time zone. {hint}Write UTC, or a region and a city such as "
            "Asia/Tokyo or America/New_York."
        )

    @field_validator("assignments", mode="before")
    @classmethod
    def _an_id_alone_is_an_entry(cls, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return [{"id": entry} if isinstance(entry, str) else entry for entry in value]


def read_config(path: Path) -> CourseConfig:
    document = YamlDocument(path)
    if not isinstance(document.data, dict):
        raise UserError(f"{path} needs lines such as `seed: ...` and `assignments:`.")
    try:
        config = CourseConfig.model_validate(document.data)
        mistakes = list(_conflicts(config))
    except ValidationError as error:
        mistakes = [(detail["loc"], _advice(detail)) for detail in error.errors()]
    if mistakes:
        raise UserError(
            "\n".join(describe_mistake(document, *mistake) for mistake in mistakes[:10])
        )
    return config


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """A question and a space, or nothing where no choice is close."""
    by_spelling = {choice.casefold(): choice for choice in choices}
    spelled = unicodedata.normalize("NFKC", typed[:200]).casefold()
    close = difflib.get_close_matches(spelled, by_spelling, 1, 0.7)
    close = close or [name for name in by_spelling if spelled.startswith(name) or spelled in name]
    return f"Did you mean `{by_spelling[close[0]]}`? " if close and len(spelled) > 1 else ""


def _conflicts(config: CourseConfig) -> Iterable[tuple[Location, str]]:
    seen = set()
    for index, entry in enumerate(config.assignments):
        here = ("assignments", index)
        if entry.id in seen:
            yield (*here, "id"), f"{entry.id} is listed twice. Keep one entry."
        seen.add(entry.id)
        for one, other in combinations(("drop", "full_marks", "accept"), 2):
            for name in sorted({*getattr(entry, one)} & {*getattr(entry, other)}):
                yield (*here, other), f"`{name}` is under `{one}` too. Keep it under one of them."
        key: Location = ("due",)
        try:
            due = entry.due and in_zone(entry.due, config.zone)
            ends: dict[Location, Any] = {("extensions", k): v for k, v in entry.extensions.items()}
            for key, end in (ends | {("cutoff",): entry.cutoff}).items():  # noqa: B007
                if not isinstance(end, datetime):
                    continue
                until = in_zone(end, config.zone)
                if due and until.timestamp() < due.timestamp():
                    raise ValueError("this is before the due date. Give a later date.")
        except UnclearDate as cause:
            yield (*here, *key), f"it {cause}. Choose another time, or add its offset."
        except ValueError as error:
            yield (*here, *key), str(error)


_FIXES = {
    "bool_parsing": "`{input}` must be true or false.",
    "bool_type": "it must be true or false.",
    "dict_type": "it needs indented lines of the form `student: value`, without dashes.",
    "model_type": "it needs indented lines of the form `key: value`.",
    "list_type": "it must be a list. Start each entry's line with `- `.",
    "literal_error": "`{input}` must be {expected}.",
    "greater_than": "`{input}` must be more than {gt:g}.",
    "less_than_equal": "`{input}` must be at most {le:.0f}.",
    "string_type": "it must be a single value on the same line.",
    "string_too_short": "it is empty. Give it a value.",
    **dict.fromkeys(
        ("int_parsing", "int_type", "int_parsing_size"),
        "`{input}` must be a whole number, with no unit.",
    ),
    **dict.fromkeys(
        ("float_parsing", "float_type", "finite_number"),
        "`{input}` must be a number such as 2.5, with no unit.",
    ),
}
_MISSING = {
    "seed": "Add `seed:` with a long random text, and keep it from students.",
    "assignments": "Add `assignments:` and, under it, lines such as `- id: 01-softmax`.",
    "id": "Start the entry with `- id:` and the name of its folder in source/.",
}
_SECTIONS: dict[str, type[Section]] = {
    "the top level": CourseConfig,
    "an entry of `assignments`": AssignmentConfig,
    "`late`": Late,
    "`limits`": Limits,
}


def _advice(detail: Any) -> str:
    kind, location, context = detail["type"], detail["loc"], detail.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return f"it is missing. {_MISSING[location[-1]]}"
    if kind == "extra_forbidden":
        return _unknown_key(location)
    if kind == "dict_type" and location[-1] == "accept":
        return "it needs indented lines of the form `q_name: 3`, without dashes."
    if kind in ("list_type", "string_type") and "excused" in location:
        return "it takes ids alone, as in [student-001, student-002]. Put a reason after `#`."
    if kind in _FIXES:
        return _FIXES[kind].format(input=str(detail["input"])[:80], **context)
    return f"{detail['msg']}."


def _unknown_key(location: Location) -> str:
    key = str(location[-1])
    if places := [place for place, section in _SECTIONS.items() if key in section.model_fields]:
        return f"it belongs in {' or in '.join(places)}. Move it there, and check its indentation."
    parent = location[-2] if len(location) > 1 else ""
    sections: dict[str, type[Section]] = {"": CourseConfig, "late": Late, "limits": Limits}
    keys = list(sections.get(str(parent), AssignmentConfig).model_fields)
    return f"there is no such key. {did_you_mean(key, keys)}The keys here are: {', '.join(keys)}."


def mistake_in_entry(root: Path, index: int, keys: Location, advice: str) -> UserError:
    """For what only the assignment's notebook or the gradebook shows to be wrong."""
    document = YamlDocument(root / CONFIG_FILE)
    return UserError(describe_mistake(document, ("assignments", index, *keys), advice))


def describe_mistake(document: YamlDocument, location: Location, advice: str) -> str:
    line = document.line_of(location)
    key = ".".join(part for part in location if isinstance(part, str))
    return f"{document.path}{f', line {line}' if line else ''}: `{key}`: {advice}"


def _folder_name(value: str) -> str:
    if not re.fullmatch(r"\w[\w .-]*", value):
        raise ValueError(f"`{value}` must be a folder's name. Use letters, digits, `-` and `_`.")
    return value


def _zone_exists(name: str) -> bool:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return False
    return True
