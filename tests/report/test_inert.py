"""A student's Markdown, as the formgrader's renderer and ours show it once it is inert."""

import base64

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from qkv_grader.feedback.work import ShownCell
from qkv_grader.inert import inert_markdown
from qkv_grader.markup import with_pictures
from support.pages import SCRIPT, png, text_in

RED = png("red")
PASTED = {name: {"image/png": RED} for name in ("a.png", "図 1.png")}
PASTED["bad"] = {'x"><script>': "1", "image/png": '"><script>'}


def rendered(text):
    text, attachments = inert_markdown(text, PASTED)
    renderer = IPythonRenderer(escape=False, attachments=attachments, exclude_anchor_links=True)
    picture = ShownCell(text, False, attachments=attachments).picture
    pages = (MarkdownWithMath(renderer).render(text), with_pictures(text, picture, links=False))
    return [BeautifulSoup(page, "html.parser") for page in pages]


def assert_inert(page):
    assert not page.select("script, iframe, style, form, svg, b")
    for element in page.find_all():
        assert not any(name.startswith("on") for name in element.attrs)
        assert element.get("href", "http://").startswith(("http://", "https://"))
        assert element.get("src", "data:image/").startswith(("data:image/", "plot.png"))


@pytest.mark.parametrize(
    "text",
    [
        SCRIPT,
        "See <img src=x onerror=alert(1)> here",
        "<iframe src='notes.html'></iframe>",
        "<style>.score { display: none }</style>",
        "<!-- the rest is hidden",
        "<javascript:alert(1)>",
        "[press](javascript:alert(1))",
        "[press](notes.html)",
        "[x]: javascript:alert(1)",
        "![](http://127.0.0.1:9/seen.png)",
        "![](../../other/plot.png)",
        "![](attachment:missing.png)",
        "![](attachment:bad)",
    ],
)
def test_html_and_links_show_as_they_were_typed(text):
    for page in rendered(text):
        assert_inert(page)
        assert text_in(page) == text


def test_mathematics_and_code_stay_as_they_are():
    text = "If $a<b$ and `x<y`, then `f[0](x)`.\n\n```python\nprint('<b>')\n```\n\n$$\nc<d\n$$"
    assert inert_markdown(text)[0] == text
    for page in rendered(f"{SCRIPT}\n\n{text}"):
        assert_inert(page)
        codes = [text_in(code) for code in page.select("p code, pre")]
        assert codes == ["x<y", "f[0](x)", "print('<b>')"]
        assert "a<b" in text_in(page) and "c<d" in text_in(page)


@pytest.mark.parametrize(
    "text",
    [
        "![a.png](attachment:a.png)",
        "![](attachment:図 1.png)",
        "![](attachment:%E5%9B%B3%201.png)",
        '<img width="300" src="attachment:a.png" onload="alert(1)">',
        f"![from Colab](data:image/png;base64,{RED})",
    ],
)
def test_a_pasted_picture_shows(text):
    for page in rendered(f"{SCRIPT} {text}"):
        assert_inert(page)
        assert [image["src"] for image in page("img")] == [f"data:image/png;base64,{RED}"]


PIECES = [*"`$\\[]()!<>|:\n ", "``", "```\n", "$$", "\n\n", "    ", "> ", "- ", "# ", "|-|-|\n"]
PIECES += [SCRIPT, "<b>", "[a](javascript:b)", "![a](plot.png)", "![](attachment:a.png)"]
PIECES += ["\\begin{align}", "\\end{align}", "[a]: javascript:b", "[a]", "\ue000", "0", "&lt;"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_mixture_is_active(text):
    for page in rendered(text):
        assert_inert(page)


@pytest.mark.parametrize("name", ["plot(1).png", "my plot.png", "plot (2).png"])
@pytest.mark.parametrize("form", ["![]({})", '<img src="{}">'])
def test_a_picture_beside_the_notebook_shows_whatever_its_name(tmp_path, name, form):
    (tmp_path / name).write_bytes(base64.b64decode(RED))
    cell = ShownCell(inert_markdown(form.format(name))[0], False, folder=tmp_path)
    assert RED in with_pictures(cell.text, cell.picture, links=False)


def test_prices_are_no_mathematics():
    page = with_pictures("It costs $5 and $6.\n\n$2x$", lambda address: "", links=True)
    assert "$5 and $6" in page and page.count("<math") == 1
