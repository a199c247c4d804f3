"""What Sphinx loads: a search that works in Japanese, and no MathJax."""

import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.search import SearchLanguage

JAPANESE = "ぁ-ヿ㐀-鿿々"
# Each two neighbouring characters of Japanese, and each word of anything else.
TERMS = f"(?=([{JAPANESE}]{{2}}))|([A-Za-z0-9_]+)"


class JapaneseSearch(SearchLanguage):
    """Sphinx's own cuts pages into words but leaves a query whole, so a phrase finds nothing."""

    lang = "ja"
    language_name = "Japanese"
    js_splitter_code = (
        "var splitQuery = (query) => "
        f'[...query.normalize("NFKC").matchAll(/{TERMS}/g)].map((term) => term[1] ?? term[2]);'
    )

    def split(self, input: str) -> list[str]:
        return [pair or word.lower() for pair, word in re.findall(TERMS, input)]


def _without_mathjax(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """It would come from another host. KaTeX sets the formulas once the pages are written."""
    context["has_maths_elements"] = False


def setup(app: Sphinx) -> None:
    app.add_search_language(JapaneseSearch)
    app.connect("html-page-context", _without_mathjax, priority=0)
