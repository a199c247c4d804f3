import re
from pathlib import Path

GLOSSARY = Path(__file__).parents[2] / "docs" / "glossary.md"
KEPT = {
    "code": r"`[^`\n]+`",
    "mathematics": r"\$\$.+?\$\$|\$[^$\n]+\$",
    "placeholders": r"\{[a-z_]+(?:[:!][^{}]*)?\}",
    "tags": r"</?(?:details|summary)>",
    "pictures": r"\]\(attachment:[^)]*\)",
    "option numbers": r"(?m)^\d\. ",
}


def mismatch(english, translation):
    """What a translation lost or changed that must stay the same in every language."""
    for kind, pattern in KEPT.items():
        before, after = (set(re.findall(pattern, text)) for text in (english, translation))
        if before != after:
            return f"{kind}: {sorted(before ^ after)}"
    if english.count("\n\n") != translation.count("\n\n"):
        return "blank lines"
    return None


def glossary():
    """The rows of its table: English words, their Japanese, what not to write, other senses."""
    rows = [line for line in GLOSSARY.read_text(encoding="utf-8").split("\n") if line[:2] == "| "]
    return [
        [
            [word.strip() for word in cell.split(",") if word.strip()]
            for cell in row.split("|")[1:-1]
        ]
        for row in rows[1:]
    ]


def off_glossary(english, japanese, terms):
    """Advice on each word that `terms` rule out. With no `english`, every term applies."""

    def has(words):
        return any(re.search(rf"\b{re.escape(word)}", english, re.IGNORECASE) for word in words)

    for words, right, wrong, other_senses in terms:
        if english is None or (has(words) and not has(other_senses)):
            rest = re.sub("|".join(map(re.escape, other_senses)), "", japanese)
            yield from (f"{' or '.join(right)}, not {word}" for word in wrong if word in rest)
