"""Sends a served judge's pictures where they went before, unless --base-url says otherwise."""

from collections.abc import Sequence
from dataclasses import replace

from spurlens.errors import SpurlensError
from spurlens.identity import Identity
from spurlens.language.secrets import HIDDEN, same_but_for_tokens
from spurlens.models.served.serving import Serving
from spurlens.store.database import private_files


def serving_for(judge: Identity, serving: Serving, namesakes: Sequence[Identity]) -> Serving:
    """A new revision of a served name is sought where the last was, before it is at OpenAI."""
    reached = [each for each in namesakes if each.address]
    own = [each for each in reached if each.digest == judge.digest]
    earlier = own if own or serving.url else reached[-1:]
    if earlier and not serving.base_url and not _leads_to(earlier[0], serving):
        serving = replace(serving, base_url=_whole_address(earlier[0]))
    remember_address(judge, serving)
    return serving


def remember_address(judge: Identity, serving: Serving) -> None:
    if serving.url and serving.address.endswith(HIDDEN):
        private_files.keep_address(replace(judge, address=serving.address), serving.url)


def _leads_to(judge: Identity, serving: Serving) -> bool:
    """Whether the environment names the judge's own server, if perhaps with a new token."""
    if judge.address != serving.address:
        return False
    kept = private_files.address(judge)
    return not (kept and serving.url) or same_but_for_tokens(kept, serving.url)


def _whole_address(judge: Identity) -> str:
    assert judge.address
    if not judge.address.endswith(HIDDEN):
        return judge.address
    if kept := private_files.address(judge):
        return kept
    raise SpurlensError(
        f"{judge.checkpoint} was reached at an address that may hold a secret, which the "
        "database does not keep. Give it again with --base-url."
    )
