"""Two models on the same cues and the same images."""

from dataclasses import dataclass

from spurlens.errors import SpurlensError, unknown
from spurlens.results.next_steps import Commands, command
from spurlens.scope import EVERYTHING, Scope
from spurlens.store import Row, Session, Store, Table
from spurlens.store.scopes import choose_audits
from spurlens.store.session import statement


@dataclass
class Comparison:
    classes: Table  # rows of the macro `comparison`
    commands: list[str]  # what would judge all that either model lacks


def compare(
    store: Store, a: str, b: str, scope: Scope = EVERYTHING, *, detector: str | None = None
) -> Comparison:
    if a == b:
        raise SpurlensError("Name two different models.")
    with store.read() as db:
        judges = {row["name"]: row["judge_id"] for row in db.rows("from judges")}
        for name in (a, b):
            if name not in judges:
                way_out = f"To audit it, run `{command(store, 'judge', '--model', name)}`."
                raise unknown("model", name, judges, way_out)
        choose_audits(db, scope, detector=detector)
        classes = db.table(
            "from comparison_of('chosen_cues', $a::varchar, $b::varchar) "
            "order by dataset, task, negatives, detector, prompt_set, class",
            a=a,
            b=b,
        )
        commands = _missing(store, db, (judges[a], judges[b]))
    if not classes.rows and not commands:
        raise SpurlensError("Neither model has an audit in scope that is large enough to compare.")
    return Comparison(classes, commands)


def _missing(store: Store, db: Session, pair: tuple[int, int]) -> list[str]:
    audits = db.rows(
        "from audit_pools_of('chosen_audits') where judge_id in $pair and skipped is null",
        pair=list(pair),
    )
    by_key = {(row["ranking_id"], row["prompt_set"], row["judge_id"]): row for row in audits}
    lacking: list[Row] = []
    for (ranking, prompts, judge), audit in by_key.items():
        other = pair[judge == pair[0]]
        twin = by_key.get((ranking, prompts, other))
        if twin is None:
            lacking.append({**audit, "judge_id": other})
        elif audit["cues_uncovered"] and twin["cues_uncovered"] <= audit["cues_uncovered"]:
            lacking.append(audit)
    ids = [row["audit_id"] for row in audits]
    pending = db.rows(statement("reads/pending_audits"), audits=ids, cues=[])
    write = Commands(store, db)
    return write.score(row for row in pending if row["unscored"]) + write.judge(pending + lacking)
