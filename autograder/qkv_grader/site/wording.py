"""The words around a lesson, in the language that is being spoken."""

from typing import Any

from qkv.language import tr

LANGUAGE_NAMES = {"en": "English", "ja": "日本語"}


def in_templates() -> dict[str, Any]:
    return {
        "runs_here": [
            tr(
                "This lesson runs in the page. Type in an editor and press Shift+Enter: that runs "
                "the set-up, your answers above it, and its check on the public examples. Your "
                "work is kept in this browser only."
            ),
            tr(
                "The text is the notebook's: here you need not run any other cell, or save. To "
                "see what your function prints, call it below its definition."
            ),
        ],
        "for_reading": [
            tr(
                "This page is for reading, since its exercises need a library that does not run "
                "here, such as PyTorch. To do them, download the notebook and open it in Colab or "
                "Jupyter. It needs no other file."
            )
        ],
        "plots": tr(
            "Plots and printed results were made in advance, with the reference solutions. In the "
            "notebook, your own code makes them."
        ),
        "no_script": tr("Turn on JavaScript to type and run code here."),
        "hand_in": tr(
            "On this page, download your notebook instead. It holds the answers that you typed "
            "here, and it is the file to hand in. This site sends nothing to anyone."
        ),
        "download": tr("Download the notebook"),
        "download_mine": tr("Download my notebook"),
        "show_code": tr("This cell's code"),
        "by_reference": tr("Made with the reference solutions."),
        "run": tr("Run"),
        "run_and_check": tr("Run and check"),
        "run_check": tr("Run the check"),
        "show_numbers": tr("Show my numbers"),
        "passed": tr("Passed the public examples"),
        "shortcuts": tr("Shift+Enter runs. Esc, then Tab, leaves the editor."),
        "scratch": tr("A cell of your own, for working things out"),
        "solution": tr("Worked solution:"),
        "no_player": tr(
            "The practice player is for self-study only. Type your answers in the cells below."
        ),
        "start": tr("Start the first lesson"),
        "licences": tr("Licences of the libraries on this site"),
        "here": tr("Runs in the page"),
        "in_notebook": tr("Read here, and do it in the notebook"),
    }


def in_scripts() -> dict[str, str]:
    return {
        "editor": tr("Your answer: {name}"),
        "scratch": tr("A cell of your own, for working things out"),
        "tally": tr("Exercises passed: {passed} of {count}"),
        "loading": tr("Loading Python: {done} of {whole} MB"),
        "starting": tr("Starting Python…"),
        "running": tr("Running…"),
        "waiting": tr("Waiting for another cell, which is still running."),
        "stop": tr("Stop"),
        "cancelled": tr("Stopped before your code had started."),
        "stopped": tr(
            "Stopped while `{name}` was running. If it had been running for long, look there for "
            "a loop that never ends. Your work is kept."
        ),
        "cannotLoad": tr(
            "Python could not be loaded, so nothing was checked. Your work is kept. Check your "
            "connection and run the cell again, or reload the page, or download the notebook."
        ),
        "crashed": tr(
            "Python crashed, as it can on endless recursion or a huge array. Your work is kept, "
            "and the next run starts it afresh."
        ),
        "cause": tr("Cause: {cause}"),
        "earlier": tr("The cell `{name}` above stopped with an error, so it may be incomplete:"),
        "noMagics": tr("Lines that start with `%` or `!` work only in Jupyter. Remove that line."),
        "oddSpace": tr(
            "That line has a full-width or invisible space, as pasted code often does. Type the "
            "spaces again as ordinary ones."
        ),
        "unanswered": tr("The notebook that you downloaded has no answer in: {names}."),
        "noId": tr("With no id in `student_id`, the questions with your own numbers earn nothing."),
        "cut": tr("The rest of the output is left out."),
        "ran": tr("It ran without an error."),
        "stale": tr("You have edited the cell since this result. Run it again."),
        "notKept": tr(
            "This browser is not keeping your work. Download your notebook before you leave."
        ),
        "changed": tr(
            "This question has changed since you typed `{answer}`. Read it and answer again."
        ),
        "cannotFetch": tr("This could not be loaded. Check your connection, and reload the page."),
        "needsKernel": tr("For a sentence of your own, download the notebook and run it."),
    }


def in_theme() -> dict[str, str]:
    """What the theme says in English alone."""
    return {
        "Skip to content": tr("Skip to content"),
        "Back to top": tr("Back to top"),
        "On this page": tr("On this page"),
        "Home": tr("Home"),
        "Next": tr("Next"),
        "Previous": tr("Previous"),
    }
