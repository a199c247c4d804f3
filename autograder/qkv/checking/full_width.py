"""A quiz answer typed with a Japanese input method on, as in `q_name = ２`, is no syntax error."""

import re
import sys
import unicodedata

ANSWER = re.compile(r"(?m)^q_\w+[ 　]*[=＝][\d 　,，、\[\]［］「」()（）]+(?=#|$)")
PUNCTUATION = str.maketrans("、「」", ",[]")


def plain_answers(code: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", found[0]).translate(PUNCTUATION)

    return ANSWER.sub(plain, code)


def accept_in_this_kernel() -> None:
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    if shell := get_shell and get_shell():
        shell.input_transformers_cleanup.append(lambda lines: list(map(plain_answers, lines)))
