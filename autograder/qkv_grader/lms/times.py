"""Times in the cells of a sheet."""

import re
from datetime import datetime, tzinfo

from qkv_grader.dates import UnclearDate, read_instant

EXAMPLE = "2026-04-17 23:59"


def read_time(typed: str, zone: tzinfo) -> datetime | None:
    """The instant in UTC, or None for an empty cell. What is unclear is a ValueError."""
    if typed.strip() in ("", "-", "－"):
        return None
    try:
        return read_instant(typed, zone)
    except UnclearDate as cause:
        raise ValueError(f"{typed!r} {cause}. Write it as {EXAMPLE} or {EXAMPLE} +0900.") from None


def read_extension(status: str, zone: tzinfo) -> datetime | None:
    """The date of "Extension granted until: …" in Moodle's Status, whose parts ` - ` divides."""
    for part in re.split(r" -(?: (?!\d+:)|$)", status):
        if re.search("(?i)extension|延長", part):
            typed = re.sub(r"(?i)^\D*(?:[:：]|until)", "", part).strip()
            return read_time(typed, zone) or read_time(part, zone)
    return None
