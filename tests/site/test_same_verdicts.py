"""Every catalogued answer of the lessons that run in the page, in Pyodide and in CPython."""

import sys
from types import SimpleNamespace

import pytest

from qkv.checking.checks import try_examples
from qkv_grader.course import stock_course
from qkv_grader.course.catalogue import read_catalogue
from qkv_grader.publish.kit import repeatable_zip
from qkv_grader.site.lesson import SiteLesson
from qkv_grader.site.libraries import Libraries
from support.extent import IS_FULL_RUN
from support.site import visiting

COURSE = stock_course()
IN_THE_PAGE = [one.id for one in COURSE.assignments() if not one.uses_torch]

# It does not wait, so that CPython works meanwhile.
START_CHECKS = """({worker, files, answers}) => {
  const python = new Worker(worker, {type: "module"});
  const check = ([name, source]) => new Promise((resolve) => {
    let verdict;
    python.onmessage = ({data}) => {
      if (data.kind === "html") verdict = [data.items[0].status, data.items[0].mistakes];
      if (data.kind === "error") verdict = data.text;
      if (data.cause || data.kind === "finished") resolve(data.cause ?? verdict);
    };
    const cells = [source, `from qkv import check\\ncheck("${name}")`];
    python.postMessage({
      files: new URL(files, location).href,
      cells: cells.map((source, at) => ({at, name: at, source, shown: true})),
    });
  });
  window.verdicts = (async () => {
    const all = [];
    for (const answer of answers) all.push(await check(answer));
    python.terminate();
    return all;
  })();
}"""


def hide_torch(monkeypatch):
    """Not by a None in `sys.modules`, in which SciPy would look for `Tensor`."""

    def find_spec(name, *_):
        if name == "torch":
            raise ModuleNotFoundError("No module named 'torch'", name=name)

    for name in [name for name in sys.modules if name.partition(".")[0] == "torch"]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])


@pytest.fixture(scope="module")
def python_in_a_page(tmp_path_factory):
    site = tmp_path_factory.mktemp("host") / "site"
    assets = Libraries().write_assets(site)
    (site / "index.html").touch()
    with visiting(site) as page:
        yield page, site, f"{assets}/worker.js"


@pytest.mark.parametrize("lesson_id", IN_THE_PAGE)
def test_each_catalogued_answer_gets_the_same_verdict_and_mistakes(
    python_in_a_page, lesson_id, monkeypatch
):
    page, site, worker = python_in_a_page
    lesson, answers = SiteLesson(COURSE, lesson_id, "en"), read_catalogue(COURSE, lesson_id)
    if not IS_FULL_RUN:
        answers = [one for at, one in enumerate(answers) if not one.mistake or at % 8 == 0]
    assert lesson.runs_in_page
    (site / f"{lesson_id}.zip").write_bytes(repeatable_zip(lesson.files))
    sources = [[one.exercise, one.source] for one in answers]
    page.evaluate(START_CHECKS, {"worker": worker, "files": f"{lesson_id}.zip", "answers": sources})

    # A few wrong answers call torch, which neither the page nor these lessons' handout has.
    hide_torch(monkeypatch)
    frozen, expected = lesson.source.lesson.examples(), []
    for one in answers:
        verdict = try_examples(one.exercise, one.as_handed_in()[one.exercise], frozen)
        item = verdict.as_item(one.exercise)
        expected.append([item.status, item.mistakes])

    got = page.evaluate("window.verdicts")
    both = zip(answers, expected, got, strict=True)
    assert not [(one.exercise, one.name, here, there) for one, here, there in both if here != there]
    assert {"passed", "failed"} <= {status for status, _ in expected}
