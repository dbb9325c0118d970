"""What is done, pending and failed, and what to run next."""

from dataclasses import dataclass, field

from spurlens.identity import IMPORTED
from spurlens.results.next_steps import Commands, command
from spurlens.results.overview import findings
from spurlens.store import Row, Store
from spurlens.store.runs import latest_runs
from spurlens.store.session import statement

_SCORING = """
    select
        dataset, task, negatives, detector, count(*) as classes,
        count(*) filter (scores_done < scores_wanted) as classes_pending,
        sum(scores_done) as scores_done, sum(scores_wanted) as scores_wanted
    from ranked
    group by dataset, task, negatives, detector
    order by dataset, task, negatives, detector
"""
_JUDGES = """
    select
        judges.name as model, count(judgments.answer) as answers,
        count(*) filter (judgments.answer = 'unclear') as unclear,
        sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens
    from judges
    left join judgments using (judge_id)
    group by judges.name
    order by judges.name
"""
_FAILURES = """
    select judges.name as model, problem, count(*) as questions
    from failures
    join judges using (judge_id)
    group by judges.name, problem
    order by questions desc, model, problem
"""


@dataclass
class Status:
    next: list[str]
    datasets: list[Row] = field(default_factory=list)
    scoring: list[Row] = field(default_factory=list)
    studies: list[Row] = field(default_factory=list)
    judges: list[Row] = field(default_factory=list)
    failures: list[Row] = field(default_factory=list)
    skipped_images: list[Row] = field(default_factory=list)
    runs: list[Row] = field(default_factory=list)


def status(store: Store) -> Status:
    begin = [command(store, "ingest", "SOURCE")]
    if not store.exists:
        return Status(begin)
    found = findings(store)
    with store.read() as db:
        db.run("create temp table ranked as from ranking_progress")
        unscored = Commands(store, db).score(
            db.rows("from ranked where scores_done < scores_wanted")
        )
        imported = db.value("select count(*) from detectors where revision = $it", it=IMPORTED)
        state = Status(
            next=found.commands or unscored,
            datasets=db.rows(statement("reads/dataset_counts"), dataset=None),
            scoring=db.rows(_SCORING),
            studies=found.summary,
            judges=db.rows(_JUDGES),
            failures=db.rows(_FAILURES),
            skipped_images=db.rows("from skipped_images order by dataset, image"),
        )
    state.runs = latest_runs(store)
    if not state.next:
        step = ["judge", "--model", "MODEL"] if imported else ["score"]
        state.next = (
            [command(store, *(["gaps"] if found.best.rows else step))] if state.datasets else begin
        )
    return state
