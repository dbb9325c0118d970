"""What a stage's questions would cost, found without asking or keeping anything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spurlens.defaults import DEFAULT_K, DEFAULT_MAX_PIXELS, FRESH_GROUPS
from spurlens.identity import SERVED, Identity
from spurlens.models.served.serving import Serving
from spurlens.running.asking import capped, claim_of
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages.adaptive import screening_pictures
from spurlens.stages.audits.order import Order
from spurlens.store import Store, answers
from spurlens.store.answers.plans import Plan
from spurlens.store.database.runs import latest_runs

# Rules of thumb, for a judge that has not yet shown its own figures.
_PIXELS_A_TOKEN = 28 * 28
_LETTERS_A_TOKEN = 4
_TOKENS_A_REPLY = 2
SECONDS_A_REQUEST = 2


@dataclass(frozen=True)
class Estimate:
    questions: int
    images: int
    input_tokens: int
    output_tokens: int
    seconds: float | None
    # Whether the time comes from this judge's last run rather than a rule of thumb.
    timed: bool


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
    order = Order(store, identity, scope, k, cues, whole_pool, prompts, detector, adaptive=adaptive)
    cost = cost_of(store, identity, order.rehearse(), serving, limit)
    if not order.screens:
        return cost
    images, questions = cost.images, cost.questions
    for mode in (each for each in order.modes if each.screening):
        screened, fresh = screening_pictures(mode, k), 2 * FRESH_GROUPS * k
        images += screened + fresh
        questions += screened * (1 if order.one_wording else mode.prompts) + fresh * mode.prompts
    questions = min(questions, questions if limit is None else limit)
    full = cost_of(store, identity, replace(order, adaptive=False).rehearse(), serving, None)
    share = questions / max(1, full.questions)
    tokens = round(share * full.input_tokens), round(share * full.output_tokens)
    return Estimate(
        questions,
        min(images, questions),
        *tokens,
        full.seconds and share * full.seconds,
        full.timed,
    )


def cost_of(
    store: Store, identity: Identity, todo: Plan, serving: Serving | None, limit: int | None
) -> Estimate:
    questions = todo.texts if limit is None else min(todo.texts, limit)
    most_pixels = identity.options.get("max_pixels", DEFAULT_MAX_PIXELS)
    images, sent = 0, 0.0
    for job in capped(todo, questions):
        images += 1
        picture = min(job.width * job.height, most_pixels) / _PIXELS_A_TOKEN
        sent += sum(picture + len(text) / _LETTERS_A_TOKEN for text in job.texts)
    with store.read() as db:
        usual_input, usual_output = answers.usual_tokens(db, identity.digest)
    runs = [run for run in latest_runs(store) if run.claim == claim_of(identity) and run.done]
    rate = measured = runs[0].rate if runs else None
    if identity.checkpoint.startswith(SERVED):
        serving = serving or Serving()
        rate = rate or serving.concurrency / SECONDS_A_REQUEST
        rate = min(rate, (serving.requests_per_minute or float("inf")) / 60)
    return Estimate(
        questions,
        images,
        round(usual_input * questions if usual_input else sent),
        round((usual_output or _TOKENS_A_REPLY) * questions),
        questions / rate if rate else None,
        timed=bool(measured),
    )
