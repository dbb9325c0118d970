"""Has a language model list cues for each class, and then review its list."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from spurlens.errors import SpurlensError
from spurlens.language.cue_replies import items_in, rejections_in
from spurlens.language.nouns import same_noun
from spurlens.language.prompts import filled
from spurlens.models.protocols import Chat, Failure, SendsNotes, Unloaded
from spurlens.names import MAX_CUE_LENGTH, class_name, cue_name
from spurlens.progress import SILENT, Progress
from spurlens.running.threads import in_threads
from spurlens.scope import EVERYTHING, Scope
from spurlens.store import Store, cues
from spurlens.store.ingest import datasets

Parsed = TypeVar("Parsed")

PROPOSE = (
    "List 32 things that often appear in photographs of a {object} but are no part of it: 16 "
    "objects and 16 elements of the background. Each must be something that can be seen, named in "
    "one to three words. Reply with a numbered list and nothing else."
)
REVIEW = (
    "Below are things that may appear beside a {object} in a photograph. Which of them are a part "
    "of a {object}, another name for it, a kind of it, or something that cannot be seen? Reply "
    "with only those, as a JSON object that maps each to its reason. If there are none, reply {}."
)
# A detector's query has 16 tokens, and its start, end and default template use five.
_MAX_WORDS, _MAX_LETTERS = 5, 36
_MAX_CUES = 64  # twice what the prompt asks for, in case the model does not stop


@dataclass
class Proposed:
    """By class: the cues that were kept, those rejected with the reason, or what went wrong."""

    kept: dict[str, list[str]] = field(default_factory=dict)
    rejected: dict[str, dict[str, str]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    asked: int = 0

    def require_all(self) -> None:
        if self.errors:
            lines = [f"  {name}: {error}" for name, error in sorted(self.errors.items())]
            advice = "Run it again, or try another --llm."
            raise SpurlensError("\n".join(["No cues were added for:", *lines, advice]))


class _Unusable(Exception):
    """The model gave no reply that can be read."""


def propose_cues(
    store: Store,
    llm: Unloaded[Chat],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    review: bool = True,
    threads: int = 1,
) -> Proposed:
    """Add a language model's cues to each class in scope. Stored replies are reused."""
    author = llm.identity.checkpoint
    store.require_writable()
    with store.claim(f"propose-{hashlib.sha256(author.encode()).hexdigest()[:16]}", author):
        with store.read() as db:
            # Any class can be looked for in a dataset without labels.
            if scope.classes and datasets.unlabelled(db, scope.dataset):
                names = sorted(scope.classes)
            else:
                names = sorted({each.class_ for each in datasets.classes_in(db, scope)})
        chat, proposed = _CachedChat(store, llm, progress), Proposed()

        def for_class(name: str) -> None:
            try:
                kept, rejected = _cues_for(name, chat, review)
            except _Unusable as error:
                proposed.errors[name] = str(error)
            else:
                with store.write() as db:
                    cues.enlist(db, [(name, cue) for cue in kept], f"proposed by {author}")
                    for cue, reason in rejected.items():
                        cues.enlist(db, [(name, cue)], f"proposed by {author}", rejected_for=reason)
                proposed.kept[name], proposed.rejected[name] = kept, rejected
            progress.advance(1)

        progress.start("propose", len(names), "list")
        try:
            in_threads(for_class, names, threads)
        finally:
            progress.finish()
    proposed.asked = chat.asked
    return proposed


def _cues_for(name: str, chat: "_CachedChat", review: bool) -> tuple[list[str], dict[str, str]]:
    def parse_list(reply: str) -> tuple[list[str], dict[str, str]] | None:
        kept, rejected = [], {}
        listed = [item.name for item in items_in(reply) if len(item.name) <= MAX_CUE_LENGTH]
        for cue in {class_name(each): cue_name(each) for each in listed}.values():
            if same_noun(cue, name):
                rejected[cue] = "the class itself"
            elif len(cue.split()) > _MAX_WORDS or len(cue) > _MAX_LETTERS:
                rejected[cue] = "too long for the detector"
            else:
                kept.append(cue)
        return (kept[:_MAX_CUES], rejected) if kept else None

    kept, rejected = chat.ask(filled(PROPOSE, "object", name), parse_list, "holds no list of cues")
    if review:
        prompt = "\n".join([filled(REVIEW, "object", name), "", *(f"- {cue}" for cue in kept)])
        fault = "cannot be read as a review of the list (--no-review skips the review)"
        rejected |= chat.ask(prompt, lambda reply: rejections_in(reply, kept), fault)
    return [cue for cue in kept if cue not in rejected], rejected


class _CachedChat:
    """Loads the model only for a prompt with no stored reply. An unusable reply is not stored."""

    def __init__(self, store: Store, llm: Unloaded[Chat], progress: Progress) -> None:
        self.asked = 0
        self._store, self._llm, self._progress = store, llm, progress
        self._ready: Chat | None = None
        self._loading = threading.Lock()
        with store.read() as db:
            self._stored = cues.proposals(db, llm.identity.checkpoint)

    def ask(self, prompt: str, parse: Callable[[str], Parsed | None], fault: str) -> Parsed:
        if (parsed := parse(self._stored.get(prompt, ""))) is not None:
            return parsed
        with self._loading:
            if self._ready is None:
                self._ready = self._llm.load()
                if isinstance(self._ready, SendsNotes):
                    self._ready.tell(self._progress.note)
            self.asked += 1
        reply = self._ready.reply(prompt)
        if isinstance(reply, Failure):
            raise _Unusable(reply.problem)
        if (parsed := parse(reply)) is None:
            raise _Unusable(f"the reply {reply[:80]!r} {fault}")
        with self._store.write() as db:
            cues.save_proposal(db, self._llm.identity.checkpoint, prompt, reply)
        return parsed
