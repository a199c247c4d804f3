"""Undoing Canvas's renaming of a file that is uploaded again, as helpers.py to helpers-1.py.

A download need not hold the first upload, and part-1.txt may be a file's real name. Only the
student's own text can tell the two apart.
"""

import contextlib
import re
from dataclasses import dataclass
from functools import cached_property

from qkv_grader.course.config import Limits
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.lms.layouts import WORK_SUFFIXES, is_notebook
from qkv_grader.submission.cells.document import read_document

# In a folder, an earlier upload loses a tie for being graded, and no `*.txt` matches it.
EARLIER_UPLOADS = "earlier-uploads"
# Canvas counts up, and from the eighth copy takes a UUID.
_NUMBERED = re.compile(
    r"(?P<stem>.+?)-(?P<mark>[1-9]\d?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?P<suffix>(?:\.[A-Za-z0-9]+)*)"
)
_LISTS_A_FOLDER = re.compile(r"\b(?:[ir]?glob|listdir|iterdir|scandir|walk)\(")

Named = list[tuple[str, bytes]]


@dataclass
class CanvasCopies:
    # One student's uploads, the newest first.
    uploads: Named
    limits: Limits

    def restored(self) -> Named:
        """The newest upload of each file under the name that the student's code looks for."""
        files: Named = []
        taken = set[str]()
        for name, content in self.uploads:
            names = self._names_for(name)
            free = [one for one in names if one not in taken]
            files += [(one, content) for one in free or [f"{EARLIER_UPLOADS}/{name}"]]
            taken.update(free)
        return files

    def unnumbered(self, name: str) -> str:
        """A name that stays the same however often the file is uploaded."""
        while (copy := _NUMBERED.fullmatch(name)) and not self._spells(copy):
            name = copy["stem"] + copy["suffix"]
        return name

    def _names_for(self, name: str) -> list[str]:
        if is_notebook(name) or not (copy := _NUMBERED.fullmatch(name)):
            return [name]
        plain = copy["stem"] + copy["suffix"]
        if self._spells(copy):
            is_missed = self._uses(plain) and plain not in dict(self.uploads)
            return [name, plain] if is_missed else [name]
        for original in (plain, self.unnumbered(name)):
            if self._uses(original):
                return [original]
        # A script beside a notebook is a module, and no module's name has a hyphen.
        if name.endswith(".py") and any(is_notebook(other) for other, _ in self.uploads):
            return [self.unnumbered(name)]
        # A second copy would pass for other work, or be read twice.
        if name.lower().endswith((".py", ".zip")) or _LISTS_A_FOLDER.search(self._text):
            return [name]
        return [name, plain]

    def _spells(self, copy: re.Match[str]) -> bool:
        """Whether the text has the number, or a place for it as in f"part-{i}.txt"."""
        stem, mark, suffix = map(re.escape, copy.group("stem", "mark", "suffix"))
        endings = (rf"-{mark}(?:{suffix}\b|\\?[\"'])", r"-(?:[{%?\"']|\[\d)", rf"-?\*{suffix}")
        pattern = rf"(?<![\w-]){stem}(?:{'|'.join(endings)})|%run .*\b{stem}-{mark}\b"
        return bool(re.search(pattern, self._text))

    def _uses(self, name: str) -> bool:
        pattern = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
        if name.endswith(".py"):
            pattern += rf"|\b(?:from|import|run)\b.*\b{re.escape(name[:-3])}(?![\w-])"
        return bool(re.search(pattern, self._text))

    @cached_property
    def _text(self) -> str:
        """Markdown counts, since it links to pictures. Saved outputs do not."""
        texts: list[str] = []
        for name, content in self.uploads:
            if name.lower().endswith(WORK_SUFFIXES):
                with contextlib.suppress(UnreadableSubmission):
                    texts += [cell.text for cell in read_document(content, name, self.limits).cells]
        return "\n".join(texts)
