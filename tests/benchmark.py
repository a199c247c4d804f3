"""Speed beside stock nbgrader and an earlier commit: `make benchmark`. Use an idle machine."""

import argparse
import compileall
import contextlib
import os
import platform
import shutil
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import median

import nbformat
import psutil
from nbclient import NotebookClient

from qkv_grader.course.source import DEMO_PREFIX, grade_id, nbgrader_of
from qkv_grader.demo.synthetic import write_class
from qkv_grader.gradebook.stored import read_stored
from qkv_grader.submission.cells.release import released_text
from support.courses import SCRIPTS, edit_source, environment, make_course, run
from support.notebooks import solved, source_of, to_bytes

TORCH, NUMPY = "05-multi-head", "01-softmax"
REPOSITORY = Path(__file__).parents[1]
RELEASED = "2e07a58"
ROUNDS = 3

LAYER = """\
def multi_head_attention(X, W_q, W_k, W_v, W_o, n_heads, mask=None):
    Q = split_heads(X @ W_q, n_heads)
    K = split_heads(X @ W_k, n_heads)
    V = split_heads(X @ W_v, n_heads)
    scores = Q @ K.transpose(-2, -1) / math.sqrt(X.shape[-1])
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf)
    weights = torch.softmax(scores, dim=-1)
    if mask is not None:
        weights = weights.masked_fill(~mask, 0.0)
    heads = weights @ V
    return {merged} @ W_o"""
# Both scale by √d_model.
WRONG_LAYERS = {
    "one fault": LAYER.format(merged="concat_heads(heads)"),
    "two faults": LAYER.format(merged="heads.reshape(X.shape[0], X.shape[1], -1)"),
}


def measure(folder, program, *arguments, memory=False, **variables):
    """Seconds, and the peak of the proportional set size of the whole process tree in MB."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        command, variables = [SCRIPTS / program, *arguments], environment(folder, **variables)
        process = psutil.Popen(command, cwd=folder, env=variables, stdout=log, stderr=log)
        while memory and process.poll() is None:
            size = 0
            with contextlib.suppress(psutil.Error):
                for member in (process, *process.children(recursive=True)):
                    with contextlib.suppress(psutil.Error):
                        size += member.memory_full_info().pss
            peak = max(peak, size)
            time.sleep(0.5)
        if process.wait():
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode()[-2000:])
    return time.perf_counter() - started, peak / 1e6


def class_of(folder, students):
    course = make_course(folder, [TORCH])
    write_class(course, TORCH, students)
    return course.root


def empty_demonstrations(cells):
    """We skip these cells, and their plots would flatter us against a kernel that runs them."""
    for cell in cells:
        if grade_id(cell).startswith(DEMO_PREFIX):
            cell["source"] = ""


BASELINES = {"every cell": [], "no demonstrations": [empty_demonstrations]}


def remove_hidden_regions(cells):
    for cell in cells:
        if not nbgrader_of(cell).get("solution"):
            cell["source"] = released_text(cell)


def stock_class_of(folder, students, *edits):
    """The same answers, under a bare configuration and with the hidden regions removed."""
    course = make_course(folder, [TORCH])
    for edit in edits:
        course = edit_source(course, TORCH, edit)
    write_class(course, TORCH, students)
    edit_source(course, TORCH, remove_hidden_regions)
    (folder / "nbgrader_config.py").write_text(
        'c = get_config()\nc.CourseDirectory.course_id = "qkv"\n', encoding="utf-8"
    )
    (folder / "gradebook.db").unlink()
    run(folder, "nbgrader", "generate_assignment", TORCH, "--force")
    return folder


def busy_seconds():
    """Of the whole machine, since students' processes are no children of the command."""
    times = psutil.cpu_times()
    return times.user + times.system


def code_of(commit, folder):
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=REPOSITORY, check=True)
    shutil.unpack_archive(archive, folder)
    return folder / "autograder"


def beside(scratch, options):
    """`qkv grade` of two versions in turn, on the same files. Gives today's median seconds."""
    versions = {
        options.beside: code_of(options.beside, scratch / "earlier"),
        "today": REPOSITORY / "autograder",
    }
    submitted = class_of(scratch / "class", options.students) / "submitted"
    courses = {name: scratch / f"course-{number}" for number, name in enumerate(versions)}

    def qkv(name, folder, *arguments):
        command = ["python", "-m", "qkv_grader", *arguments]
        return measure(folder, *command, PYTHONPATH=str(versions[name]))[0]

    for name, root in courses.items():
        compileall.compile_dir(versions[name], quiet=1)
        qkv(name, submitted.parent, "init", root)
        shutil.copytree(submitted, root / "submitted", dirs_exist_ok=True)
    elapsed, busy = {name: [] for name in versions}, {name: [] for name in versions}
    for name in [*versions] * ROUNDS:
        root, before = shutil.copytree(courses[name], scratch / "round"), busy_seconds()
        elapsed[name].append(qkv(name, root, "grade"))
        busy[name].append(busy_seconds() - before)
        statuses = [read_stored(folder).result.status for folder in root.glob("autograded/*/*")]
        assert statuses == ["graded"] * options.students, f"{name} left work ungraded"
        shutil.rmtree(root)
    for name in versions:
        seconds, each = median(elapsed[name]), median(busy[name]) / options.students
        runs = ", ".join(f"{one:.1f}" for one in elapsed[name])
        print(f"qkv grade, {name}: {options.students} in {seconds:.1f} s ({runs}),", end=" ")
        print(f"{seconds / options.students:.3f} s and {each:.3f} CPU-seconds each")
    today = median(elapsed["today"])
    print(f"  today takes {today / median(elapsed[options.beside]):.2f} times as long")
    return today


