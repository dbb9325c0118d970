"""Names a detector or a judge without loading it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from spurlens.defaults import (
    DEFAULT_DESCRIBE,
    DEFAULT_DETECTOR,
    DEFAULT_MAX_PIXELS,
    DEFAULT_MAX_TOKENS,
    DEFAULT_QUERY,
    QUICK_DETECTOR,
)
from spurlens.errors import SpurlensError, some_of
from spurlens.identity import DESCRIBE, SERVED, SYSTEM, Identity, is_code
from spurlens.language.prompts import require_slot
from spurlens.language.secrets import blanked, masked
from spurlens.models.local.checkpoints import pin
from spurlens.models.own_code import not_run, open_code
from spurlens.models.protocols import Chat, Detector, Judge, Unloaded
from spurlens.models.served.serving import Serving
from spurlens.running.served.addresses import serving_for
from spurlens.running.served.opened import opened
from spurlens.running.served.secret_options import with_secrets
from spurlens.scope import Scope
from spurlens.store import Store, identities
from spurlens.store.findings.chosen import Chosen
from spurlens.store.identities import Known


def open_detector(
    store: Store,
    checkpoint: str = DEFAULT_DETECTOR,
    *,
    query: str = DEFAULT_QUERY,
    revision: str | None = None,
    dtype: str | None = None,
    device: str | None = None,
) -> Unloaded[Detector]:
    """An OWLv2 or OWL-ViT checkpoint, by its Hub id or folder, or `path/to/file.py:name`."""
    if is_code(checkpoint):
        _refuse_for_code(revision=revision, dtype=dtype, query=query != DEFAULT_QUERY)
        return open_code(checkpoint, "detect", {})
    require_slot(query, "cue", "--query")
    known = identities.known(store, "detector")
    identity = pin(
        checkpoint, {"query": query}, known, revision=revision, dtype=dtype, device=device
    )
    return Unloaded(identity, partial(_owl, identity, device))


def reopen_detector(
    store: Store, name: str | None, scope: Scope, judge: Identity, device: str | None
) -> Unloaded[Detector] | None:
    """The detector that the views call `name`, or the only one behind a judge's audits in scope."""
    if name and is_code(name):
        return open_detector(store, name)
    with store.read() as db:
        audited = identities.find(db, "judge", judge)
        audits = Chosen(db, scope, audited.name if audited else None, name).audits()
        names = sorted({audit.detector for audit in audits})
        if len(names) > 1:
            raise SpurlensError(
                f"Several detectors have scores: {some_of(names, 8)}. Choose one with --detector."
            )
        if not names:
            return None
        return reopened(identities.named(db, "detector", names[0]).identity, device)


def latest_detector(
    store: Store, checkpoint: str | None, device: str | None
) -> Unloaded[Detector] | None:
    """The latest detector of this name that has run here, else a new one.

    With no name, that is the latest of all. It is None if the only scores were imported, or came
    from a detector written in Python.
    """
    if checkpoint and is_code(checkpoint):
        return open_detector(store, checkpoint)
    known = identities.known(store, "detector")
    # Only a detector that spurlens has loaded has a dtype.
    used = [each for each in known if each.dtype and checkpoint in (None, each.checkpoint)]
    if used:
        return reopened(used[-1], device)
    if known and not checkpoint:
        return None
    return open_detector(store, checkpoint or QUICK_DETECTOR, device=device)


def used_detector(store: Store, device: str | None) -> Unloaded[Detector] | None:
    """The latest that has run here, if spurlens loaded it."""
    return latest_detector(store, None, device) if identities.known(store, "detector") else None


def reopened(identity: Identity, device: str | None) -> Unloaded[Detector]:
    return Unloaded(identity, partial(_same_owl, identity, device))


