"""A record's marks, as the page lists them: one part for each exercise, question and own cell."""

from dataclasses import dataclass, field, replace

from qkv.checking.drawing import ID_NAME, listed
from qkv.checking.typed_numbers import written
from qkv.language import tr
from qkv.results import Item
from qkv_grader.course import Assignment, Question
from qkv_grader.course.numeric import Instance
from qkv_grader.course.source import QUIZ_ID, grade_id
from qkv_grader.feedback.work import ShownCell, Work
from qkv_grader.gradebook.disclosure import message_for_student, why_raised
from qkv_grader.gradebook.records import Mark, Record
from qkv_grader.gradebook.scores import item_scores, number


@dataclass(frozen=True)
class Part:
    """An exercise, a question, or a cell of the instructor's own."""

    id: str
    # `right`, `partly`, `wrong` or `open`.
    look: str
    verdict: str
    marks: str = ""
    message: str = ""
    comment: str = ""
    answer: str = ""
    is_code: bool = True
    question: Question | None = None
    chosen: list[int] = field(default_factory=list)
    cell: ShownCell | None = None
    # How the mark came about, where it is not simply the automatic one.
    notes: list[str] = field(default_factory=list)
    # With the rules and the example that go with the message.
    item: Item | None = None
    # A question's further right answers, which are as secret as its key.
    accepted: str = ""

    @property
    def instance(self) -> Instance | None:
        """A typed-number question as this student had it."""
        numeric = self.question.numeric if self.question else None
        drawn_for = self.item.drawn_for if self.item else None
        return (
            numeric.instance(drawn_for) if numeric and (drawn_for or not numeric.is_drawn) else None
        )

    @property
    def given(self) -> list[str]:
        return listed(instance.given) if (instance := self.instance) else []

    @property
    def reasons(self) -> list[str]:
        """Of a typed number: why it is wrong, if the message withheld that, and the key's."""
        if not (self.question and self.question.numeric):
            return []
        typed = self.item.typed if self.item and not self.question.drawing else None
        which = instance.which(typed) if typed and (instance := self.instance) else None
        return [self.question.explanations[at] for at in ([which, 0] if which else [0])]

    @property
    def shows_typed_answer(self) -> bool:
        """Of a question, whose chosen option says it all unless a message may cite a line."""
        lines = [line for line in self.answer.split("\n") if line.partition("#")[0].strip()]
        is_number = self.item and self.item.typed
        return len(lines) > 1 or bool(lines and (self.message or is_number) and not self.chosen)


