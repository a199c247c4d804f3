"""Japanese is complete and current, and changes nothing but words."""

import ast
import io
import json
import re
import sys
import warnings
import zipfile

import pytest
from babel.messages.pofile import read_po
from rich.cells import cell_len
from rich.text import Text

from qkv import plots
from qkv.checking.full_width import plain_answers
from qkv.checking.saved_notebook import inspect_file
from qkv.language import KIT_FILE, KIT_SETTINGS, tr, translations_in, use_language
from qkv.plots import basic
from qkv_grader.course import Course
from qkv_grader.course.source import nbgrader_of, text_of
from qkv_grader.course.translation import translate_assignment, translate_notebook
from qkv_grader.learner.questions import questions_of
from qkv_grader.learner.terminal import JAPANESE, broken
from qkv_grader.markup import to_text
from qkv_grader.places import PACKAGE
from qkv_grader.publish.translations import wanted
from support.learner import COURSE, FIRST, NO_SHIFT, notebook_in, qkv, results_of, type_into
from support.notebooks import solved, to_bytes, without_metadata
from support.translations import glossary, mismatch, off_glossary

LESSON = COURSE.assignment(FIRST)
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
SOURCE_ROOT = PACKAGE.parent
PO_FILES = sorted(path.relative_to(SOURCE_ROOT).as_posix() for path in SOURCE_ROOT.rglob("ja*.po"))
TERMS = glossary()


@pytest.fixture(scope="module")
def english():
    return wanted("ja")


def is_japanese(text):
    return bool(re.search(f"[{JAPANESE}]", text))


def english_sentences(text):
    return re.findall(r"(?:\b[A-Za-z]+ ){4}.*", re.sub(r"`.*?`", "", text))


def test_no_translation_file_is_missing_or_spare(english):
    assert {SOURCE_ROOT / name for name in PO_FILES} == set(english), "Run `make translations`."


@pytest.mark.parametrize("name", PO_FILES)
def test_the_translation_is_complete_current_and_faithful(english, name):
    path = SOURCE_ROOT / name
    translations = translations_in([path])
    with path.open("rb") as file:
        entries = {entry.id for entry in read_po(file) if entry.id}
    faults = [("missing", text) for text in english[path] if text not in translations]
    faults += [("stale", text) for text in entries - set(english[path])]
    for text, japanese in translations.items():
        if changed := mismatch(text, japanese):
            faults.append((changed, text))
        if len(english_sentences(text)) > 1 and not is_japanese(japanese):
            faults.append(("still English", text))
        if "**" in japanese and to_text(japanese).count("**") > to_text(text).count("**"):
            faults.append(("CommonMark shows this bold as **", japanese))
    assert faults == [], "Run `make translations`, then edit that file."


@pytest.mark.parametrize("name", PO_FILES)
def test_the_translation_keeps_to_the_glossary(name):
    entries = translations_in([SOURCE_ROOT / name]).items()
    faults = [(advice, text) for en, text in entries for advice in off_glossary(en, text, TERMS)]
    assert faults == [], "See docs/glossary.md."


def test_the_readme_keeps_to_the_glossary():
    readme = (SOURCE_ROOT.parent / "README.ja.md").read_text(encoding="utf-8")
    assert list(off_glossary(None, readme, TERMS)) == []


@pytest.mark.parametrize(
    ("text", "japanese", "advice"),
    [
        ("The width of a head.", "ヘッドの幅です。", ["次元, not 幅"]),
        ("A window of width 4.", "幅 4 のウィンドウです。", []),
        ("A wide head amplifies it.", "次元の大きいヘッドはそれを増幅します。", []),
        ("Fused matrices.", "結合行列です。", ["融合, not 結合"]),
        ("Join the heads.", "ヘッドを結合します。", []),
        (None, "この講座", ["コース, not 講座"]),
    ],
)
def test_the_glossary_minds_a_words_sense(text, japanese, advice):
    assert list(off_glossary(text, japanese, TERMS)) == advice


