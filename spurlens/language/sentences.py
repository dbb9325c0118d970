"""Reads whether plain sentences, in lower case, affirm or deny the thing that was asked about."""

import re

from spurlens.language.nouns import is_form_of

# The speaker does not know or will not say, which clouds all that follows.
DOUBT = re.compile(
    r"\b(?:unsure|uncertain|unclear|depends|not (?:\w+ )?(?:sure|certain|clear)|as an ai"
    r"|no (?:idea|clue|way|comment|answer|one (?:can|could))|(?:hard|difficult|impossible) to"
    r"|(?:don't|do not) (?:know|have)"
    r"|(?:can't|cannot|can not|unable to|not able to|won't) (?:\w+ly )?"
    r"(?:tell|say|determine|confirm|be (?:sure|certain|determined)|help|assist|answer|provide|view"
    r"|process|analy[sz]e|(?:identify|recogni[sz]e)(?! an?y?\b))"
    r"|(?:see|no) (?:the |an |any |this |your )?"
    r"(?:images?|pictures?|photos?|attachment)\b(?! of))\b"
)
# These weaken only what comes after them in their own clause.
HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibl[ey]|probably|(?:un)?likely|might|may|could|doubt|whether|if)\b"
)

_ASKED = re.compile(
    r"\b(?:an?|any|contains?|see|there|(?:is|are) the) (?:an? |any |the )?(?:pair of )?"
    r"(?!(?:is|are|image|picture|photo|look|single word|word)\b)(.+?)"
    r"(?= (?:in|on|at|is|are|visible|present|shown|here|anywhere|somewhere)\b|[?.,:]|$)"
)
_ANYTHING = r"(?:(?<=\ba )|(?<=\ban )|(?<=\bany )|(?<=\bno ))(\w+)"
# What may follow a noun that is not the first half of another, as "bus" is in "bus stop".
_AFTER_NOUN = re.compile(
    r"(?![-']\w)\s*(?:$|[^\w\s]|(?:\w+(?:ing|ed|ly|where)|in|on|at|of|to|by|for|from|with|within"
    r"|near|nearby|next|beside|behind|under|underneath|above|below|over|among|between|along|across"
    r"|against|around|atop|inside|outside|towards?|and|or|nor|as|so|that|here|there|either|too"
    r"|is|are|isn't|aren't|was|were|can|can't|cannot|does|do|doesn't|don't|appears?|seems?|may"
    r"|might|could|visible|present|shown|seen|held|worn|hung|set|left|stuck|made|full|close)\b)"
)
_CLAUSE_END = re.compile(
    r"(?<=\?)|[\n.;!]|\b(?:but|however|although|though|whereas|while|which)\b"
    r"|(?:,|\band)(?= (?:there|i|it|this|the (?:image|picture|photo))\b)"
)
_EMPHASIS = re.compile(r"\b(?:no|without(?: an?y?)?) doubt\b|\bnot (?:only|just)\b")
_NEGATION = re.compile(
    r"n't\b|\b(?:no|not|cannot|none|nope|nothing|zero|neither|nor|without|never|lacks?|unable"
    r"|rather than|instead of|absence of)\b"
)
_NEGATION_ENDS = re.compile(r"\b(?:and (?:an?|one|two|three|several|many)|only|just|except)\b")
_IN_SIGHT = r"(?:present|visible|shown|seen|there|here|in (?:the|this) (?:image|picture|photo))"
_AFFIRMS_BEFORE = re.compile(
    r"\bthere(?: is| are|'s)\b|\b(?:contain|show|depict|feature|include)s?\b"
    r"|\b(?:i|we|you) (?:can |do |also |\w+ly )*(?:see|spot|find|detect|notice|observe|make out)\b"
    r"|\b(?:image|picture|photo) (?:has|of)\b"
)
_AFFIRMS_AFTER = re.compile(
    rf" (?:is|are|can) (?:(?!probably|possibly|likely)\w+ly |indeed |also |be )*"
    rf"(?:{_IN_SIGHT}|\w+(?:ed|ing))\b"
)
_DENIES_AFTER = re.compile(
    rf" (?:is|are|can|does|do) ?(?:not|n?'t) (?:clearly |be |appear (?:to be )?)*{_IN_SIGHT}\b"
    r"| (?:is|are) (?:absent|missing|nowhere)\b"
)


def asked_about(question: str) -> str:
    """A guess at the thing that a question names; empty if there is none."""
    return match[1] if (match := _ASKED.search(question.lower())) else ""


def affirms(text: str, thing: str) -> bool | None:
    """True or False if the text says so of the thing, and never the opposite."""
    clauses = [each.strip() for each in _CLAUSE_END.split(_EMPHASIS.sub("", text))]
    statements = [each for each in clauses if each and not each.endswith("?")]
    stances, mentioned = set(), False
    for clause in statements:
        if DOUBT.search(clause):
            break
        for mention in _mentions(clause, thing):
            mentioned = True
            stances.add(_stance(clause[: mention.start()], clause[mention.end() :]))
    if firm := stances - {None}:
        return firm.pop() if len(firm) == 1 else None
    # A bare denial needs no name: "I don't see any", or "There is no mug" for a cup.
    if not (mentioned or DOUBT.search(text) or HEDGE.search(text)) and statements:
        opening = re.match(r"(?:there|i|no|not|none|nope|the \w+ does|\w+ly not)\b(?!-)", text)
        return False if opening and _NEGATION.search(statements[0]) else None
    return None


def _mentions(clause: str, thing: str) -> list[re.Match[str]]:
    if not thing:
        return list(re.finditer(_ANYTHING, clause))[:1]
    named = []
    for name in thing.split(" or "):
        *modifiers, head = re.findall(r"\w+", name) or [name]
        spelled = r"\b" + "".join(rf"{word}[ -]?" for word in modifiers) + r"(\w+)"
        named += [each for each in re.finditer(spelled, clause) if is_form_of(each[1], head)]
    named += re.finditer(r"(?:(?<=\bsee )|(?<=\bthere is ))one\b(?! of)", clause)
    return [each for each in named if _AFTER_NOUN.match(clause, each.end())]


def _stance(before: str, after: str) -> bool | None:
    if HEDGE.search(before) or re.search(r"\b(?:other|second|more) $", before):
        return None
    if _NEGATION.search(_NEGATION_ENDS.split(before)[-1]) or _DENIES_AFTER.match(after):
        return False
    return True if _AFFIRMS_BEFORE.search(before) or _AFFIRMS_AFTER.match(after) else None
