"""The package, installed outside the checkout with its declared dependencies only."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from qkv_grader.course import find_course, open_course, stock_course
from qkv_grader.places import PACKAGE
from qkv_grader.version import VERSION
from support.courses import run
from support.environments import fresh_environment
from support.extent import full_run_only

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def installed_qkv(folder, origin, *arguments):
    """Runs the command, once the package is installed from `origin`."""
    python = fresh_environment(folder / "venv", PROJECT["dependencies"])
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", origin], check=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [python.with_name("qkv"), *arguments],
        cwd=folder,
        env=variables,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done


@full_run_only
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_a_git_url_installs_every_lesson(tmp_path):
    installed_qkv(tmp_path, f"git+{ROOT.as_uri()}", "start", "--no-open", "--lang", "ja")
    handed_out = (tmp_path / "qkv-workspace").glob("*/*.ipynb")
    assert sorted(path.stem for path in handed_out) == stock_course().assignment_ids


def test_the_demo_runs_from_a_wheel(tmp_path):
    done = installed_qkv(tmp_path, wheel(tmp_path), "demo", "--students", "3")
    (described,) = (tmp_path / "venv").glob(f"lib/*/*/qkv_course-{VERSION}.dist-info")
    assert "License-Expression: MIT" in (described / "METADATA").read_text(encoding="utf-8")
    assert (described / "licenses" / "LICENSE").is_file()
    site = {path.relative_to(ROOT / "autograder") for path in (PACKAGE / "site").rglob("*.*")}
    assert all((described.parent / path).exists() for path in site if path.suffix != ".pyc")
    assert "student-003" in done.stdout
    assert (tmp_path / done.stdout.split("browser: ")[-1].strip()).is_file()


def test_a_clone_is_no_course_of_ones_own_where_the_package_is_installed_elsewhere(tmp_path):
    shutil.copyfile(ROOT / "course.yaml", tmp_path / "course.yaml")
    (tmp_path / "source").mkdir()
    assert find_course(tmp_path / "source").root == tmp_path
    (tmp_path / "autograder" / "qkv_grader").mkdir(parents=True)
    assert find_course(tmp_path / "source").is_stock
    # What an instructor's command writes must not go into the installed package.
    assert open_course(tmp_path).root == tmp_path


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "qkv_grader", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "torch", "nbgrader", "nbformat", "pytest", "pydantic", "jinja2"}


def test_it_says_its_version(tmp_path):
    assert run(tmp_path, "qkv", "--version").stdout == f"qkv-course {VERSION}\n"


@pytest.mark.parametrize(
    ("name", "version"),
    [("typer", "0.15.0"), ("typer", "0.16.0"), ("typer", "0.17.4"), ("pytest", "10.0")],
)
def test_the_bounds_exclude_what_is_known_to_break_or_is_untried(name, version):
    (bounds,) = [r.specifier for r in map(Requirement, PROJECT["dependencies"]) if r.name == name]
    assert version not in bounds
    assert metadata.version(name) in bounds


def test_a_missing_argument_is_named(tmp_path):
    assert "Missing argument" in run(tmp_path, "qkv", "new", code=2).stderr
