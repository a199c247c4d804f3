"""course.yaml as people type and save it."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qkv_grader.course.config import read_config
from qkv_grader.errors import UserError

CLEAN = """\
# 春学期
version: 1
timezone: Asia/Tokyo
seed: abc
late:
  grace: 15 minutes
  penalty_per_day: 10%
assignments:
  - id: 01-softmax
    due: 2027-01-31 23:59
    extensions:
      学生-001: 3 days
    drop: [q_a]
    release_explanations: true
limits:
  cpu_seconds: 2.5
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "course.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_config(path)

    return read


def test_a_clean_file(read):
    config = read(CLEAN)
    entry = config.assignment("01-softmax")
    assert entry.due == datetime(2027, 1, 31, 23, 59, 59)
    assert entry.extensions == {"学生-001": timedelta(days=3)}
    assert (entry.drop, entry.release_explanations) == (["q_a"], True)
    assert (config.late.grace, config.late.penalty_per_day) == (timedelta(minutes=15), 10)
    assert (config.limits.cpu_seconds, config.limits.memory_mb) == (2.5, 1024)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932"])
def test_any_editor_may_save_it(read, encoding, newline):
    assert read(CLEAN.replace("\n", newline).encode(encoding)) == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[
            ("2027-01-31 23:59", due)
            for due in (
                "2027-01-31",
                "2027/1/31 11:59 PM",
                "2027-01-31T23:59:59",
                "2027-01-31 24:00",
                "２０２７年１月３１日　２３：５９",
                "'2027-01-31 23:59'",
                "“2027-01-31 23:59”",
            )
        ],
        ("15 minutes", "0.25h"),
        ("15 minutes", "15分"),
        ("3 days", "+2d 24h"),
        ("10%", "１０ ％"),
        ("[q_a]", "q_a"),
        ("true", "Yes"),
        ("Asia/Tokyo", "asia/tokyo"),
        ("seed: abc", "seed:\tabc\t# secret"),
        ("  grace", "\u00a0\u00a0grace"),
        ("  grace", "\u3000grace"),
        ("version: 1", "---\nversion: '1'\nlanguage:"),
    ],
)
def test_other_spellings_mean_the_same(read, old, new):
    assert read(CLEAN.replace(old, new)) == read(CLEAN)


@pytest.mark.parametrize("text", ["no", "007", "12345", "23:59", "1e3", "0x1F", "1_000", "1.10"])
def test_yaml_does_not_reinterpret_ids_and_seeds(read, text):
    config = read(CLEAN.replace("abc", text).replace("学生-001", text))
    assert config.seed == text
    assert list(config.assignments[0].extensions) == [text]


@pytest.mark.parametrize(
    ("typed", "utc"),
    [("09:00 +0900", "00:00"), ("09:00+530", "03:30"), ("12:30am Z", "00:30"), ("9pm -1", "22:00")],
)
def test_a_due_date_may_have_its_own_offset(read, typed, utc):
    due = read(CLEAN.replace("23:59", typed)).assignments[0].due
    assert f"{due.astimezone(UTC):%d %H:%M}" == f"31 {utc}"


