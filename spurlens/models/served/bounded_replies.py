"""Bounds the time and the memory that one HTTP reply may take."""

import time
from collections.abc import Iterator
from typing import Any

import httpx2
import openai


class TooLarge(openai.OpenAIError):
    """An OpenAIError, because the SDK reports any other exception as a lost connection."""


def bound(response: httpx2.Response, deadline: float, max_bytes: int) -> None:
    """Make reading the body fail past the deadline or the size. Call it before the body is read."""
    raw: Any = response.stream

    def until_deadline() -> Iterator[bytes]:
        # The library's time-out is for each read, so a server's keep-alive spaces would reset it.
        for chunk in raw:
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout("The reply took too long.")
            yield chunk

    # The body is decompressed here, so that its true size is what counts.
    encoding = {"content-encoding": response.headers.pop("content-encoding", "identity")}
    body = httpx2.Response(response.status_code, headers=encoding, content=until_deadline())

    class UpToSize(httpx2.SyncByteStream):
        def __iter__(self) -> Iterator[bytes]:
            size = 0
            for chunk in body.iter_bytes():
                if (size := size + len(chunk)) > max_bytes:
                    raise TooLarge(f"a reply over the limit of {max_bytes / 1e6:.0f} MB")
                yield chunk

        def close(self) -> None:
            raw.close()

    response.stream = UpToSize()
