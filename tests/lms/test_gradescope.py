"""The autograder zip, unpacked as Gradescope does it, and built and run by its own scripts."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import replace

import psutil
import pytest

from qkv.display.report import item_text
from qkv.results import Item
from qkv_grader.course import Course
from qkv_grader.demo.synthetic import synthetic_class
from qkv_grader.flags import Flag
from qkv_grader.lms.gradescope import bundle
from qkv_grader.lms.gradescope.run import grade_submission
from qkv_grader.results import Result
from support import homework
from support.courses import edit_config, make_course, run, submit
from support.environments import fresh_environment
from support.extent import IS_FULL_RUN
from support.faults import RULE_LINES, TWO_FAULTS
from support.lms import ID, NO_ROOT, qkv, small_course, work
from support.notebooks import to_bytes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs on Linux.")

TORCH_ID = "05-multi-head"
MEMORY_MB = 768


def unpack(course, assignment_id, root):
    qkv(course, "export", assignment_id, "--gradescope")
    with zipfile.ZipFile(course.root / "exports" / f"{assignment_id}-gradescope.zip") as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, root / "source"), entry.external_attr >> 16 & 0o777)
    shutil.copy(root / "source/run_autograder", root)
    (root / "submission").mkdir()
    return root


def hand_in(root, content, created_at, email="s1@example.edu"):
    (root / "submission/work (1).ipynb").write_bytes(content)
    metadata = {"created_at": created_at, "users": [{"email": email}]}
    (root / "submission_metadata.json").write_text(json.dumps(metadata), encoding="utf-8")


def results_in(root):
    return json.loads((root / "results/results.json").read_bytes())


def peak_megabytes(root):
    """Runs the autograder, and samples the proportional set size of all its processes."""
    process, peak = psutil.Popen([root / "run_autograder"], cwd=root, env={"PATH": os.defpath}), 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        except psutil.Error:
            continue
        time.sleep(0.05)
    assert process.returncode == 0
    return peak / 2**20


def late_policy(data):
    data["late"] = {"penalty_per_day": "10%"}
    data["assignments"][0].update(due="2026-04-17 23:59", extensions={"s2@example.edu": "3 days"})


def run_setup(root):
    # Unless the environment names an index, an empty folder stands for one that is out of reach.
    (root / "index").mkdir()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    variables = {"QKV_TORCH_INDEX": (root / "index").as_uri(), **os.environ, "PATH": path}
    setup = subprocess.run(
        [root / "source/setup.sh"], env=variables, capture_output=True, encoding="utf-8"
    )
    assert setup.returncode == 0, setup.stdout[-3000:] + setup.stderr[-3000:]


def link_requirements(root):
    """The environment that setup.sh would make, without its minute of installing."""
    listed = (root / "source/requirements.txt").read_text(encoding="utf-8").splitlines()
    fresh_environment(root / "venv", [*listed, "torch"])
    (library,) = root.glob("venv/lib/*/site-packages")
    shutil.copytree(root / "source/package", library, dirs_exist_ok=True)


def test_its_own_scripts_give_the_scores_of_qkv_grade_within_the_memory(tmp_path):
    course = edit_config(make_course(tmp_path / "course", [TORCH_ID]), late_policy)
    root = unpack(course, TORCH_ID, tmp_path / "auto grader")
    (run_setup if IS_FULL_RUN else link_requirements)(root)

    (flawed,) = synthetic_class(course, TORCH_ID, 1, mistake_share=1)
    submit(course, "s1", TORCH_ID, flawed.content, "2026-04-19 06:00:00 UTC")
    (expected,) = json.loads(run(course.root, "qkv", "grade", "--json").stdout)["results"]
    shutil.rmtree(course.root)
    hand_in(root, flawed.content, "2026-04-18T23:00:00.000000-07:00")
    peak = peak_megabytes(root)
    results = results_in(root)
    assert 0 < results["score"] == expected["gradebook"]["score"] < expected["score"]
    assert expected["score"] < expected["max_score"]
    assert [(test["name"], test["score"], test["output"]) for test in results["tests"]] == [
        (item["id"], item["score"], item_text(Item.from_json(item), details=True))
        for item in expected["items"]
    ]
    print(f"Peak memory: {peak:.0f} MB")
    assert 100 < peak < MEMORY_MB
    shutil.rmtree(root / "venv")


@pytest.fixture
def small(tmp_path):
    course = edit_config(small_course(tmp_path / "course"), late_policy)
    course = edit_config(course, lambda data: data["assignments"][0].update(drop=["q_several"]))
    return course, unpack(course, ID, tmp_path / "autograder")


def test_a_student_is_shown_only_their_side_of_a_flag(small, monkeypatch):
    course, root = small
    repairs = [Flag("a", "staff-only", "Told."), Flag("b", "staff-only"), "Routine."]
    result = Result("", None, ID, "graded", repairs=repairs)
    monkeypatch.setattr("qkv_grader.lms.gradescope.run._grade", lambda *_: result)
    hand_in(root, work(course), "2026-04-01T00:00:00Z")
    grade_submission(root)
    output = results_in(root)["output"]
    assert output.endswith("Told.\nRoutine.") and "staff-only" not in output


def test_a_student_sees_the_rules_and_the_example(small, monkeypatch):
    course, root = small
    result = Result("", None, ID, "graded", items=[replace(TWO_FAULTS, id="row_norms")])
    monkeypatch.setattr("qkv_grader.lms.gradescope.run._grade", lambda *_: result)
    hand_in(root, work(course), "2026-04-01T00:00:00Z")
    grade_submission(root)
    (test,) = results_in(root)["tests"]
    assert test["output"] == "\n".join([TWO_FAULTS.message, *RULE_LINES, "", TWO_FAULTS.details])


def test_the_zip_has_the_courses_marking(tmp_path):
    course = edit_config(small_course(tmp_path / "c"), lambda data: data.update(marking="partial"))
    root = unpack(course, ID, tmp_path / "autograder")
    assert Course(root / "source/course").config.marking == "partial"


def test_private_graders_policy_and_what_students_see(small):
    course, root = small
    content = work(course, row_norms=NO_ROOT, side="def side():\n    return 4")
    hand_in(root, content, "2026-04-19T00:00:00Z", "S2@example.edu")
    grade_submission(root)
    results = results_in(root)
    assert results["score"] == 1
    shown = {test["name"]: test["visibility"] for test in results["tests"]}
    assert shown == {"row_norms": "visible", "own_side": "visible", "q_scale": "after_published"}
    assert "squared lengths" in results["tests"][0]["output"]
    assert "hidden-expectation" not in json.dumps(results)


def test_an_earlier_edition_is_scaled_to_gradescopes_one_maximum(tmp_path):
    course = homework.make_homework(tmp_path / "course")
    old = homework.handed_in(course, q_seas="q_seas = 1")
    course = homework.add_cells(course, homework.question("coal", 4))
    root = unpack(homework.set_points(course, "test_quiz", 3), homework.HW, tmp_path / "autograder")
    hand_in(root, to_bytes(old), "2026-04-01T00:00:00Z")
    grade_submission(root)
    assert results_in(root)["score"] == pytest.approx(5 / 6 * 7)
    assert "with 6 points. Your total is scaled to 7." in results_in(root)["output"]


def test_an_unreadable_file_is_no_ordinary_zero(small):
    _, root = small
    hand_in(root, b"%PDF-1.7", "2026-04-17T00:00:00Z")
    grade_submission(root)
    results = results_in(root)
    assert results["extra_data"] == {"status": "ungraded"}
    assert "not a mark" in results["output"] and "PDF" in results["output"]


def test_an_installed_wheel_takes_its_requirements_from_its_metadata(monkeypatch, small):
    course, _ = small
    monkeypatch.setattr(bundle, "PACKAGE", course.root / "site-packages/qkv_grader")
    lines = bundle.bundle_files(course, ID)["requirements.txt"].decode().split()
    names = {re.split("[<>]", line)[0] for line in lines}
    assert {"numpy", "pytest"} <= names and not names & {"torch", "jupyterlab", "transformers"}


# Stand-ins for Ubuntu 22.04's programs. They log their calls, and the PPA upgrades python3.11.
OLD_PYTHON = f"""#!/bin/sh
exec "{sys.executable}" -c "import sys; sys.version_info = {{version}}; $2"
"""
NEW_PYTHON = """#!/bin/sh
echo "python3.11 $*" >> "$LOG"
case "$*" in
  "-m venv "*) mkdir -p "$3/bin" "$3/site"; cp "$0" "$3/bin/python" ;;
  *--index-url*) exit "$CPU_INDEX_FAILS" ;;
  *sysconfig*) echo "$(dirname "$0")/../site" ;;
