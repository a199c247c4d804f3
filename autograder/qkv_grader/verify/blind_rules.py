"""Ways to choose among a question's options without understanding it, in English and Japanese."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from qkv.checking.quiz_answers import MOST_OPTIONS
from qkv_grader.course import Question

# How much a habit likes each option of one question.
Liking = Sequence[float]
# Habits by name. Each later one decides among the options that the earlier ones like equally.
Rule = tuple[str, ...]

_CUES = {
    "a reason": (
        r"\b(because|since)\b"
        r"|から(?=です|だ|である|[、。]|$)|ため(?!に|の)|ので(?![はすあ])"
    ),
    "an absolute": (
        r"\b(always|never|only|all|every\w*|any|exactly|must|cannot|none|nothing|whatever|just"
        r"|alone|proves?|entirely|completely)\b"
        r"|必ず|常に|つねに|決して|すべて|全て|全部|だけ|のみ|しか(?!し)|ちょうど|まったく|全く"
        r"|完全|絶対(?!値)|一切|いっさい|厳密|何も|どんな|あらゆる|証明"
    ),
    "a hedge": (
        r"\b(can|may|might|could|about|almost|nearly|near|roughly|typically|usually|often|mostly"
        r"|some\w*|tends?|depends?|probably|slightly|little|up to|at most)\b"
        r"|(?<![規制節要])約(?!分)|ほぼ|ほとんど|およそ|程度|くらい|ぐらい|たいてい|通常|主に"
        r"|おもに|多くの|こと[がも]あ[るり]|場合[がも]|かもしれ|可能性|[りきじ](うる|え[るま]|得)"
        r"|傾向|次第|によって|少し|わずか|高々|たかだか|以下"
    ),
    "a negation": (
        r"\b(no|not|never|none|nothing|neither|cannot|without)\b|n't"
        r"|な[いくか]|ません|ず[、に]"
    ),
    "a contrast": (
        r"\b(but|yet|although|though|however|still)\b"
        r"|[るいだすたう]が、|しかし|それでも|ものの"
    ),
    "no change": (
        r"\b(same|unchanged|stay\w*|as before|as (it|they) (was|were|is|are))\b"
        r"|同じ|まま|変わ(らな|りませ)"
    ),
    "a second clause": r"[,;:]\s|、",
    "mathematics, code or a number": r"[$`\d]",
}
_WORD = re.compile(r"[a-z]+|\d+(?:[.,]\d+)*|[ァ-ヶー]+|[一-龥々]+|[ぁ-ん]+")
_FILLER = re.compile(
    r"[ぁ-ん]+|an?|the|of|to|in|on|for|and|or|is|are|it|its|that|this|with|as|by|at|be|from|ha(s|ve)"
)
_LABEL = re.compile(r"^\*\*\w+ ?\d+\W?\*\*")  # As in "**Question 2.**"
_NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")

_TEST_WISE = ("avoid a reason", "avoid an absolute", "prefer a hedge")
_TALLY = "count hedges for an option, and reasons and absolutes against it"
_CONTRARY = ("prefer a reason", "prefer an absolute", "avoid a hedge")
_ELIMINATIONS: list[Rule] = [
    *((f"{verb} {cue}",) for cue in _CUES for verb in ("avoid", "prefer")),
    ("avoid the longest",),
    ("avoid the shortest",),
    ("prefer a middle length",),
    ("avoid the odd one out",),
    ("prefer the closest pair",),
    (_TALLY,),
    _TEST_WISE[:2],
    _TEST_WISE,
    _CONTRARY,
]


def habits(question: Question) -> dict[str, Liking]:
    """The same names for every question. A habit that does not apply likes all options alike."""
    options = [_as_read(option) for option in question.options]
    found: dict[str, Liking] = {
        f"prefer option {place + 1}": [index == place for index in range(len(options))]
        for place in range(MOST_OPTIONS)
    }
    found["prefer the last option"] = range(len(options))
    for cue, pattern in _CUES.items():
        has = [bool(re.search(pattern, option)) for option in options]
        found[f"prefer {cue}"], found[f"avoid {cue}"] = has, [not one for one in has]
    found[_TALLY] = [sum(one) for one in zip(*(found[name] for name in _TEST_WISE), strict=True)]

    lengths = [len(re.sub(r"\\[a-z]+", "x", re.sub(r"[$`*{}_^]", "", one))) for one in options]
    words = [set(_WORD.findall(option)) for option in options]
    overlaps = [
        [len(own & other) / (len(own | other) or 1) for other in words if other is not own]
        for own in words
    ]
    likeness = [round(sum(row), 9) for row in overlaps]
    stem = _LABEL.sub("", _as_read(question.text))
    asked = {word for word in _WORD.findall(stem) if not _FILLER.fullmatch(word)}
    echoes = [len(own & asked) for own in words]
    values = _values(options)
    for most, least, measure in (
        ("the longest", "the shortest", lengths),
        ("the one most like the others", "the odd one out", likeness),
        ("the most words of the question", "the fewest words of the question", echoes),
        ("the largest number", "the smallest number", values),
    ):
        found[f"prefer {most}"], found[f"prefer {least}"] = measure, [-one for one in measure]
    found["prefer the closest pair"] = [max(row) for row in overlaps]
    found["prefer a middle length"] = _between(lengths)
    found["prefer a middle number"] = _between(values)
    found["avoid the longest"] = [one < max(lengths) for one in lengths]
    found["avoid the shortest"] = [one > min(lengths) for one in lengths]
    found["avoid the odd one out"] = [one > min(likeness) for one in likeness]
    return found


def rules(names: Sequence[str], *, combined: bool) -> Iterator[Rule]:
    """A plain guess, each habit alone, and if `combined`, each one after an elimination."""
    yield ()
    yield from ((name,) for name in names)
    yield _TEST_WISE
    if combined:
        yield from (
            (*first, name) for first in _ELIMINATIONS for name in names if name not in first
        )


def _as_read(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("−", "-").replace("’", "'")


def _values(options: list[str]) -> Liking:
    """Zeros, unless each option holds just one number."""
    numbers = [_NUMBER.findall(option) for option in options]
    if any(len(found) != 1 for found in numbers):
        return [0] * len(options)
    return [float(found[0].replace(",", "")) for found in numbers]


def _between(measure: Liking) -> Liking:
    return [min(measure) < one < max(measure) for one in measure]
