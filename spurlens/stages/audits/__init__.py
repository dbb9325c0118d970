"""Asks the model under test about the top and bottom K images of each cue."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.defaults import DEFAULT_K
from spurlens.errors import SpurlensError, some_of
from spurlens.identity import Identity
from spurlens.models.protocols import Judge, Unloaded
from spurlens.progress import SILENT, Progress
from spurlens.results.next_steps import NextSteps
from spurlens.running.asking import ask, check_sight, claim_of
from spurlens.running.cluster import Cluster
from spurlens.running.recording import readmit_images
from spurlens.running.runners import Runner, runner_for
from spurlens.running.served.same_model import recognised
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages import pools
from spurlens.stages.adaptive import mode_notes, screen
from spurlens.stages.audits.order import Order
from spurlens.steps import AddCuesStep, Step
from spurlens.store import Session, Store, audits
from spurlens.store import cues as cue_lists
from spurlens.store.answers.plans import Plan
from spurlens.summary import Summary


def judge(
    store: Store,
    model: Judge | Unloaded[Judge],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    k: int = DEFAULT_K,
    cues: Sequence[str] = (),
    whole_pool: bool = False,
    prompts: Sequence[str] = (),
    detector: str | None = None,
    limit: int | None = None,
    cluster: Cluster | None = None,
    name: str | None = None,
    adaptive: bool = False,
) -> Summary:
    """Ask every question that the audits in scope still lack, or the first `limit` of them.

    `name` is what the results are to call the model. The scope's prompt set names `prompts`.
    `adaptive` screens the cues, and measures only the survivor.
    """
    model = recognised(store, model, progress)
    identity = model.identity
    order = Order(store, identity, scope, k, cues, whole_pool, prompts, detector, name, adaptive)
    summary = Summary()
    store.require_writable()
    with store.claim(claim_of(identity), identity.checkpoint), runner_for(model, cluster) as runner:
        readmit_images(store)
        todo = order.rehearse()
        if (todo.texts or order.screens) and limit != 0:
            runner.load()
        with store.write() as db:
            judge_id, rankings, audit_ids = order.place(db)
            skipped = pools.without_cues(db, rankings)
            notes = pools.cautions(db, rankings) + mode_notes(order.modes, k, wanted=adaptive)
        if skipped:
            notes.append(f"Skipped, having no cues: {some_of(skipped)}.")
        for note in notes:
            progress.note(note)

        asker = _Asker(store, runner, identity, judge_id, summary, progress, limit)
        while True:
            lost = summary.unreadable
            if order.screens:
                screen(store, order.modes, k, order.one_wording, asker.ask_of_the_same_pools)
                with store.read() as db:
                    todo = order.plan(db, audit_ids)
            whole = asker.ask(todo)
            if summary.unreadable == lost or summary.failed or not whole:
                break
            # Images left the pools, so others have moved up into the groups.
            with store.read() as db:
                todo = order.plan(db, audit_ids)
        if whole and not summary.failed:
            _ask_about_the_other_kind(order, asker, audit_ids)
        if summary.done and limit is None:
            check_sight(store, runner, judge_id, progress)

        with store.write() as db:
            cue_lists.mark_judged(db, [each.class_ for each in rankings])
            audits.record_looks(db, audit_ids)
            left = _left(db, order, audit_ids, bool(not whole or summary.failed))
    summary.leave([*left, *map(AddCuesStep, skipped)], store.path)
    return summary


@dataclass
class _Asker:
    """Asks one plan after another, within one limit."""

    store: Store
    runner: Runner
    identity: Identity
    judge_id: int
    summary: Summary
    progress: Progress
    limit: int | None

    def ask(self, todo: Plan) -> bool:
        """Whether the limit allowed all of it."""
        store, summary = self.store, self.summary
        spent = summary.done + summary.failed
        allowed = todo.texts if self.limit is None else min(todo.texts, self.limit - spent)
        try:
            if allowed:
                ask(
                    store,
                    self.runner,
                    self.identity,
                    self.judge_id,
                    todo,
                    allowed,
                    summary,
                    self.progress,
                )
        except SpurlensError:
            if not (summary.done or summary.failed):
                with store.write() as db:
                    audits.forget_unheard(db, self.identity.digest)
            raise
        return allowed == todo.texts

    def ask_of_the_same_pools(self, todo: Plan) -> bool:
        """False also if an image left its pool, which changes every round."""
        lost = self.summary.unreadable
        return self.ask(todo) and self.summary.unreadable == lost


def _ask_about_the_other_kind(order: Order, asker: _Asker, audit_ids: list[int]) -> None:
    """Tell a model that is nearly always right from one with a constant answer."""
    while not asker.summary.failed:
        with order.store.read() as db:
            todo = order.other_kind(db, audit_ids)
        if not (todo.texts and asker.ask(todo)):
            return


def _left(db: Session, order: Order, audit_ids: list[int], cut_short: bool) -> list[Step]:
    """The steps that would complete the cues which were asked for."""
    pending = audits.pending(db, audit_ids, order.cues)
    if cut_short and order.whole_pool and not pending:
        return NextSteps(db).judge(audits.by_id(db, audit_ids), order.cues, whole_pool=True)
    constant = audits.constant(db, [*set(audit_ids) - {each.audit_id for each in pending}])
    unasked = [each for each in constant if each.answered < each.wanted]
    return NextSteps(db).finish(pending, order.cues) + NextSteps(db).judge(unasked, order.cues)
