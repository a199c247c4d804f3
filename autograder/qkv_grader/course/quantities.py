"""Dates, lengths of time and percentages as they are typed. A ValueError names the fix."""

import re
import unicodedata
from datetime import datetime, time, timedelta

from qkv_grader.dates import UnclearDate, read_moment

_PART = r"(\d+(?:\.\d+)?) *([^\d\s,.]+)[ ,]*"
_UNITS = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds 秒",
        60: "m min mins minute minutes 分",
        3600: "h hr hrs hour hours 時間",
        86400: "d day days 日",
        604800: "w week weeks 週 週間",
    }.items()
    for name in names.split()
}
_LONGEST = timedelta(days=3660)


def read_date(value: object) -> datetime:
    """A deadline. It has no time zone unless one was typed."""
    try:
        due = read_moment(str(value))
    except UnclearDate as cause:
        raise ValueError(
            f"`{value}` {cause}. Write the year first and no zone name, "
            "as in 2027-01-31 17:00 or 2027-01-31."
        ) from None
    if not isinstance(due, datetime):
        due = datetime.combine(due, time(23, 59))
    # "By 23:59" means the whole of that day.
    return due.replace(second=59 if due.time() == time(23, 59) else due.second, microsecond=0)


def read_duration(value: object) -> timedelta:
    text = _plain(value).removeprefix("+")
    if text == "0":
        return timedelta()
    parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    if not parts or any(unit not in _UNITS for _, unit in parts):
        raise ValueError(f"`{value}` needs a number and a unit, as in 15 minutes or 2 days.")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in parts)
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f"`{value}` is more than ten years. Write a shorter time.")
    return timedelta(seconds=seconds)


def read_extension(value: object) -> datetime | timedelta:
    if value is None:
        raise ValueError("it is empty. Give a new due date, or extra time such as 2 days.")
    return read_date(value) if _is_date(value) else read_duration(value)


def read_cutoff(value: object) -> datetime | timedelta | None:
    return None if _plain(value) in ("none", "never", "no", "なし") else read_extension(value)


def read_time_after_due(value: object) -> timedelta:
    """For the whole course, whose assignments share no date."""
    if value is None or _is_date(value):
        raise ValueError(
            "for the whole course, give a time after each due date, such as 2 days. "
            "A date belongs in an entry of `assignments`."
        )
    return read_duration(value)


def read_course_cutoff(value: object) -> timedelta | None:
    return None if read_cutoff(value) is None else read_time_after_due(value)


def read_percent(value: object) -> float:
    # A bare 10 or 0.1 might mean points, percent or a fraction.
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:%|percent)|0", _plain(value))
    if not match or float(match[1] or 0) > 100:
        raise ValueError(f"`{value}` must be from 0% to 100%, with its sign, as in 10%.")
    return float(match[1] or 0)


def _is_date(value: object) -> bool:
    start = r"\d+[-/年]|\d+\. ?\d+\.|.*\b\d{4}\b(?! ?(?:[smhdw秒分時]))"
    return bool(re.match(start, _plain(value)))


def _plain(value: object) -> str:
    text = unicodedata.normalize("NFKC", str(value)[:100]).casefold()
    return " ".join(re.sub("[‐‑‒–−]", "-", text).strip("“”‘’").split())
