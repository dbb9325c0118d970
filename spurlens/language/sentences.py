"""Reads whether plain sentences, in lower case, affirm or deny the thing that was asked about.

Only the sentence patterns in this file count. Any other sentence is ignored.
"""

import re

from spurlens.language.doubt import AFTERTHOUGHT, DOUBT, HEDGE, doubts_the_answer
from spurlens.language.nouns import is_form_of

ANYTHING = "*"  # stands for the thing asked about when the question is unknown
_LONGEST_CLAUSE = 600  # characters; a longer one is unclear, and would be slow to match

_ANY_NOUN = r"(?:(?<=\ba )|(?<=\ban )|(?<=\bany )|(?<=\bno ))(\w+)"
# What may follow a whole noun. Any other word makes it part of a compound, such as "bus stop".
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
NEGATION = re.compile(
    r"n't\b|\b(?:no|not|cannot|none|nope|nothing|nobody|nowhere|zero|0|neither|nor|without|never"
    r"|lack(?:s|ing)?|unable|fails? to|rather than|instead of|absence of|(?:devoid|free) of"
    r"|absent|missing|hardly|false|untrue|incorrect|wrong)\b"
)
_NEGATION_ENDS = re.compile(r"\b(?:and (?:an?|one|two|three|several|many)|only|just|except)\b")
_PICTURE = r"(?:the|this) (?:\w+ )?(?:image|picture|photo|photograph|scene|frame)"
_IN_SIGHT = (
    r"(?:present|visible|shown|seen|spotted|found|detected|observed|depicted|pictured|identified"
    rf"|there|here|in {_PICTURE})"
)
_SEE = r"(?:see|spot|find|detect|notice|observe|identify|locate|make out)"
_SHOW = r"(?:contain|show|depict|feature|include)"
_PLAINLY = r"(?:clearly|plainly|definitely|certainly|actually|really|indeed|also|easily|currently)"

