"""Turns the name that a user typed into a model, and says what was assumed."""

from typing import TYPE_CHECKING, Any

from spurlens.cli.terminal import note
from spurlens.identity import SERVED

if TYPE_CHECKING:
    from spurlens.models.protocols import Judge, Unloaded
    from spurlens.store import Store


def results_of(store: "Store", model: str | None, *, exactly: bool = False) -> str | None:
    """The model's name in the views. With `exactly`, an ambiguous name is an error."""
    from spurlens.store import identities

    if model is None:
        return None
    with store.read() as db:
        judge, assumed = identities.audited_judge(db, model, exactly=exactly)
    if assumed:
        note(assumed)
    return judge.name


def judge_to_ask(store: "Store", model: str, **settings: Any) -> "Judge | Unloaded[Judge]":
    from spurlens.running.opening import open_judge

    tested = open_judge(store, model, **settings)
    own, serving = tested.identity, settings["serving"]
    if own.checkpoint.startswith(SERVED):
        if own.revision and not (settings["revision"] or own.change) and model == own.checkpoint:
            note(f"'{model}' is taken to mean {own.full_name}. --revision names another.")
        if own.address != serving.address:
            note(f"Using {own.address}, where it was last reached. --base-url names another.")
    return tested


def note_server_check(store: "Store", model: "Judge | Unloaded[Judge]") -> None:
    """Say that a dry run assumes the same served checkpoint, which a real run checks first."""
    from spurlens.running.served.agreement import FIRST_LOOK, PER_CLASS
    from spurlens.running.served.opened import opened_as
    from spurlens.store import identities

    served, known = opened_as(model), identities.known(store, "judge")
    if served and not served.vouched and model.identity in known:
        note(
            f"That is if the server still holds {model.identity.full_name}. A run checks that "
            f"first, with about {FIRST_LOOK} more requests and {PER_CLASS} for each class."
        )
