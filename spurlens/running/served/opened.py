"""A served judge before and after the check of which checkpoint its server holds."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from spurlens.identity import Identity
from spurlens.models.protocols import Judge, Unloaded
from spurlens.models.served.serving import Serving


@dataclass(frozen=True)
class Served(Unloaded[Judge]):
    """Not yet checked. Its identity is a guess: a server may hold any checkpoint under a name."""

    serving: Serving
    vouched: bool  # the user gave --revision, so there is no check
    exact: bool  # the user named one stored judge, so any other checkpoint is an error


@dataclass(frozen=True)
class Recognised(Unloaded[Judge]):
    """A served judge that has been checked. The check holds for one stage."""

    # Checks any answers that another run stored meanwhile. Call it while holding the judge's claim.
    confirm: Callable[[], None]


# Remembers where each loaded judge came from, so that calling `load()` does not skip the check.
_LOADED: WeakKeyDictionary[object, Served] = WeakKeyDictionary()


def opened(
    identity: Identity, connect: Callable[[], Judge], serving: Serving, vouched: bool, exact: bool
) -> Served:
    def load() -> Judge:
        _LOADED[judge := connect()] = served
        return judge

    served = Served(identity, load, serving, vouched, exact)
    return served


def opened_as(model: object) -> Served | None:
    """The `Served` behind a model from `open_judge`, loaded or not. None for any other model."""
    if isinstance(model, Served):
        return model
    return next((served for judge, served in _LOADED.items() if judge is model), None)
