"""Finding, decoding and repairing what students hand in."""

from qkv_grader.flags import for_instructor, needs_instructor
from qkv_grader.submission.files.timestamp import read_timestamp
from qkv_grader.submission.find import find_submission
from qkv_grader.submission.identify import identify_assignment
from qkv_grader.submission.model import CodeCell, Found, Submission
from qkv_grader.submission.read import read_submission

__all__ = [
    "CodeCell",
    "Found",
    "Submission",
    "find_submission",
    "for_instructor",
    "identify_assignment",
    "needs_instructor",
    "read_submission",
    "read_timestamp",
]
