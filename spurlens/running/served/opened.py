"""A served judge as it was opened, and once it has been recognised."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from spurlens.identity import Identity
from spurlens.models.protocols import Judge, Unloaded
from spurlens.models.served.serving import Serving


@dataclass(frozen=True)
class Served(Unloaded[Judge]):
    """Its identity is only the likeliest: a server may hold any checkpoint under a name."""

    serving: Serving
    vouched: bool  # the user has said which it is, with --revision
    particular: bool  # the user has named one, and no other will do


@dataclass(frozen=True)
class Recognised(Unloaded[Judge]):
    """It holds for one stage."""

    # Called under the judge's claim, for the answers that another run has stored meanwhile.
    confirm: Callable[[], None]


# Loading a judge must not be a way round the check.
_LOADED: WeakKeyDictionary[object, Served] = WeakKeyDictionary()


def opened(
    identity: Identity,
    connect: Callable[[], Judge],
    serving: Serving,
    *,
    vouched: bool,
    particular: bool,
) -> Served:
    def load() -> Judge:
        _LOADED[judge := connect()] = served
        return judge

    served = Served(identity, load, serving, vouched, particular)
    return served


def opened_as(model: object) -> Served | None:
    """None unless `open_judge` gave it as a served judge, whether or not it is loaded by now."""
    if isinstance(model, Served):
        return model
    return next((served for judge, served in _LOADED.items() if judge is model), None)
