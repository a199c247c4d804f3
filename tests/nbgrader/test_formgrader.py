"""nbgrader's formgrader, in a browser."""

import pytest

from qkv_grader.gradebook.records import class_records
from qkv_grader.publish.stills import chromium_path
from support.formgrader import open_formgrader

ID = "01-softmax"

pytestmark = pytest.mark.skipif(not chromium_path(), reason="needs Chromium")


@pytest.fixture
def formgrader(ungraded):
    """A page that is signed in to a server in the course, and the formgrader's address."""
    with open_formgrader(ungraded) as opened:
        yield opened


def test_the_autograde_button_and_a_manual_score(formgrader, ungraded, graded_class, tmp_path):
    def record(course):
        return next(r for r in class_records(course, ID) if r.student == "wrong")

    page, address = formgrader
    page.goto(f"{address}/manage_submissions/{ID}")
    row = page.locator("tr", has=page.get_by_text("wrong", exact=True))
    row.locator("td.autograde a").click()
    page.get_by_text("Successfully autograded").wait_for()
    page.screenshot(path=tmp_path / "button.png")
    automatic = record(ungraded)
    assert automatic.score == record(graded_class).score < automatic.max_score

    page.goto(f"{address}/gradebook/{ID}/{ID}")
    link = page.locator("td.name a.name-hidden").get_attribute("href")
    page.goto(address.removesuffix("/formgrader") + link)
    page.wait_for_load_state("networkidle")
    (item,) = [item for item in automatic.result.items if item.status != "passed"]
    shown = page.locator("pre", has_text=f"{item.id}: ").last
    assert " ".join(item.message.split()) in " ".join(shown.inner_text().split())
    assert shown.evaluate("box => box.scrollWidth <= box.clientWidth"), "No line is cut off."
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.fill("#test_row_entropy", str(item.max_score))
        page.keyboard.press("Tab")
    page.screenshot(path=tmp_path / "score.png")
    assert record(ungraded).score == automatic.max_score
