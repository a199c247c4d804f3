"""Sphinx and its Furo theme put the pages together, with navigation and search."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qkv.language import tr
from qkv_grader.errors import UserError
from qkv_grader.publish.translations import po_file
from qkv_grader.site.libraries import Libraries
from qkv_grader.site.page import Page
from qkv_grader.site.wording import in_theme
from qkv_grader.writing import write_files

# No file of an instructor's ends so, and none is taken for a page.
SUFFIX = ".qkv-page"
SETTINGS = {
    "extensions": ["myst_parser", "qkv_grader.site.extension"],
    "source_suffix": {SUFFIX: "markdown"},
    "myst_enable_extensions": ["dollarmath", "strikethrough"],
    "myst_dmath_double_inline": True,
    "myst_dmath_allow_labels": False,
    "myst_heading_anchors": 3,
    # In a notebook these are ordinary text.
    "myst_disable_syntax": ["myst_line_comment", "myst_block_break", "myst_target", "myst_role"],
    "smartquotes": False,
    "highlight_language": "none",
    "locale_dirs": ["locale"],
    "templates_path": [str(Path(__file__).with_name("theme"))],
    "html_theme": "furo",
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
    # The shortcut would take each `/` that is typed into an editor.
    "html_theme_options": {"top_of_page_buttons": [], "enable_search_shortcuts": False},
    "html_sidebars": {
        "**": [
            f"sidebar/{name}.html"
            for name in ("brand", "languages", "search", "scroll-start", "navigation", "scroll-end")
        ]
    },
}
DIAGRAM = re.compile(r'(?<=<p>)<img [^>]*src="([^"]*_images/[^"]+)"[^>]*>(?=</p>)')


def generate(
    pages: Mapping[str, Page],
    language: str,
    context: dict[str, Any],
    libraries: Libraries,
    target: Path,
) -> None:
    """`pages` are by folder, the front page first. `context` is for the theme's templates."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        _write_source(pages, language, context, source)
        folders = ["-d", str(Path(scratch, "doctrees")), str(source), str(target)]
        command = [sys.executable, "-m", "sphinx", "-q", "-b", "html", *folders]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise UserError(f"Sphinx could not build the site:\n{done.stderr.strip()[-1500:]}")
    for folder, page in pages.items():
        path = target / folder / "index.html"
        html = DIAGRAM.sub(r'<a class="qkv-plot" href="\1">\g<0></a>', path.read_text("utf-8"))
        if not all(place in html for place in page.pieces):
            raise UserError(f"A text cell of {folder} opens a code block and does not close it.")
        html = re.sub(r"<!--qkv-piece-\d+-->", lambda at, page=page: page.pieces[at[0]], html)  # type: ignore[misc]
        write_files(path.parent, page.served | {path.name: libraries.typeset(html).encode()})


def _write_source(
    pages: Mapping[str, Page], language: str, context: dict[str, Any], source: Path
) -> None:
    front, *lessons = pages
    contents = "\n".join(["```{toctree}", ":hidden:", *(f"{one}/index" for one in lessons), "```"])
    for folder, page in pages.items():
        text = page.markdown + contents * (folder == front)
        write_files(source / folder, page.linked | {f"index{SUFFIX}": text.encode()})
    title = tr("Why Q, K and V?")
    own = {"language": language, "project": title, "html_title": title, "html_context": context}
    settings = "".join(f"{name} = {value!r}\n" for name, value in (SETTINGS | own).items())
    words = po_file(in_theme(), in_theme())
    write_files(
        source, {"conf.py": settings.encode(), f"locale/{language}/LC_MESSAGES/sphinx.po": words}
    )
