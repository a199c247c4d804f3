"""The scan for what enrolled students must not get: solutions, keys, hidden cases and the seed."""

import ast
import base64
import hashlib
import io
import json
import re
import zipfile

from qkv.checking.examples import FrozenExercise
from qkv.running.values import arrays_in
from qkv_grader.course.translation import translate_assignment
from qkv_grader.engine.marking import Marker
from qkv_grader.engine.plugin import with_graders

_ZIP_START = b"PK\x03\x04"
_ZIP_IN_BASE64 = re.compile(rb"UEsDB[A-Za-z0-9+/]+=*")
_GRADERS_WORDS = r"BEGINSOLUTION|BEGINHIDDEN|grade_cell|@wrong|@rule|edits_of|qkv_grader"


def leaks(course, files):
    """What `files`, a mapping of name to bytes, give away. They must hold each lesson's kit."""
    texts = opened(files)
    scans = (solutions, keys, formulas, hidden_cases)
    return [f"{scan.__name__}: {found}" for scan in scans for found in scan(course, texts)]


def opened(files):
    """Each file's text by name, with the files in zips too, even in zips written as base64."""
    texts = {}
    for name, content in files.items():
        if content.startswith(_ZIP_START):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                texts |= opened({f"{name}/{one}": archive.read(one) for one in archive.namelist()})
            continue
        for number, packed in enumerate(_ZIP_IN_BASE64.findall(content)):
            # A picture's base64 may have those letters by chance.
            inner = base64.b64decode(packed) if len(packed) % 4 == 0 else b""
            if zipfile.is_zipfile(io.BytesIO(inner)):
                texts |= opened({f"{name}/packed-{number}": inner})
                content = content.replace(packed, b"")
        texts[name] = content.decode(errors="replace")
    return texts


def squeezed(text):
    return re.sub(r"\s|\\n|[\"'\\#]", "", text)


def solution_lines(assignment):
    """Lines that are long enough to give something away."""
    for exercise in assignment.exercises:
        for region in re.findall(r"(?s)BEGIN SOLUTION(.*?)### END", exercise.solution):
            lines = (squeezed(line.partition("#")[0]) for line in region.splitlines())
            yield from (line for line in lines if len(line) > 40)


def solutions(course, texts):
    everything = squeezed("".join(set(texts.values())))
    lines = [line for assignment in course.assignments() for line in solution_lines(assignment)]
    yield from (line for line in lines if line in everything)
    yield from re.findall(_GRADERS_WORDS, everything)
    exercises = {e.name for assignment in course.assignments() for e in assignment.exercises}
    for text in {text for name, text in texts.items() if name.endswith(".py")}:
        yield from exercises & {getattr(node, "name", "") for node in ast.parse(text).body}


def keys(course, texts):
    """And the seed, even as hashes."""
    everything = "".join(set(texts.values()))
    plain, secrets = squeezed(everything), [course.config.seed]
    if course.config.seed in everything:
        yield "the seed"
    for source in course.assignments():
        for question in source.questions + translate_assignment(source, "ja").questions:
            yield from (text for text in question.explanations if squeezed(text) in plain)
            yield from re.findall(rf"{question.id}\W{{1,6}}\d", everything)
            key = question.typed_key
            secrets += [str(key), *(f"{question.id}{glue}{key}" for glue in ("", ":", "=", " = "))]
    for secret in dict.fromkeys(secrets):
        for algorithm in ("md5", "sha1", "sha256"):
            if hashlib.new(algorithm, secret.encode()).hexdigest()[:16] in everything:
                yield f"{algorithm} of {secret}"


def formulas_of(assignment):
    return [f for one in assignment.questions if one.numeric for f in one.numeric.formulas]


def formulas(course, texts):
    """Of worked questions, in their own lesson's files. A later lesson may teach one."""
    for source in course.assignments():
        own = squeezed("".join(text for name, text in texts.items() if source.id in name))
        yield from (f for f in formulas_of(source) if len(f) > 20 and squeezed(f) in own)


def hidden_cases(course, texts):
    def drawn(examples):
        arrays = arrays_in([[example.case.args, example.case.kwargs] for example in examples])
        return {a.tobytes() for a in arrays if a.dtype.kind == "f" and len(set(a.flat)) > 12}

    def hidden(session):
        markers = [Marker(session, name) for name in ids]
        examiners = [m.examiner(e.name) for m in markers for e in m.assignment.exercises]
        return drawn(example for examiner in examiners for example in examiner.hidden)

    ids = course.assignment_ids
    kits = list(map(json.loads, {text for name, text in texts.items() if "/qkv/examples/" in name}))
    frozen = [FrozenExercise.from_json(data) for kit in kits for data in kit["exercises"].values()]
    secret = with_graders(course, ids, hidden)
    assert {kit["assignment"] for kit in kits} == set(ids) and len(secret) > 200 * len(ids) / 12
    if shown := secret & drawn(example for exercise in frozen for example in exercise.examples):
        yield f"{len(shown)} arrays"