# A word that can stand in a list of things, and so does not change what a sentence is about.
_WORD = (
    r"(?!(?:the|an?|any|and|or|nor|in|on|at|of|to|by|for|from|with|near|next|beside|behind|under"
    r"|inside|around|that|is|are|as|than|like|about|no|not|one|other|others|second|more)\b"
    r"|\w{2,}ing (?:the|an?)\b)[\w'-]+"
)
_DENIES_BEFORE = re.compile(
    r"(?:\b(?:no|zero|0|neither|lacks?|rather than|instead of|absence of|(?:devoid|free) of)"
    r"|^without|(?:image|picture|photo|scene) without"
    rf"|(?:n't|\bnot|\bcannot|\bunable)(?: (?:{_SEE}|{_SHOW}|{_PLAINLY}|have|appear|seem|able|to|be"
    r"|look like|think|believe|that|there|there's|is|are|seeing"
    rf"|{_PICTURE}(?: {_SHOW}s| has)?)){{0,8}})"
    r"(?: (?:an?y? )?(?:\w+ )?(?:sign|evidence|trace|indication|instance|presence)s? of)?"
    r"(?: (?:an?|any|the))?(?: pair of)?"
    rf"(?:(?: {_WORD}){{1,3}}(?:,|,? and|,? n?or(?: an?y?)?)){{0,6}}"
    r"(?: (?:visible|actual|real|single|such|discernible|identifiable|recogni[sz]able))* $"
)
_DENIES_AFTER = re.compile(
    rf" (?:is|are|was|were|can|could|does|do) ?(?:not|n?'t) (?:be |(?:appear|seem) (?:to be )?)*"
    rf"(?:{_IN_SIGHT}|appear(?= ?$| anywhere))\b| (?:is|are) (?:absent|nowhere)\b"
    rf"| (?:is|are) missing(?= ?$| from\b| in\b)"
)
# These limit a denial, so that it is not a no: "no bus on the left", "no bus except".
_IN_PART = re.compile(
    r"\b(?:left|right|foreground|background|top|bottom|corner|half|at first|so far|yet|except"
    r"|other than|apart from|aside from|besides|clearly|well|fully|completely|entirely|in full)\b"
)
_AFFIRMS_BEFORE = re.compile(
    rf"\bthere(?: is| are|'s)\b|\b{_SHOW}s?\b|\b(?:i|we|you) (?:can |do |{_PLAINLY} )*{_SEE}\b"
    rf"|^(?:(?:this is|it is|it's) )?(?:an? |the )?(?:\w+ )?(?:image|picture|photo) (?:has|of)\b"
)
_AFFIRMS_AFTER = re.compile(
    rf" (?:is|are|can) (?:{_PLAINLY} |partially |partly |prominently |be )*(?:{_IN_SIGHT}"
    r"|parked|located|placed|positioned|situated|displayed|mounted|standing|sitting|lying|laying"
    r"|resting|hanging|leaning|walking|running|driving|moving|flying|playing|sleeping|eating"
    r"|grazing|holding|riding|looking|wearing)\b"
)
# Before the noun, these show that it is not really there: "like a bus", "a toy bus".
_NOT_REAL = re.compile(
    r"\b(?:like|resembl\w+|similar|reminiscent|shaped?|for|about|as|than|where|when|would|should"
    r"|either|suggest\w*|impl(?:y|ies)|hint\w*|expect\w*|thought|claim\w*|sa(?:y|ys|id|ying)"
    r"|read(?:s|ing)|ask\w*|question|mention\w*|words?|text|label\w*|usually|often|typically"
    r"|sometimes|generally|why|what|how|hope|wish|wonder|you think|belong\w*)\b"
    r"|\b(?:toy|model|fake|stuffed|plush|miniature|cartoon|teddy|hot|potential|imaginary|former"
    r"|supposed|apparent)(?: \w+)? $"
)
# "A herd of" is the thing, and "a drawing of" or "the shadow of" is not.
_OF_SOMETHING = re.compile(r"(\w+) of (?:[\w-]+ ){0,3}$")
_AMOUNTS = re.compile(
    r"(?:pair|couple|group|herd|flock|bunch|number|lot|row|stack|pile|piece|slice|plate|bowl|set"
    r"|variety|kind|type|part|front|side|top|back|view|up|presence|image|picture|photo(?:graph)?)s?"
)
_MAY = re.compile(r" (?:may|might|could(?! ?n[o']t)|(?:is|are) (?:probably|possibly|likely))\b")
# After the noun, these show that it is not really there: "a bus on a poster".
_NOT_REAL_AFTER = re.compile(
    r",? or\b| (?:missing|absent|nowhere|removed)\b"
    r"| (?:in|on) (?:an?|the) (?:poster|painting|drawing|logo|sign|screen)\b"
)
_QUOTES = re.compile(r"\b(?:says?|saying|reads?|reading)\b")
_IS_SUBJECT = re.compile(r"(?:.*(?:,| and) )?(?:(?:an?|the|any) )?(?:pair of )?")
_OWN_VERB = re.compile(r" (?:is|are|was|were|can|does|do)(?:n?'t|not)?\b")
_BARE_DENIAL = re.compile(
    r"(?:nope|none|(?:absolutely|definitely|certainly) not|not at all"
    rf"|(?:it is |it's )?not {_IN_SIGHT}|there (?:is|are) ?(?:not|n't|none)(?: one| any)?"
    rf"|i (?:don't|do not|can't|cannot) {_SEE} (?:any|one|it)|i (?:don't|do not)(?: think so)?"
    rf"|there (?:is|are) no (?P<name>{_WORD}))(?: {_IN_SIGHT}){{0,2}}"
)
_NO_OBJECT = re.compile(r"question|need|reason|problem|point|telling|denying|mistake|context|input")
_ONE_AFTER_ALL = re.compile(r"\b(?<!no )one\b(?! of| can| could)")


