"""Saves a stage's results every few seconds, off the model's thread, and records its run."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Generic, Self, TypeVar

from spurlens.store.database import Store, locks
from spurlens.store.database.session import Session

Item = TypeVar("Item")

SAVE_EVERY_SECONDS = 5.0  # a save takes about 0.1 s, and a kill loses what came after the last

_BEGIN = """
    update runs set state = 'interrupted' where claim = $claim and state = 'running';
    insert into runs (
        run_id, stage, subject, claim, state, started_at, updated_at, total, done, failed
    )
    select coalesce(max(run_id), 0) + 1,
        $stage, $subject, $claim, 'running', utc(), utc(), $total, 0, 0
    from runs
    returning run_id
"""
_UPDATE = """
    update runs
    set state = $state, updated_at = utc(), done = done + $done, failed = failed + $failed,
        total = greatest(total, done + $done + failed + $failed)  -- a search only guesses it
    where run_id = $run_id
"""


@dataclass(frozen=True)
class RecordedRun:
    run_id: int
    stage: str
    subject: str
    claim: str
    state: str
    total: int
    done: int
    failed: int
    rate: float | None


class Run(Generic[Item]):
    """Use it as a context manager while holding `claim`. What was added is saved on any exit."""

    def __init__(
        self,
        store: Store,
        save: Callable[[Session, list[Item]], None],
        *,
        stage: str,
        subject: str,
        claim: str,
        total: int,
    ) -> None:
        self.seconds_saving = 0.0
        self._store = store
        self._save = save
        self._facts = {"stage": stage, "subject": subject, "claim": claim, "total": total}
        self._unsaved: list[tuple[Item, int, int]] = []
        self._error: Exception | None = None
        self._saving = threading.Lock()
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        with self._store.write(create=True) as db:
            self._run_id = db.value(_BEGIN, **self._facts)
        threading.Thread(target=self._keep_saving, daemon=True).start()
        return self

    def add(self, item: Item, done: int, failed: int = 0) -> None:
        self._unsaved.append((item, done, failed))
        if self._error:
            raise self._error

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._ended.set()
        stopped = "failed" if isinstance(error, Exception) else "interrupted"
        state = "done" if error is None else stopped
        try:
            self._flush(state)
        except KeyboardInterrupt:
            self._store.on_wait("Saving what is finished. Press Ctrl-C again to lose it.")
            self._flush("interrupted")
            raise

    def _keep_saving(self) -> None:
        while not self._ended.wait(SAVE_EVERY_SECONDS):
            try:
                self._flush("running")
            except Exception as error:
                self._error = error
                return

    def _flush(self, state: str) -> None:
        with self._saving:
            if state == "running" and (self._ended.is_set() or not self._unsaved):
                return
            began = time.perf_counter()
            with self._store.write() as db:
                batch = self._unsaved[:]
                if batch:
                    self._save(db, [item for item, _, _ in batch])
                done = sum(done for _, done, _ in batch)
                failed = sum(failed for _, _, failed in batch)
                db.run(_UPDATE, run_id=self._run_id, state=state, done=done, failed=failed)
            del self._unsaved[: len(batch)]
            self.seconds_saving += time.perf_counter() - began


def latest_runs(store: Store) -> list[RecordedRun]:
    """The last run of each kind of work, newest first. One that died shows as interrupted."""
    with store.read() as db:
        runs = db.fetch(
            RecordedRun,
            """
            select *, (done + failed) / nullif(epoch(updated_at - started_at), 0) as rate
            from runs
            qualify run_id = max(run_id) over (partition by claim, stage)
            order by run_id desc
            """,
        )
        # While the file is open here, no run can end between the query and the check of its lock.
        return [replace(run, state="interrupted") if _died(store, run) else run for run in runs]


def _died(store: Store, run: RecordedRun) -> bool:
    return run.state == "running" and not locks.is_claimed(store.path, run.claim)
