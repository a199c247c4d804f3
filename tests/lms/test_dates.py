"""A sheet, timestamp.txt and course.yaml read a date alike."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from qkv_grader.course.quantities import read_extension
from qkv_grader.dates import in_zone
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.lms.times import read_time
from qkv_grader.submission.files.timestamp import instant_in

CHICAGO = ZoneInfo("America/Chicago")
READERS = [
    lambda typed: read_time(typed, CHICAGO),
    lambda typed: instant_in(typed.encode(), CHICAGO),
    lambda typed: in_zone(read_extension(typed), CHICAGO),
]


@pytest.mark.parametrize(
    "typed",
    [
        "2027-02-03 20:00",
        "2027. 2. 3. 20:00",
        "Wednesday, 3 February 2027, 8:00 PM",
        "8pm on Feb 3, 2027",
        "3-Feb-27 20:00",
        "2027/02/04 11:00:00 午前 GMT+9",
        "2027年2月4日(木) 午前11時0分 JST",
        "Thu Feb 04 2027 11:00:00 GMT+0900 (Japan Standard Time)",
        "2027-02-04 07:30 Asia/Kolkata",
    ],
)
def test_a_clear_time(typed):
    assert [read(typed) for read in READERS] == [datetime(2027, 2, 4, 2, tzinfo=UTC)] * 3


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3. 2. 2027 10:00", "more than one date"),
        ("Wed 03/02/2027 10:00", "more than one date"),
        ("27年2月3日 10:00", "more than one date"),
        ("February 2027 10:00", "lacks a year, a month or a day"),
        ("2027-11-07 01:30", "twice, as 01:30 -0500 and as 01:30 -0600"),
        ("2027-10-31 02:30 Europe/Berlin", "happens twice"),
        ("2027-03-14 02:30", "the clocks skip"),
        ("2027-02-03 10:00 JST+9", "no clear zone"),
        ("2027-02-03 10:00 11:00", "not a date and time"),
        ("2027-02-03 25:00", "does not exist"),
    ],
)
def test_an_unclear_time(typed, cause):
    for read in READERS:
        with pytest.raises((ValueError, UnreadableSubmission), match=cause):
            read(typed)
