"""The `qkv` command. Each command imports its work when it runs, so that `--help` is instant."""

import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from qkv_grader.cli import author, instructor, learner, lms, site
from qkv_grader.errors import UserError
from qkv_grader.start_up import lighten
from qkv_grader.version import VERSION

app = typer.Typer(
    help="Learn and teach why attention projects one input into Q, K and V.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"qkv-course {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


command: Callable[..., None]
for command, summary in learner.COMMANDS.items():
    app.command(help=summary, rich_help_panel="For learners")(command)
for command in (
    instructor.init,
    instructor.grade,
    instructor.upgrade,
    instructor.demo,
    author.handout,
    site.site,
):
    app.command(rich_help_panel="For instructors")(command)
for name, run in lms.COMMANDS.items():
    app.command(name, rich_help_panel="For instructors")(run)
for command in (author.new, author.build, author.diagrams, author.verify):
    app.command(rich_help_panel="For authors")(command)


def _leave_ascii_locale() -> None:
    """There, Python garbles a Japanese file name, and some libraries refuse it."""
    typed = sys.argv[1:]
    own_process = sys.orig_argv[len(sys.orig_argv) - len(typed) :] == typed
    if own_process and sys.getfilesystemencoding() == "ascii" and os.getenv("PYTHONUTF8") != "1":
        arguments = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {"PYTHONUTF8": "1"})


def main() -> None:
    _leave_ascii_locale()
    lighten()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except (UserError, OSError) as error:
        print(f"qkv: {error}", file=sys.stderr)
        sys.exit(2)
