"""What a page loads besides its lesson: Python, the editor and the fonts for mathematics."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from qkv.widgets.base import style
from qkv_grader.course.digests import file_digest
from qkv_grader.errors import UserError
from qkv_grader.publish.kit import repeatable_zip
from qkv_grader.terminal import tell
from qkv_grader.writing import write_files

WEB = Path(__file__).with_name("web")
IN_PAGE = Path(__file__).with_name("in_page")
PINS = ("package.json", "package-lock.json", "requirements.txt")
FOR_PYODIDE = ("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14")
PYODIDE_FILES = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")


class Libraries:
    """The pinned packages, fetched once by npm and pip into the user's cache."""

    def __init__(self) -> None:
        pins = file_digest(b"".join((WEB / name).read_bytes() for name in PINS))
        self._home = user_cache_path("qkv-course", ensure_exists=True) / f"site-{pins}"
        self._modules = self._home / "node_modules"
        with FileLock(self._home.with_suffix(".lock")):
            if not (self._home / "complete").exists():
                self._fetch()

    def write_assets(self, site: Path) -> str:
        """Returns their folder's name. It changes with them, so that no browser mixes two sets."""
        folder = site / "assets"
        python = {name: (self._modules / "pyodide" / name).read_bytes() for name in PYODIDE_FILES}
        python["numpy.zip"] = next(self._home.glob("numpy-*.whl")).read_bytes()
        python["runner.zip"] = repeatable_zip(
            {
                path.relative_to(IN_PAGE).as_posix(): path.read_bytes()
                for path in sorted(IN_PAGE.rglob("*.py"))
            }
        )
        self._node("bundle.js", {"folder": str(folder), "bytes": sum(map(len, python.values()))})
        texts = {"widgets.css": style(), "licences.txt": self._licences()}
        write_files(folder, python | {name: text.encode() for name, text in texts.items()})
        digest = file_digest(b"".join(path.read_bytes() for path in sorted(folder.iterdir())))
        return folder.rename(site / f"assets-{digest}").name

    def typeset(self, document: Any) -> Any:
        """The same JSON, with the TeX in each piece of HTML set by KaTeX."""
        return json.loads(self._node("typeset.js", document))

    def _fetch(self) -> None:
        tell("Fetching Pyodide, NumPy, KaTeX and the editor, with npm and pip. This happens once.")
        self._home.mkdir(exist_ok=True)
        for name in PINS:
            shutil.copyfile(WEB / name, self._home / name)
        self._run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
        download = ("-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:")
        self._run(sys.executable, *download, *FOR_PYODIDE, "-r", "requirements.txt")
        (self._home / "complete").touch()

    def _node(self, script: str, given: Any) -> str:
        return self._run("node", str(WEB / "building" / script), given=json.dumps(given))

    def _run(self, program: str, *arguments: str, given: str = "") -> str:
        if not (found := shutil.which(program)):
            raise UserError(f"`qkv site` needs Node.js 18 or newer, and found no `{program}`.")
        done = subprocess.run(
            [found, *arguments], input=given, cwd=self._home, capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            command = " ".join([Path(program).name, *arguments[:3]])
            raise UserError(f"`{command}` failed, in {self._home}:\n{done.stderr.strip()[-1500:]}")
        return done.stdout

    def _licences(self) -> str:
        notices = [
            "This site carries Python (PSF licence) and NumPy (BSD-3-Clause, in numpy.zip), and "
            "was made with these packages. npm has the source of each."
        ]
        locked = json.loads((WEB / "package-lock.json").read_bytes())["packages"]
        for path, package in locked.items():
            if path and not package.get("optional"):
                name = path.removeprefix("node_modules/")
                notices.append(f"== {name} {package['version']} ({package['license']}) ==")
                texts = sorted((self._home / path).glob("LICENSE*"))
                notices += [text.read_text(encoding="utf-8").strip() for text in texts]
        return "\n\n".join(notices) + "\n"
