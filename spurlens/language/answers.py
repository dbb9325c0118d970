"""Reads yes, no or unclear from what a judge said. One parser serves every judge."""

import re
from typing import Literal

from spurlens.language.doubt import AFTERTHOUGHT, DOUBT, HEDGE, doubts_the_answer
from spurlens.language.questions import asked_about
from spurlens.language.sentences import ANYTHING, NEGATION, affirms, names
from spurlens.language.special_tokens import reply_text

Answer = Literal["yes", "no", "unclear"]

# A stored response that begins with one of these is unclear, whatever follows.
REFUSED, CUT_OFF = "Refused: ", "Cut off: "

_MARKUP = re.compile(r"\\(?:boxed|text\w*)|[*_`\"#>$~\[\]{}()“”«»]|(?<!\w)'|'(?!\w)")
_GAP = r"\W{0,12}"
_OR = rf"{_GAP}(?:or|and|nor|/|\|){_GAP}(?:maybe |perhaps |\w[.:]? )?"
# "Yes or no" repeats the choices, and is not an answer.
_ALTERNATIVES = re.compile(rf"\b(?:yes{_OR}no|no{_OR}yes|(?:yes, no|no, yes)(?=[,.]|$))\b")
# A yes or no by itself: not the "no" of "no bus", nor a part of "no-one" or "nobody".
_PUNCTUATION = r"\s?(?:$|[\n.,;:!…\u2013\u2014]|-\s|[^\w\s?]*$)"
_ENDS = rf"(?={_PUNCTUATION}|\s?(?:because|since|as|but|there|the|this|it|i|no)\b)"
_BARE_ANSWER = rf"(yes|no){_ENDS}"
_FINAL_LABEL = rf"\bfinal (?:answer|verdict)\b(?: is| would be)?{_GAP}"
_FINAL = re.compile(_FINAL_LABEL + _BARE_ANSWER)
_LABELLED = re.compile(
    rf"\b(?:answer|verdict|response|conclusion|result|assistant|^a)\b"
    rf"(?:\s?[:=-]| is| would be){_GAP}{_BARE_ANSWER}"
)
_LEADING = re.compile(
    rf"^\W*(?:(?:answer|assistant|a)\s?:{_GAP}|\d\W{{1,12}})?"
    rf"((?:yes|yeah|yep|yup)(?! (?:is|was|would|means?|and|or)\b| ?/)|no(?:{_ENDS}|(?=\W*$)))"
    r"\b(?![-']\w|\s?\?)"
)
_MID_SENTENCE = re.compile(
    r"(?:[\n.,;:!?…\u2014]|\b(?:so|therefore|but|i(?:'d|'ll| would| will| must| have to)* say))"
    rf"\s?{_BARE_ANSWER}"
)
_ANY_YES_NO = re.compile(rf"\b(yes|no)(?={_PUNCTUATION})")
# The group holds the mild words, such as "actually", which need not take an answer back.
_RETRACTION = re.compile(
    r"(?:[\n.,;:!…\u2013\u2014-]|\bbut|\boh)\s?"
    r"(?:(actually|sorry(?! for)|i mean)|wait|correction|scratch that|oops|my mistake|just kidding"
    r"|(?:up)?on (?:second thought|closer \w+|reflection)|i was wrong|i take that back|or rather)\b"
)
# What may come before a colon or a question mark if the yes or no after it is to count.
_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:answer|verdict|response|conclusion|result|assistant|output|either|present|visible"
    r"|image|picture|photo|short|word|say|carefully|closely|inspection)\W*$"
)
# "Yes, I can help with that" is not an answer.
_OFFERS_HELP = re.compile(r"\W*i(?: can| will|'ll)? (?:help|answer|assist|check|understand)\b")
_CONTEXT = 300  # characters before a yes or no that are searched for a hedge or a label
_DELIBERATION = re.compile(
    r"\b(?:let me|let's|wait|hmm+|i(?: will|'ll| need to| should| must)|the user|at first|so far)\b"
)


def read_answer(response: str, question: str = "", thing: str | None = None) -> Answer:
    """The answer in a response; unclear unless it is plainly yes or no.

    A plain sentence affirms only the `thing` that was asked about, so "There is a truck" is no yes
    about a bus. If that is not given, it is looked for in the question.
    """
    if response.lstrip().startswith((REFUSED, CUT_OFF)):
        return "unclear"
    thing = (thing or (asked_about(question) if question else ANYTHING)).lower()
    return _read(_normalised(response), thing)


def has_answered(response: str, question: str) -> bool:
    """Whether a response that was cut off had given its answer, and was only explaining."""
    if re.fullmatch(r"\W*(?:yes|no)\W*", reply_text(response), re.IGNORECASE):
        return True
    # A "no" at the very end may have been about to become "no bus" or "not".
    text = _normalised(response) + " more"
    if _unhedged(_FINAL, text, ANYTHING):
        return True
    opening = re.match(r"[^\n.!]*[\n.!]", text) or _LEADING.match(text)
    if not opening or _DELIBERATION.search(text):
        return False
    return "unclear" != read_answer(opening[0], question) == read_answer(text, question)


