"""`accept` and `full_marks`: marks that course.yaml adds to a result, which is stored as it was."""

from dataclasses import dataclass, field, replace

from qkv.checking.typed_numbers import written
from qkv_grader.course import Assignment, Course
from qkv_grader.course.config import did_you_mean, mistake_in_entry
from qkv_grader.gradebook import notices
from qkv_grader.gradebook.accepted import Answer, in_own_numbers, is_among, is_guess, read_accepted
from qkv_grader.gradebook.notices import Notice
from qkv_grader.results import Result, total


@dataclass(frozen=True)
class Amended:
    result: Result
    # By question, the further answers, numbered as this student's edition has the options.
    accepted: dict[str, list[Answer]] = field(default_factory=dict)
    # For each item whose marks rose, the key of course.yaml that raised them.
    raised: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


class Amendments:
    """One assignment's. `names` are those of its items."""

    def __init__(self, course: Course, assignment: Assignment, names: list[str]) -> None:
        entry = course.config.assignment(assignment.id)
        index = course.assignment_ids.index(assignment.id)
        self._questions = {question.id: question for question in assignment.questions}
        self.given = list(dict.fromkeys(entry.full_marks))
        for name in self.given:
            if name not in names:
                advice = _lacks(assignment, f"`{name}`", name, names)
                raise mistake_in_entry(course.root, index, ("full_marks",), advice)
        self.accepted: dict[str, list[Answer]] = {}
        for name, typed in entry.accept.items():
            try:
                if name not in self._questions:
                    what = f"question `{name}`"
                    raise ValueError(_lacks(assignment, what, name, list(self._questions)))
                self.accepted[name] = read_accepted(self._questions[name], typed)
            except ValueError as error:
                raise mistake_in_entry(course.root, index, ("accept", name), str(error)) from None

    def apply(self, result: Result, paper: Assignment) -> Amended:
        """`paper` is the assignment as the student had it."""
        if not (self.given or self.accepted) or result.status != "graded":
            return Amended(result)
        asked = {one.id: one for one in paper.questions if one.id in self.accepted}
        accepted = {
            name: in_own_numbers(self.accepted[name], self._questions[name], had)
            for name, had in asked.items()
        }
        items, raised, found = [], {}, []
        for item in result.items:
            if item.id in self.given and item.score < item.max_score:
                # The status and the diagnosis stay: the answer is no more right than it was.
                item, raised[item.id] = replace(item, score=item.max_score), "full_marks"
            elif item.id in asked and item.status == "failed":
                now, had = self._questions[item.id], asked[item.id]
                is_right = is_among(item, accepted[item.id], had)
                if is_guess(item, self.accepted[item.id], now, had):
                    answer = written(item.chosen or item.typed or [])
                    found.append(notices.question_reworded(item.id, answer, is_right))
                if is_right:
                    item = replace(item, status="passed", score=item.max_score, message="")
                    raised[item.id] = "accept"
            items.append(item)
        return Amended(replace(result, items=items, score=total(items)), accepted, raised, found)

    def described(self) -> list[str]:
        """With each option's words, since its number means another once options are reordered."""
        lines = [f"Everyone has full marks for {', '.join(self.given)}."] if self.given else []
        for name, answers in self.accepted.items():
            options = self._questions[name].options
            for answer in answers:
                words = " + ".join(options[int(number) - 1] for number in answer) if options else ""
                lines.append(
                    f"{name} also accepts {written(answer)}{f': {words}' if words else '.'}"
                )
        return lines


def _lacks(assignment: Assignment, what: str, name: str, names: list[str]) -> str:
    hint = did_you_mean(name, names)
    return f"{assignment.id} has no {what}. {hint}It has: {', '.join(names) or 'none'}."