def throughput(scratch, options):
    students = options.students
    ours = {"qkv grade": beside(scratch, options)}
    seconds, _ = measure(class_of(scratch / "nbgrader", students), "nbgrader", "autograde", TORCH)
    print(f"nbgrader autograde: {students} in {seconds:.1f} s, {seconds / students:.3f} s each")
    ours["nbgrader autograde"] = seconds
    sizes = options.plotting_students, options.stock_students
    for (name, edits), size in zip(BASELINES.items(), sizes, strict=True):
        root = stock_class_of(scratch / name, size, *edits)
        seconds, _ = measure(root, "nbgrader", "autograde", TORCH)
        # A second run grades nothing. A small class must not be charged more for start-up.
        start_up, _ = measure(root, "nbgrader", "autograde", TORCH)
        each = (seconds - start_up) / size + start_up / students
        print(f"stock, {name}: {size} in {seconds:.1f} s, {each:.2f} s each among {students}")
        for command, taken in ours.items():
            print(f"  {command}: {each * students / taken:.1f} times its throughput")


def wrong_checks(folder, assignment, layer):
    """The seconds of each check in a kernel, where the answer's cell is run anew before each."""
    notebook = solved(assignment)
    sources = [source_of(notebook, name) for name in ("setup", "split_heads", "concat_heads")]
    check = source_of(notebook, "test_multi_head_attention")
    for attempt in range(6):
        sources += [f"{layer}  # Attempt {attempt}.", check]
    cells = list(map(nbformat.v4.new_code_cell, sources))
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), kernel_name="python3")
    executed = client.execute(cwd=folder, env=environment(folder), stderr=subprocess.DEVNULL)
    for cell in executed.cells:
        if cell.source == check:
            # Only a check that does not pass has a value.
            assert cell.outputs[-1].output_type == "execute_result", cell.outputs
            times = [cell.metadata.execution[f"iopub.status.{state}"] for state in ("busy", "idle")]
            start, end = map(datetime.fromisoformat, times)
            yield (end - start).total_seconds()


def notebook_checks(scratch, options):
    course = make_course(scratch / "handout", [TORCH])
    run(course.root, "qkv", "start", scratch / "workspace", "--no-open")
    folders = {"handout": course.root / "release", "workspace": scratch / "workspace"}
    for place, folder in folders.items():
        for faults, layer in WRONG_LAYERS.items():
            first, *warm = wrong_checks(folder / TORCH, course.assignment(TORCH), layer)
            print(f"wrong check, {place}, {faults}: {median(warm):.3f} s, the first {first:.2f} s")


def checking(scratch, options):
    course = make_course(scratch / "check", [NUMPY])
    path = course.root / f"{NUMPY}.ipynb"

    def median_seconds(*command):
        return median(measure(course.root, *command)[0] for _ in range(ROUNDS))

    path.write_bytes(to_bytes(solved(course.assignment(NUMPY))))
    ours = median_seconds("qkv", "check", path)
    print(f"qkv check {ours:.2f} s, qkv --help {median_seconds('qkv', '--help'):.2f} s")
    for name, edits in BASELINES.items():
        notebook = solved(course.assignment(NUMPY))
        for edit in edits:
            edit(notebook["cells"])
        path.write_bytes(to_bytes(notebook))
        theirs = median_seconds("nbgrader", "validate", path)
        print(f"nbgrader validate, {name}: {theirs:.2f} s, {theirs / ours:.1f} times as long")


def scaling(scratch, options):
    for size in (options.students, options.large_class):
        root = class_of(scratch / f"class-{size}", size)
        seconds, peak = measure(root, "qkv", "grade", "--jobs", "2", memory=True)
        print(f"qkv grade, memory sampled: {size} in {seconds:.1f} s, peak {peak:.0f} MB")
        shutil.rmtree(root)


PARTS = {
    "throughput": throughput,
    "beside": beside,
    "notebook": notebook_checks,
    "check": checking,
    "scaling": scaling,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--stock-students", type=int, default=16, help="stock is timed on these")
    parser.add_argument("--plotting-students", type=int, default=4, help="and with plots on these")
    parser.add_argument("--large-class", type=int, default=1000, help="to see how memory grows")
    parser.add_argument("--beside", metavar="COMMIT", default=RELEASED)
    parser.add_argument("--only", choices=PARTS, help="`beside` is a part of `throughput`")
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else [one for one in PARTS if one != "beside"]:
            PARTS[name](Path(folder), options)


if __name__ == "__main__":
    main()
