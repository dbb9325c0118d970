"""How to reach a served model. Nothing here needs the SDK."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from spurlens.defaults import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT
from spurlens.errors import SpurlensError
from spurlens.language.secrets import (
    SHORTEST_IN_ERROR,
    api_key,
    blanked,
    public_address,
    secrets_in_address,
)

OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Serving:
    """None of this changes an answer, so none of it is part of a judge's identity."""

    base_url: str | None = field(default=None, repr=False)
    concurrency: int = DEFAULT_CONCURRENCY
    requests_per_minute: float | None = None
    max_tokens: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    # The secrets among the user's options, to blank out of messages. `open_judge` sets them.
    secrets: Sequence[str] = field(default=(), repr=False, kw_only=True)

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url or "https://default")
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise SpurlensError("--base-url takes an address such as http://localhost:8000/v1.")

    @property
    def url(self) -> str | None:
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or None

    @property
    def key(self) -> str:
        return api_key()

    @property
    def is_openai(self) -> bool:
        return (self.url or OPENAI).rstrip("/") == OPENAI

    @property
    def address(self) -> str:
        """Where the requests go, without whatever may be secret."""
        return public_address(self.url or OPENAI)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2] if self.url else "OpenAI"

    @property
    def flags(self) -> str:
        return "".join(f" {word}" for word in self.limits)

    @property
    def limits(self) -> list[str]:
        """The arguments that a suggested command must repeat to keep to the same limits."""
        given = {"--rpm": self.requests_per_minute, "--max-tokens": self.max_tokens}
        if self.concurrency != DEFAULT_CONCURRENCY:
            given["--concurrency"] = self.concurrency
        if self.timeout != DEFAULT_TIMEOUT:
            given["--timeout"] = self.timeout
        return [word for flag, value in given.items() if value for word in (flag, f"{value:.10g}")]

    def without_secrets(self, text: str, shortest: int = SHORTEST_IN_ERROR) -> str:
        """Servers and libraries quote keys and addresses in their errors."""
        secrets = [self.key, *self.secrets, *secrets_in_address(self.url or "")]
        return blanked(text, secrets, shortest)
