"""What the sweeps in a scope have found, and what they still lack."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from spurlens.language.prompts import filled
from spurlens.results.next_steps import NextSteps
from spurlens.scope import EVERYTHING, Scope
from spurlens.steps import Step
from spurlens.store import Session, Store, effects, identities
from spurlens.store.effects import AskedSweep, Effect

_MOST_WORTH_ASKING = 600  # backgrounds for one cue


@dataclass(frozen=True)
class Grid:
    """One model's effects on one dataset. The strongest things and classes come first."""

    dataset: str
    model: str
    cues: list[str]
    classes: list[str]
    cells: dict[tuple[str, str], Effect]  # by cue and class; a thing that is the class has none


@dataclass
class Swept:
    sweeps: list[AskedSweep] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)  # by model, the largest first
    steps: list[Step] = field(default_factory=list)  # the commands that finish what is pending

    @property
    def confirmed(self) -> list[Effect]:
        return [each for each in self.effects if each.standing == "confirmed"]

    def of_cues(self, cues: Sequence[str]) -> "Swept":
        """With no cues, all."""
        return replace(self, effects=[e for e in self.effects if not cues or e.cue in cues])

    @property
    def grids(self) -> list[Grid]:
        grids = []
        for (dataset, model), group in groupby(self.effects, lambda e: (e.dataset, e.model)):
            own = sorted(group, key=lambda each: each.standing != "confirmed")
            cues = list(dict.fromkeys(each.cue for each in own))
            classes = list(dict.fromkeys(each.class_ for each in own))
            grids.append(Grid(dataset, model, cues, classes, {(e.cue, e.class_): e for e in own}))
        return grids


def swept(store: Store, scope: Scope = EVERYTHING, *, model: str | None = None) -> Swept:
    with store.read() as db:
        return swept_in(db, scope, [identities.named(db, "judge", model).id] if model else [])


def swept_in(db: Session, scope: Scope, judges: Sequence[int] = ()) -> Swept:
    if not (sweeps := effects.asked(db, scope, judges)):
        return Swept()
    next_steps = NextSteps(db)
    steps = [
        next_steps.sweep(each.judge_id, each.dataset, each.classes, each.cues, each.images)
        for each in sweeps
        if not each.finished
    ]
    return Swept(sweeps, effects.in_scope(db, scope, judges).typed(Effect), steps)


def headline(effect: Effect) -> str:
    thing, cue = filled("a {object}", "object", effect.class_), f"“{effect.cue}”"
    if effect.standing == "confirmed":
        return f"{cue} makes the model see {thing}."
    if effect.standing == "ruled out":
        return f"{cue} has little or no effect on whether the model sees {thing}."
    return f"It is not known whether {cue} makes the model see {thing}."


def advice(effect: Effect) -> str | None:
    """What it would take to know."""
    cue = shlex.quote(effect.cue)
    match effect.reason_code:
        case "screened":
            return f"Test it: sweep with --class {shlex.quote(effect.class_)} --cue {cue}."
        case "too_few_cutouts" | "carries_class":
            return (
                "Use more pictures, or supply cut-outs without the class: "
                f"`spurlens cutouts add {cue} FILE...`. Then sweep again."
            )
        case "within_luck" if effect.n_to_settle and effect.n_to_settle <= _MOST_WORTH_ASKING:
            return f"Sweep again with --cue {cue} -n {effect.n_to_settle}, which may settle it."
        case "within_luck":
            return f"To settle so small an effect would take -n {_MOST_WORTH_ASKING} or more."
        case "always_yes":
            return "Use pictures in which the model does not see the class anyway."
        case "mostly_unclear" | "no_pictures":
            return "Read the model's replies in the view `judgments`."
    return None
