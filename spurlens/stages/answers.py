"""Reads the stored responses again with today's parser. Nothing is asked."""

from spurlens.language.answers import CUT_OFF, breaks_off, has_answered, read_answer
from spurlens.language.degenerate import DEGENERATE, is_degenerate
from spurlens.language.marks import spoken
from spurlens.store import Store, answers
from spurlens.store.answers import Mending, Said


def reparse(store: Store) -> int:
    """Returns how many answers changed, or were dropped for the next run to ask again."""
    with store.write() as db:
        things = answers.things_asked_about(db)
        changed = answers.mend(db, (_mending(each, things) for each in answers.said(db)))
        answers.mark_plainly_blind(db)
    return changed


def _mending(said: Said, things: dict[str, str]) -> Mending:
    response, problem = said.response, None
    unchecked = not (said.vetted or said.imported or response.startswith(CUT_OFF))
    if said.served and is_degenerate(response, said.question):
        problem = DEGENERATE
    elif said.served and not spoken(response):
        problem = "an empty reply, or one that is all reasoning"
    elif unchecked and breaks_off(response) and not has_answered(response, said.question):
        if said.served:
            problem = "a reply cut off before an answer (--max-tokens)"
        elif response:
            # Asked again, a local model would say the same.
            response = CUT_OFF + response
    answer = read_answer(response, said.question, things.get(said.question))
    key = (said.judge_id, said.question, said.response, said.vetted)
    return Mending(*key, response, answer, problem)
