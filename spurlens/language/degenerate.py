"""Tells the noise of a broken server, such as "@@@@", from a reply that is only unclear."""

import unicodedata

from spurlens.language.answers import REFUSED, read_answer
from spurlens.language.special_tokens import reply_text

DEGENERATE = "a degenerate reply, with no word in it or stuck in a loop"

# A loop is a unit of up to _MAX_UNIT characters, repeated at least _MIN_REPEATS times. It must fill
# the last _MIN_LOOP characters, or all of a shorter reply.
_MAX_UNIT, _MIN_REPEATS, _MIN_LOOP = 20, 4, 32


def is_degenerate(response: str, question: str = "") -> bool:
    said = "".join(reply_text(response).split())
    if not said or response.startswith(REFUSED):
        return False
    if not any(map(_means_something, said)):
        return True
    return _ends_in_a_loop(said) and read_answer(response, question) == "unclear"


def _means_something(character: str) -> bool:
    is_emoji = unicodedata.category(character) == "So" and character != "\ufffd"
    return character.isalnum() or is_emoji


def _ends_in_a_loop(said: str) -> bool:
    for unit in range(1, _MAX_UNIT + 1):
        length = max(_MIN_REPEATS * unit, min(len(said), _MIN_LOOP))
        end = said[-length:]
        if len(end) == length and end[unit:] == end[:-unit]:
            return True
    return False
