"""Lists in course.yaml as they are typed: with brackets or without, and in full width."""

import re
import unicodedata
from typing import Any


def read_names(value: Any) -> Any:
    """Ids of items or students. What is no list of words is left for pydantic to refuse."""
    if isinstance(value, str):
        return re.findall(r"[^\s,、\[\]]+", unicodedata.normalize("NFKC", value))
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        parts = (part.strip() for name in value for part in re.split("[,，、]", name))
        return list(filter(None, parts))
    return value
