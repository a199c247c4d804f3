"""The stock course's site in Chromium, and a class's site."""

import html
import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from qkv_grader.course import stock_course
from qkv_grader.learner.solution import worked
from support import leaks
from support.courses import edit_source, files_in, make_course, run, submit
from support.learner import NO_SHIFT, results_of
from support.notebooks import new_cell, source_cell
from support.site import result_of, run_answer, type_answer, visiting
from support.tiny import own_cells, region

LESSON = stock_course().assignment("01-softmax")
PAGE = "lessons/01-softmax/index.html"
RIGHT = worked(LESSON.exercise("softmax").solution)[1]
ENDLESS = """def softmax(x, axis=-1):
    while True:
        pass"""
THEME_MARK = "data-jp-theme-light"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    host = tmp_path_factory.mktemp("host")
    said = run(host, "qkv", "site", "a sub-path", "--only", "01")
    assert "raised" not in said.stderr and "with its solutions" in said.stdout
    return host / "a sub-path"


def downloaded(page, folder):
    with page.expect_download() as download:
        page.locator(".qkv-download").first.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def statuses(result):
    return {item["id"]: item["status"] for item in result["items"]}


def checked(path):
    (result,) = results_of(run(path.parent, "qkv", "check", path.name, "--json", code=1))
    return result


def test_from_a_wrong_softmax_to_a_notebook_that_qkv_check_accepts(site, tmp_path):
    with visiting(site) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.get_by_role("link", name="Start the first lesson").click()
        cell = type_answer(page, "softmax", NO_SHIFT)
        assert not [address for address in asked if re.search("worker|pyodide|zip$", address)]

        page.keyboard.press("Shift+Enter")
        said = result_of(cell)
        assert "not always shifted by its maximum" in said
        assert "Line 2 of your cell: powers = np.exp(x)" in said
        assert "These are the public examples" in said

        type_answer(page, "softmax", f"print('begun')\n{ENDLESS}")
        expect(cell).to_contain_text("You have edited the cell since this result")
        page.keyboard.press("Shift+Enter")
        expect(cell.locator(".qkv-printed")).to_contain_text("begun")
        later = type_answer(page, "masked_softmax", "def masked_softmax(x, mask):\n  softmax(x)")
        page.keyboard.press("Shift+Enter")
        expect(later).to_contain_text("Waiting for another cell")
        type_answer(page, "softmax", NO_SHIFT)
        cell.get_by_role("button", name="Stop").click()
        assert "Stopped while softmax was running" in result_of(cell)
        assert "This calls your softmax, which does not pass" in result_of(later)

        assert "only in Jupyter" in run_answer(page, "softmax", f"%time\n{RIGHT}")
        assert "full-width" in run_answer(page, "softmax", "def softmax(x):\n\u3000return x")
        said = run_answer(page, "softmax", f"{RIGHT}\nprint(softmax(nothing))")
        assert "NameError" in said and "softmax: passed" in said
        assert "softmax: passed" in run_answer(page, "softmax", RIGHT)
        said = run_answer(page, "scaled_scores", "def scaled_scores(Q, K)\n    return Q")
        assert "SyntaxError" in said and "page_runner" not in said
        said = run_answer(page, "causal_mask", "while print('<b>x</b>') or x: pass")
        assert "scaled_scores above stopped with an error" in said and "<b>x</b>" in said
        type_answer(page, "scaled_scores", "def scaled_scores(Q, K):\n    return Q @ K.mT")
        type_answer(page, "causal_mask", " ")

        choice, drawn = LESSON.questions[0], LESSON.questions[-1]
        instance = drawn.numeric.instance("student-001")
        type_answer(page, choice.id, f"{choice.id} = {choice.key[0]}")
        run_answer(page, "student_id", 'student_id = "student-001"')
        expect(page.locator("article")).to_contain_text(f"values = {instance.given['values']}")
        type_answer(page, drawn.id, f"{drawn.id} = {instance.key_text}")
        page.get_by_role("button", name="Run the check").click()
        expect(page.locator("article")).to_contain_text(f"{choice.id}: answered {choice.key[0]}")

        page.reload()
        expect(cell.locator(".qkv-editor")).to_contain_text(RIGHT.splitlines()[-1].strip())
        expect(cell.locator(".qkv-passed")).to_be_visible()
        expect(page.locator(".qkv-tally").first).to_have_text("Exercises passed: 1 of 5")
        path = downloaded(page, tmp_path)
        told = page.locator(".qkv-downloaded").first
        expect(told).to_contain_text("has no answer in: causal_mask, row_entropy, q_")
        assert not re.search(f"{choice.id}|student_id", told.inner_text())
        page.locator(".sidebar-brand").click()
        expect(page.locator(".qkv-lessons")).to_contain_text("✓ 1/5")

    result = checked(path)
    assert path.name == "01-softmax.ipynb" and not result["repairs"]
    passed = {name for name, status in statuses(result).items() if status == "passed"}
    assert passed == {"softmax", choice.id, drawn.id}
    assert statuses(result)["scaled_scores"] == "failed"


