"""A model behind an OpenAI-compatible API."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec
import openai

from spurlens.errors import SpurlensError
from spurlens.models import api_errors
from spurlens.models.protocols import Failure
from spurlens.models.serving import Serving

_TRIES = 3  # for a malformed reply; the SDK retries the rest as often
_OTHER_LIMIT_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


class Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class Choice(msgspec.Struct):
    message: Message
    finish_reason: str | None = None
    logprobs: Any = None
    error: Any = None

    @property
    def broken(self) -> bool:
        """Whether the server gave up on it. Gateways report that inside a 200."""
        said_nothing = self.finish_reason is None and self.message == Message()
        return bool(self.error) or self.finish_reason in ("error", "abort") or said_nothing

    @property
    def text(self) -> str:
        content = self.message.content or ""
        if isinstance(content, list):
            content = "".join(str(part.get("text", "")) for part in content)
        return content or (f"Refused: {self.message.refusal}" if self.message.refusal else "")


class Completion(msgspec.Struct):
    """Only `choices` is required. Servers differ in all the rest."""

    choices: list[Choice]
    usage: Any = None


class _Stopped(BaseException):
    """Not an Exception, so that the SDK does not retry it."""


class Endpoint:
    """`wishes` are parameters to do without if the server refuses them; `options` are not."""

    def __init__(
        self,
        model: str,
        serving: Serving,
        max_tokens: int,
        wishes: Mapping[str, Any],
        options: Mapping[str, Any],
    ) -> None:
        if serving.is_openai and not serving.key:
            raise SpurlensError("Set OPENAI_API_KEY, or give --base-url for a server of your own.")
        if not (serving.key.isascii() and serving.key.isprintable()):
            raise SpurlensError("OPENAI_API_KEY holds a character that no key has. Set it again.")
        self._model, self._serving, self._options = model, serving, dict(options)
        self._wishes = {name: wish for name, wish in wishes.items() if name not in options}
        # OpenAI wants the newer name for the limit, and Ollama reads only the older.
        self._wishes["max_completion_tokens" if serving.is_openai else "max_tokens"] = max_tokens
        self._renamed_limit = False
        self._lock = threading.Lock()
        self._next_start = 0.0
        self._stopping = threading.Event()
        parts = urlsplit(serving.url or "")
        self._client = openai.OpenAI(
            api_key=serving.key or "none",
            base_url=parts._replace(query="").geturl() or None,
            default_query=dict(parse_qsl(parts.query)),
            timeout=serving.timeout,
            # A hook sees the SDK's own retries too, so they count against the cap.
            http_client=openai.DefaultHttpxClient(event_hooks={"request": [self._await_turn]}),
        )

    def complete(self, content: Any, system: str | None = None) -> Completion | Failure:
        """The reply to one user message. Raises where asking on would be useless."""
        messages = [{"role": "user", "content": content}]
        if system:
            messages.insert(0, {"role": "system", "content": system})
        tries = 0
        while tries < _TRIES:
            wishes = dict(self._wishes)
            body = {"model": self._model, "messages": messages}
            try:
                raw = self._client.post(
                    "/chat/completions", body=body | wishes | self._options, cast_to=bytes
                )
            except openai.APIStatusError as error:
                if self._did_without(error, wishes):
                    continue
                return self._failure(error)
            except openai.APITimeoutError:
                return Failure(f"no reply within {self._serving.timeout:g} s (--timeout)")
            except openai.APIError:
                return Failure(f"no connection to {self._serving.host}")
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                completion = msgspec.json.decode(raw, type=Completion)
                if completion.choices and not completion.choices[0].broken:
                    return completion
            tries += 1
            if tries < _TRIES:
                self._stopping.wait(0.25 * tries)
        return Failure("a malformed or aborted reply")

    def check(self) -> None:
        """Fail now on a bad key, address or model name. The list of models is free."""
        names = None
        try:
            listed = self._client.get("/models", cast_to=bytes)
            with suppress(ValueError, LookupError, TypeError):
                names = [each["id"] for each in msgspec.json.decode(listed)["data"]]
        except openai.AuthenticationError as error:
            self._failure(error)
        except openai.APIConnectionError:
            raise SpurlensError(f"Cannot reach {self._serving.host}. Check --base-url.") from None
        except openai.APIError:
            return
        if names and self._model not in names:
            # Some servers answer to names that they do not list.
            self.complete("Say OK.")

    def stop(self) -> None:
        """Send nothing more. Requests that are under way still get their replies."""
        self._stopping.set()

    def _await_turn(self, request: object) -> None:
        wait = 0.0
        if cap := self._serving.requests_per_minute:
            with self._lock:
                wait = max(0, self._next_start - time.monotonic())
                self._next_start = time.monotonic() + wait + 60 / cap
        if self._stopping.wait(wait):
            raise _Stopped

    def _did_without(self, error: openai.APIStatusError, sent: dict[str, Any]) -> bool:
        name = api_errors.refused(error, list(sent))
        if name is None:
            return False
        with self._lock:
            if name in _OTHER_LIMIT_NAME and name in self._wishes:
                if self._renamed_limit:
                    self._halt(f"{api_errors.gist(error)} Try another --max-tokens.")
                self._renamed_limit = True
                other = _OTHER_LIMIT_NAME[name]
                self._wishes = {other if n == name else n: v for n, v in self._wishes.items()}
            else:
                gone = ("logprobs", "top_logprobs") if "logprobs" in name else (name,)
                self._wishes = {n: v for n, v in self._wishes.items() if n not in gone}
        return True

    def _failure(self, error: openai.APIStatusError) -> Failure:
        if reason := api_errors.reason_to_stop(error, self._model, self._serving.host):
            self._halt(reason)
        if option := api_errors.refused(error, list(self._options)):
            self._halt(f"The server refuses --option {option}. {api_errors.gist(error)}")
        return Failure(self._serving.without_secrets(api_errors.gist(error))[:200])

    def _halt(self, reason: str) -> None:
        raise SpurlensError(self._serving.without_secrets(reason)[:600]) from None
