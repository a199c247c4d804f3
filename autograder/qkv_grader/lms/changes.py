"""How downloaded work compares with what an earlier import stored."""

import enum
from datetime import datetime
from pathlib import Path

from qkv_grader.gradebook.ledger import Entry
from qkv_grader.lms.arranging import Files, Work
from qkv_grader.lms.layouts import Handin, is_notebook
from qkv_grader.lms.storing import digest_of, stored_files


class Change(enum.Enum):
    NONE = enum.auto()
    NEWER = enum.auto()
    OLDER = enum.auto()
    # The same work, which version 0.1.0 stored without its folders or with Canvas's numbers.
    STORED_OTHERWISE = enum.auto()


def compare(
    work: Work, handin: Handin, entry: Entry, folder: Path, moment: datetime | None
) -> Change:
    if not folder.is_dir():
        return Change.NEWER
    # Comparing with the record keeps a file that the instructor has repaired since.
    if (work.digest, work.arrangement) == (entry.digest, entry.arrangement):
        return Change.NONE
    stored = stored_files(folder)
    arrangements = (work.arrangement, work.arrangement_of(work.files.items()))
    has_same_paths = work.arrangement_of(stored.items()) in arrangements
    # A record of version 0.1.0 has no arrangement, and marks may hang on what it stored.
    is_from_before = not entry.arrangement and work.digest in (entry.digest, digest_of(stored))
    if is_from_before and (has_same_paths or _has_same_names(entry, handin)):
        return Change.STORED_OTHERWISE if _is_misplaced(work, stored) else Change.NONE
    if has_same_paths and digest_of(stored) in (work.digest, digest_of(work.files)):
        return Change.NONE
    return Change.OLDER if _is_older(work, handin, entry, moment) else Change.NEWER


def _has_same_names(entry: Entry, handin: Handin) -> bool:
    """Going by the names in the download, which unpacking it may have put in a folder."""
    if handin.layout != entry.layout:
        # The record has the names of another kind of download.
        return True
    names = [f"/{one.member.name}" for one in handin.uploads if not is_notebook(one.name)]
    earlier = [f"/{name}" for name in entry.files]
    return all(any(new.endswith(old) or old.endswith(new) for old in earlier) for new in names)


def _is_misplaced(work: Work, stored: Files) -> bool:
    """Whether a file is there, but not under its path. One that was repaired is not there."""
    return any(
        stored.get(path) != content and content in stored.values()
        for path, content in work.files.items()
        if not is_notebook(path)
    )


def _is_older(work: Work, handin: Handin, entry: Entry, moment: datetime | None) -> bool:
    newest = max(upload.attachment for upload in handin.uploads)
    if newest and entry.attachments and newest != max(entry.attachments):
        return newest < max(entry.attachments)
    if moment and entry.submitted and moment < entry.submitted:
        return True
    if work.digest == entry.digest:
        is_later = moment and entry.submitted and moment > entry.submitted
        return work.arrangement in entry.earlier_arrangements and not is_later
    return work.digest in entry.earlier_digests