def test_japanese_on_a_phone_shares_the_work_and_diagnoses_in_japanese(site, tmp_path):
    with visiting(site, PAGE, color_scheme="dark", **PHONE) as page:
        type_answer(page, "softmax", NO_SHIFT)
        page.locator(".nav-overlay-icon").click()
        page.get_by_role("link", name="日本語").click()
        cell = page.locator(".qkv-cell#softmax")
        cell.get_by_role("button", name="実行してチェック").click()
        said = result_of(cell)
        assert "公開例" in said and "powers = np.exp(x)" in said and "maximum" not in said
        page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("body").get_attribute(THEME_MARK) == "false"
        path = downloaded(page, tmp_path)
        page.locator(".header-center .brand").click()
        expect(page.locator("body:has(.qkv-lessons)")).to_have_attribute(THEME_MARK, "false")
    result = checked(path)
    assert not result["repairs"] and result["items"][0]["mistake"] == "no-max-shift"


@pytest.mark.parametrize(
    ("folder", "present", "absent"), [("", "entropy", "giraffe"), ("ja/", "因果マスク", "麒麟")]
)
def test_search_finds_a_lesson(site, folder, present, absent):
    with visiting(site, f"{folder}index.html") as page:
        for query, count in ((present, 1), (absent, 0)):
            page.locator(".sidebar-search").fill(query)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            page.locator("#search-results :is(li a, .search-summary:not(:empty))").first.wait_for()
            assert bool(page.locator("#search-results li a").count()) == count


def test_the_formulas_pictures_and_widgets_are_there(site):
    with visiting(site, PAGE) as page:
        assert page.locator(".katex").count() > 50 and not page.locator(".katex-error").count()
        assert not re.search(r"\$|\\[(\[]", page.locator("article").inner_text())
        pictures = page.locator("article img")
        assert pictures.count() >= 9
        for picture in pictures.all():
            picture.scroll_into_view_if_needed()
            picture.evaluate("(one) => one.decode()")
            assert len(picture.get_attribute("alt")) > 15

        explorer = page.locator(".qkv-explorer")
        before = explorer.inner_text()
        explorer.get_by_label("Causal mask").check()
        assert explorer.inner_text() != before

        page.locator(".qkv-quiz").focus()
        page.keyboard.press(str(LESSON.questions[0].key[0]))
        page.keyboard.press("Enter")
        expect(page.locator(".qkv-verdict")).to_contain_text("Right.")


def test_tab_passes_through_an_editor_and_indents_only_once_it_is_typed_in(site):
    with visiting(site, PAGE) as page:
        cell = type_answer(page, "softmax", "x")
        editor, button = cell.locator(".cm-content"), cell.get_by_role("button")
        page.keyboard.press("Tab")
        assert editor.text_content() == "    x"
        for key in ("Escape", "Tab"):
            page.keyboard.press(key)
        expect(button).to_be_focused()
        for key in ("Shift+Tab", "Tab"):
            page.keyboard.press(key)
        expect(button).to_be_focused()
        for key in ("Shift+Tab", "/", "Tab"):
            page.keyboard.press(key)
        assert editor.text_content() == "        x/"


@pytest.mark.parametrize("missing", ["worker.js", "pyodide.asm.wasm", "numpy.zip"])
def test_python_that_cannot_load_says_so(site, missing):
    with visiting(site, PAGE) as page:
        page.context.route(f"**/{missing}", lambda route: route.fulfill(status=404))
        said = run_answer(page, "softmax", RIGHT)
        assert "Python could not be loaded, so nothing was checked" in said and missing in said
        expect(page.locator(".qkv-passed").first).to_be_hidden()


def test_a_kept_answer_to_a_question_that_has_changed_is_not_handed_in(site, tmp_path):
    name = LESSON.questions[0].id
    with visiting(site, PAGE) as page:
        cell = type_answer(page, name, f"{name} = 3")
        page.evaluate(
            """Object.entries(localStorage).filter(([key]) => key.includes("/q_")).forEach(
                ([key, kept]) => (localStorage[key] = kept.replace(/"asked":"/, "$&earlier")))"""
        )
        page.reload()
        expect(cell).to_contain_text(f"This question has changed since you typed {name} = 3")
        assert f"{name} = 3" not in downloaded(page, tmp_path).read_text(encoding="utf-8")
        expect(page.locator(".qkv-downloaded").first).to_contain_text(re.compile(f"{name}.*no id"))


