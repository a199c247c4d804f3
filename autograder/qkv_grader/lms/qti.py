"""Quizzes as the zip of QTI 1.2 that Canvas imports."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, tostring

from qkv_grader.course import Course
from qkv_grader.course.digests import file_digest
from qkv_grader.course.language import speaking
from qkv_grader.lms.qti_items import Heading, blanks_item, choice_item, metadata, number_item
from qkv_grader.lms.quizzes import Asked, Limit, Quiz, exact, marks
from qkv_grader.markup import maths_to_text

_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_CANVAS = "http://canvas.instructure.com/xsd/cccv1p0"
_SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
# To which Canvas's page rounds a number as it is typed.
_DECIMALS = 4


def qti_files(course: Course, quizzes: list[Quiz]) -> dict[str, bytes]:
    manifest = Element("manifest", identifier=_ident(course.config.course_id), xmlns=_PACKAGE)
    about = SubElement(manifest, "metadata")
    _fields(about, schema="IMS Content", schemaversion="1.1.3")
    SubElement(manifest, "organizations")
    resources, documents = SubElement(manifest, "resources"), {"imsmanifest.xml": manifest}
    for quiz in (quiz for quiz in quizzes if quiz.asked):
        ident = _ident(course.config.course_id, quiz.assignment.id)
        questions, settings = f"{ident}/{ident}.xml", f"{ident}/assessment_meta.xml"
        with speaking(course):
            documents[questions] = _assessment(ident, quiz)
        is_open = course.config.assignment(quiz.assignment.id).release_explanations
        documents[settings] = _settings(ident, quiz, is_open)
        resource = SubElement(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
        SubElement(resource, "file", href=questions)
        SubElement(resource, "dependency", identifierref=f"{ident}_meta")
        other = {"identifier": f"{ident}_meta", "type": _SETTINGS, "href": settings}
        SubElement(SubElement(resources, "resource", other), "file", href=settings)
    # Not indented: New Quizzes takes the points from the very next node after their label.
    declaration = '<?xml version="1.0" encoding="UTF-8"?>\n'
    return {
        name: (declaration + tostring(root, "unicode")).encode() for name, root in documents.items()
    }


def canvas_limits(quiz: Quiz) -> Iterator[Limit]:
    for one in quiz.asked:
        if one.question.several:
            yield one.name, "Canvas gives part of the marks for a partly right choice of options."
        if not one.variants:
            continue
        if one.is_pool:
            yield one.name, f"Each student gets one of {len(one.variants)} variants."
        if any(variant.wrong for variant in one.variants):
            text = "Canvas cannot diagnose a number, so any wrong answer gets all the diagnoses."
            yield one.name, text
        if _has_blanks(one):
            yield one.name, "Each number has a box, and earns its own share."
        elif _is_row(one):
            text = (
                "Canvas has no row with a tolerance, so each number is a question with its share."
            )
            yield one.name, text + " Each draws its own variant." * one.is_pool
        if _needs_more_decimals(one):
            text = f"Canvas rounds what is typed to {_DECIMALS} decimals, which misses the key."
            yield one.name, f"{text} Widen the tolerance, or remove the question there."


def _assessment(ident: str, quiz: Quiz) -> Element:
    root = Element("questestinterop", xmlns=_QTI)
    assessment = SubElement(root, "assessment", ident=ident, title=_title(quiz))
    metadata(assessment, cc_maxattempts="1")
    section = SubElement(assessment, "section", ident="root_section")
    for one in quiz.asked:
        section.extend(_entries(_ident(ident, one.question.id), one))
    return root


def _entries(ident: str, one: Asked) -> Iterator[Element]:
    """Items, and groups of items of which a student gets one."""
    question = one.question
    if not one.variants:
        yield choice_item(Heading(ident, question.id, question.points), question)
        return
    has_blanks = _has_blanks(one)
    parts = 1 if has_blanks else max(len(variant.key) for variant in one.variants)
    for place in range(parts):
        part, points = f" ({place + 1}/{parts})" * (parts > 1), question.points / parts
        items = []
        for index, variant in enumerate(one.variants):
            heading = Heading(f"{ident}_{place}_{index}", one.label(index) + part, points)
            if has_blanks:
                items.append(blanks_item(heading, one, variant))
            elif place < len(variant.key):
                items.append(number_item(heading, one, variant, place))
        group = Heading(f"{ident}_{place}", question.id + part, points)
        yield _one_of(group, items) if one.is_pool else items[0]


def _one_of(heading: Heading, items: list[Element]) -> Element:
    group = Element("section", ident=heading.ident, title=heading.title)
    selection = SubElement(SubElement(group, "selection_ordering"), "selection")
    _fields(selection, selection_number="1")
    _fields(SubElement(selection, "selection_extension"), points_per_item=marks(heading.points))
    group.extend(items)
    return group


def _settings(ident: str, quiz: Quiz, is_open: bool) -> Element:
    root = Element("quiz", identifier=ident, xmlns=_CANVAS)
    _fields(
        root,
        title=_title(quiz),
        shuffle_answers="false",
        # Students who may see their results are also shown the explanations.
        hide_results="" if is_open else "always",
        quiz_type="assignment",
        points_possible=marks(sum(one.question.points for one in quiz.asked)),
        show_correct_answers=str(is_open).lower(),
        allowed_attempts="1",
        available="false",
    )
    return root


def _is_row(one: Asked) -> bool:
    return any(len(variant.key) > 1 for variant in one.variants)


def _has_blanks(one: Asked) -> bool:
    """Blanks are compared as text, so only where no other number could be right."""
    is_whole = all(exact(value) % 1 == 0 for variant in one.variants for value in variant.key)
    return _is_row(one) and is_whole and not one.variants[0].tolerance


def _needs_more_decimals(one: Asked) -> bool:
    return any(
        abs(exact(round(value, _DECIMALS)) - exact(value)) > exact(variant.tolerance)
        for variant in one.variants
        for value in variant.key
    )


def _title(quiz: Quiz) -> str:
    return maths_to_text(quiz.assignment.title)


def _ident(*names: str) -> str:
    """Plain ASCII whatever the names are, and the same at each export."""
    return "qkv" + file_digest("/".join(names).encode())


def _fields(parent: Element, **fields: str) -> None:
    for tag, text in fields.items():
        SubElement(parent, tag).text = text
