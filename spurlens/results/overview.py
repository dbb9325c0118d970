"""What the audits in a database have found, and what they still lack. The CLI and TUI share it."""

from dataclasses import dataclass

from spurlens.results.next_steps import Commands, command
from spurlens.scope import EVERYTHING, Scope
from spurlens.store import Row, Session, Store, Table
from spurlens.store.scopes import choose_audits
from spurlens.store.session import statement

# The audits that differ only in class share these.
STUDY = ("dataset", "task", "negatives", "model", "detector", "prompt_set")
_IN_ORDER = f"order by {', '.join(STUDY)}"


@dataclass
class Findings:
    best: Table  # rows of best_cues
    summary: list[Row]  # rows of model_summary
    audits: list[Row]  # rows of audit_pools
    pending: list[Row]  # the audits that are neither finished nor skipped
    unjudged: list[Row]  # rankings that were scored and have no audit
    commands: list[str]  # what finishes all that is left
    cues: Table | None = None  # rows of gaps, if asked for
    exceeding: list[Row] | None = None  # rows of shown_above, if asked for

    @property
    def skipped(self) -> list[Row]:
        return [audit for audit in self.audits if audit["skipped"]]

    @property
    def whole(self) -> bool:
        """Whether something was audited, and nothing in scope is pending or skipped."""
        return bool(self.best.rows) and not (self.commands or self.skipped)


def findings(
    store: Store,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    detector: str | None = None,
    every_cue: bool = False,
    above: float | None = None,
) -> Findings:
    """The best cues in scope; also every cue's gap, and those shown to be `above` a threshold."""
    with store.read() as db:
        choose_audits(db, scope, model, detector)
        db.run(
            "create temp table best as from best_cues_for('chosen_cues');"
            "create temp table audited as from audit_pools_of('chosen_audits')"
        )
        audits = db.rows(f"from audited {_IN_ORDER}, class")
        finished = set(db.column("select audit_id from best"))
        pending = [a for a in audits if a["audit_id"] not in finished and not a["skipped"]]
        unjudged = db.rows(statement("reads/unjudged_rankings"))
        found = Findings(
            best=db.table(f"from best {_IN_ORDER}, gap desc, class"),
            summary=db.rows(f"from summary_of('audited', 'best') {_IN_ORDER}"),
            audits=audits,
            pending=pending,
            unjudged=unjudged,
            commands=_commands(store, db, scope, model, audits, pending, unjudged),
        )
        if every_cue:
            every = f"from gaps_for('chosen_cues') {_IN_ORDER}, class, gap desc nulls last, cue"
            found.cues = db.table(every)
        if above is not None:
            found.exceeding = db.rows(
                "from shown_above('chosen_cues', $above::double) "
                "qualify row_number() "
                "over (partition by audit_id order by gap_at_least desc, cue) = 1 "
                f"{_IN_ORDER}, class",
                above=above,
            )
    return found


def study_name(row: Row) -> str:
    """One line that tells a row's audits from those of any other study."""
    task = row["task"] + (" (related negatives)" if row["negatives"] == "related" else "")
    prompts = "" if row["prompt_set"] == "default" else f", prompts {row['prompt_set']}"
    return f"{row['model']}: {task} on {row['dataset']}, ranked by {row['detector']}{prompts}"


def _commands(
    store: Store,
    db: Session,
    scope: Scope,
    model: str | None,
    audits: list[Row],
    pending: list[Row],
    unjudged: list[Row],
) -> list[str]:
    """In the order in which to run them: cues, then scores, then answers."""
    write = Commands(store, db)
    widened = [a for a in audits if a["cues_uncovered"] and a["skipped"] != "too small"]
    unfinished = [*pending, *widened]
    listed = db.column("select distinct class from class_cues where state = 'active'")
    waiting = [*(a for a in audits if a["skipped"] == "no cues"), *unjudged]
    bare = sorted({row["class"] for row in waiting} - {*listed})
    unscored = []
    if ids := [row["ranking_id"] for row in (*unfinished, *unjudged)]:
        unscored = db.rows(
            "with waiting as (from rankings where ranking_id in $ids) "
            "from scoring_of('waiting') where scores_done < scores_wanted",
            ids=ids,
        )
    lines = [command(store, "cues", "add", name, "CUE...") for name in bare]
    lines += write.score(unscored) + write.judge(unfinished)
    lines += write.first_judge(unjudged, model)

    # What was asked for by name and never begun is not done either.
    begun = [(row["class"], row["task"]) for row in (*audits, *unjudged)]
    for task in scope.tasks or [""]:
        had = {name for name, other in begun if task in ("", other)}
        lacking = [name for name in scope.classes if name not in had]
        if lacking or (task and not had):
            flags = [word for name in lacking for word in ("--class", name)]
            lines.append(command(store, "score", *flags, *["--task", task] * bool(task)))
    return lines
