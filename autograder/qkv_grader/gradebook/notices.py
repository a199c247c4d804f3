"""What a person should know or settle about one student's grade."""

from dataclasses import dataclass

from qkv.language import tr


@dataclass(frozen=True)
class Notice:
    kind: str
    # Either is empty where that reader need not know. The student's is in the course's language.
    for_instructor: str
    for_student: str = ""
    # Whether there is no final score until it is settled.
    blocks: bool = False


def marks_outstanding() -> Notice:
    told = tr("Your instructor has still to mark some of your answers.")
    return Notice("marks-outstanding", "It waits for your marks in the formgrader.", told, True)


def unclear_time(cause: str, counts: bool) -> Notice:
    told = tr("The time at which you handed this in is unclear, so its lateness is not known yet.")
    return Notice("time-unclear", cause, told if counts else "", blocks=counts)


def excused() -> Notice:
    told = tr("You are excused from this assignment. It counts neither for nor against you.")
    return Notice("excused", "Excused in course.yaml, so the work gets no score.", told)


def past_cutoff(submitted: str, cutoff: str) -> Notice:
    told = tr(
        "You handed this in at {submitted}, after the cut-off at {cutoff}, so it earns nothing."
    )
    text = "Handed in after the cut-off, so it earns nothing."
    return Notice("past-cutoff", text, told.format(submitted=submitted, cutoff=cutoff))


def replaced_after_cutoff(folder: str) -> Notice:
    text = (
        f"It came after the cut-off, and replaced {folder}, which may have come in time. "
        "Put that in its place in submitted/, or delete it to give 0."
    )
    told = tr("This version came after the cut-off. Your instructor will look at your earlier one.")
    return Notice("replaced-after-cutoff", text, told, blocks=True)


def resubmitted_after_cutoff() -> Notice:
    text = "Other work was graded before this. If that came in time, put it back in submitted/."
    return Notice("resubmitted-after-cutoff", text)


def question_reworded(question: str, answer: str, is_accepted: bool) -> Notice:
    outcome = "is" if is_accepted else "is not"
    return Notice(
        "question-reworded",
        f"Their edition words `{question}` otherwise. Their answer there, {answer}, {outcome} "
        "taken for an accepted one. If that is wrong, mark the quiz by hand.",
    )


def mark_overruled(cell: str) -> Notice:
    return Notice("mark-overruled", f"`full_marks` goes before your lower score for {cell}.")


def quiz_mark_stands() -> Notice:
    text = "Your score for the whole quiz stands, so `accept` and `full_marks` add nothing to it."
    return Notice("quiz-mark-stands", text)


def left_out(names: list[str], file: str) -> Notice:
    listed = ", ".join(f"`{name}`" for name in names)
    told = tr("Your notebook is from before {names} was added, so that does not count for you.")
    undo = f" If students never got it, run `qkv build` and delete {file}." if file else ""
    text = f"Done on an edition without {listed}: left out of the score and the maximum.{undo}"
    return Notice("left-out", text, told.format(names=listed))


def mark_for_earlier_work(cell: str) -> Notice:
    return Notice("mark-outdated", f"Your score for {cell} was given to an earlier version.")


def mark_for_other_points(cell: str, then: float, now: float) -> Notice:
    return Notice(
        "points-changed",
        f"Your score for {cell} was given out of {then:g} points, and it now has {now:g}. "
        "After `qkv grade`, change it or press Resolve in the formgrader.",
    )


def mark_above_points(cell: str, points: float) -> Notice:
    return Notice("mark-too-high", f"Your score for {cell} is above its {points:g} points.")


def notebook_ungraded(name: str) -> Notice:
    return Notice("notebook-ungraded", f"{name}.ipynb is not graded: see `nbgrader autograde`.")


def machine_fault() -> Notice:
    text = (
        "The machine stopped it twice. Run `qkv grade` again, or give a score by hand wherever "
        "it lost marks."
    )
    told = tr("Grading was cut short through no fault of yours, and will be done again.")
    return Notice("machine-fault", text, told, blocks=True)