def test_an_id_alone_is_an_entry_and_anchors_work(read):
    config = read("seed: s\nassignments:\n- a\n- &b {id: b, due: 2027-01-01}\n- {<<: *b, id: c}")
    assert [(e.id, bool(e.due)) for e in config.assignments] == [
        ("a", False),
        ("b", True),
        ("c", True),
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("timezone", "time_zone", "line 3: `time_zone`.*Did you mean `timezone`"),
        ("due:", "due_date:", "line 10: `assignments.due_date`.*Did you mean `due`"),
        ("cpu_seconds", "cpu_second", "`limits.cpu_second`.*Did you mean `cpu_seconds`"),
        ("seed: abc", "seed: abc\ngrace: 1h", "line 5: `grace`: it belongs in `late`"),
        ("seed: abc", "seed: abc\nseed: x", "line 5: `seed` is already set on line 4"),
        ("seed: abc", "", "`seed`: it is missing. Add `seed:`"),
        ("seed: abc", "seed:abc", "line 4: `seed:abc` needs a plain colon and a space"),
        ("seed: abc", "seed： abc", "line 4: .*needs a plain colon"),
        ("seed: abc", "seed: 'abc", "line 4: .*close every quote"),
        ("  grace", "\tgrace", "line 6: .*tab. Use spaces"),
        ("    drop", "   drop", "line 13: .*line it up"),
        ("Asia/Tokyo", "Tokyo", "`timezone`.*Did you mean `Asia/Tokyo`"),
        ("Asia/Tokyo", "Asia/Tokio", "Did you mean `Asia/Tokyo`"),
        ("Asia/Tokyo", "EST", "`EST` is not a time zone.*America/New_York"),
        ("Asia/Tokyo", "../x", "is not a time zone"),
        ("version: 1", "version: 2", "`version`.*Upgrade"),
        ("version: 1", "language: no", "`language`: `no` must be 'en' or 'ja'"),
        ("2027-01-31 23:59", "23:59", "`assignments.due`: `23:59` is not a date"),
        ("2027-01-31", "01/02/2027", "Write the year first"),
        ("2027-01-31", "2027-02-30", "does not exist"),
        ("23:59", "23:59 CST", "no zone name"),
        ("15 minutes", "15", "`late.grace`: `15` needs a number and a unit"),
        ("15 minutes", "0:15", "needs a number and a unit"),
        ("10%", "0.1", "`late.penalty_per_day`.*with its sign"),
        ("10%", "110%", "from 0% to 100%"),
        ("3 days", "3", "line 12: `assignments.extensions.学生-001`.*a unit"),
        ("3 days", "", "it is empty"),
        ("3 days", "2027-01-30", "before the due date"),
        ("      学生", "      - 学生", "without dashes"),
        ("true", "maybe", "`assignments.release_explanations`.*true or false"),
        ("2.5", "5s", "`limits.cpu_seconds`.*no unit"),
        ("2.5", "0", "must be more than 0"),
        ("2.5", "nan", "must be a number"),
        ("01-softmax", "../x", "must be a folder's name"),
        ("limits:", "  - 01-softmax\nlimits:", "listed twice"),
        (CLEAN, "", "needs lines such as"),
        (CLEAN, "a: &a [*a]", "nested too deeply"),
        pytest.param(CLEAN, "#" * 2**20, "larger than 1 MB", id="huge"),
        pytest.param(CLEAN, "[" * 5000, "not YAML text|not valid YAML", id="deep"),
    ],
)
def test_a_mistake_gets_its_key_and_its_fix(read, old, new, expected):
    with pytest.raises(UserError, match=expected):
        read(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("due", "expected"),
    [("2027-03-14 02:30", "the clocks skip"), ("2027-11-07 01:30", "twice.*-0400.*-0500")],
)
def test_a_time_that_a_clock_change_makes_unclear_is_refused(read, due, expected):
    with pytest.raises(UserError, match=expected):
        read(CLEAN.replace("Asia/Tokyo", "America/New_York").replace("2027-01-31 23:59", due))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.integers(0, len(CLEAN)), st.integers(0, 12), st.text(" \n\t:-[]{}&*!|>'\"#%?0a", max_size=5)
)
def test_no_slip_of_the_hand_gives_a_traceback(tmp_path_factory, start, length, typed):
    path = tmp_path_factory.getbasetemp() / "slip.yaml"
    path.write_bytes((CLEAN[:start] + typed + CLEAN[start + length :]).encode())
    try:
        assert read_config(path).seed
    except UserError as error:
        assert str(path) in str(error)


def test_the_example_in_the_docs_is_valid(read):
    page = Path(__file__).parents[2] / "docs" / "course-yaml.md"
    config = read(re.search(r"(?s)```yaml\n(.*?)```", page.read_text("utf-8"))[1])
    assert len(config.assignments[0].extensions) == 2
