"""Repairs to an older database that SQL alone cannot make. Each runs before its migration."""

import re

from spurlens.language.answers import CUT_OFF, has_answered
from spurlens.language.special_tokens import reply_text
from spurlens.store.database.session import Session, statement

_LONG_REPLY = 20  # words; a shorter one cannot have reached the limit of tokens


def _repair_unchecked_replies(db: Session) -> None:
    """The first release stored empty and cut-off replies as if they were answers."""
    unchecked = db.table("select distinct question, response from judgments where not vetted").rows
    broken = (row for row in unchecked if _is_cut_off(*row))
    db.offer("broken", {"question": "string", "response": "string"}, broken)
    db.run(statement("answers/repair_unchecked"), cut_off=CUT_OFF)


def _is_cut_off(question: str, response: str) -> bool:
    words = response.split()
    ends_in_answer = re.search(r"\b(?:yes|no)\W*$", response, re.IGNORECASE)
    stops_midway = len(words) >= _LONG_REPLY and re.search(r"[\w,]$", words[-1])
    suspect = (stops_midway and not ends_in_answer) or not reply_text(response)
    return suspect and not response.startswith(CUT_OFF) and not has_answered(response, question)


REPAIRS = {10: _repair_unchecked_replies}
