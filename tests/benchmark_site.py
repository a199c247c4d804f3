"""Bytes and seconds to a readable lesson and to its first check. Use an idle machine."""

import argparse
import gzip
import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import psutil

from qkv_grader.course import stock_course
from qkv_grader.site.lesson import SiteLesson
from qkv_grader.writing import write_files
from support.browser import open_page
from support.courses import run
from support.learner import FIRST, NO_SHIFT
from support.site import PlainHost, run_answer, serving

DIAGNOSIS = "overflow"
PIECE = 2**16


def metered_host(sent, megabits):
    """Lists each body in `sent`. All requests share one line of that speed, if one is given."""
    line = threading.Lock()

    class Metered(PlainHost):
        def copyfile(self, source, target):
            sent.append(body := source.read())
            for start in range(0, len(body), PIECE):
                piece = body[start : start + PIECE]
                if megabits:
                    with line:
                        time.sleep(len(piece) * 8 / megabits / 1e6)
                target.write(piece)

    return Metered


def visit(site, megabits):
    """For each stage in a new browser, its seconds and the bodies that it fetched."""
    sent, stages = [], {}
    with serving(site, metered_host(sent, megabits)) as origin, open_page(origin) as page:

        def read():
            page.goto(f"{origin}/{site.name}/lessons/{FIRST}/index.html")
            page.evaluate("document.fonts.ready")

        def check():
            assert DIAGNOSIS in run_answer(page, "softmax", NO_SHIFT)

        for name, step in {"readable": read, "first check": check, "next check": check}.items():
            started, before = time.perf_counter(), len(sent)
            step()
            stages[name] = time.perf_counter() - started, sent[before:]
    return stages


def in_cpython(folder):
    """The baseline: a new process runs the same check from the same kit."""
    code = "import sys; sys.path.insert(0, 'qkv-kit.zip')\nimport numpy as np\n"
    code += f"from qkv import check\n{NO_SHIFT}\ncheck('softmax')"
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert DIAGNOSIS in done.stdout, done.stderr
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path, help="a built stock site; else lesson 01 is built")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        folder, course = Path(scratch), stock_course()
        if not options.site:
            run(folder, "qkv", "site", "--only", FIRST)
        site = (options.site or folder / "site").resolve()
        for line, megabits in {"loopback": None, "20 Mbit/s": 20}.items():
            visits = [visit(site, megabits) for _ in range(options.rounds)]
            for stage in visits[0]:
                seconds = median(one[stage][0] for one in visits)
                bodies = max((one[stage][1] for one in visits), key=lambda b: sum(map(len, b)))
                plain, packed = sum(map(len, bodies)), sum(len(gzip.compress(b)) for b in bodies)
                size = f"{plain / 1e6:.2f} MB ({packed / 1e6:.2f} with gzip)"
                print(f"{line}, {stage}: {seconds:.1f} s, {size}")
        write_files(folder, SiteLesson(course, FIRST, "en").files)
        seconds = median(in_cpython(folder) for _ in range(options.rounds))
        print(f"CPython, first check: {seconds:.1f} s")


if __name__ == "__main__":
    main()
