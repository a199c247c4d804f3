"""When a submission was handed in."""

import os
import re
import unicodedata
from datetime import UTC, datetime, timedelta, tzinfo
from datetime import timezone as fixed_zone
from pathlib import Path
from zoneinfo import ZoneInfo

from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission.files.decode import decodings
from qkv_grader.submission.files.listing import read_plain_file, shown

TIMESTAMP_FILE = "timestamp.txt"

# Only names with one common meaning. CST, IST and BST count where the course's zone uses them.
_HOURS_AHEAD = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "JST": 9, "KST": 9, "HKT": 8, "SGT": 8},
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_PARTS = re.compile(
    r"(?P<time>.*?(?:\d:\d\d(?::\d\d)?|\dT\d{6})(?:[.,]\d+)?(?: ?[AP]\.?M\b\.?)?)"
    r" ?(?P<zone>.*?)(?P<year>(?:^| |(?<= ))\d{4})?",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?(?: ?[(\[]?[A-Z][\w/ ]*[)\]]?)?")


def read_timestamp(folder: Path, timezone: str | tzinfo) -> datetime | None:
    """The instant in `timestamp.txt`, in UTC. A time without a zone is in `timezone`.

    None where there is no such file. An unclear one raises UnreadableSubmission.
    """
    if not (path := _timestamp_file(folder)):
        return None
    home = ZoneInfo(timezone) if isinstance(timezone, str) else timezone
    try:
        text = next(decodings(read_plain_file(path, 1024)))[0]
    except UnreadableSubmission as error:
        raise UnreadableSubmission(f"{TIMESTAMP_FILE}: {error}") from None
    text = " ".join(unicodedata.normalize("NFKC", text).split()).strip("\"'\x00\x1a ")
    try:
        return _instant(text, home).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        cause = error if isinstance(error, _Unclear) else "is no date and time"
        raise UnreadableSubmission(
            f"{TIMESTAMP_FILE} says '{shown(text)}', which {cause}. "
            "Write it as in 2026-04-01 17:00:00 +0900."
        ) from None


def _timestamp_file(folder: Path) -> Path | None:
    if os.path.lexists(exact := folder / TIMESTAMP_FILE):
        return exact
    # Windows ignores case, and hides the ending that someone then types again.
    names = (TIMESTAMP_FILE, f"{TIMESTAMP_FILE}.txt")
    return min((path for path in folder.glob("[tT]*") if path.name.lower() in names), default=None)


class _Unclear(ValueError):
    pass


def _instant(text: str, home: tzinfo) -> datetime:
    text = re.sub(r"(\d+)年 ?(\d+)月 ?(\d+)日 ?(\(.\))?", r"\1-\2-\3 ", text.replace("\u2212", "-"))
    text = re.sub(r"(\d+)時(\d\d)分(?:(\d\d)秒)?", lambda m: f"{m[1]}:{m[2]}:{m[3] or '00'}", text)
    parts = _PARTS.fullmatch(text)
    if not parts:
        raise ValueError(text)
    clock = _clock(f"{parts['time']} {parts['year'] or ''}".strip())
    return _in_zone(clock, parts["zone"].strip(), home)


def _clock(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil.parser import parse

    year_first = bool(re.match(r"\d{4}", text))
    # Whatever the text leaves open comes out differently in the two readings.
    one = parse(text, default=datetime(2000, 1, 1))
    other = parse(text, default=datetime(2004, 3, 3), dayfirst=not year_first)
    if one != other or str(one.year) not in text or one.tzinfo:
        raise _Unclear("leaves the year, month or day in doubt")
    return one


def _in_zone(clock: datetime, name: str, home: tzinfo) -> datetime:
    if offset := _OFFSET.fullmatch(name):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return clock.replace(tzinfo=fixed_zone(ahead if offset[1] == "+" else -ahead))
    name = name.strip("()[]")
    for fold in (0, 1):
        if (local := clock.replace(tzinfo=home, fold=fold)).tzname() == name.upper():
            return local
    if name.upper() in _HOURS_AHEAD:
        return clock.replace(tzinfo=fixed_zone(timedelta(hours=_HOURS_AHEAD[name.upper()])))
    try:
        local = clock.replace(tzinfo=ZoneInfo(name) if name else home)
    except (LookupError, ValueError, OSError):
        raise _Unclear("has an unknown or ambiguous time zone") from None
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise _Unclear("falls in a change of the clocks")
    return local