def _same_owl(identity: Identity, device: str | None) -> Detector:
    if is_code(identity.checkpoint):
        raise not_run(identity.checkpoint, "--detector")
    revision = None if identity.folder_stamp else identity.revision
    again = pin(
        identity.checkpoint,
        identity.options,
        [identity],
        revision=revision,
        dtype=identity.dtype or None,
    )
    if again.digest != identity.digest:
        raise SpurlensError(f"{identity.checkpoint} has changed since it ranked these images.")
    return _owl(again, device)


def open_judge(
    store: Store | None,
    model: str,
    *,
    options: Mapping[str, Any] | None = None,
    revision: str | None = None,
    dtype: str | None = None,
    device: str | None = None,
    serving: Serving | None = None,
    system: str | None = None,
    describe: str | bool | None = None,
) -> Unloaded[Judge]:
    """The model under test: a Hub id, a folder, `openai:NAME` reached by `serving`,
    `path/to/file.py:name`, or the name or full name of one that has run in the `store`.

    With `describe`, a prompt or True, it describes each picture. Nothing is sent to a server.
    """
    options, serving = dict(options or {}), serving or Serving()
    if system:
        options[SYSTEM] = system
    if describe not in (None, False):
        options[DESCRIBE] = DEFAULT_DESCRIBE if describe is True else describe
    if DESCRIBE in options:
        _require_description_prompt(options[DESCRIBE])
    if is_code(model):
        _refuse_for_code(
            revision=revision, dtype=dtype, base_url=serving.base_url, max_tokens=serving.max_tokens
        )
        return open_code(model, "ask", options)
    known = _known_judges(store)
    # An empty one, as from a variable that is not set, counts as not given.
    revision, stated = revision or None, bool(revision)
    if meant := _judge_named(model, known):
        if is_code(meant.checkpoint):
            raise not_run(meant.checkpoint, "--model")
        model, options = meant.checkpoint, {**meant.options, **options}
        dtype = dtype or meant.dtype or None
        if revision is None and not meant.folder_stamp:
            revision = meant.revision
    if _is_served(model, serving):
        namesakes = [each for each in known if each.identity.checkpoint == model]
        return _served_judge(model, options, revision, serving, namesakes, stated=stated)
    if serving.max_tokens:
        options["max_new_tokens"] = serving.max_tokens
    if DESCRIBE in options and options.get("max_new_tokens") == DEFAULT_MAX_TOKENS:
        del options["max_new_tokens"]
    used = [each.identity for each in known]
    public = masked(options).options
    identity = pin(model, public, used, revision=revision, dtype=dtype, device=device)
    if meant and meant.folder_stamp and identity.revision != meant.revision:
        raise SpurlensError(f"{model} no longer holds the weights of {meant.full_name}.")
    return Unloaded(identity, partial(_local, identity, with_secrets(identity, options), device))


def open_chat(
    model: str, *, device: str | None = None, serving: Serving | None = None
) -> Unloaded[Chat]:
    """A language model to propose cues: a Hub id, a folder, or `openai:NAME`."""
    identity, serving = Identity(model), serving or Serving()
    served = _is_served(model, serving)

    def load() -> Chat:
        if served:
            from spurlens.models.served.chat import ServedChat

            return ServedChat(identity, serving)
        from spurlens.models.local.chat import LocalChat

        return LocalChat(model, device)

    return Unloaded(identity, load)


def _require_description_prompt(prompt: object) -> None:
    if not (isinstance(prompt, str) and prompt.strip()):
        raise SpurlensError("The prompt of --describe cannot be empty.")
    if "{object}" in prompt:
        raise SpurlensError("One description serves every class, so its prompt has no {object}.")


def _refuse_for_code(**flags: object) -> None:
    if given := [name.replace("_", "-") for name, value in flags.items() if value]:
        raise SpurlensError(f"--{given[0]} is not for a model in a file of your own.")


def _known_judges(store: Store | None) -> list[Known]:
    if not (store and store.exists):
        return []
    with store.read() as db:
        return identities.every(db, "judge", forgotten=True)


