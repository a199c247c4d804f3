"""Dates typed into the formgrader, and the grade on its grading page, in a browser."""

import pytest
from playwright.sync_api import expect

from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.publish.stills import chromium_path
from support.courses import edit_config, open_gradebook
from support.formgrader import open_formgrader
from support.homework import HW, add_cells, essay, records, set_points, set_policy

pytestmark = pytest.mark.skipif(not chromium_path(), reason="needs Chromium")


def test_a_typed_due_date_counts_and_the_page_shows_the_final_score(marked, tmp_path):
    course = edit_config(marked, lambda config: config.update(timezone="Asia/Tokyo"))
    course = set_policy(course, late={"penalty_per_day": "10%"})
    with open_gradebook(course) as gradebook:
        key = gradebook.find_submission_notebook(HW, HW, "student-002").id

    def generate():
        page.goto(f"{address}/manage_assignments")
        page.locator("td.assign a").click()
        page.get_by_text("Successfully created").wait_for()
        return page.locator(".modal.in").inner_text()

    def grading_page(name):
        page.goto(f"{address}/submissions/{key}/")
        expect(page.locator("#essay")).not_to_have_value("", timeout=60_000)
        page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
        return page.locator("#qkv-grade")

    with open_formgrader(course) as (page, address):
        page.locator("td.edit a").click()
        page.fill("input.modal-duedate", "2027-01-31T17:00")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("button.save").click()
        assert "course.yaml" not in generate()
        assert records(course)["student-002"].score == 6.2

        banner = grading_page("late")
        expect(banner).to_contain_text("Final score: 6.2 / 9")
        expect(banner).to_contain_text("2 days late: handed in at 2027-02-01 21:00 JST")
        page.fill("#essay", "1")
        page.keyboard.press("Tab")
        expect(banner).to_contain_text("Final score: 4.2 / 9", timeout=60_000)

        course = set_points(add_cells(course, [essay("more")]), "essay", 6)
        course = set_policy(course, due="2027-02-01")
        expect(grading_page("edited")).to_contain_text("Run qkv grade before you mark")
        assert "in course.yaml, which counts, but 2027-01-31 17:00 JST" in generate()
        assert grade_class(course).graded == 0
        banner = grading_page("points")
        for text in ("Score so far: 6 / 12", "out of 3 points", "without more", "which counts"):
            expect(banner).to_contain_text(text)
        box = page.locator(".panel-heading", has=page.locator("#essay"))
        expect(box).to_contain_text("/ 6.0")
        box.get_by_text("Resolve").click()
        expect(banner).to_contain_text("Final score: 6 / 12", timeout=60_000)
