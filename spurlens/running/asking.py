"""Puts a plan's questions to a judge and keeps the answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from spurlens.identity import Identity
from spurlens.language.answers import read_answer
from spurlens.models.protocols import Failure, Hosted, MayBeBlind, Reply, Talkative
from spurlens.models.served.names import same_served_name
from spurlens.progress import Progress
from spurlens.running.execution import Outcome, asking
from spurlens.running.recording import recording
from spurlens.running.runners import Runner
from spurlens.store import Session, Store, answers, identities
from spurlens.store.answers.plans import Job
from spurlens.store.identities import Known
from spurlens.summary import Summary


def claim_of(judge: Identity) -> str:
    return f"judge-{judge.digest}"


def ask(
    store: Store,
    runner: Runner,
    identity: Identity,
    judge_id: int,
    jobs: Iterable[Job],
    total: int,
    summary: Summary,
    progress: Progress,
    stage: str = "judge",
) -> None:
    """Ask the first `total` questions of the jobs. The caller holds the judge's claim."""
    if isinstance(model := runner.local_model, Talkative):
        model.tell(progress.note)
    with recording(
        store,
        partial(save_answers, judge_id, model),
        summary,
        progress,
        stage=stage,
        unit="question",
        subject=identity.checkpoint,
        claim=claim_of(identity),
        total=total,
    ) as deliver:
        runner.run(asking, capped(jobs, total), deliver)
    with store.read() as db:
        judge = identities.find(db, "judge", identity)
    if judge and (now := other_served_name(judge, model)):
        progress.note(
            f"The server calls this model '{now}', and called it '{judge.served_as}' for the "
            "earlier answers. They are kept together, as --revision says that it is the same."
        )


def other_served_name(judge: Known, model: object) -> str | None:
    """What the server now calls the model, if that is not what it called the judge."""
    now = model.served_as if isinstance(model, Hosted) else None
    # A name that is also a part of the address has been blanked out, and tells nothing.
    if not (now and judge.served_as) or "***" in now + judge.served_as:
        return None
    return None if same_served_name(now, judge.served_as) else now


def check_sight(store: Store, runner: Runner, judge_id: int, progress: Progress) -> None:
    """If a judge's answers look as if no picture had reached it, find out, once."""
    if not isinstance(model := runner.local_model, MayBeBlind):
        return
    with store.read() as db:
        sign = answers.signs_of_blindness(db).get(judge_id)
    if sign is None or (sees := model.sees_pictures()) is None:
        return
    with store.write() as db:
        answers.set_sight(db, judge_id, sees=sees)
    if not sees:
        progress.note(
            f"Warning: the pictures can hardly have arrived: {sign}, and it cannot tell a red "
            "picture from a blue one. Mend the server, then drop these answers with `spurlens "
            "forget model NAME --answers`."
        )


def capped(jobs: Iterable[Job], questions: int) -> Iterator[Job]:
    for job in jobs:
        if questions <= 0:
            return
        yield replace(job, texts=job.texts[:questions])
        questions -= len(job.texts)


def save_answers(
    judge_id: int,
    model: object,
    db: Session,
    outcomes: list[Outcome],
    things: dict[str, str] | None = None,
) -> None:
    """`things` gives the class that each question names, for a judge that has no audit yet."""
    rows: list[tuple[Any, ...]] = []
    things = things or answers.things_asked_about(db, judge_id)
    for outcome in outcomes:
        for question, reply in zip(outcome.job.texts, outcome.results, strict=True):
            key = (outcome.job.image_id, outcome.job.alteration, question)
            if isinstance(reply, Failure):
                rows.append((*key, reply.problem, None, None, None, None, None))
            else:
                # A reply cut off inside a character cannot be stored as UTF-8 as it is.
                said = reply.response.encode(errors="replace").decode()
                answer = read_answer(said, question, things.get(question))
                rows.append((*key, None, said, answer, *_plausible_figures(reply)))
    answers.save_judgments(db, judge_id, rows)
    if isinstance(model, Hosted):
        identities.record_serving(
            db, judge_id, model.served_as, model.samples, model.refuses_logprobs
        )


def _plausible_figures(reply: Reply) -> list[float | None]:
    """A figure that cannot be true is dropped, and the answer is kept."""

    def within(figure: Any, most: int, kind: type) -> Any:
        return kind(figure) if isinstance(figure, Real) and 0 <= float(figure) <= most else None

    return [within(reply.p_yes, 1, float), *(within(n, 2**31 - 1, int) for n in reply[2:])]
