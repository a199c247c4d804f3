"""`qkv handout`: what enrolled students receive."""

from collections.abc import Sequence
from pathlib import Path

from qkv.language import KIT_FILE, tr
from qkv_grader.course import Course, editions
from qkv_grader.course.language import speaking
from qkv_grader.course.source import text_of
from qkv_grader.handout.contents import files_beside, noted_notebook
from qkv_grader.handout.requirements import requirements_file
from qkv_grader.handout.start_cell import finding_its_kit
from qkv_grader.handout.terms import Terms
from qkv_grader.publish.examples import examples_for
from qkv_grader.publish.kit import repeatable_zip

FOLDER = "qkv-course"


def write_handout(course: Course, ids: Sequence[str] | None, target: Path) -> None:
    files: dict[str, bytes] = {}
    assignments = list(map(course.assignment, ids or course.assignment_ids))
    summaries = []
    for assignment in assignments:
        summaries += [f"## `{assignment.id}`", Terms(course, assignment).summary()]
        editions.remember_earlier(assignment)
        notebook = noted_notebook(course, assignment)
        own = files_beside(assignment, examples_for(course, assignment.id), course.config.language)
        with speaking(course):
            notebook = finding_its_kit(notebook, assignment.id, own[KIT_FILE])
        own[f"{assignment.id}.ipynb"] = notebook.encode()
        files |= {f"{FOLDER}/{assignment.id}/{name}": content for name, content in own.items()}
    # Not the whole files, in whose pictures any short word may turn up.
    text = "\n".join(text_of(cell) for one in assignments for cell in one.notebook["cells"])
    files[f"{FOLDER}/requirements.txt"] = requirements_file(text).encode()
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
            "**In Colab**, upload the notebook, then upload its `qkv-kit.zip` in the Files panel. "
            "Colab forgets that file when the runtime ends. For Japanese plot labels, run "
            "`%pip install matplotlib-fontja`."
        ),
        tr(
            "**In each notebook**, run the folded cell near the top first. It finds the lesson's "
            "kit, or says what to do."
        ),
        tr(
            "**To hand in**, save the notebook, run its `check_file` cell to confirm that the "
            "saved file is complete, and submit the `.ipynb` file."
        ),
    ]
