"""Lists in course.yaml as they are typed: with brackets or without, and in full width."""

import re
import unicodedata
from typing import Any

import yaml


def read_names(value: Any) -> Any:
    """Ids of items or students. What is no list of words is left for pydantic to refuse."""
    if isinstance(value, str):
        return re.findall(r"[^\s,、\[\]]+", unicodedata.normalize("NFKC", value))
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        parts = (part.strip() for name in value for part in re.split("[,，、]", name))
        return list(filter(None, parts))
    return value


def read_answers(value: Any) -> list[str | list[str]]:
    """Each is one option or number, or a list that is one answer as a whole."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value[:200]).replace("、", ", ")
        # A comma between digits may be a decimal one, which only the question can tell.
        value = _bracketed(text) if text.startswith("[") else re.split(r"\s*,\s+|\s+", text)
    if not (value and isinstance(value, list) and all(map(_is_one, value))):
        raise ValueError("give an option's number, or several, as in 3 or [3, 4].")
    return value


def _bracketed(text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return None


def _is_one(answer: Any) -> bool:
    return _are_words([answer]) or _are_words(answer)


def _are_words(value: Any) -> bool:
    return bool(value and isinstance(value, list) and all(isinstance(v, str) and v for v in value))
