"""Dates and times as people, spreadsheets and an LMS write them. Nothing unclear is guessed."""

import contextlib
import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# Only names with one common meaning. CST, IST and BST count where the course's zone uses them.
_HOURS_AHEAD = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "JST": 9, "KST": 9, "HKT": 8, "SGT": 8},
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_RESPELLINGS = {
    "[‐‑‒–−]": "-",
    r"\(?[月火水木金土日]曜日\)?|\([月火水木金土日]\)": " ",
    r"(\d+) ?年 ?(\d+) ?月 ?(\d+) ?日?": r"\1-\2-\3 ",
    r"(\d+) ?時 ?(\d+) ?分(?: ?(\d+) ?秒)?": lambda m: f"{m[1]}:{m[2]:0>2}:{m[3] or 0:0>2}",
    r"(午[前後]) ?(\d+:[\d:]+)": r"\2 \1",
    "午前": "AM",
    "午後": "PM",
    r"(?<=\dT)(\d\d)(\d\d)(\d\d)": r"\1:\2:\3",
}
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_TIME = re.compile(
    r"(?<![\d:+])(?<! -)(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d?)(?P<fraction>[.,]\d+)?)?)?"
    r"(?: ?(?P<half>[ap])\.?m(?=\b|z|utc|gmt)\.?)?",
    re.IGNORECASE,
)
# dateutil is not asked about zones: it reads UTC+9 as POSIX does, nine hours behind.
_ZONE = re.compile(
    r"(?:^| )[(\[]?(?:(?:UTC|GMT)? ?(?P<sign>[+-])(?P<hours>\d\d??):?(?P<minutes>[0-5]\d)?\b"
    r"(?: ?[(\[][\w/ ]+[)\]]| [a-z/_]+$)?"
    rf"|(?!{_MONTHS}|mon|tue|wed|thu|fri|sat|sun|on\b|of\b)(?P<name>[a-z][\w/+-]*))[)\]]?",
    re.IGNORECASE,
)
_NO_DATE = "is not a date and time"


class UnclearDate(ValueError):
    """The message is the cause, and continues a sentence that starts with the date."""


def read_instant(typed: str, zone: tzinfo) -> datetime:
    """The instant in UTC. A time that names no zone is in `zone`."""
    moment = read_moment(typed, zone)
    if not isinstance(moment, datetime):
        raise UnclearDate("has no time of day")
    return in_zone(moment, zone).astimezone(UTC)


def read_moment(typed: str, home: tzinfo = UTC) -> datetime | date:
    """As much as was typed: a day, perhaps its time, perhaps a zone. `home` explains CST."""
    text = " ".join(unicodedata.normalize("NFKC", typed[:200]).split()).strip("\"'“”‘’\0\x1a ")
    for spelling, usual in _RESPELLINGS.items():
        text = re.sub(spelling, usual, text)  # type: ignore[call-overload]
    if not (clock := _TIME.search(text)):
        if not re.search(r"\d\D+\d+\D+\d", text):
            raise UnclearDate(f"{_NO_DATE}: it has no time of day")
        return _day(text)
    before, after = re.sub(r"(?i)(?<=\d)T$", "", text[: clock.start()]), text[clock.end() :]
    zone = _ZONE.search(after)
    moment = datetime.combine(_day(f"{before} {_ZONE.sub(' ', after, 1)}"), _time_of_day(clock))
    return _with_zone(moment, zone, home) if zone else moment


def in_zone(date: datetime, zone: tzinfo) -> datetime:
    """`date` on that zone's clock, unless a change of the clocks makes it unclear."""
    if date.tzinfo:
        return date.astimezone(zone)
    early, late = date.replace(tzinfo=zone, fold=0), date.replace(tzinfo=zone, fold=1)
    if early.utcoffset() == late.utcoffset():
        return early
    change, clock = f"falls in a change of the clocks in {zone}", f"{date:%H:%M}"
    if early.astimezone(UTC) > late.astimezone(UTC):
        raise UnclearDate(f"{change}: the clocks skip {clock}")
    offsets = f"as {clock} {early:%z} and as {clock} {late:%z}"
    raise UnclearDate(f"{change}, and is ambiguous: it happens twice, {offsets}")


def on_the_clock(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}"


def _day(text: str) -> date:
    text = text.strip(" ,-@_")
    if not (numbers := re.findall(r"\d+", text)):
        raise UnclearDate(_NO_DATE)
    with contextlib.suppress(ValueError):
        if 1970 <= (day := date.fromisoformat(text)).year < 3000:
            return day
    from dateutil.parser import parse

    # Whatever the text leaves open comes out differently in one of these readings.
    early, late = datetime(2000, 1, 1, 1, 1), datetime(2004, 3, 3, 3, 3)
    try:
        one, other = parse(text, default=early), parse(text, default=late)
        swapped = parse(text, default=early, dayfirst=len(numbers[0]) < 4)
    except (ValueError, OverflowError) as error:
        exists = not re.search("out of range|must be in", str(error))
        raise UnclearDate(_NO_DATE if exists else f"{_NO_DATE}: that day does not exist") from None
    if (one.time(), other.time()) != (early.time(), late.time()) or not 1970 <= one.year < 3000:
        raise UnclearDate(_NO_DATE)
    if one.date() != other.date():
        raise UnclearDate("leaves the day in doubt: it lacks a year, a month or a day")
    if one != swapped or not re.search(f"(?i){one.year}|{_MONTHS}", text):
        raise UnclearDate("is ambiguous: it could be more than one date, so the day is in doubt")
    return one.date()


def _time_of_day(clock: re.Match[str]) -> time:
    hour, half = int(clock["hour"]), (clock["half"] or "").lower()
    rest = f"{clock['minute'] or '00'}:{clock['second'] or 0:0>2}{clock['fraction'] or ''}"
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    try:
        return time.fromisoformat(f"{hour:02}:{rest}".replace("24:00:00", "23:59:59"))
    except ValueError:
        raise UnclearDate(f"{_NO_DATE}: that time does not exist") from None


def _with_zone(moment: datetime, zone: re.Match[str], home: tzinfo) -> datetime:
    name = (zone["name"] or "").upper()
    for fold in (0, 1):
        if (local := moment.replace(tzinfo=home, fold=fold)).tzname() == name:
            return local
    try:
        if zone["sign"]:
            ahead = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
            return moment.replace(tzinfo=timezone(ahead if zone["sign"] == "+" else -ahead))
        if name in _HOURS_AHEAD:
            return moment.replace(tzinfo=timezone(timedelta(hours=_HOURS_AHEAD[name])))
        region = ZoneInfo(zone["name"])
    except (LookupError, ValueError, OSError):
        raise UnclearDate("names no clear zone, and needs an offset such as -05:00") from None
    return in_zone(moment, region)