@pytest.mark.parametrize("lesson", COURSE.assignments(), ids=COURSE.assignment_ids)
def test_code_ids_points_and_keys_are_the_same_in_both_languages(lesson):
    def substance(assignment):
        cells = [
            (cell["id"], nbgrader_of(cell) | {"checksum": ""}, cell["cell_type"])
            for cell in assignment.notebook["cells"]
        ]
        code = [text_of(c) for c in assignment.notebook["cells"] if c["cell_type"] == "code"]
        quiz = [
            (q.id, q.points, q.key, len(q.options), len(q.explanations))
            for q in assignment.questions
        ]
        points = [(exercise.name, exercise.points) for exercise in assignment.exercises]
        return cells, [ast.dump(ast.parse(source)) for source in code], quiz, points

    japanese = translate_assignment(lesson, "ja")
    assert substance(japanese) == substance(lesson)
    assert all(is_japanese(question.text) for question in japanese.questions)
    use_language("ja")
    assert not [q.text for q in questions_of(lesson) if re.match(r"\*\*\D*\d", q.text)]


def test_an_instructors_own_edit_needs_no_translation():
    notebook = json.loads(to_bytes(LESSON.notebook))
    title = text_of(notebook["cells"][0]).partition("\n")[0]
    notebook["cells"][0]["source"] = f"{title}\n\nWe meet in room 12."
    heading, own = text_of(translate_notebook(notebook, FIRST, "ja")["cells"][0]).split("\n\n")
    assert is_japanese(heading)
    assert own == "We meet in room 12."
    use_language("ja")
    assert tr("A diagnosis of my own.") == "A diagnosis of my own."


def test_a_learners_commands_speak_japanese_in_an_ascii_locale(tmp_path):
    def run(*arguments, stdin=""):
        done = qkv(*arguments, cwd=tmp_path, stdin=stdin, **ASCII_LOCALE)
        said = done.stdout + done.stderr
        assert is_japanese(said)
        return said

    said = run("start", "--lang", "ja", "--no-open")
    workspace, question = tmp_path / "qkv-workspace", LESSON.questions[0]
    answer = f"{question.id}　＝　{chr(ord('０') + question.key[0])}"
    type_into(notebook_in(workspace), softmax=f"{NO_SHIFT}  # 指数", **{question.id: answer})
    said += run("check")
    assert re.search(rf"✓ {question.id} +1/1", said)
    said += run("quiz", "１", stdin="１\nｑ\n")
    for wrong_call in (["quiz"], ["quiz", "99"], ["solution"], ["check", "nowhere.ipynb"]):
        said += run(*wrong_call)
    said += run("solution", "softmax").partition("def softmax")[0]
    said += (workspace / "contents.md").read_text(encoding="utf-8").partition("-->")[2]
    assert english_sentences(said) == []


