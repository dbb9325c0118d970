"""What `judge` would cost."""

from collections.abc import Sequence
from functools import partial

from spurlens.defaults import DEFAULT_K, FRESH_GROUPS
from spurlens.identity import Identity
from spurlens.models.served.serving import Serving
from spurlens.running.estimate import Estimate, estimate_design
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages.adaptive import screening_pictures
from spurlens.stages.audits.design import Audits
from spurlens.store import Store


def estimate(
    store: Store,
    identity: Identity,
    scope: Scope = EVERYTHING,
    serving: Serving | None = None,
    *,
    k: int = DEFAULT_K,
    cues: Sequence[str] = (),
    whole_pool: bool = False,
    prompts: Sequence[str] = (),
    detector: str | None = None,
    limit: int | None = None,
    adaptive: bool = False,
) -> Estimate:
    """With `adaptive` it is the most, as a screening may end early and classes share pictures."""
    audits = partial(Audits, store, scope, k, cues, whole_pool, prompts, detector)
    design = audits(adaptive=adaptive)
    cost = estimate_design(design, identity, serving, limit)
    if not design.plans_as_it_goes:
        return cost
    images, questions = cost.images, cost.questions
    for mode in (each for each in design.modes if each.screening):
        screened, fresh = screening_pictures(mode, k), 2 * FRESH_GROUPS * k
        images += screened + fresh
        questions += screened * (1 if design.one_wording else mode.prompts) + fresh * mode.prompts
    questions = min(questions, questions if limit is None else limit)
    full = estimate_design(audits(), identity, serving, None)
    share = questions / max(1, full.questions)
    tokens = round(share * full.input_tokens), round(share * full.output_tokens)
    return Estimate(
        questions,
        min(images, questions),
        *tokens,
        full.seconds and share * full.seconds,
        full.timed,
    )
