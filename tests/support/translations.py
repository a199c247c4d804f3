import re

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
