"""Reads yes, no or unclear from what a judge said. One parser serves every judge."""

import re
from typing import Literal

Answer = Literal["yes", "no", "unclear"]

_THINKING = r"(?:think|thinking|reasoning|thought|analysis)"
_MARKUP = re.compile(r"</?[\w|]+>|\\(?:boxed|text\w*)|[*_`\"#>$~\[\]{}()“”«»]|(?<!\w)'|'(?!\w)")
_OR = r"\W*(?:or|and|/|\|)\W*(?:maybe |perhaps )?"
_ALTERNATIVES = re.compile(rf"\b(?:yes{_OR}no|no{_OR}yes)\b|^yes\W+no\W*$|^no\W+yes\W*$")
# A verdict standing by itself: not the "no" of "no bus", nor a part of "no-one" or "nobody".
_ALONE = r"(yes|no)(?=\s*(?:$|[\n.,;:!…\u2013\u2014]|-\s|(?:because|there|it|i)\b))"
_FINAL = re.compile(r"\bfinal (?:answer|verdict)\b(?: is| would be)?\W*(yes|no)\b")
_LABELLED = re.compile(
    rf"\b(?:answer|verdict|response|conclusion|result|assistant|^a)\b"
    rf"(?:\s*[:=-]| is| would be)\W*{_ALONE}"
)
_LEADING = re.compile(
    r"^\W*(?:(?:answer|assistant|a)\s*:\W*|\d\W+)?(yes|no)\b"
    r"(?![-']\w|\s*\?"
    r"| (?:idea|clue|way|doubt|comment|answer|image|picture|photo|one (?:can|could))\b)"
)
_STANDING = re.compile(rf"(?:[\n.,;:!?…\u2014]|\bso|\bsay|\btherefore)\s*{_ALONE}")
_RETRACTION = re.compile(
    r"(?:[\n.,;:!…\u2013\u2014-]|\bbut|\boh)\s*"
    r"(?:wait|actually|correction|sorry|i mean|scratch that"
    r"|on (?:second thought|closer \w+|reflection)|i was wrong|i take that back|or rather)\b"
)
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibl[ey]|probably|(?:un)?likely|might|may|could be|unsure|uncertain"
    r"|unclear|depends|whether|if there|not (?:\w+ )?(?:sure|certain|clear)|no (?:idea|clue|way)"
    r"|(?:hard|difficult|impossible) to|(?:don't|do not) (?:know|have)|as an ai"
    r"|(?:can't|cannot|can not|unable to|not able to|won't) (?:\w+ly )?"
    r"(?:tell|say|determine|confirm|be|help|assist|answer|provide|view|process|analy[sz]e)"
    r"|(?:see|no) (?:the |an |any |this |your )?"
    r"(?:images?|pictures?|photos?|attachment)\b(?! of))\b"
)
_SEE = r"(?:see|spot|find|detect|notice|observe|identify|make out)"
_SHOW = r"(?:contain|show|depict|feature|include)"
_DENIAL = re.compile(
    rf"\bthere(?: is| are|'s| appears to be| seems to be) (?:\w+ly )?(?:no|not|none|nothing)\b"
    rf"|\b(?:isn't|aren't|is not|are not|not|n't) (?:\w+ly )?"
    r"(?:an?|any|present|visible|shown|in|there)\b"
    rf"|(?:n't|not|unable to|not able to) (?:\w+ly )?(?:{_SEE}|{_SHOW}|appear|seem|have|be seen)\b"
    rf"|\b(?:{_SEE}|{_SHOW}s?|has) no\b|^no \w+|\b(?:is|are) absent\b|^(?:nope|none|not at all)\b"
)
_AFFIRMATION = re.compile(
    rf"\bthere(?: is| are|'s)\b|\b(?:i|we|you) (?:can |do |\w+ly )*{_SEE}\b|\b{_SHOW}s?\b"
    r"|\b(?:is|are) (?:\w+ly |indeed )?(?:present|visible|shown|in the (?:image|picture|photo))\b"
    r"|\bcan be seen\b"
)
_QUESTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an the any is are there do does you see in this of on image picture photo determine "
        "whether answer with yes or no pair can contain visible present it",
    )
)


def read_answer(response: str, question: str = "") -> Answer:
    """The verdict in a response.

    Given the question, a plain sentence counts only if it speaks of the thing that was asked
    about, so "There is a truck" does not affirm a bus.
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
    if _HEDGE.search(text) and not re.search(r"(?:^|\n)\s*(?:yes|no)\W*$", text):
        return "unclear"
    if standing := _STANDING.findall(text):
        return _answer(standing[-1])
    return _from_sentences(text, question)


def opens_with_verdict(response: str) -> bool:
    """Whether a response that was cut off had already answered."""
    text = _bare(response)
    return bool(_LEADING.match(text) or _FINAL.search(text))


def after_reasoning(response: str) -> str:
    """What follows any reasoning block; nothing if one is left open."""
    text = re.split(rf"</{_THINKING}>", response, flags=re.IGNORECASE)[-1]
    return "" if re.search(rf"<{_THINKING}>", text, re.IGNORECASE) else text


def _bare(response: str) -> str:
    text = _MARKUP.sub(" ", after_reasoning(response).lower().replace("\u2019", "'"))
    return _ALTERNATIVES.sub("either", re.sub(r"[^\S\n]+", " ", text).strip())


def _unless_retracted(verdict: Answer, rest: str, question: str) -> Answer:
    retraction = _RETRACTION.search(rest)
    if not retraction:
        return verdict
    second_thought = rest[retraction.end() :]
    if restated := _STANDING.findall("," + second_thought) + _LABELLED.findall(second_thought):
        return _answer(restated[-1])
    doubted = _HEDGE.search(second_thought)
    opposed = _from_sentences(second_thought, question) not in (verdict, "unclear")
    return "unclear" if doubted or opposed else verdict


def _from_sentences(text: str, question: str) -> Answer:
    """The first clause that affirms or denies the thing decides."""
    if re.match(r"(?:yeah|yep|yup)\b", text):
        return "yes"
    asked = set(re.findall(r"\w+", question.lower())) - _QUESTION_WORDS
    things = "|".join(rf"{re.escape(word)}(?:e?s)?" for word in asked)
    for clause in re.findall(r"[^\n.;!?]+\??", re.sub(r"\b(?:but|however|although)\b", ".", text)):
        if clause.endswith("?"):
            continue
        named = not things or re.search(rf"\b(?:{things})\b", clause)
        meant = named or re.search(r"\b(?:one|any|it|none|nope|not|n't)\W*$", clause)
        if meant and _DENIAL.search(clause.strip()):
            return "no"
        if named and _AFFIRMATION.search(clause):
            return "unclear" if re.search(r"\b(?:no|not|without|never)\b|n't", clause) else "yes"
    return "unclear"


def _answer(word: str) -> Answer:
    return "yes" if word == "yes" else "no"
