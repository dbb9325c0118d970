"""Patterns for doubt and hedging in a reply. All text is in lower case."""

import re

# The speaker does not know or will not say, which makes all that follows unclear.
DOUBT = re.compile(
    r"\b(?:unsure|uncertain|unclear|unknown|ambiguous|inconclusive|depends|as an ai"
    r"|not (?:\w+%? )?(?:sure|certain|clear|confident)|(?:only|just) (?:a guess|guessing)"
    r"|no (?:idea|clue|way|comment|answer|information|one (?:can|could|knows))"
    r"|(?:hard|difficult|impossible|not possible|too (?:blurry|blurred|dark|unclear)) to(?: \w+)?"
    r"|(?:don't|do not) (?:know|have)|(?:could|may|might) be (?:wrong|mistaken)"
    r"|(?:can't|cannot|can not|couldn't|could not|unable to|not able to|won't) (?:\w+ly )?"
    r"(?:tell|say|determine|confirm|verify|be (?:sure|certain|determined|confirmed)|help|assist"
    r"|answer|provide|view|rule|process|analy[sz]e|(?:identify|recogni[sz]e)(?! an?y?\b))"
    r"|(?:(?:\w*n't|\w*not|able to|unable to) see|no) (?:the |an |any |this |your )?"
    r"(?:images?|pictures?|photos?|attachment)\b(?! of))\b"
)
# These weaken only what comes after them in their own clause.
HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibl[ey]|probabl[ey]|(?:un)?likely|might|may|doubt|whether|if|unless"
    r"|could(?! ?n[o']t)|presumably|potentially|arguably|guess|suppos\w+|assum\w+|imagine)\b"
)
# A hedge that trails a statement, as in "Yes, probably" or "There is a bus, if toys count".
AFTERTHOUGHT = re.compile(
    r"[^\w?]*(?:(?:but|or|well|only|most|very)\W+)*"
    r"(?:\?|(?:if|unless|assuming|provided|depending|as long as)\b(?! you(?:'d| \w+)? (?:look|need"
    r"|have|want|like))|(?:maybe|perhaps|possibly|probably|likely|i guess|i suppose|sort of"
    r"|kind of)(?: not| so)? ?(?:$|[\n.,;!]))"
)
# What follows a doubt about the answer ("I can't tell from this"), and not about a detail.
_NO_DETAIL = re.compile(
    r"(?: (?:about|of|on|with|for|from|in|at|that|this|it|the|your|out|sure|certain|certainty"
    r"|though|however|here|all|really|question|image|picture|photo|provided|attached|was|is))*"
    r" ?(?:$|[^\w\s]|\n|(?:whether|if|because|due|since|as|but|so)\b)"
)
# Comes before a doubt about a detail, as in "The breed is unclear".
_DETAIL_IS = re.compile(
    r"\b(?:the|its|their|his|her) (?:exact |specific )?(?!image|picture|photo|answer|question)"
    r"\w+ (?:is|are) $"
)


def doubts_the_answer(text: str) -> bool:
    return any(
        _NO_DETAIL.match(text, doubt.end())
        and not _DETAIL_IS.search(text, max(0, doubt.start() - 60), doubt.start())
        for doubt in DOUBT.finditer(text)
    )
