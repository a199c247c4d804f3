"""One question as an item of QTI 1.2, in the forms that Canvas writes and so reads back."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

from qkv.language import tr
from qkv_grader.course import Question
from qkv_grader.course.numeric import Instance
from qkv_grader.lms.quizzes import Asked, exact, how_to_type, marks
from qkv_grader.markup import to_html

# Canvas tells these apart by the words in them. An option's must have none of those words.
FOR_ALL, FOR_WRONG = "general_fb", "general_incorrect_fb"

_RESPONSE = "response1"
_FULL_WIDTH = str.maketrans("-0123456789", "－０１２３４５６７８９")


@dataclass(frozen=True)
class Heading:
    ident: str
    title: str
    points: float


def choice_item(heading: Heading, question: Question) -> Element:
    kind = "multiple_answers_question" if question.several else "multiple_choice_question"
    item = _Item(heading, kind, _html(question.text))
    cardinality = "Multiple" if question.several else "Single"
    response = SubElement(item.shown, "response_lid", ident=_RESPONSE, rcardinality=cardinality)
    choices = SubElement(response, "render_choice")
    idents = {number: str(1000 + number) for number in range(1, len(question.options) + 1)}
    for number, ident in idents.items():
        # Canvas does not number options, and they may refer to each other by number.
        option = f"({number}) {question.options[number - 1]}"
        html = _html(option, inline="\n" not in option)
        _material(SubElement(choices, "response_label", ident=ident), html)
        item.feedback(f"{ident}_fb", question.explanations[number - 1], _equal(ident))
    if question.several:
        tests = (
            _equal(ident) if number in question.key else _joined("not", _equal(ident))
            for number, ident in idents.items()
        )
        item.full_marks(_joined("and", *tests))
    else:
        item.full_marks(_equal(idents[question.key[0]]))
    return item.element


def number_item(heading: Heading, one: Asked, variant: Instance, place: int) -> Element:
    """Asks for the key's number at `place`."""
    paragraphs = [one.wording(variant), how_to_type()]
    if len(variant.key) > 1:
        text = tr("**Here, give only number {place} of the {count} in your answer.**")
        paragraphs.insert(1, text.format(place=place + 1, count=len(variant.key)))
    item = _Item(heading, "numerical_question", _html("\n\n".join(paragraphs)))
    response = SubElement(item.shown, "response_str", ident=_RESPONSE, rcardinality="Single")
    box = SubElement(response, "render_fib", fibtype="Decimal")
    SubElement(box, "response_label", ident="answer1")
    item.feedback(FOR_ALL, one.question.explanations[0], Element("other"))
    key, tolerance = exact(variant.key[place]), exact(variant.tolerance)
    bounds = _test("vargte", f"{key - tolerance:f}"), _test("varlte", f"{key + tolerance:f}")
    item.full_marks(_joined("or", _equal(f"{key:f}"), _joined("and", *bounds)))
    # Canvas gives full marks for any number that has a condition, whatever score that sets.
    item.feedback(FOR_WRONG, one.diagnoses(variant), Element("other"))
    return item.element


def blanks_item(heading: Heading, one: Asked, variant: Instance) -> Element:
    """For a row of whole numbers. Canvas compares what is typed into a blank as text."""
    blanks = {f"qkv_{place}": int(exact(value)) for place, value in enumerate(variant.key, 1)}
    text = _html(f"{one.wording(variant)}\n\n{how_to_type()}")
    row = ", ".join(f"[{blank}]" for blank in blanks)
    item = _Item(heading, "fill_in_multiple_blanks_question", f"{text}\n<p>({row})</p>")
    item.feedback(FOR_ALL, one.question.explanations[0], Element("other"))
    for place, (blank, value) in enumerate(blanks.items(), 1):
        response = SubElement(item.shown, "response_lid", ident=f"response_{blank}")
        _material(response, blank, "text/plain")
        choices = SubElement(response, "render_choice")
        spellings = [str(value), f"{value}.0", f"{value:,}", str(value).translate(_FULL_WIDTH)]
        for number, spelling in enumerate(dict.fromkeys(spellings), 1000 * place):
            label = SubElement(choices, "response_label", ident=str(number))
            _material(label, spelling, "text/plain")
        # Canvas accepts each label, and New Quizzes needs this condition to name just one.
        item.share(_test("varequal", str(1000 * place), f"response_{blank}"), 100 / len(blanks))
    item.feedback(FOR_WRONG, one.diagnoses(variant), None)
    return item.element


def metadata(parent: Element, **fields: str) -> None:
    listed = SubElement(parent, "qtimetadata")
    for label, entry in fields.items():
        field = SubElement(listed, "qtimetadatafield")
        SubElement(field, "fieldlabel").text = label
        SubElement(field, "fieldentry").text = entry


class _Item:
    """Its conditions are tried in the order in which they are added."""

    def __init__(self, heading: Heading, kind: str, html: str) -> None:
        self.element = Element("item", ident=heading.ident, title=heading.title)
        about = SubElement(self.element, "itemmetadata")
        metadata(about, question_type=kind, points_possible=marks(heading.points))
        self.shown = SubElement(self.element, "presentation")
        _material(self.shown, f"<div>{html}</div>")
        self._rules = SubElement(self.element, "resprocessing")
        score = {"maxvalue": "100", "minvalue": "0", "varname": "SCORE", "vartype": "Decimal"}
        SubElement(SubElement(self._rules, "outcomes"), "decvar", score)

    def full_marks(self, test: Element) -> None:
        SubElement(self._rule(test, "No"), "setvar", action="Set", varname="SCORE").text = "100"

    def share(self, test: Element, percent: float) -> None:
        added = SubElement(self._rule(test, "Yes"), "setvar", action="Add", varname="SCORE")
        added.text = marks(percent)

    def feedback(self, ident: str, markdown: str, test: Element | None) -> None:
        """Without a test, Canvas tells by `ident` when to show it."""
        if not markdown:
            return
        if test is not None:
            rule = self._rule(test, "Yes")
            SubElement(rule, "displayfeedback", feedbacktype="Response", linkrefid=ident)
        feedback = SubElement(self.element, "itemfeedback", ident=ident)
        _material(SubElement(feedback, "flow_mat"), _html(markdown))

    def _rule(self, test: Element, goes_on: str) -> Element:
        rule = SubElement(self._rules, "respcondition", {"continue": goes_on})
        SubElement(rule, "conditionvar").append(test)
        return rule


def _html(markdown: str, inline: bool = False) -> str:
    return to_html(markdown, inline=inline, maths="tex-dollars")


def _material(parent: Element, text: str, kind: str = "text/html") -> None:
    SubElement(SubElement(parent, "material"), "mattext", texttype=kind).text = text


def _test(tag: str, value: str, response: str = _RESPONSE) -> Element:
    test = Element(tag, respident=response)
    test.text = value
    return test


def _equal(value: str) -> Element:
    return _test("varequal", value)


def _joined(tag: str, *tests: Element) -> Element:
    joined = Element(tag)
    joined.extend(tests)
    return joined
