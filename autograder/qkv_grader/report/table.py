"""What the table of the whole class needs beside its figures."""

import base64
import hashlib
from importlib import resources
from typing import Any

from qkv_grader.gradebook.term import Status, Term

MEANINGS = {
    Status.MISSING: "There is no work under this student's ids.",
    Status.UNGRADED: "Run `qkv grade`.",
    Status.STALE: "The work or its graders have changed. Run `qkv grade`.",
    Status.UNREADABLE: "The file could not be graded.",
    Status.TO_MARK: "It waits for your marks.",
    Status.ON_HOLD: "“Needs a person” says why.",
    Status.EXCUSED: "In neither the total nor its maximum.",
    Status.NOT_DUE: "Nothing yet, and there is still time.",
    Status.NOT_LISTED: "This id is not on that assignment's roster.",
}


def table_values(term: Term) -> dict[str, Any]:
    script = (resources.files("qkv_grader.report") / "templates/class.js").read_text("utf-8")
    seen = {status for line in term.lines for status in line.without}
    return {
        "term": term,
        "meanings": {status: text for status, text in MEANINGS.items() if status in seen},
        "script": script,
        # The page's policy lets this script run, and no other.
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
