"""When a submission was handed in."""

import os
from datetime import datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from qkv_grader.dates import UnclearDate, read_instant
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission.files.decode import text_and_repairs
from qkv_grader.submission.files.listing import read_plain_file, shown

TIMESTAMP_FILE = "timestamp.txt"
# Windows ignores case, and hides the ending that someone then types again.
TIMESTAMP_NAMES = (TIMESTAMP_FILE, f"{TIMESTAMP_FILE}.txt")


def read_timestamp(folder: Path, timezone: str | tzinfo) -> datetime | None:
    """The instant in `timestamp.txt`, in UTC. A time without a zone is in `timezone`.

    None where there is no such file. An unclear one raises UnreadableSubmission.
    """
    if not (path := _timestamp_file(folder)):
        return None
    home = ZoneInfo(timezone) if isinstance(timezone, str) else timezone
    try:
        content = read_plain_file(path, 1024)
    except UnreadableSubmission as error:
        raise UnreadableSubmission(f"{TIMESTAMP_FILE}: {error}") from None
    return instant_in(content, home)


def instant_in(content: bytes, zone: tzinfo) -> datetime:
    text = text_and_repairs(content)[0].strip()
    try:
        return read_instant(text, zone)
    except UnclearDate as cause:
        raise UnreadableSubmission(
            f"{TIMESTAMP_FILE} gives no date to go by: '{shown(text)}' {cause}. "
            "Write the day, the time and the time zone, as in 2026-04-01 17:00:00 +0900."
        ) from None


def _timestamp_file(folder: Path) -> Path | None:
    if os.path.lexists(exact := folder / TIMESTAMP_FILE):
        return exact
    paths = folder.glob("[tT]*")
    return min((path for path in paths if path.name.lower() in TIMESTAMP_NAMES), default=None)
