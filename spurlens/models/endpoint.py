"""A model behind an OpenAI-compatible API."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn
from urllib.parse import parse_qsl, urlsplit

import httpx2
import msgspec
import openai

from spurlens.defaults import DEFAULT_CONCURRENCY
from spurlens.errors import SpurlensError
from spurlens.models.completions import Completion, refusal
from spurlens.models.protocols import Failure
from spurlens.models.providers import Complaint, Meaning
from spurlens.models.served_names import ServedNames
from spurlens.models.serving import Serving
from spurlens.models.throttle import Stopped, Throttle

_TRIES = 3
_LONGEST_WAIT = 120
_OTHER_LIMIT_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@dataclass(frozen=True)
class _Setback:
    """A failure that another try may mend."""

    problem: str
    busy: bool = False
    wait: float | None = None  # if the server named one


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
        self._names = ServedNames()
        self._lock = threading.Lock()
        self._next_start = 0.0
        self._stopping = threading.Event()
        self._sent = threading.local()
        self._ever_answered, self._time_outs = False, 0
        self.on_note: Callable[[str], None] = lambda message: None
        # The default is only an upper limit. A number of the user's own is where to start.
        first = 1 if serving.concurrency == DEFAULT_CONCURRENCY else serving.concurrency
        self.throttle = Throttle(first, serving.concurrency, serving.timeout, self._note)
        parts = urlsplit(serving.url or "")
        self._client = openai.OpenAI(
            api_key=serving.key or "none",
            base_url=parts._replace(query="").geturl() or None,
            default_query=dict(parse_qsl(parts.query)),
            timeout=serving.timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [self._set_deadline]}),
        )

    @property
    def served_as(self) -> str | None:
        name = self._names.fullest
        return name and self._serving.without_secrets(name)

    @property
    def samples(self) -> bool:
        return {**self._wishes, **self._options}.get("temperature") != 0

    def complete(self, content: Any, system: str | None = None) -> Completion | Failure:
        """The reply to one user message. Raises where asking on would be useless."""
        messages = [{"role": "user", "content": content}]
        if system:
            messages.insert(0, {"role": "system", "content": system})
        tries = 1
        while isinstance(result := self._try(messages), _Setback):
            if result.busy:
                self.throttle.overloaded(f"the server is busy ({result.problem})")
            if tries == _TRIES:
                return Failure(result.problem)
            self._back_off(result, tries)
            tries += 1
        return result

    def check(self) -> None:
        """Fail now on a bad key, address or model name. The list of models is free."""
        try:
            self._sent.at = time.monotonic()
            listed = self._client.get("/models", cast_to=bytes)
            names = [each["id"] for each in msgspec.json.decode(listed)["data"]]
            doubtful = bool(names) and self._model not in names
        except openai.AuthenticationError:
            doubtful = True
        except openai.APIConnectionError:
            raise SpurlensError(f"Cannot reach {self._serving.host}. Check --base-url.") from None
        except (openai.APIError, ValueError, LookupError, TypeError):
            doubtful = False
        # Some servers answer to names that they do not list, and some keys may ask but not list.
        if doubtful:
            self.complete("Say OK.")

    def stop(self) -> None:
        """Send nothing more. Requests that are under way still get their replies."""
        self._stopping.set()
        self.throttle.stop()

    def _try(self, messages: list[dict[str, Any]]) -> Completion | Failure | _Setback:
        self._await_start()
        wishes = dict(self._wishes)
        body = {"model": self._model, "messages": messages, **wishes, **self._options}
        self._sent.at = time.monotonic()
        try:
            raw = self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIStatusError as error:
            if self._did_without(Complaint(error), wishes):
                return self._try(messages)
            return self._heed(Complaint(error))
        except openai.APITimeoutError:
            return self._timed_out()
        except openai.APIError:
            return _Setback(f"no connection to {self._serving.host}")
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            completion = msgspec.json.decode(raw, type=Completion)
            if completion.choices and not completion.choices[0].broken:
                self._ever_answered = True
                if isinstance(completion.model, str) and completion.model:
                    self._names.add(completion.model)
                self.throttle.answered(time.monotonic() - self._sent.at)
                return completion
        return _Setback("a malformed or aborted reply")

    def _heed(self, complaint: Complaint) -> Completion | Failure | _Setback:
        meaning, gist = complaint.meaning, self._serving.without_secrets(complaint.gist)[:200]
        option = complaint.refused(list(self._options))
        if option and meaning in (Meaning.REJECTED, Meaning.FORBIDDEN):
            self._halt(f"The server refuses --option {option}. {gist}")
        if reason := complaint.reason_to_stop(self._model, self._serving.host):
            self._halt(reason)
        if meaning is Meaning.FILTERED:
            return refusal(gist)
        wait = complaint.seconds_to_wait
        if meaning is Meaning.REJECTED or (wait or 0) > _LONGEST_WAIT:
            return Failure(gist)
        return _Setback(gist, meaning is Meaning.BUSY, wait)

    def _timed_out(self) -> _Setback:
        problem = f"no reply within {self._serving.timeout:g} s (--timeout)"
        with self._lock:
            self._time_outs += self.throttle.limit == 1
        if self._time_outs > _TRIES and not self._ever_answered:
            self._halt(f"Even one at a time, there was {problem}. Raise it, or lower --max-pixels.")
        self._note(f"There was {problem}; asking again.")
        return _Setback(problem, busy=True)

    def _back_off(self, setback: _Setback, tries: int) -> None:
        if setback.wait is None:
            self._stopping.wait(0.25 * 4 ** (tries - 1))
            return
        if setback.wait >= 5:
            self._note("The server limits the rate; waiting as long as it asks. --rpm avoids that.")
        # The limit is the key's, so every thread waits.
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + setback.wait)

    def _await_start(self) -> None:
        with self._lock:
            wait = max(0.0, self._next_start - time.monotonic())
            if cap := self._serving.requests_per_minute:
                self._next_start = time.monotonic() + wait + 60 / cap
        if self._stopping.wait(wait):
            raise Stopped

    def _set_deadline(self, response: httpx2.Response) -> None:
        response.stream = _ByDeadline(response.stream, self._sent.at + self._serving.timeout)

    def _did_without(self, complaint: Complaint, sent: dict[str, Any]) -> bool:
        name = complaint.refused(list(sent))
        if name is None:
            return False
        with self._lock:
            if name in _OTHER_LIMIT_NAME and name in self._wishes:
                if self._renamed_limit:
                    self._halt(f"{complaint.gist} Try another --max-tokens.")
                self._renamed_limit = True
                other = _OTHER_LIMIT_NAME[name]
                self._wishes = {other if n == name else n: v for n, v in self._wishes.items()}
            else:
                gone = ("logprobs", "top_logprobs") if "logprobs" in name else (name,)
                self._wishes = {n: v for n, v in self._wishes.items() if n not in gone}
        return True

    def _note(self, message: str) -> None:
        self.on_note(message)

    def _halt(self, reason: str) -> NoReturn:
        self.throttle.stop()
        raise SpurlensError(self._serving.without_secrets(reason)[:600]) from None