def _judge_named(name: str, known: list[Known]) -> Identity | None:
    """The one judge that a name means, unless the name is a checkpoint's own."""
    meant = identities.fitting([each for each in known if not each.imported], name)
    if not meant or any(each.identity.checkpoint == name for each in meant):
        return None
    if len(meant) > 1:
        raise identities.ambiguous(name, meant)
    return meant[0].identity


def _served_revision(namesakes: list[Known], options: Mapping[str, Any]) -> str:
    """The likeliest revision. A stage later checks it against the server's answers."""
    kept = [each.identity for each in namesakes if not each.forgotten]
    if changes := [each for each in kept if each.change]:
        return next((each.revision for each in changes[::-1] if each.options == options), "")
    revisions = sorted({each.revision for each in kept})
    # A user who names every revision may have some that are too alike for that check.
    if len(revisions) > 1 and "" not in revisions:
        raise SpurlensError(
            f"{kept[0].checkpoint} has the revisions {some_of(revisions, 12)}. "
            "Say with --revision which one is served now."
        )
    return revisions[0] if revisions else ""


def _is_served(model: str, serving: Serving) -> bool:
    if model == SERVED:
        raise SpurlensError(f"Give the model's name after {SERVED}")
    if serving.base_url and not model.startswith(SERVED):
        raise SpurlensError(f"--base-url is for a served model. Did you mean {SERVED}{model}?")
    return model.startswith(SERVED)


def _served_judge(
    model: str,
    options: dict[str, Any],
    revision: str | None,
    serving: Serving,
    namesakes: list[Known],
    *,
    stated: bool,
) -> Unloaded[Judge]:
    """`stated` is whether the user gave the revision in this call."""
    flagged = serving.max_tokens
    for name in ("max_tokens", "max_completion_tokens", "max_new_tokens", "max_pixels"):
        if not (isinstance(number := options.get(name, 1), int) and number > 0):
            raise SpurlensError(f"The option {name} takes a whole number above 0.")
        # A higher limit changes no answer that was given, so raising it must not ask again.
        if name.endswith("tokens") and name in options:
            serving = replace(serving, max_tokens=options.pop(name))
    if DESCRIBE in options:  # a longer description says more, so here the limit does count
        if (most := flagged or serving.max_tokens) not in (None, DEFAULT_MAX_TOKENS):
            options["max_tokens"] = most
        serving = replace(serving, max_tokens=None)
    if options.get("max_pixels") == DEFAULT_MAX_PIXELS:
        del options["max_pixels"]
    if reserved := {"model", "messages", "stream", "api_key"} & options.keys():
        raise SpurlensError(
            f"{min(reserved)} cannot be set with --option. The key goes in OPENAI_API_KEY."
        )
    namesakes = [each for each in namesakes if not each.imported]
    public, exact = masked(options).options, revision is not None
    revision = _served_revision(namesakes, public) if revision is None else revision
    identity = Identity(model, revision, options=public, limits=tuple(serving.limits))
    serving = serving_for(identity, serving, [each.identity for each in namesakes])
    identity = replace(identity, address=serving.address)
    options = with_secrets(identity, options)
    serving = replace(serving, secrets=masked(options).secrets)
    connect, vouched = partial(_served, identity, options, serving), stated and not identity.change
    return opened(identity, connect, serving, vouched, exact)


def _owl(identity: Identity, device: str | None) -> Detector:
    from spurlens.models.local.owl import OwlDetector

    return OwlDetector(identity, device)


def _local(identity: Identity, options: Mapping[str, Any], device: str | None) -> Judge:
    from spurlens.models.local.kinds import local_judge

    try:
        judge = local_judge(replace(identity, options=options), device)
    except SpurlensError as error:
        if secrets := masked(options).secrets:
            raise SpurlensError(blanked(str(error), secrets)) from None
        raise
    judge.identity = identity
    return judge


def _served(identity: Identity, options: Mapping[str, Any], serving: Serving) -> Judge:
    from spurlens.models.served.judge import ServedJudge

    judge = ServedJudge(replace(identity, options=options), serving)
    judge.identity = identity
    return judge
