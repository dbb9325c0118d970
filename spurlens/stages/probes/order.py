"""Finds the audits and cues that one call of `probe` is about."""

from collections.abc import Sequence

from spurlens.errors import SpurlensError, unknown
from spurlens.identity import Identity
from spurlens.models.protocols import Detector, Unloaded
from spurlens.names import cue_name
from spurlens.results.next_steps import NextSteps
from spurlens.running.whereabouts import require_pictures
from spurlens.scope import Scope, listed
from spurlens.stages.probes.drafting import Ranker
from spurlens.store import Session, Store, identities, probes
from spurlens.store.answers.plans import Plan
from spurlens.store.findings.chosen import Chosen
from spurlens.store.identities import Known
from spurlens.store.rows import Audit, Gap


class Order:
    def __init__(
        self,
        store: Store,
        detector: Detector | Unloaded[Detector] | None,
        identity: Identity,
        scope: Scope,
        n: int,
        cues: Sequence[str],
    ) -> None:
        if n < 1:
            raise SpurlensError("A probe needs at least 1 image.")
        self._store, self._identity, self._n = store, identity, n
        named = {cue_name(cue) for cue in listed(cues)}
        with store.read() as db:
            judge = _audited_judge(store, db, identity)
            chosen = Chosen(db, scope, judge.name)
            self.ranker, ranked = _ranked_by(db, detector, chosen.audits())
            measured = chosen.measure(every_cue=bool(named), findings=True)
            findings = [each for each in measured.findings() if each.audit_id in ranked]
            if not findings:
                raise SpurlensError(
                    f"{judge.name} has no finished audit in scope to probe. See `spurlens status`."
                )
            if named:
                finished = {each.audit_id for each in findings}
                gaps = [gap for gap in measured.gaps().typed(Gap) if gap.audit_id in finished]
                self._wanted, begun = _named_cues(gaps, named), set()
            else:
                self._wanted = [(each.audit_id, each.cue) for each in findings if each.beyond_luck]
                begun = {each.audit_id for each in measured.probes()} & ranked
        self.judge_id = judge.id
        self.audits = sorted(begun | {audit_id for audit_id, _ in self._wanted})
        self._datasets = {each.dataset for each in findings if each.audit_id in self.audits}

    def place(self, db: Session) -> None:
        # Hints then repeat the address and limits of this run.
        identities.register(db, "judge", self._identity)
        probes.open_probes(db, self._wanted, self._n)

    def rehearse(self) -> Plan:
        """The most that the order would ask, found without keeping anything."""
        with self._store.write() as db:
            self.place(db)
            todo = probes.unprobed(self._store, db, self.audits, undrafted=True)
            if todo.images:
                require_pictures(self._store, db, self._datasets)
            db.discard()
        return todo


def _audited_judge(store: Store, db: Session, identity: Identity) -> Known:
    if judge := identities.find(db, "judge", identity):
        return judge
    known = identities.every(db, "judge")
    for other in known:
        if other.identity.checkpoint == identity.checkpoint and not other.imported:
            line = NextSteps(db).probe_with(other).line(store.path)
            raise SpurlensError(
                f"{identity.checkpoint} was audited with other settings. To probe it, run `{line}`."
            )
    names = [each.name for each in known]
    raise unknown("model", identity.checkpoint, names, "`spurlens judge` comes before a probe.")


def _ranked_by(
    db: Session, detector: Detector | Unloaded[Detector] | None, audits: Sequence[Audit]
) -> tuple[Ranker | None, set[int]]:
    """The audits that this detector ranked, or if there are none those of imported scores."""
    known = identities.find(db, "detector", detector.identity) if detector else None
    own = {each.audit_id for each in audits if known and each.detector_id == known.id}
    if own and known and detector:
        return None if known.imported else Ranker(detector, known.id), own
    imported = {each.id for each in identities.every(db, "detector") if each.imported}
    from_imports = {each.audit_id for each in audits if each.detector_id in imported}
    if audits and not from_imports:
        raise SpurlensError(
            f"These audits were ranked by {audits[0].detector}, and only it can probe them."
        )
    return None, from_imports


def _named_cues(gaps: list[Gap], named: set[str]) -> list[tuple[int, str]]:
    tested = {gap.cue for gap in gaps}
    if strangers := named - tested:
        way_out = "A new one needs `cues add`, `score` and `judge`."
        raise unknown("cue", min(strangers), tested, way_out)
    return [(gap.audit_id, gap.cue) for gap in gaps if gap.cue in named]
