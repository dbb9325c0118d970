"""The sets of prompts that audits have asked, and their names."""

from collections.abc import Sequence
from dataclasses import replace

from spurlens.errors import SpurlensError, unknown
from spurlens.language.prompts import PromptSet
from spurlens.store.database.session import Session


def named(db: Session, name: str) -> PromptSet:
    """A set that has been given a name still answers to the one that it had."""
    sets = _every(db)
    for each in sets:
        if name in (each.name, each.automatic_name):
            return each
    way_out = "`spurlens judge` makes one from --prompt and --prompt-set."
    raise unknown("prompt set", name, (each.name for each in sets), way_out)


def in_use(db: Session) -> list[str]:
    return db.column("select distinct prompt_set from audits order by prompt_set")


def settled(db: Session, templates: Sequence[str], name: str | None) -> PromptSet:
    """The set that a stage is to ask. Given both wordings and a name, it takes that name."""
    if name is not None and not templates:
        return named(db, name)
    wanted, sets = PromptSet.of(templates), _every(db)
    own = next((each for each in sets if each.automatic_name == wanted.name), wanted)
    if name in (None, own.name, own.automatic_name):
        return own
    if own.name == "default":
        raise SpurlensError("The published prompts keep the name 'default'.")
    if not (name and name.strip()):
        raise SpurlensError("--prompt-set needs a name.")
    if any(name in (each.name, each.automatic_name) for each in sets):
        raise SpurlensError(f"The prompt set '{name}' has other prompts. Choose another name.")
    db.run("update audits set prompt_set = $new where prompt_set = $old", new=name, old=own.name)
    return replace(own, given_name=name)


def _every(db: Session) -> list[PromptSet]:
    stored = db.table("select distinct templates, prompt_set from audits order by prompt_set").rows
    return [PromptSet.of([]), *(PromptSet(tuple(templates), name) for templates, name in stored)]
