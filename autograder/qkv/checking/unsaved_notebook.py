"""Before submitting from Colab, whose notebooks are on no disk that a kernel can read."""

import sys
from typing import Any

from qkv.checking.checks import answer_forms, public_check
from qkv.checking.examples import frozen_assignments
from qkv.language import tr
from qkv.results import Item


def is_in_colab() -> bool:
    return "google.colab" in sys.modules


def inspect_kernel(assignment: str, namespace: dict[str, Any]) -> tuple[list[Item], str]:
    """As in a file, an answer need not be right."""
    tried = (public_check(n, namespace) for n in frozen_assignments()[assignment]["exercises"])
    left = [item for item in tried if item.status == "unattempted"]
    left += [item for item in answer_forms(assignment, namespace) if item.status != "passed"]
    text = tr("The cells that you have run hold an answer to every exercise and question.")
    note = tr(
        "Colab keeps the notebook where this check cannot read it, so it looked only at what you "
        "have run. Hand in the file from File > Download > Download .ipynb. To check that file "
        "too, upload it in the Files panel and run this cell again."
    )
    return left or [Item(assignment, "passed", 0, 0, message=text)], note
