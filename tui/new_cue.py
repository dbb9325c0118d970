"""Asks for a cue, and has `score` and `judge` measure it in other processes."""

import asyncio
import os
import shlex
import signal
import sys
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from spurlens.errors import SpurlensError
from spurlens.names import cue_name
from spurlens.results.next_steps import Commands
from spurlens.stages.cues import add_cues
from spurlens.store import Row, Store

from .cells import plain
from .page import fetch

PROGRAM = [sys.executable, "-m", "spurlens"]


class NewCueScreen(ModalScreen[str]):
    """Ends with the cue once its gap is there."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Stop and go back")]

    def __init__(self, store: Store, audit: Row) -> None:
        super().__init__()
        self._store, self._audit = store, audit

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(plain(f"A new cue for {self._audit['class']}", "bold"))
            yield Input()
            asks = f"Enter scores it and asks {self._audit['model']}. Esc stops."
            yield Static(plain(asks), id="news")

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        def start(commands: list[list[str]]) -> None:
            self.run_worker(self._measure(cue_name(event.value), commands))

        event.input.disabled = True
        fetch(self, lambda: self._add(event.value), start, self._failed, "add")

    def _add(self, cue: str) -> list[list[str]]:
        with self._store.read() as db:
            [audit] = db.rows("from audit_scopes where audit_id = $id", id=self._audit["audit_id"])
            write = Commands(self._store, db)
        score, judge = (shlex.split(each([audit])[0])[1:] for each in (write.score, write.judge))
        if "import" in (score[0], judge[0]):
            raise SpurlensError("These results were imported, so there is no model here to run.")
        add_cues(self._store, audit["class"], [cue])
        return [score, [*judge, f"--cue={cue_name(cue)}"]]

    async def _measure(self, cue: str, commands: list[list[str]]) -> None:
        for words in commands:
            said = [f"{words[0]}: loading the model..."]
            self._tell(said[-1])
            process = await asyncio.create_subprocess_exec(
                *PROGRAM,
                *words,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.DEVNULL,
                stderr=asyncio.subprocess.PIPE,
                env={**os.environ, "HF_HUB_DISABLE_PROGRESS_BARS": "1"},
            )
            try:
                assert process.stderr
                async for line in process.stderr:
                    said.append(line.decode(errors="replace").rstrip())
                    self._tell(said[-1])
                if await process.wait():
                    self._failed("\n".join([*said[1:][-3:], f"'{cue}' stays on the list."]))
                    return
            finally:
                if process.returncode is None:
                    process.send_signal(signal.SIGINT)
        self.dismiss(cue)

    def _failed(self, message: str) -> None:
        self._tell(message)
        self.query_one(Input).disabled = False
        self.query_one(Input).focus()

    def _tell(self, news: str) -> None:
        self.query_one("#news", Static).update(plain(news))
