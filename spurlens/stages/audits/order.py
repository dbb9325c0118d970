"""Finds and records the audits that one call of `judge` is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.errors import SpurlensError, unknown
from spurlens.identity import SERVED, Identity
from spurlens.language.prompts import PromptSet
from spurlens.names import cue_name
from spurlens.running.whereabouts import require_pictures
from spurlens.scope import Scope, listed
from spurlens.stages.audits.rankings import scored_rankings
from spurlens.store import Session, Store, audits, identities
from spurlens.store import adaptive as screening
from spurlens.store import cues as cue_lists
from spurlens.store.adaptive import Mode
from spurlens.store.answers.plans import Plan, other_kind, unjudged
from spurlens.store.audits import prompt_sets
from spurlens.store.rows import SizedRanking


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
    adaptive: bool = False
    # Set by `place`: the audits that are wanted adaptive, or were so.
    modes: Sequence[Mode] = ()

    def __post_init__(self) -> None:
        if self.k < 1:
            raise SpurlensError("K must be at least 1.")
        if self.adaptive and self.whole_pool:
            raise SpurlensError("--adaptive asks about few pictures and --all about all. Give one.")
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
        self.modes = screening.choose_modes(db, made, self.k, self.cues, wanted=self.adaptive)
        return judge_id, rankings, made

    @property
    def screens(self) -> bool:
        return any(mode.screening for mode in self.modes)

    @property
    def one_wording(self) -> bool:
        """For screening, where each question is a request."""
        return self.identity.checkpoint.startswith(SERVED)

    def plan(self, db: Session, audit_ids: list[int]) -> Plan:
        return unjudged(self.store, db, audit_ids, self.cues, self.whole_pool)

    def other_kind(self, db: Session, audit_ids: list[int]) -> Plan:
        """Only of the audits that are finished, as a part of the answers may look constant."""
        constant = audits.constant(db, audit_ids)
        unasked = {each.audit_id for each in constant if each.answered < each.wanted}
        if unasked:
            unasked -= {each.audit_id for each in audits.pending(db, [*unasked], self.cues)}
        return other_kind(self.store, db, [*unasked])

    def rehearse(self) -> Plan:
        """The work that the order would take, found without keeping anything."""
        with self.store.write() as db:
            _, rankings, audit_ids = self.place(db)
            todo = self.plan(db, audit_ids)
            if not todo.texts:
                todo = self.other_kind(db, audit_ids)
            require_pictures(
                self.store,
                db,
                (each.dataset for each in rankings),
                bool(todo.images) or self.screens,
            )
            db.discard()
        return todo