def test_a_japanese_course_hands_out_japanese_and_accepts_either_language(tmp_path):
    config = f"version: 1\nlanguage: ja\nseed: 種\nassignments:\n  - id: {FIRST}\n"
    (tmp_path / "course.yaml").write_text(config, encoding="utf-8")
    for command in (["init", ".", "--lang", "ja"], ["handout"]):
        assert qkv(*command, cwd=tmp_path, **ASCII_LOCALE).returncode == 0
    lesson = Course(tmp_path).assignment(FIRST)
    assert is_japanese(lesson.title)
    with zipfile.ZipFile(tmp_path / "handout.zip") as handout:
        files = {name.rpartition("/")[2]: handout.read(name) for name in handout.namelist()}
    assert is_japanese(files["README.md"].decode())
    points, introduction = map(text_of, json.loads(files[f"{FIRST}.ipynb"])["cells"][:2])
    assert "配点の合計" in points and lesson.title in introduction
    with zipfile.ZipFile(io.BytesIO(files[KIT_FILE])) as kit:
        assert json.loads(kit.read(KIT_SETTINGS))["language"] == "ja"

    (tmp_path / "work").mkdir()
    for name, source in {"en": LESSON, "ja": lesson}.items():
        work = solved(source, softmax=NO_SHIFT)
        (tmp_path / "work" / f"{name}.ipynb").write_bytes(to_bytes(work))
        (tmp_path / "work" / f"{name}-bare.ipynb").write_bytes(to_bytes(without_metadata(work)))
    here = results_of(qkv("check", "work", "--json", cwd=tmp_path, **ASCII_LOCALE))
    assert len(here) == 4
    assert all(result["items"] == here[0]["items"] for result in here)
    assert LESSON.max_score - LESSON.exercises[0].points < here[0]["score"] < LESSON.max_score
    assert is_japanese(here[0]["items"][0]["message"])
    assert [result["repairs"] for result in here if "bare" not in result["path"]] == [[], []]


def test_a_japanese_notebook_gets_full_marks_in_the_english_course(tmp_path):
    japanese = solved(translate_assignment(LESSON, "ja"))
    (tmp_path / "解答.ipynb").write_bytes(to_bytes(japanese))
    (result,) = results_of(qkv("check", ".", "--json", cwd=tmp_path, **ASCII_LOCALE))
    assert result["path"] == "解答.ipynb"
    assert (result["score"], result["repairs"]) == (LESSON.max_score, [])


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("q_a　＝　２", "q_a = 2"),
        ("q_a = 「１、３」  # ２つ", "q_a = [1,3]  # ２つ"),
        ('q_a = "２"', 'q_a = "２"'),
        ("x = ２", "x = ２"),
    ],
)
def test_only_a_quiz_answer_is_made_half_width(typed, read):
    assert plain_answers(typed) == read


def test_the_file_check_accepts_a_full_width_answer(tmp_path):
    name = LESSON.questions[0].id
    notebook = solved(LESSON, **{name: f"{name} = ２"})
    (tmp_path / "mine.ipynb").write_bytes(to_bytes(notebook))
    items, _ = inspect_file(FIRST, tmp_path / "mine.ipynb", {})
    assert [item.status for item in items] == ["passed"]


def test_the_plot_font_has_every_glyph_of_the_labels(english):
    import matplotlib.pyplot as plt

    use_language("ja")
    code = "".join(text_of(c) for lesson in COURSE.assignments() for c in lesson.notebook["cells"])
    labels = [tr(text) for texts in english.values() for text in texts if f'tr("{text}")' in code]
    # Mathtext has no fallback font, so it would draw the Japanese as boxes.
    assert not [label for label in labels if "$" in label]
    with plt.rc_context(), warnings.catch_warnings(action="error", category=UserWarning):
        (axes,) = plots.figure()
        axes.set_title("".join(set("重み".join(labels)) - {"\n"}), parse_math=False, size=2)
        axes.figure.set_layout_engine("none")
        axes.figure.savefig(io.BytesIO())
    plt.close(axes.figure)


def test_without_a_japanese_font_a_plot_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib_fontja", None)
    monkeypatch.setattr("matplotlib.font_manager.fontManager.ttflist", [])
    assert basic._japanese_fonts.__wrapped__() == []
    assert "%pip install matplotlib-fontja" in capsys.readouterr().out


def test_japanese_fills_a_terminals_lines():
    sentence = "各行（クエリ）の重みは softmax で求めます。その和は、どの行でも 1 になります。"
    for width in range(12, 40):
        lines = [line.plain for line in broken(Text(sentence), width)]
        assert "".join(lines).replace(" ", "") == sentence.replace(" ", "")
        assert all(width - len(" softmax") <= cell_len(line) <= width for line in lines[:-1])
        assert not any(line[0] in "、。）" or line[-1] == "（" for line in lines)
