"""Turns the name that a user typed into a model, and says what was assumed."""

from typing import TYPE_CHECKING, Any

from spurlens.cli.terminal import note
from spurlens.identity import SERVED

if TYPE_CHECKING:
    from spurlens.models.protocols import Judge, Unloaded
    from spurlens.store import Store


def results_of(store: "Store", model: str | None, *, exactly: bool = False) -> str | None:
    """The model's name in the views. With `exactly`, one that fits several is refused."""
    from spurlens.store import identities

    if model is None:
        return None
    with store.read() as db:
        judge, assumed = identities.audited_judge(db, model, exactly=exactly)
    if assumed:
        note(assumed)
    return judge.name


def judge_to_ask(store: "Store", model: str, **settings: Any) -> "Unloaded[Judge]":
    from spurlens.running.opening import open_judge

    tested = open_judge(store, model, **settings)
    own, serving = tested.identity, settings["serving"]
    if own.checkpoint.startswith(SERVED):
        if own.revision and settings["revision"] is None and model == own.checkpoint:
            note(f"'{model}' is taken to mean {own.full_name}. --revision names another.")
        if own.address != serving.address:
            note(f"Using {own.address}, where it was last reached. --base-url names another.")
    return tested