def _normalised(response: str) -> str:
    text = _MARKUP.sub(" ", reply_text(response).lower().replace("\u2019", "'"))
    text = re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text)
    return _ALTERNATIVES.sub("either", text.strip())


def _read(text: str, thing: str) -> Answer:
    if finals := _unhedged(_FINAL, text, thing):
        text = text[finals[-1].start(1) :]
    elif re.search(rf"{_FINAL_LABEL}(?:maybe|unclear|unknown|unsure|either|cannot)\b", text):
        return "unclear"
    # Each part after the first follows a retraction, such as "wait" or "actually".
    first, *more = _RETRACTION.split(text)
    answer = _stated(first, thing)
    for mild, part in zip(more[::2], more[1::2], strict=True):
        answer = _after_retraction(answer, part.lstrip(" ,.:!\n"), thing, mild=bool(mild))
    return answer


def _stated(text: str, thing: str) -> Answer:
    if leading := _LEADING.match(text):
        return _unless_contradicted(leading, text, thing)
    if labelled := _unhedged(_LABELLED, text, thing):
        return _unless_contradicted(labelled[0], text, thing)
    if later := _unhedged(_MID_SENTENCE, text, thing):
        answer, before = _unless_contradicted(later[0], text, thing), text[: later[0].start(1)]
        return "unclear" if doubts_the_answer(before) or _denies(before, answer, thing) else answer
    return _from_sentences(text, thing)


def _unhedged(pattern: re.Pattern[str], text: str, thing: str) -> list[re.Match[str]]:
    """The pattern's matches, except those that are hedged or negated, as in "if so, yes"."""
    firm = []
    for found in pattern.finditer(text):
        before = text[max(0, found.start(1) - _CONTEXT) : found.start(1)]
        lead_in = re.split(r"[\n.!?]|\bbut\b", before)[-1]
        # In "asked whether", the "whether" only repeats the question.
        lead_in = re.sub(r"\b(?:to|of|on|question|asked|determine) (?:whether|if)\b", "", lead_in)
        if HEDGE.search(lead_in) or DOUBT.search(lead_in):
            continue
        # "I don't think the answer is yes."
        if NEGATION.search(re.split(r"[,;:]|\b(?:so|therefore|and)\b", lead_in)[-1]):
            continue
        if not _about_something_else(before, thing):
            firm.append(found)
    return firm


def _about_something_else(before: str, thing: str) -> bool:
    """Whether a yes or no follows a label or a question about something else, as in "Cat: no"."""
    asked = re.search(r"([^\n.,;:!?]*)[:?]\s?$", before)
    if not asked or thing == ANYTHING:
        return False
    if NEGATION.search(asked[1]):
        return True
    other = asked_about(asked[1] + "?") if before.rstrip().endswith("?") else ""
    return not (names(asked[1], thing) or (not other and _ABOUT_THE_ANSWER.search(asked[1])))


def _unless_contradicted(found: re.Match[str], text: str, thing: str) -> Answer:
    """The matched answer, unless the words after it hedge it or say the opposite."""
    answer: Answer = "no" if found[1] == "no" else "yes"
    rest = text[found.end() :]
    # "No, I can't answer that" declines the question.
    opening = re.match(r"\W*(?:i|it)\b[^\n.,;]*", rest)
    declined = answer == "no" and opening and DOUBT.search(opening[0])
    if declined or _OFFERS_HELP.match(rest) or AFTERTHOUGHT.match(rest) or doubts_the_answer(rest):
        return "unclear"
    later = {each[1] for each in _ANY_YES_NO.finditer(rest) if _is_about(each, thing)}
    return "unclear" if later - {answer} or _denies(rest, answer, thing) else answer


def _is_about(found: re.Match[str], thing: str) -> bool:
    before = found.string[max(0, found.start() - _CONTEXT) : found.start()]
    return not (before.rstrip().endswith(":") and _about_something_else(before, thing))


def _denies(text: str, answer: Answer, thing: str) -> bool:
    """Whether its sentences say the opposite of the answer."""
    if thing == ANYTHING or not names(text, thing):
        return False
    return _from_sentences(text.lstrip(" ,"), thing) not in (answer, "unclear")


def _after_retraction(answer: Answer, after: str, thing: str, *, mild: bool) -> Answer:
    said = _stated(after, thing)
    if said != "unclear":
        restated = _LEADING.match(after) or _ANY_YES_NO.search(after)
        return said if restated or answer in (said, "unclear") else "unclear"
    if not mild or HEDGE.search(after) or DOUBT.search(after):
        return "unclear"
    # After "actually", a yes stands only if a count follows ("there are two"), and a no only if
    # what follows is about something else.
    if answer == "yes":
        counts = re.match(r"(?:there are|i see) (?:two|three|four|several|many|\d+)\W*$", after)
        return answer if counts else "unclear"
    return "unclear" if names(after, thing) or re.search(r"\b(?:is|do)\W*$", after) else answer


def _from_sentences(text: str, thing: str) -> Answer:
    affirmed = affirms(text, thing)
    if affirmed is None:
        return "unclear"
    return "yes" if affirmed else "no"
