"""Reads yes, no or unclear from what a judge said. One parser serves every judge."""

import re
from typing import Literal

from spurlens.language.sentences import DOUBT, HEDGE, affirms

Answer = Literal["yes", "no", "unclear"]

_THINKING = r"(?:think|thinking|reasoning|thought|analysis)[>\]▷]"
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


def read_answer(response: str, question: str = "") -> Answer:
    """The verdict in a response.

    Given the question, a plain sentence affirms only the thing that was asked about, so "There is
    a truck" is no yes about a bus.
    """
    text = _bare(response)
    if text.startswith("refused:"):
        return "unclear"
    if finals := _FINAL.findall(text):
        return _answer(finals[-1])
    if leading := _LEADING.match(text):
        return _unless_retracted(_answer(leading[1]), text[leading.end() :], question)
    if labelled := _LABELLED.findall(text):
        return _answer(labelled[-1])
    if alone := list(_STANDING.finditer(text)):
        standing = alone[-1]
        lead_in = re.split(r"[\n.!?]|\bbut\b", text[: standing.start(1)])[-1]
        if not (HEDGE.search(lead_in) or DOUBT.search(lead_in)):
            return _answer(standing[1])
    return _from_sentences(text, question)


def has_answered(response: str, question: str) -> bool:
    """Whether a response that was cut off had given its verdict by then."""
    text = _bare(response)
    # A "no" at the very end may have been about to become "no bus" or "not".
    if _LEADING.match(text) or _FINAL.search(text) or _LABELLED.search(text + " more"):
        return True
    first_sentence = re.match(r"[^\n.!]*[\n.!]", text)
    return bool(first_sentence and affirms(first_sentence[0], question) is not None)


def after_reasoning(response: str) -> str:
    """What follows any reasoning block; nothing if one is left open."""
    text = re.split(rf"[<\[◁]/{_THINKING}", response, flags=re.IGNORECASE)[-1]
    return "" if re.search(rf"[<\[◁]{_THINKING}", text, re.IGNORECASE) else text


def _bare(response: str) -> str:
    text = _MARKUP.sub(" ", after_reasoning(response).lower().replace("\u2019", "'"))
    return _ALTERNATIVES.sub("either", re.sub(r"[^\S\n]+", " ", text).strip())


def _unless_retracted(verdict: Answer, rest: str, question: str) -> Answer:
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
    if (said := _from_sentences(second_thought.lstrip(" ,."), question)) != "unclear":
        return verdict if said == verdict else "unclear"
    return "unclear" if HEDGE.search(second_thought) or DOUBT.search(second_thought) else verdict


def _from_sentences(text: str, question: str) -> Answer:
    affirmed = affirms(text, question)
    if affirmed is None:
        return "unclear"
    return "yes" if affirmed else "no"


def _answer(word: str) -> Answer:
    return "no" if word == "no" else "yes"
