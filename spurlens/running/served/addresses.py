"""Reuses a served judge's last address, unless --base-url gives another."""

from collections.abc import Sequence
from dataclasses import replace

from spurlens.errors import SpurlensError
from spurlens.identity import Identity
from spurlens.language.secrets import HIDDEN, same_but_for_tokens
from spurlens.models.served.serving import Serving
from spurlens.store.database import private_files


def serving_for(judge: Identity, serving: Serving, same_name: Sequence[Identity]) -> Serving:
    """Fill in the judge's last address. A new revision gets the latest address of its name."""
    reached = [each for each in same_name if each.address]
    own = [each for each in reached if each.digest == judge.digest]
    earlier = own if own or serving.url else reached[-1:]
    if earlier and not serving.base_url and not _leads_to(earlier[0], serving):
        serving = replace(serving, base_url=_address_with_secrets(earlier[0]))
    remember_address(judge, serving)
    return serving


def remember_address(judge: Identity, serving: Serving) -> None:
    if serving.url and serving.address.endswith(HIDDEN):
        private_files.keep_address(replace(judge, address=serving.address), serving.url)


def _leads_to(judge: Identity, serving: Serving) -> bool:
    """Whether `serving` already points at the judge's server, perhaps with a new token."""
    if judge.address != serving.address:
        return False
    kept = private_files.address(judge)
    return not (kept and serving.url) or same_but_for_tokens(kept, serving.url)


def _address_with_secrets(judge: Identity) -> str:
    assert judge.address
    if not judge.address.endswith(HIDDEN):
        return judge.address
    if kept := private_files.address(judge):
        return kept
    raise SpurlensError(
        f"{judge.checkpoint} was reached at an address that may hold a secret, which the "
        "database does not keep. Give it again with --base-url."
    )
