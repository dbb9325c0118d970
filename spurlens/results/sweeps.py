"""What the sweeps in a scope have found, and what they still lack."""

import math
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
# How a grid shows each state of a cell, and what that means. None needs colour to be read.
CELL_LEGEND = {
    "confirmed": ("●25", "confirmed"),
    "inconclusive": ("?12", "inconclusive"),
    "ruled out": ("○", "ruled out"),
    "unmeasured": ("n/a", "unmeasured"),
    "pending": ("…", "pending"),
    "screened": ("· (12)", "only screened, which decides nothing"),
}
_FAINTEST_LEAD = 0.05  # below this, a screened cell shows no figure


@dataclass(frozen=True)
class Grid:
    """One model's effects on one dataset. The strongest things and classes come first."""

    dataset: str
    model: str
    cues: list[str]
    classes: list[str]
    cells: dict[tuple[str, str], Effect]  # by cue and class; a thing that is the class has none
    finished: bool = True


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
            cells = {(each.cue, each.class_): each for each in own}
            asked = [each for each in self.sweeps if (each.dataset, each.model) == (dataset, model)]
            grids.append(Grid(dataset, model, cues, classes, cells, all(s.finished for s in asked)))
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


def cell_state(effect: Effect) -> str:
    """The standing, or why there is none."""
    return effect.standing or ("screened" if effect.complete else "pending")


def cell_mark(effect: Effect) -> str:
    """What stands for the effect in a grid. A figure is in points."""
    rise = effect.effect or 0
    figure = math.floor(100 * rise + 0.5)  # a half is rounded up, as in the effect's reason
    match state := cell_state(effect):
        case "confirmed":
            return f"●{figure}{'!' if effect.warnings else ''}"
        case "inconclusive":
            return f"?{figure}"
        case "screened":
            return f"({figure})" if rise >= _FAINTEST_LEAD else "·"
    return CELL_LEGEND[state][0]


def headline(effect: Effect) -> str:
    thing, cue = filled("a {object}", "object", effect.class_), f"“{effect.cue}”"
    if effect.standing == "confirmed":
        return f"{cue} makes the model see {thing}."
    if effect.standing == "ruled out":
        return f"{cue} does not make the model see {thing}."
    return f"It is not known whether {cue} makes the model see {thing}."


def advice(effect: Effect) -> str | None:
    """What it would take to know."""
    cue = shlex.quote(effect.cue)
    pair = f"--class {shlex.quote(effect.class_)} --cue {cue}"
    supply = f"add pictures or `spurlens cutouts add {cue} FILE...`, and sweep again"
    match effect.reason_code:
        case "screened":
            return f"Test it: sweep with {pair}."
        case "too_few_cutouts" | "carries_class" if effect.carrying:
            ids = " ".join(map(str, effect.carrying))
            return f"To test it on others, `spurlens cutouts reject {ids}`. Then {supply}."
        case "too_few_cutouts":
            return f"To test it, {supply}."
        case "within_luck" if effect.has_run_out:
            return f"There are no more backgrounds or cut-outs. To settle it, {supply}."
        case "within_luck" if effect.n_to_settle and effect.n_to_settle <= _MOST_WORTH_ASKING:
            return f"Sweep again with {pair} -n {effect.n_to_settle}, which may settle it."
        case "within_luck":
            return "Look at its pictures. The effect varies too much for more of them to settle it."
        case "always_yes":
            return "Use pictures in which the model does not see the class anyway."
        case "mostly_unclear" | "no_pictures":
            return "Read the model's replies in the view `judgments`."
    return None
