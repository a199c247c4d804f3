"""Operating-system accounts that exist for one test: unused uids, and a Python they can read."""

import itertools
import os
import pwd
import shutil
import stat
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from qkv_grader.places import KIT, PACKAGE, stock_lessons, stock_root

# Large or slow to import, and of no use to the exchange or to a lesson in NumPy.
LEFT_OUT = """torch* nvidia* triton* transformers* playwright* mypy* ruff* sympy* pip*
    distributed* dask* jupyterlab notebook debugpy* rfc3987* test config-3* *.pth"""
# nbgrader asks the password file for names, and these uids are not in it.
NAMES = """\
import pwd

def getpwuid(uid, listed=pwd.getpwuid, names={names!r}):
    if uid in names:
        return pwd.struct_passwd((names[uid], "x", uid, uid, "", "/", "/bin/sh"))
    return listed(uid)

pwd.getpwuid = getpwuid
"""


@dataclass(frozen=True)
class Account:
    uid: int
    home: Path
    python: Path

    def run(self, *arguments, folder=".", code=0, umask=0o022):
        """`arguments` are Python's. Gives what it printed."""
        prefix = self.python.parents[1]
        variables = {"HOME": self.home, "TMPDIR": self.home, "LD_LIBRARY_PATH": prefix / "lib"}
        variables |= {"PATH": prefix / "bin", "PYTHONHOME": prefix, "PYTHONUTF8": 1}
        done = subprocess.run(
            [self.python, *arguments],
            cwd=self.home / folder,
            env={name: str(value) for name, value in variables.items()},
            user=self.uid,
            group=self.uid,
            extra_groups=[],
            umask=umask,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def take(self, folder):
        for path in (folder, *folder.rglob("*")):
            os.chown(path, self.uid, self.uid)

    def can_read(self, path):
        script = "import os, sys; print(os.access(sys.argv[1], os.R_OK))"
        return self.run("-S", "-c", script, str(path)).strip() == "True"


def make_accounts(folder, *names):
    """`folder` must be one that every account can enter."""
    taken = {entry.pw_uid for entry in pwd.getpwall()}
    uids = (uid for uid in itertools.count(61_000) if uid not in taken)
    named = dict(zip(uids, names, strict=False))
    python, accounts = _copy_python(folder / "python", NAMES.format(names=named)), []
    for uid, name in named.items():
        (folder / name).mkdir(0o700)
        os.chown(folder / name, uid, uid)
        accounts.append(Account(uid, folder / name, python))
    return accounts


def _copy_python(prefix, start_up):
    """The interpreter and the checkout may both lie in a home that only root can enter."""
    library = prefix / "lib" / f"python{sysconfig.get_python_version()}"
    packages = library / "site-packages"
    _copy_tree(sysconfig.get_path("stdlib"), library, "*-packages")
    _copy_tree(sysconfig.get_path("purelib"), packages, "qkv", "qkv_grader")
    # Debian's Python looks there instead.
    (library / "dist-packages").symlink_to(packages)
    _copy_tree(Path(sys.prefix, "share/jupyter/nbconvert"), prefix / "share/jupyter/nbconvert")
    for package in (KIT, PACKAGE, stock_lessons()):
        _copy_tree(package, prefix / "project" / "autograder" / package.name)
    _copy_tree(stock_root() / "source", prefix / "project" / "source")
    _copy_file(stock_root() / "course.yaml", prefix / "project" / "course.yaml")
    (packages / "project.pth").write_text(
        f"{prefix / 'project' / 'autograder'}\n{prefix / 'start-up'}\nimport account_names\n",
        encoding="utf-8",
    )
    (prefix / "start-up").mkdir()
    (prefix / "start-up" / "account_names.py").write_text(start_up, encoding="utf-8")
    for shared in Path(sys.base_prefix, "lib").glob("libpython*"):
        _copy_file(shared, prefix / "lib" / shared.name)
    (prefix / "bin").mkdir()
    return Path(_copy_file(sys.executable, prefix / "bin" / "python"))


def _copy_tree(source, target, *ignored):
    for parent, folders, files in os.walk(source):
        if parent == str(source):
            left_out = shutil.ignore_patterns(*LEFT_OUT.split(), *ignored)(parent, folders + files)
            folders[:] = set(folders) - left_out
            files = set(files) - left_out
        copy = target / Path(parent).relative_to(source)
        copy.mkdir(parents=True, exist_ok=True)
        for name in files:
            _copy_file(Path(parent, name), copy / name)


def _copy_file(source, target):
    """A hard link where its mode will do as it is, since a link shares the original's."""
    source = os.path.realpath(source)
    found = os.stat(source)
    if found.st_mode & stat.S_IROTH and found.st_dev == target.parent.stat().st_dev:
        os.link(source, target)
    else:
        shutil.copy2(source, target)
        target.chmod(0o755)
    return target