esac
"""
APT = """#!/bin/sh
echo "$(basename "$0") $*" >> "$LOG"
case "$*" in *python3.11-venv*) grep -q deadsnakes "$LOG" && cp "$NEW" "$PATH/python3.11" ;; esac
exit 0
"""


@pytest.mark.parametrize("cpu_index_fails", [0, 1])
def test_setup_replaces_an_old_python_and_asks_for_the_cpu_build_first(
    small, tmp_path, cpu_index_fails
):
    _, root = small
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("bash", "dirname", "basename", "mkdir", "cp", "grep"):
        (programs / name).symlink_to(shutil.which(name))
    scripts = {
        "python3": OLD_PYTHON.format(version=(3, 10, 12, "final", 0)),
        "python3.11": OLD_PYTHON.format(version=(3, 11, 0, "candidate", 1)),
        "apt-get": APT,
        "add-apt-repository": APT,
        "new": NEW_PYTHON,
    }
    for name, text in scripts.items():
        (programs / name).write_text(text, encoding="utf-8")
        (programs / name).chmod(0o755)
    log = tmp_path / "log"
    variables = {"PATH": programs, "LOG": log, "NEW": programs / "new"}
    variables |= {"CPU_INDEX_FAILS": str(cpu_index_fails), "QKV_TORCH_INDEX": tmp_path.as_uri()}
    subprocess.run([root / "source/setup.sh"], env=variables, check=True)
    calls = log.read_text("utf-8").splitlines()
    assert "add-apt-repository -y ppa:deadsnakes/ppa" in calls
    first, *others = [call for call in calls if "pip install" in call]
    assert first.endswith(f"--index-url {tmp_path.as_uri()} torch==2.13.0")
    assert sum(call.endswith(" torch==2.13.0") for call in others) == cpu_index_fails
    assert "--trial" in calls[-1]
    assert ":-https://download.pytorch.org/whl/cpu}" in (root / "source/setup.sh").read_text(
        "utf-8"
    )
