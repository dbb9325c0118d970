"""Finds the thing that a question asks about, for when the class is not given."""

import re

_ARTICLE = r"(?:an? |any |the |some |at least one )?(?:pair of )?"
_THING = (
    r"(?!(?:an?|any|the|is|are|image|picture|photo|look|single word|word|yes|no|whether|if)\b)"
    r"([^?.,:\n]{1,80}?)"
)
_ENDS = r"(?= (?:in|on|at|is|are|visible|present|shown|here|there|anywhere|somewhere)\b|[?.,:\n]|$)"
_IN_SIGHT = (
    r"(?:visible|present|shown|seen|spotted|found|depicted|pictured|detected|observed|identified"
    r"|appears?|here|there|in (?:the|this) (?:image|picture|photo|scene))\b"
)
# "Is there a X", "Do you see a X", "Is a X visible", "Any X". The first match is used.
_ASKS_FOR = [
    re.compile(
        rf"\b(?:(?:is|are) there|(?:whether|if) there (?:is|are)) {_ARTICLE}{_THING}{_ENDS}"
    ),
    re.compile(
        r"\b(?:see|spot|find|detect|contains?|shows?|depicts?|includes?|(?:image|picture|photo) of)"
        rf" {_ARTICLE}{_THING}{_ENDS}"
    ),
    re.compile(
        r"\b(?:is|are|can|does|do|whether|if) (?:an?|any|the) (?:pair of )?"
        rf"{_THING} (?:be |is |are )?(?:\w+ly )?{_IN_SIGHT}"
    ),
    re.compile(rf"(?:\bany|\bis (?:this|that|it) an?|^an?) (?:pair of )?{_THING}{_ENDS}"),
]


def asked_about(question: str) -> str:
    """The thing whose presence a question asks about; empty if that is not plain."""
    # What comes before the question itself sets the scene, and may name other things.
    asking = re.findall(r"[^.!?\n]*\?", question.lower()[-1000:])
    text = asking[-1].strip() if asking else question.lower()
    return next((found[1] for each in _ASKS_FOR if (found := each.search(text))), "")