def affirms(text: str, thing: str) -> bool | None:
    """True if the text says that the thing is there, False if it denies it, and else None."""
    if doubts_the_answer(text):
        return None
    clauses = [each.strip() for each in _CLAUSE_END.split(_EMPHASIS.sub("", text))]
    statements = [each for each in clauses if each and not each.endswith("?")]
    stances: set[bool] = set()
    doubted = False
    for clause in statements:
        if len(clause) > _LONGEST_CLAUSE:
            return None
        doubted = doubted or bool(DOUBT.search(clause))
        if stances and _takes_back(clause, stances):
            return None
        for mention in _mentions(clause, thing):
            before, after = clause[: mention.start()], clause[mention.end() :]
            if re.search(r"\b(?:other|second|more) $", before):
                continue
            if doubted or HEDGE.search(before) or AFTERTHOUGHT.match(after) or _MAY.match(after):
                # Next to a yes this is a detail: "I cannot tell the colour of the bus".
                if stances != {True} or re.search(r"\b(?:not|whether|if)\b", before):
                    return None
            elif (stance := _stance(before, after)) is not None:
                stances.add(stance)
            elif False in stances and not NEGATION.search(clause) and before.endswith("the "):
                return None
    if stances:
        return stances.pop() if len(stances) == 1 else None
    return False if len(statements) == 1 and _is_bare_denial(statements[0], thing) else None


def names(text: str, thing: str) -> bool:
    return bool(_mentions(text, thing))


def _takes_back(clause: str, stances: set[bool]) -> bool:
    """Whether a clause withdraws what came before, as in "but it is only a toy"."""
    if AFTERTHOUGHT.match(clause):
        return True
    if False in stances:
        return bool(_ONE_AFTER_ALL.search(clause) and not NEGATION.search(clause))
    return bool(
        re.match(r"(?:it|this|that)(?: is|'s) (?:only|just|actually|not (?:a )?real)\b", clause)
    )


def _is_bare_denial(statement: str, thing: str) -> bool:
    """A reply that is only a denial counts even with another name: "There is no mug" for a cup."""
    if not (denial := _BARE_DENIAL.fullmatch(statement)):
        return False
    return not denial["name"] or bool(thing and not _NO_OBJECT.match(denial["name"]))


def _mentions(clause: str, thing: str) -> list[re.Match[str]]:
    if thing == ANYTHING:
        return list(re.finditer(_ANY_NOUN, clause))[:1]
    named = []
    for name in filter(None, thing.split(" or ")):
        *modifiers, head = re.findall(r"\w+", name) or [name]
        spelled = r"\b" + "".join(rf"{word}[ -]?" for word in modifiers) + r"(\w+)"
        named += [each for each in re.finditer(spelled, clause) if is_form_of(each[1], head)]
    named += re.finditer(r"(?:(?<=\bsee )|(?<=\bthere is ))one\b(?! of)", clause)
    return [each for each in named if _AFTER_NOUN.match(clause, each.end())]


def _stance(before: str, after: str) -> bool | None:
    """What a clause says of the thing, from the words before and after its name."""
    governing = _NEGATION_ENDS.split(before)[-1]
    negations = len(NEGATION.findall(governing.replace(" nor ", " or ")))
    if _DENIES_AFTER.match(after):
        denies = not negations and bool(_IS_SUBJECT.fullmatch(before))
    elif negations:
        governed = negations == 1 and bool(_DENIES_BEFORE.search(governing))
        denies = governed and not _denies_an_action(after)
    else:
        return True if _is_there(before, after) else None
    limited = _IN_PART.search(before + after) or _QUOTES.search(before)
    return False if denies and not limited else None


def _is_there(before: str, after: str) -> bool:
    whole = _OF_SOMETHING.search(before)
    if _NOT_REAL.search(before) or (whole and not _AMOUNTS.fullmatch(whole[1])):
        return False
    if _NOT_REAL_AFTER.match(after) or before.endswith(("or a ", "or an ")):
        return False
    # In "There is a cat and the dog is elsewhere", only its own verb is about the dog.
    if _OWN_VERB.match(after):
        return bool(_AFFIRMS_AFTER.match(after))
    return bool(_AFFIRMS_BEFORE.search(before))


def _denies_an_action(after: str) -> bool:
    """ "No bus is moving" does not deny that there is a bus."""
    return bool(re.match(rf" (?:is|are) (?!(?:being |to be |\w+ly )?{_IN_SIGHT})", after))