class Parts:
    def __init__(self, current: Assignment, paper: Assignment, record: Record, work: Work) -> None:
        self._current, self._paper, self._record, self._work = current, paper, record, work
        self._items = {item.id: item for item in record.result.items} if record.result else {}
        self._questions = {question.id: question for question in paper.questions}
        self.scores = item_scores(current, record)

    def listed(self) -> list[Part]:
        record = self._record
        exercises = [*self._paper.exercises, *self._current.exercises]
        ours = {QUIZ_ID, *(f"test_{exercise.name}" for exercise in exercises)}
        ours |= {ID_NAME} if self._paper.example_id else set()
        present = [*self._items, *self._work.answers, *self.scores, *record.comments]
        present += [*record.left_out, *(record.marks if self._items else ())]
        in_order = [*map(grade_id, self._paper.notebook["cells"]), *present]
        names = dict.fromkeys(name for name in in_order if name in present and name not in ours)
        return list(map(self._part, names))

    def quiz_notes(self) -> list[str]:
        """The gradebook has one mark for the whole quiz, which no question's part can show."""
        mark = self._record.marks.get(QUIZ_ID)
        if mark is None or not mark.is_set or mark.needs_person:
            return []
        notes = []
        if mark.manual_score not in (None, mark.auto_score):
            text = tr("Your instructor set your mark for the whole quiz to {marks}.")
            notes.append(text.format(marks=out_of(mark.manual_score or 0, mark.max_score)))
        if mark.extra_credit:
            text = tr("Extra credit for the quiz: {points}.")
            notes.append(text.format(points=signed(mark.extra_credit)))
        return notes

    def _part(self, name: str) -> Part:
        record, item, cell = self._record, self._items.get(name), self._work.answers.get(name)
        part = Part(name, "open", "", comment=record.comments.get(name, ""), cell=cell)
        part = replace(part, answer=cell.text, is_code=cell.is_code) if cell else part
        if name in record.left_out:
            return Part(name, "open", tr("Does not count"), comment=part.comment)
        message = self._message(name, item)
        part = replace(
            part,
            message=message,
            # What a withheld message would give away, so would the rest.
            item=item if item and message == item.message else None,
            question=self._questions.get(name),
            chosen=(item and item.chosen) or [],
            accepted="; ".join(map(written, record.accepted.get(name, []))),
        )
        mark = record.marks.get(name) or record.marks.get(f"test_{name}")
        most = item.max_score if item else mark.max_score if mark else 0
        if name in record.dropped:
            return replace(part, verdict=tr("Does not count"))
        if name not in self.scores:
            return replace(part, verdict=tr("Not marked yet") if most else "")
        if mark and mark.needs_person:  # It was given to earlier work, or out of other points.
            return replace(part, verdict=tr("Not final yet"))
        earned = self.scores[name] - (mark.extra_credit if mark else 0)
        look = "right" if earned >= most - 1e-6 else "partly" if earned > 1e-6 else "wrong"
        verdict = _verdict(item, mark, look, is_test=cell is None)
        notes = _notes(mark, is_automatic=item is not None or cell is None) if mark else []
        if name in record.given and not (mark and mark.is_by_hand):
            # It does not say `Right` of an answer that is not.
            if not item or item.status != "passed":
                look, verdict = "open", tr("Full marks")
            notes.insert(0, why_raised("full_marks"))
        elif name in record.raised:
            notes.insert(0, why_raised(record.raised[name]))
        marks = out_of(self.scores[name], most)
        return replace(part, look=look, verdict=verdict, marks=marks, notes=notes)

    def _message(self, name: str, item: Item | None) -> str:
        if item:
            # A test may have been added, or given a hidden part, since the student's edition.
            told = message_for_student(self._current, item)
            return message_for_student(self._paper, item) if told == item.message else told
        error = self._work.errors.get(name)
        if error in (None, "NotImplementedError"):
            return ""
        if error == "AssertionError":
            return tr("A test failed.")
        return tr("Your code raised {error}").format(error=error)


def _verdict(item: Item | None, mark: Mark | None, look: str, is_test: bool) -> str:
    if mark and mark.is_by_hand:
        return tr("Marked by your instructor")
    status = "unattempted" if not is_test else "passed" if look == "right" else "failed"
    return {
        "passed": tr("Right"),
        "failed": tr("Partly right") if look == "partly" else tr("Not right"),
        "error": tr("Error"),
        "timeout": tr("Took too long"),
        "unattempted": tr("Not answered"),
    }[item.status if item else status]


def _notes(mark: Mark, is_automatic: bool) -> list[str]:
    notes = []
    is_changed = mark.auto_score is not None and mark.manual_score not in (None, mark.auto_score)
    if is_automatic and is_changed and mark.is_by_hand:
        text = tr("This mark replaces the automatic one of {points}.")
        notes.append(text.format(points=number(mark.auto_score, 2)))
    if mark.extra_credit:
        text = tr("This mark includes extra credit: {points}.")
        notes.append(text.format(points=signed(mark.extra_credit)))
    return notes


def out_of(score: float, most: float) -> str:
    return f"{number(score, 2)} / {number(most, 2)}"


def signed(points: float) -> str:
    return f"{round(points, 2):+g}"
