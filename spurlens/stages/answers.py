"""Reads the stored responses again with today's parser. Nothing is asked."""

from spurlens.language.degenerate import DEGENERATE, is_degenerate
from spurlens.language.special_tokens import reply_text
from spurlens.store import Store, answers


def reparse(store: Store) -> int:
    """Returns how many answers changed, or were dropped for the next run to ask again."""
    with store.write() as db:
        faulty = [
            (question, response, problem)
            for question, response in answers.served_responses(db)
            if (problem := _problem_with(response, question))
        ]
        answers.turn_into_failures(db, faulty)
        changed = answers.read_again(db)
        answers.mark_plainly_blind(db)
    return changed


def _problem_with(response: str, question: str) -> str | None:
    if is_degenerate(response, question):
        return DEGENERATE
    return None if reply_text(response) else "an empty reply, or one that is all reasoning"
