"""Asks the model under test about the top and bottom K images of each cue."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.defaults import DEFAULT_K
from spurlens.errors import SpurlensError, some_of, unknown
from spurlens.identity import Identity
from spurlens.language.prompts import PromptSet
from spurlens.models.protocols import Judge, Unloaded
from spurlens.names import cue_name
from spurlens.progress import SILENT, Progress
from spurlens.results.next_steps import NextSteps
from spurlens.running.asking import ask, check_sight, claim_of
from spurlens.running.cluster import Cluster
from spurlens.running.recording import readmit_images
from spurlens.running.runners import runner_for
from spurlens.running.whereabouts import require_pictures
from spurlens.scope import EVERYTHING, Scope, listed
from spurlens.stages import pools
from spurlens.stages.judge.rankings import scored_rankings
from spurlens.steps import AddCuesStep, Step
from spurlens.store import Session, Store, audits, identities, prompt_sets
from spurlens.store import cues as cue_lists
from spurlens.store.plans import Plan, unjudged
from spurlens.store.rows import SizedRanking
from spurlens.summary import Summary


@dataclass
class Order:
    """The audits that one call asks for."""

    store: Store
    identity: Identity
    scope: Scope
    k: int
    cues: Sequence[str]
    whole_pool: bool
    prompts: Sequence[str]
    detector: str | None
    name: str | None = None

    def __post_init__(self) -> None:
        if self.k < 1:
            raise SpurlensError("K must be at least 1.")
        self.cues = [cue_name(cue) for cue in listed(self.cues)]
        self.prompts = listed(self.prompts)
        PromptSet.of(self.prompts)

    def place(self, db: Session) -> tuple[int, list[SizedRanking], list[int]]:
        """Record the judge, its rankings and its audits, and return them."""
        rankings = scored_rankings(self.store, db, self.scope, self.detector)
        if self.cues:
            lists = cue_lists.active(db)
            known = {cue for each in rankings for cue in lists.get(each.class_, ())}
            if strangers := set(self.cues) - known:
                way_out = "A new one needs `cues add`, then `score`."
                raise unknown("cue", min(strangers), known, way_out)
            rankings = [r for r in rankings if set(self.cues) & set(lists.get(r.class_, ()))]
        judge_id = identities.register(db, "judge", self.identity)
        if self.name is not None:
            identities.rename(db, judge_id, self.name)
        prompts = prompt_sets.settled(db, self.prompts, self.scope.prompt_set)
        made = audits.open_audits(db, rankings, judge_id, prompts, self.k, self.cues)
        return judge_id, rankings, made

    def plan(self, db: Session, audit_ids: list[int]) -> Plan:
        return unjudged(self.store, db, audit_ids, self.cues, self.whole_pool)

    def rehearse(self) -> Plan:
        """The work that the order would take, found without keeping anything."""
        with self.store.write() as db:
            _, rankings, audit_ids = self.place(db)
            todo = self.plan(db, audit_ids)
            require_pictures(self.store, db, (each.dataset for each in rankings), bool(todo.images))
            db.discard()
        return todo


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
) -> Summary:
    """Ask every question that the audits in scope still lack, or the first `limit` of them.

    `name` is what the results are to call the model. The scope's prompt set names `prompts`.
    """
    identity = model.identity
    order = Order(store, identity, scope, k, cues, whole_pool, prompts, detector, name)
    summary = Summary()
    store.require_writable()
    with store.claim(claim_of(identity), identity.checkpoint), runner_for(model, cluster) as runner:
        readmit_images(store)
        todo = order.rehearse()
        if todo.texts and limit != 0:
            runner.load()
        with store.write() as db:
            judge_id, rankings, audit_ids = order.place(db)
            skipped = pools.without_cues(db, rankings)
            notes = pools.cautions(db, rankings)
        if skipped:
            notes.append(f"Skipped, having no cues: {some_of(skipped)}.")
        for note in notes:
            progress.note(note)

        unasked = todo.texts
        while todo.texts and limit != summary.done:
            allowed = todo.texts if limit is None else min(todo.texts, limit - summary.done)
            unasked, lost = todo.texts - allowed, summary.unreadable
            try:
                ask(store, runner, identity, judge_id, todo, allowed, summary, progress)
            except SpurlensError:
                if not (summary.done or summary.failed):
                    with store.write() as db:
                        audits.forget_unheard(db, identity.digest)
                raise
            if summary.unreadable == lost or summary.failed:
                break
            # Images left the pools, so others have moved up into the groups.
            with store.read() as db:
                todo = order.plan(db, audit_ids)
            unasked = todo.texts
        if summary.done and limit is None:
            check_sight(store, runner, judge_id, progress)

        with store.write() as db:
            cue_lists.mark_judged(db, [each.class_ for each in rankings])
            audits.record_looks(db, audit_ids)
            left = _left(db, order, audit_ids, bool(unasked or summary.failed))
    summary.leave([*left, *map(AddCuesStep, skipped)], store.path)
    return summary


def _left(db: Session, order: Order, audit_ids: list[int], cut_short: bool) -> list[Step]:
    """The steps that would complete the cues which were asked for."""
    pending = audits.pending(db, audit_ids, order.cues)
    if cut_short and not pending:
        return NextSteps(db).judge(audits.by_id(db, audit_ids), order.cues, whole_pool=True)
    return NextSteps(db).finish(pending, order.cues)
