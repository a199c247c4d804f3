"""Both pages in Chromium, with no network."""

import pytest

from qkv_grader.publish.stills import chromium_path
from support.browser import open_page
from support.lms import ID, qkv

pytestmark = pytest.mark.skipif(not chromium_path(), reason="Chromium is not installed.")


def check_page(page, scripts=0):
    assert "<img src=x" in page.locator("main").text_content()
    assert page.locator("img, link").count() == 0 and page.title() != "run"
    assert page.locator("script").count() == scripts
    above, below = (part.bounding_box() for part in page.locator("mfrac").last.locator("> *").all())
    assert above["y"] + above["height"] <= below["y"], "A fraction is stacked."
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.refused == []


def test_the_report(course):
    qkv(course, "report")
    with open_page() as page:
        page.goto((course.root / "report.html").as_uri())
        first = page.locator(".topic").first.inner_text()
        assert all(part in first for part in ("50%", "Measuring a token", "squared lengths"))
        bars = [bar.bounding_box()["height"] for bar in page.locator(".histogram i").all()]
        assert bars[2] / bars[6] == pytest.approx(4 / 6, abs=0.01) and bars[0] == 0
        assert "The file is empty." in page.locator(".concerns").inner_text()
        assert page.get_by_text("Check the key").count() == 1
        student = page.locator(".mistakes").get_by_text("weak-3")
        assert not student.is_visible()
        page.locator(".mistakes summary").click()
        assert student.is_visible()
        check_page(page, scripts=1)


def test_a_feedback_page(course):
    qkv(course, "feedback", code=1)
    with open_page(color_scheme="dark") as page:
        page.goto((course.root / "feedback/moodle-7" / ID / f"{ID}.html").as_uri())
        assert page.locator("#total").inner_text() == "1.5 / 10"
        exercise = page.locator("#part-row_norms").inner_text()
        assert "You return squared lengths." in exercise and "(X * X).sum" in exercise
        assert "Good. <img" in page.locator("#part-essay .comment").inner_text()
        check_page(page)
