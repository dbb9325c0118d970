"""Reads the stored responses again with today's parser. Nothing is asked."""

from spurlens.language.answers import read_answer
from spurlens.store import Store


def reparse(store: Store) -> int:
    """Returns how many answers changed."""
    with store.write() as db:
        stored = db.table("select distinct question, response, answer from judgments").rows
        changes = {
            (question, response, now)
            for question, response, answer in stored
            if (now := read_answer(response, question)) != answer
        }
        db.offer("reread", dict.fromkeys(("question", "response", "answer"), "string"), changes)
        changed: int = db.value(
            """
            update judgments set answer = reread.answer from reread
            where judgments.question = reread.question and judgments.response = reread.response
                and judgments.answer <> reread.answer
            """
        )
    return changed
