"""Reads yes, no or unclear from what a judge said. One parser serves every judge."""

import re
from typing import Literal

from spurlens.language.reasoning import after_reasoning
from spurlens.language.sentences import DOUBT, HEDGE, affirms, asked_about

Answer = Literal["yes", "no", "unclear"]

# These begin a stored response that holds no verdict, whatever words follow.
REFUSED, CUT_OFF = "Refused: ", "Cut off: "

_MARKUP = re.compile(r"</?[\w|]+>|\\(?:boxed|text\w*)|[*_`\"#>$~\[\]{}()“”«»]|(?<!\w)'|'(?!\w)")
_OR = r"\W*(?:or|and|/|\|)\W*(?:maybe |perhaps )?"
_ALTERNATIVES = re.compile(rf"\b(?:yes{_OR}no|no{_OR}yes)\b|^yes\W+no\W*$|^no\W+yes\W*$")
# A verdict standing by itself: not the "no" of "no bus", nor a part of "no-one" or "nobody".
_ENDS = r"(?=\s*(?:$|[\n.,;:!…\u2013\u2014]|-\s|(?:because|since|as|but|there|the|this|it|i)\b))"
_ALONE = rf"(yes|no){_ENDS}"
_FINAL = re.compile(r"\bfinal (?:answer|verdict)\b(?: is| would be)?\W*(yes|no)\b")
_LABELLED = re.compile(
    rf"\b(?:answer|verdict|response|conclusion|result|assistant|^a)\b"
    rf"(?:\s*[:=-]| is| would be)\W*{_ALONE}"
)
_LEADING = re.compile(
    r"^\W*(?:(?:answer|assistant|a)\s*:\W*|\d\W+)?"
    rf"(yes|yeah|yep|yup|no(?:{_ENDS}|(?=\W*$)))\b(?![-']\w|\s*\?)"
)
_STANDING = re.compile(rf"(?:[\n.,;:!?…\u2014]|\b(?:so|say|therefore|but))\s*{_ALONE}")
_RETRACTION = re.compile(
    r"(?:[\n.,;:!…\u2013\u2014-]|\bbut|\boh)\s*"
    r"(?:wait|actually|correction|sorry|i mean|scratch that"
    r"|on (?:second thought|closer \w+|reflection)|i was wrong|i take that back|or rather)\b"
)
_DELIBERATION = re.compile(
    r"\b(?:let me|let's|wait|hmm+|i(?: will|'ll| need to| should| must)|the user|at first|so far)\b"
)


def read_answer(response: str, question: str = "", thing: str | None = None) -> Answer:
    """The verdict in a response.

    A plain sentence affirms only the `thing` that was asked about, so "There is a truck" is no yes
    about a bus. If that is not given, it is looked for in the question.
    """
    if response.lstrip().startswith((REFUSED, CUT_OFF)):
        return "unclear"
    text, thing = _bare(response), (thing or asked_about(question)).lower()
    if final := _last_firm(_FINAL, text):
        return final
    if leading := _LEADING.match(text):
        return _unless_retracted(_answer(leading[1]), text[leading.end() :], thing)
    standing = _last_firm(_LABELLED, text) or _last_firm(_STANDING, text)
    return standing or _from_sentences(text, thing)


def has_answered(response: str, question: str) -> bool:
    """Whether a response that was cut off had given its verdict, and was only explaining."""
    if re.fullmatch(r"\W*(?:yes|no)\W*", response, re.IGNORECASE):
        return True
    # A "no" at the very end may have been about to become "no bus" or "not".
    text = _bare(response) + " more"
    if _last_firm(_FINAL, text):
        return True
    opening = re.match(r"[^\n.!]*[\n.!]", text) or _LEADING.match(text)
    if not opening or _DELIBERATION.search(text):
        return False
    return "unclear" != read_answer(opening[0], question) == read_answer(text, question)


def breaks_off(response: str) -> bool:
    """Whether a response looks cut off, for those of which nothing recorded it."""
    words = response.split()
    ends_in_verdict = re.search(r"\b(?:yes|no)\W*$", response, re.IGNORECASE)
    unfinished = len(words) >= 20 and re.search(r"[\w,]$", words[-1]) and not ends_in_verdict
    return bool(unfinished) or not after_reasoning(response).strip()


def _last_firm(verdicts: re.Pattern[str], text: str) -> Answer | None:
    """The last such verdict, unless its sentence sets a condition: "if I find one, then yes"."""
    found = list(verdicts.finditer(text))
    if not found:
        return None
    lead_in = re.split(r"[\n.!?]|\bbut\b", text[: found[-1].start(1)])[-1]
    # These repeat the question, and doubt nothing.
    lead_in = re.sub(r"\b(?:to|of|on|question|asked|determine) (?:whether|if)\b", "", lead_in)
    return None if HEDGE.search(lead_in) or DOUBT.search(lead_in) else _answer(found[-1][1])


def _bare(response: str) -> str:
    text = _MARKUP.sub(" ", after_reasoning(response).lower().replace("\u2019", "'"))
    return _ALTERNATIVES.sub("either", re.sub(r"[^\S\n]+", " ", text).strip())


def _unless_retracted(verdict: Answer, rest: str, thing: str) -> Answer:
    # "No, I can't answer that" declines the question.
    declined = re.match(r"\W*(?:sorry\W*)?(?:i|it)\b[^\n.,;]*", rest)
    if verdict == "no" and declined and DOUBT.search(declined[0]):
        return "unclear"
    retraction = _RETRACTION.search(rest)
    if not retraction:
        return verdict
    second_thought = rest[retraction.end() :]
    if restated := _STANDING.findall("," + second_thought) + _LABELLED.findall(second_thought):
        return _answer(restated[-1])
    if (said := _from_sentences(second_thought.lstrip(" ,."), thing)) != "unclear":
        return verdict if said == verdict else "unclear"
    return "unclear" if HEDGE.search(second_thought) or DOUBT.search(second_thought) else verdict


def _from_sentences(text: str, thing: str) -> Answer:
    affirmed = affirms(text, thing)
    if affirmed is None:
        return "unclear"
    return "yes" if affirmed else "no"


def _answer(word: str) -> Answer:
    return "no" if word == "no" else "yes"
