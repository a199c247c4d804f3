"""Whole processes beside stock nbgrader, in one run: `make benchmark`. Use an idle machine."""

import argparse
import contextlib
import os
import platform
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from qkv_grader.course.source import DEMO_PREFIX, grade_id, nbgrader_of
from qkv_grader.demo.synthetic import write_class
from qkv_grader.submission.cells.release import released_text
from support.courses import SCRIPTS, edit_source, environment, make_course, run
from support.notebooks import solved, to_bytes

TORCH, NUMPY = "05-multi-head", "01-softmax"


def measure(folder, program, *arguments, memory=False):
    """Seconds, and the peak of the proportional set size of the whole process tree in MB."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        command = [SCRIPTS / program, *arguments]
        process = psutil.Popen(command, cwd=folder, env=environment(folder), stdout=log, stderr=log)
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


def throughput(scratch, students, stock_students):
    stock = {}
    for name, edits in BASELINES.items():
        root = stock_class_of(scratch / name, stock_students, *edits)
        seconds, _ = measure(root, "nbgrader", "autograde", TORCH)
        stock[name] = seconds / stock_students
        print(f"stock, {name}: {stock_students} in {seconds:.1f} s, {stock[name]:.3f} s each")
    for name, command in (("qkv", ["grade"]), ("nbgrader", ["autograde", TORCH])):
        seconds, _ = measure(class_of(scratch / name, students), name, *command)
        each = seconds / students
        print(f"{name} {command[0]}: {students} in {seconds:.1f} s, {each:.3f} s each")
        for baseline, theirs in stock.items():
            print(f"  {theirs / each:.1f} times stock, {baseline}")


def checking(scratch):
    course = make_course(scratch / "check", [NUMPY])
    path = course.root / f"{NUMPY}.ipynb"

    def median_seconds(*command):
        return statistics.median(measure(course.root, *command)[0] for _ in range(5))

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


def scaling(scratch, students):
    for size in (students, 10 * students):
        root = class_of(scratch / f"class-{size}", size)
        seconds, peak = measure(root, "qkv", "grade", "--jobs", "2", memory=True)
        print(f"qkv grade, memory sampled: {size} in {seconds:.1f} s, peak {peak:.0f} MB")
        shutil.rmtree(root)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--stock-students", type=int, default=40, help="stock is timed on these")
    parser.add_argument("--only", choices=["throughput", "check", "scaling"])
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        if options.only in (None, "throughput"):
            throughput(Path(folder), options.students, options.stock_students)
        if options.only in (None, "check"):
            checking(Path(folder))
        if options.only in (None, "scaling"):
            scaling(Path(folder), options.students)


if __name__ == "__main__":
    main()
