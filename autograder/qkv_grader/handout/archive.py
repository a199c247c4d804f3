"""`qkv handout`: what enrolled students receive."""

from collections.abc import Sequence
from pathlib import Path

from qkv.language import KIT_FILE, tr
from qkv_grader.course import Course, editions
from qkv_grader.course.language import speaking
from qkv_grader.course.source import text_of
from qkv_grader.handout.terms import Terms
from qkv_grader.publish.build import supporting_files
from qkv_grader.publish.diagrams.drawing import with_current_diagrams
from qkv_grader.publish.examples import examples_for
from qkv_grader.publish.kit import kit_zip, repeatable_zip
from qkv_grader.publish.release import release_text

FOLDER = "qkv-course"
REQUIREMENTS = """\
anywidget>=0.9
babel>=2.14
jupyterlab>=4.2
matplotlib>=3.8
matplotlib-fontja>=1.1
numpy>=2.0
scipy>=1.13
"""
# For the assignments whose notebooks hold these words.
FURTHER = {"import torch": "torch>=2.4,<3", "einops": "einops>=0.8", "gpt2": "transformers>=4.45"}


def write_handout(course: Course, ids: Sequence[str] | None, target: Path) -> None:
    """Made from source/, so that it is never stale."""
    files: dict[str, bytes] = {}
    further: dict[str, None] = {}
    assignments = list(map(course.assignment, ids or course.assignment_ids))
    summaries = []
    for assignment in assignments:
        terms = Terms(course, assignment)
        summaries += [f"## `{assignment.id}`", terms.summary()]
        editions.remember_earlier(assignment)
        folder = f"{FOLDER}/{assignment.id}"
        notebook = release_text(with_current_diagrams(assignment, course.config.language))
        for name in supporting_files(course, assignment.id):
            files[f"{folder}/{name.as_posix()}"] = (assignment.path.parent / name).read_bytes()
        files[f"{folder}/{assignment.id}.ipynb"] = terms.noted_in(notebook).encode()
        frozen = examples_for(course, assignment.id)
        files[f"{folder}/{KIT_FILE}"] = kit_zip(frozen, course.config.language, assignment.lesson)
        # Not the whole file, in whose pictures any short word may turn up.
        text = "\n".join(map(text_of, assignment.notebook["cells"]))
        further |= {f"{line}\n": None for word, line in FURTHER.items() if word in text}
    files[f"{FOLDER}/requirements.txt"] = (REQUIREMENTS + "".join(further)).encode()
    with speaking(course):
        files[f"{FOLDER}/README.md"] = ("\n\n".join(_instructions() + summaries) + "\n").encode()
    target.write_bytes(repeatable_zip(files))
    for assignment in assignments:
        editions.remember(assignment)


def _instructions() -> list[str]:
    return [
        tr("# Why Q, K and V? Your notebooks"),
        tr(
            "Each folder holds one lesson and `qkv-kit.zip`, which has its checks and plots. Keep "
            "the two together, and leave that file zipped."
        ),
        tr("**On your own computer**, with Python 3.11 or newer, run this here once:"),
        "    python -m pip install -r requirements.txt",
        tr(
            "On Linux, add `--extra-index-url https://download.pytorch.org/whl/cpu` to get "
            "PyTorch's small CPU build instead of gigabytes of CUDA. Then run `jupyter lab`, or "
            "open a notebook in VS Code and choose that Python as its kernel."
        ),
        tr(
            "**In Colab**, upload the notebook, then upload its `qkv-kit.zip` in the Files panel "
            "before you run the first cell. Colab forgets that file when the runtime ends. For "
            "widgets and Japanese plot labels, run `%pip install anywidget matplotlib-fontja`."
        ),
        tr(
            "**To hand in**, save the notebook, run its `check_file` cell to confirm that the "
            "saved file is complete, and submit the `.ipynb` file."
        ),
    ]
