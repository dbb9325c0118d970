"""Bounds the time and the memory that one HTTP reply may take."""

import time
from collections.abc import Iterator
from typing import Any

import httpx2
import openai


class TooLarge(openai.OpenAIError):
    """The SDK lets errors of its own class through, and takes others for a lost connection."""


def bound(response: httpx2.Response, deadline: float, most_bytes: int) -> None:
    """Call it before the body is read."""
    # The body is unpacked here, so that its true size is what counts.
    packed = httpx2.Response(
        response.status_code,
        headers={"content-encoding": response.headers.pop("content-encoding", "identity")},
        stream=_ByDeadline(response.stream, deadline),
    )
    response.stream = _UpToSize(packed, most_bytes)


class _ByDeadline(httpx2.SyncByteStream):
    """The library's time-out is for each read, so a server's keep-alive spaces would reset it."""

    def __init__(self, stream: Any, deadline: float) -> None:
        self._stream, self._deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("The reply took too long.")
            yield chunk

    def close(self) -> None:
        self._stream.close()


class _UpToSize(httpx2.SyncByteStream):
    def __init__(self, packed: httpx2.Response, most_bytes: int) -> None:
        self._packed, self._most_bytes = packed, most_bytes

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._packed.iter_bytes():
            size += len(chunk)
            if size > self._most_bytes:
                raise TooLarge(f"a reply over the limit of {self._most_bytes / 1e6:.0f} MB")
            yield chunk

    def close(self) -> None:
        self._packed.close()
