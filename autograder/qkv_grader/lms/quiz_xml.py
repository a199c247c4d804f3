"""Quizzes as Moodle XML."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from qkv_grader.course import Course, Question
from qkv_grader.course.language import speaking
from qkv_grader.course.numeric import Instance
from qkv_grader.lms.quizzes import Asked, Limit, Quiz, exact, how_to_type, marks, read_quizzes
from qkv_grader.markup import to_html

# Moodle refuses any fraction that is not on its list.
SHARES = {1: "100", 2: "50", 3: "33.33333", 4: "25", 5: "20", 6: "16.66667"}


def quiz_xml(course: Course, assignment_ids: list[str]) -> bytes:
    root = Element("quiz")
    with speaking(course):
        for quiz in read_quizzes(course, assignment_ids):
            path = f"$course$/top/{course.config.course_id}/{quiz.assignment.id}"
            _category(root, path)
            # A category holds whatever follows it, so the pools come last.
            for one in sorted(quiz.asked, key=lambda one: one.is_pool):
                if one.is_pool:
                    _category(root, f"{path}/{one.question.id}")
                root.extend(_questions(one))
    indent(root)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode").encode() + b"\n"


def moodle_limits(quiz: Quiz) -> Iterator[Limit]:
    for one in quiz.asked:
        worth = f"set its maximum mark to {marks(one.question.points)}"
        if one.question.several:
            yield one.name, "Moodle gives part of the marks for some of the right options."
        if one.is_pool:
            text = f"Its {len(one.variants)} variants have a category of their own."
            yield one.name, f"{text} Add one random question from that to your quiz, and {worth}."
        if any(len(variant.key) > 1 for variant in one.variants):
            text = (
                "Each number has a box and earns its own share. The diagnoses are listed for "
                f"everyone. Moodle counts a mark for each box, so in your quiz {worth}."
            )
            yield one.name, text


def _questions(one: Asked) -> Iterator[Element]:
    if not one.variants:
        yield _choice(one.question)
    for index, variant in enumerate(one.variants):
        yield (_row if len(variant.key) > 1 else _number)(one, variant, one.label(index))


def _choice(question: Question) -> Element:
    element = _question("multichoice", question.id, _html(question.text), question.points)
    settings = {
        "single": "false" if question.several else "true",
        # Options and explanations may refer to each other by number.
        "shuffleanswers": "false",
        "answernumbering": "123",
    }
    for tag, value in settings.items():
        SubElement(element, tag).text = value
    wrong = "-100" if question.several else "0"
    for number, (option, explanation) in enumerate(
        zip(question.options, question.explanations, strict=True), start=1
    ):
        fraction = SHARES[len(question.key)] if number in question.key else wrong
        html = to_html(option, inline="\n" not in option, maths="tex")
        answer = _text(element, "answer", html, fraction=fraction, format="html")
        _text(answer, "feedback", _html(explanation), format="html")
    return element


def _number(one: Asked, variant: Instance, name: str) -> Element:
    text = _html(f"{one.wording(variant)}\n\n{how_to_type()}")
    element = _question("numerical", name, text, one.question.points)
    right, *diagnoses = one.question.explanations
    _text(element, "generalfeedback", _html(right), format="html")
    # As in qkv, the first that matches counts.
    answers = [(variant.key, "", "100")]
    answers += [(*pair, "0") for pair in zip(variant.wrong, diagnoses, strict=True)]
    for (value, *more), explanation, fraction in answers:
        if not more:
            answer = _text(element, "answer", f"{exact(value):f}", fraction=fraction)
            SubElement(answer, "tolerance").text = f"{exact(variant.tolerance):f}"
            _text(answer, "feedback", _html(explanation), format="html")
    return element


def _row(one: Asked, variant: Instance, name: str) -> Element:
    # Moodle would take `{1:SA:…}` or `{#1}` in the wording for a box.
    text = _html(f"{one.wording(variant)}\n\n{how_to_type()}").replace("{", "&#123;")
    tolerance = exact(variant.tolerance)
    boxes = (f"{{1:NUMERICAL:={exact(value):f}:{tolerance:f}}}" for value in variant.key)
    element = _question("cloze", name, f"{text}\n<p>({', '.join(boxes)})</p>", one.question.points)
    # A box's own feedback would diagnose a whole row by one of its numbers.
    feedback = f"{one.question.explanations[0]}\n\n{one.diagnoses(variant)}"
    _text(element, "generalfeedback", _html(feedback), format="html")
    return element


def _question(kind: str, name: str, html: str, points: float) -> Element:
    element = Element("question", type=kind)
    _text(element, "name", name)
    _text(element, "questiontext", html, format="html")
    for tag, value in {"defaultgrade": marks(points), "penalty": "0", "idnumber": name}.items():
        SubElement(element, tag).text = value
    return element


def _category(root: Element, path: str) -> None:
    _text(SubElement(root, "question", type="category"), "category", path)


def _html(markdown: str) -> str:
    return to_html(markdown, maths="tex")


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element
