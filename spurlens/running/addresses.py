"""Sends a served judge's pictures where they went before, unless --base-url says otherwise."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_state_path

from spurlens.errors import SpurlensError
from spurlens.identity import Identity
from spurlens.models.serving import HIDDEN, Serving

# What the first release recorded for an address with credentials or a query.
_UNRECORDED = "URL"


def serving_for(judge: Identity, serving: Serving, namesakes: Sequence[Identity]) -> Serving:
    """A new revision of a served name is sought where the last was, before it is at OpenAI."""
    reached = [each for each in namesakes if each.address]
    own = [each for each in reached if each.digest == judge.digest]
    earlier = own if own or serving.url else reached[-1:]
    if earlier and not serving.base_url and earlier[0].address != serving.address:
        serving = replace(serving, base_url=_whole_address(earlier[0]))
    if serving.url and serving.address.endswith(HIDDEN):
        _keep_privately(replace(judge, address=serving.address), serving.url)
    return serving


def _whole_address(judge: Identity) -> str:
    assert judge.address
    if judge.address != _UNRECORDED and not judge.address.endswith(HIDDEN):
        return judge.address
    try:
        return _private_file(judge).read_text("utf-8")
    except OSError:
        raise SpurlensError(
            f"{judge.checkpoint} was reached at an address with a query or credentials, which the "
            "database does not keep. Give it again with --base-url."
        ) from None


def _keep_privately(judge: Identity, url: str) -> None:
    # Without the file, the user is asked for the address again.
    with suppress(OSError):
        (file := _private_file(judge)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(url, "utf-8")


def _private_file(judge: Identity) -> Path:
    """Not beside the database, which is made to be shared."""
    name = hashlib.sha256(f"{judge.digest} {judge.address}".encode()).hexdigest()[:32]
    return user_state_path("spurlens") / "addresses" / name