def test_a_second_tab_follows_and_a_full_store_is_told(site):
    with visiting(site, PAGE) as page:
        other = page.context.new_page()
        other.goto(page.url)
        type_answer(page, "softmax", "first = 1")
        expect(other.locator(".qkv-cell#softmax")).to_contain_text("first = 1")
        other.evaluate("() => { Storage.prototype.setItem = () => { throw new Error(); }; }")
        expect(type_answer(other, "softmax", "second = 2")).to_contain_text("not keeping your work")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    def add_own(cells):
        at = next(at for at, cell in enumerate(cells) if cell.get("id") == "quiz-intro")
        cells[at:at] = [
            source_cell("demo_side", "side = 4", "locked"),
            *own_cells(),
            new_cell("% of 5 is {a}`b`. [The data](data.csv)", "markdown"),
            source_cell("guess", region("guess = 271828"), "answer"),
            source_cell("demo_guess", "print(guess + 0)", "locked"),
        ]

    made = make_course(tmp_path_factory.mktemp("class") / "course", ["01-softmax", "05-multi-head"])
    (made.root / "source" / "01-softmax" / "data.csv").write_bytes(b"a,b\n")
    return edit_source(made, "01-softmax", add_own)


@pytest.fixture(scope="module")
def class_site(course, site):
    """Built over the stock one, in a folder that has a file of its owner's."""
    folder = shutil.copytree(site, course.root.parent / "site")
    (folder / "CNAME").write_bytes(b"mine")
    said = run(course.root, "qkv", "site", folder)
    assert "Lessons that run in the page: 01-softmax." in said.stdout
    assert "demo_guess raised NameError" in said.stderr
    return folder


def as_read(site):
    """Each file, and each page also without its tags, which cut code into pieces."""
    files = {str(path.relative_to(site)): content for path, content in files_in(site).items()}
    for name in [name for name in files if name.endswith((".html", ".json"))]:
        files[f"{name}.txt"] = html.unescape(re.sub("<[^>]*>", "", files[name].decode())).encode()
    return files


def is_library(name):
    return name.endswith(("numpy.zip", "python_stdlib.zip", ".wasm", ".woff2", ".png", ".jpg"))


def test_a_classes_site_gives_nothing_away_and_the_stock_one_does(course, class_site, site):
    files = {name: body for name, body in as_read(class_site).items() if not is_library(name)}
    # Its numbers are those of pages, which the scan would take for keys.
    files["searchindex.js"] = re.sub(rb'":\d+', b'":_', files["searchindex.js"])
    # The stand-in for SciPy has a function of that name, as SciPy has.
    assert leaks.leaks(course, files) == ["solutions: softmax"]
    everything = "".join(leaks.opened(files).values())
    assert not re.findall(
        r"271828|Secret scheme|cube\(3\)|x\*\*POWER|Because of the exp", everything
    )
    assert (class_site / "CNAME").read_bytes() == b"mine" and not (class_site / "ja").exists()

    stock = {name: body for name, body in as_read(site).items() if name.endswith(".txt")}
    assert list(leaks.solutions(course, leaks.opened(stock)))
    assert list(leaks.keys(course, leaks.opened(stock)))


def test_a_students_download_is_graded_with_the_instructors_own_cells(course, class_site, tmp_path):
    with visiting(class_site, PAGE) as page:
        article = page.locator("article")
        expect(article).to_contain_text("softmax is worth 3 points")
        expect(article).to_contain_text("% of 5 is {a}b.")
        assert not page.locator(".qkv-quiz, .qkv-solution").count()
        link = page.get_by_role("link", name="The data").evaluate("(one) => one.href")
        assert page.request.get(link).text() == "a,b\n"
        assert "passed" in run_answer(page, "softmax", RIGHT)
        cube = "def cube(x):\n    return x**POWER\nprint(open('data.csv').read(), cube(side))"
        assert "a,b\n 64" in run_answer(page, "cube", cube)
        type_answer(page, "essay", "立方は </script> 速い")
        path = downloaded(page, tmp_path)

    submit(course, "student-001", "01-softmax", path.read_bytes())
    said = run(course.root, "qkv", "grade", "01-softmax", "--json").stdout
    (result,) = json.loads(said)["results"]
    assert statuses(result)["softmax"] == statuses(result)["cube_tests"] == "passed"
    assert not result["repairs"]
    graded = course.root / "autograded/student-001/01-softmax/01-softmax.ipynb"
    assert "立方は" in str(json.loads(graded.read_bytes()))


def test_a_torch_lesson_is_for_reading_and_has_its_notebook(class_site, tmp_path):
    with visiting(class_site, "lessons/05-multi-head/index.html") as page:
        expect(page.locator(".qkv-banner")).to_contain_text("This page is for reading")
        expect(page.locator(".qkv-explorer")).to_be_visible()
        assert page.locator(".qkv-demo img").count() and not page.locator(".qkv-editor").count()
        path = downloaded(page, tmp_path)
    assert set(statuses(checked(path)).values()) == {"unattempted"}
