"""The front page: what the course is, and where to begin."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from qkv.language import tr
from qkv_grader.feedback.rendering import templates_of
from qkv_grader.markup import to_html
from qkv_grader.site.lesson import SiteLesson
from qkv_grader.site.page import Page
from qkv_grader.site.wording import in_templates


def front_page(lessons: Sequence[SiteLesson], assets: str) -> Page:
    """Use it while speaking the lessons' language."""
    given = {"words": in_templates(), "titled": _titled}
    macros: Any = templates_of(__package__).get_template("front.html").make_module(given)
    page = Page()
    page.add_prose("# " + tr("Why Q, K and V?"))
    page.add_prose(
        tr(
            "Self-attention makes its queries, keys and values from one input. So why does it need "
            "three projections? In this course you find out by writing each step yourself. You "
            "need Python and matrix products."
        )
    )
    page.add_prose(
        r"$$\operatorname{softmax}\!\left(\frac{(XW_q)(XW_k)^\top}{\sqrt{d_k}}\right) XW_v$$"
    )
    page.add_prose(
        tr(
            "A check follows each exercise. When your answer is wrong, it tries to name the "
            "mistake and its line, as a teaching assistant would."
        )
    )
    page.add_html(macros.start(lessons[0]))
    page.add_prose("## " + tr("The lessons"))
    page.add_prose(
        tr(
            "NumPy lessons run in the page, with nothing to install and no account, and your "
            "work stays in your browser. The others are here to read. Each has a notebook to "
            "download, for Colab or Jupyter."
        )
    )
    page.add_html(macros.contents(lessons))
    for paragraph in _for_anyone() if lessons[0].is_open else _for_a_class():
        page.add_prose(paragraph)
    page.add_html(macros.licences(assets))
    return page


def _titled(lesson: SiteLesson) -> Markup:
    return Markup(to_html(lesson.source.title, inline=True, maths="tex"))


def _for_anyone() -> list[str]:
    return [
        "## " + tr("Going further"),
        tr(
            "These pages check your code on public examples. The full rules come with the "
            "qkv-course repository, whose README says how to install it. Then `qkv check` runs "
            "them on a notebook that you download here, and `qkv start` "
            "opens the whole course in JupyterLab."
        ),
        tr(
            "**Instructors** get grading in nbgrader, a feedback page for each student, and a "
            "site like this one without its solutions. Begin with `qkv demo`."
        ),
    ]


def _for_a_class() -> list[str]:
    return [
        "## " + tr("Handing in"),
        tr(
            "This site sends nothing to your instructor. Download your notebook from the lesson's "
            "page, and hand that file in. The checks here use public examples, and grading also "
            "uses hidden inputs."
        ),
    ]
