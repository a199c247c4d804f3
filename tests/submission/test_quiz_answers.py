import pytest

from qkv.checking.quiz_answers import read_answer
from qkv_grader.submission import needs_instructor
from support import notebooks as nb

TYPED = {
    "q_size = 2": [2],
    'q_size = "2"': [2],
    "q_size = 2.0": [2],
    "q_size = [2]": [2],
    "q_size=02": [2],
    "q_size = ２": [2],
    "ｑ＿ｓｉｚｅ\u3000＝\u3000［２，３］": [2, 3],
    "q_size = 2、3": [2, 3],
    "q_size = 2,3": [2, 3],
    "q_size = 2 3  # both": [2, 3],
    "q_size = {3, 2}": [2, 3],
    "q_size = [\n    2,  # this\n    3,\n]": [2, 3],
    "q_size = np.array([2, 3])": [2, 3],
    "q_size = 2 and 3": [2, 3],
    "q_size = [2 and 3]": [2, 3],
    "q_size = []\nq_size.append(2)\nq_size += [3]  # too": [2, 3],
    "q_size = [1]; q_size.append(3)": [1, 3],
    "q_size = []; q_size.extend((1, 2)); q_size += [3]; q_size.sort()": [1, 2, 3],
    "q_size = {1}\nprint(1); q_size.add(3)": [1, 3],
    "q_size = [1]; q_size = q_size + [3]": [1, 3],
    "q_size = [2]; q_size.count(2)": [2],
    "q_size = [1, 3]\nif False: q_size.append(2)": [1, 3],
    "q_size = [1]\nif 0: q_size = 2\nelse: q_size.append(3)": [1, 3],
    "q_size = [1, 3]\nz = q_size\nprint(z, sorted(q_size))\nz = []\nz.append(2)": [1, 3],
    "q_size = [1, 3]\nz = q_size[:]; y = list(q_size)\nz.append(2); y.pop()": [1, 3],
    "q_size = [1, 3]\nmine = [q_size]\nmine.append(2)": [1, 3],
    "q_size = [1, 3]\ndef unused(): q_size.append(2)": [1, 3],
    "q_size = [1, 3]\ndef f(a):\n    q_size = [*a]\n    q_size.pop()\nf(q_size)": [1, 3],
    "q_size = [1, 3]\nif 2 in q_size: q_size.remove(2)": [1, 3],
    "q_size = [1]\nif 3 not in q_size: q_size.append(3)": [1, 3],
    "q_size = [1, 3]\na, b = q_size, []\nb.append(2)": [1, 3],
    "q_size = 1, 3\nz = q_size\nz += (2,)": [1, 3],
    "q_size = 2\nz = q_size\nz += 1": [2],
    "q_size = ②": [2],
    "q_size = “2”": [2],
    "  q_size = 2": [2],
    "q_size: int = 2": [2],
    "q_size = 2; print(q_size)": [2],
    "q_size, other = 2, 3": [2],
    "q_size = 1\nq_size = 2": [2],
    "q_size = 2\nq_size = None": [2],
    "q_size = 2\n# q_size = 3": [2],
    "q_size = 2\nbecause it doubles": [2],
    "q_size = None\n2": [2],
    "２": [2],
    "q_size = None": [],
    "q_size = None  # 2": [],
    "q_size = None\nprint(q_size)": [],
    "q_size =": [],
    "": [],
}
UNCLEAR = [
    "q_size = b",
    "q_size = two",
    "q_size = 5",
    "q_size = 2.5",
    "q_size = True",
    "q_size = 1 + 1",
    "q_size = 2 or 3",
    "q_size = None 2",
    "q_size = {2: 3}",
    "q_size = 1\nq_size += 1",
    "q_size = [1, 2]\nq_size.pop()",
    "q_size = [1, 2]; q_size.remove(1)",
    "q_size = [1]; q_size[0] = 2",
    "q_size = [1, 2]; del q_size[0]",
    "q_size = 1; q_size += 1",
    "q_size = [1]\nfor n in (2, 3): q_size.append(n)",
    "q_size = [1, 2]\nprint(q_size.pop())",
    "q_size = [1]; z = q_size; z.append(3)",
    "z = q_size = [1]; z += [3]",
    "q_size = [1]; d = {'a': q_size}; d['a'][0] = 3",
    "q_size = [1]\nfor z in [q_size]: z.append(3)",
    "q_size = [1]; [z.append(3) for z in [q_size]]",
    "q_size = [1]; list.append(q_size, 3)",
    "q_size = [1]\ndef add(to): to.append(3)\nadd(q_size)",
    "q_size = 1\ndef f():\n    global q_size\n    q_size = 3\nf()",
    "q_size = 1; globals()['q_size'] = 3",
    "q_size = [1]\nif sure: q_size.append(3)",
    "*rest, q_size = 1, 2, 3",
    "q_size = 2 and not 3",
    "q_size = max([2, 3])",
    "q_size == 2",
    "q_szie = 2",
    "q_size = " + "9" * 5000,
    "q_size = '2" + " " * 300 + "3'",
]


@pytest.mark.parametrize("typed", TYPED)
def test_an_answer_as_typed(read, good, typed):
    assert read_answer(read(nb.edited(good, q_size=typed)).answers.get("q_size")) == TYPED[typed]


@pytest.mark.parametrize("typed", UNCLEAR, ids=lambda typed: typed[:30])
def test_an_unclear_answer_is_passed_on_to_be_refused(read, good, typed):
    answer = read(nb.edited(good, q_size=typed)).answers["q_size"]
    with pytest.raises(ValueError):
        read_answer(answer)


@pytest.mark.parametrize("after", ["setup", "q_size", "test_quiz"])
@pytest.mark.parametrize("layout", [dict, nb.without_metadata])
def test_another_cell_never_overrides_the_answer_cell(read, good, after, layout):
    assert read(layout(nb.with_cell(good, "q_size = 3", after))).answers["q_size"] == 2


def test_a_change_of_mind_further_down_is_flagged(read, good):
    (repair,) = read(nb.with_cell(good, "q_size = 3")).repairs
    assert needs_instructor(repair)
    assert "q_size has another answer" in repair
    assert read(nb.with_cell(good, "q_size = 2")).repairs == []


def test_a_change_further_down_under_another_name_is_flagged(read, good):
    work = nb.with_cell(nb.with_cell(good, "z = q_many"), "z.append(2)")
    assert "q_many has another answer" in read(work).repairs[0]


def test_another_cell_counts_where_the_answer_cell_is_untouched_or_gone(read, good):
    for notebook in (nb.edited(good, q_size="q_size = None"), nb.without_cells(good, "q_size")):
        submission = read(nb.with_cell(notebook, "q_size = 3\nq_many = 4", "setup"))
        assert submission.answers == {"q_size": 3, "q_many": [1, 3]}
        assert submission.repairs == [
            "The answer q_size was taken from line 1 of cell 3, outside its own cell."
        ]
        assert nb.source_of(submission.notebook, "q_size") == "q_size = 3"


def test_the_last_answered_copy_counts(read, good):
    notebook = nb.with_copy(nb.with_copy(good, "q_size", "q_size = None"), "q_size", "q_size = 4")
    assert read(notebook).answers["q_size"] == 4
