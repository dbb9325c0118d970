"""A model behind an OpenAI-compatible API."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from spurlens.defaults import DEFAULT_CONCURRENCY
from spurlens.errors import SpurlensError
from spurlens.models.protocols import Failure
from spurlens.models.served.bounded_replies import TooLarge, bound
from spurlens.models.served.completions import Completion, completion_in, decoded, refusal
from spurlens.models.served.names import ServedNames, same_served_name
from spurlens.models.served.notes import Notes
from spurlens.models.served.parameters import EFFORT, Parameters, without_logprobs
from spurlens.models.served.providers import Complaint, Meaning, words_of
from spurlens.models.served.serving import Serving
from spurlens.models.served.throttle import Stopped, Throttle

_TRIES = 3
_LONGEST_WAIT = 120
# A reply's limits grow with --max-tokens, since each token comes with its logprobs.
_MOST_BYTES, _BYTES_A_TOKEN = 8_000_000, 2_000
_MOST_CHARACTERS, _CHARACTERS_A_TOKEN = 100_000, 20

Messages = list[dict[str, Any]]


@dataclass(frozen=True)
class _Setback:
    """A failure that another try may mend."""

    problem: str
    busy: bool = False
    wait: float | None = None  # if the server named one
    broken: bool = False  # the server itself failed, perhaps on a parameter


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
        self._model, self._serving = model, serving
        self._notes = Notes()
        # OpenAI wants the newer name for the limit, and Ollama reads only the older.
        limit = {"max_completion_tokens" if serving.is_openai else "max_tokens": max_tokens}
        self._parameters = Parameters({**wishes, **limit}, options, self._notes.add)
        self._most_bytes = max(_MOST_BYTES, _BYTES_A_TOKEN * max_tokens)
        self._most_characters = max(_MOST_CHARACTERS, _CHARACTERS_A_TOKEN * max_tokens)
        self._names = ServedNames()
        self._told_of_name = False
        self._change_of_model: str | None = None
        self._lock = threading.Lock()
        self._next_start = 0.0
        self._stopping = threading.Event()
        self._sent = threading.local()
        self._ever_answered, self._time_outs = False, 0
        # The default is only an upper limit. A number of the user's own is where to start.
        first = 1 if serving.concurrency == DEFAULT_CONCURRENCY else serving.concurrency
        self.throttle = Throttle(first, serving.concurrency, serving.timeout, self._notes.add)
        parts = urlsplit(serving.url or "")
        self._client = openai.OpenAI(
            api_key=serving.key or "none",
            base_url=parts._replace(query="").geturl() or None,
            default_query=dict(parse_qsl(parts.query)),
            timeout=serving.timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [self._bound]}),
        )

    @property
    def on_note(self) -> Callable[[str], None]:
        return self._notes.add

    @on_note.setter
    def on_note(self, listener: Callable[[str], None]) -> None:
        self._notes.listen(listener)

    @property
    def served_as(self) -> str | None:
        name = self._names.fullest
        return name and self._fit_to_show(name)

    @property
    def samples(self) -> bool:
        return self._parameters.samples

    @property
    def refuses_logprobs(self) -> bool:
        return self._parameters.refuses_logprobs

    def complete(self, content: Any, system: str | None = None) -> Completion | Failure:
        """The reply to one user message. Raises where asking on would be useless."""
        messages = [{"role": "user", "content": content}]
        if system:
            messages.insert(0, {"role": "system", "content": system})
        result, tries = self._try(messages), 1
        while isinstance(result, _Setback):
            if result.busy:
                self.throttle.overloaded(f"the server is busy ({result.problem})")
            if tries == _TRIES:
                wishes = self._parameters.wishes
                if result.broken and not result.busy and self._parameters.effort_on_trial(wishes):
                    self._parameters.give_way(EFFORT, wishes)
                    return self.complete(content, system)
                return Failure(result.problem)
            self._back_off(result, tries)
            tries += 1
            suspect = tries == _TRIES and result.broken and "logprobs" in self._parameters.wishes
            result = self._try_without_logprobs(messages) if suspect else self._try(messages)
        return result

    def check(self) -> None:
        """Fail now on a bad key, address or model name. The list of models is free."""
        try:
            self._sent.at = time.monotonic()
            listed = decoded(self._client.get("/models", cast_to=bytes))
            if not (doubtful := Complaint.inside(listed, {}) is not None):
                names = [each["id"] for each in listed["data"]]
                doubtful = bool(names) and self._model not in names
        except TooLarge as error:
            self._halt(f"{self._serving.host} lists its models in {error}. Check --base-url.")
        except openai.AuthenticationError:
            doubtful = True
        except openai.APIConnectionError:
            raise SpurlensError(f"Cannot reach {self._serving.host}. Check --base-url.") from None
        except (openai.APIError, LookupError, TypeError):
            doubtful = False
        # Some servers answer to names that they do not list, and some keys may ask but not list.
        if doubtful:
            self.complete("Say OK.")

    def stop(self) -> None:
        """Send nothing more. Requests that are under way still get their replies."""
        self._stopping.set()
        self.throttle.stop()

    def _try(self, messages: Messages, *, logprobs: bool = True) -> Completion | Failure | _Setback:
        self._await_start()
        wishes = self._parameters.wishes if logprobs else without_logprobs(self._parameters.wishes)
        body = {"model": self._model, "messages": messages, **wishes, **self._parameters.options}
        result = self._post(body)
        if isinstance(result, Complaint):
            if self._gave_way(result, wishes):
                return self._try(messages, logprobs=logprobs)
            return self._heed(result)
        if isinstance(result, Completion):
            self._check_name(result.model)
            self._ever_answered = True
            self._parameters.accepted(wishes)
            self.throttle.answered(time.monotonic() - self._sent.at)
            if len(result.choices[0].text) > self._most_characters:
                return Failure(f"a reply over the limit of {self._most_characters:,} characters")
        return result

    def _try_without_logprobs(self, messages: Messages) -> Completion | Failure | _Setback:
        without = self._try(messages, logprobs=False)
        if not isinstance(without, Completion):
            return without
        # The fault may only have passed, which one more try with them shows.
        if isinstance(again := self._try(messages), Completion):
            return again
        if isinstance(again, _Setback) and again.broken:
            self._parameters.broken_by_logprobs()
        return without

    def _post(self, body: dict[str, Any]) -> Completion | Complaint | Failure | _Setback:
        self._sent.at = time.monotonic()
        try:
            response = self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except TooLarge as error:
            return Failure(str(error))
        except openai.APIStatusError as error:
            return Complaint(error.status_code, error.body or error.message, error.response.headers)
        except openai.APITimeoutError:
            return self._timed_out()
        except openai.APIError:
            return _Setback(f"no connection to {self._serving.host}", broken=True)
        reply = decoded(response.content)
        if result := completion_in(reply) or Complaint.inside(reply, response.headers):
            return result
        problem = self._fit_to_show(f"a malformed or aborted reply: {words_of(reply)}")
        return _Setback(problem, broken=True)

    def _gave_way(self, complaint: Complaint, sent: dict[str, Any]) -> bool:
        name = complaint.refused(list(sent))
        # Servers word this refusal in many ways, as in "Reasoning cannot be disabled".
        turned_down = complaint.meaning in (Meaning.REJECTED, Meaning.FORBIDDEN, Meaning.NO_MODEL)
        if name is None and turned_down and self._parameters.effort_on_trial(sent):
            name = EFFORT
        if name and not self._parameters.give_way(name, sent):
            self._halt(f"{complaint.gist} Try another --max-tokens.")
        return name is not None

    def _heed(self, complaint: Complaint) -> Completion | Failure | _Setback:
        meaning, gist = complaint.meaning, self._fit_to_show(complaint.gist)
        option = complaint.refused(list(self._parameters.options))
        if option and meaning in (Meaning.REJECTED, Meaning.FORBIDDEN):
            self._halt(f"The server refuses --option {option}. {gist}")
        if reason := complaint.reason_to_stop(self._model, self._serving.host):
            self._halt(reason)
        if meaning is Meaning.FILTERED:
            return refusal(gist)
        if meaning is Meaning.REJECTED and complaint.in_a_200:
            advice = "" if self._ever_answered else " Check --base-url, which mostly ends in /v1."
            self._halt(f"{self._serving.host} sent an error in place of a reply.{advice} {gist}")
        wait = complaint.seconds_to_wait
        if meaning is Meaning.REJECTED or (wait or 0) > _LONGEST_WAIT:
            return Failure(gist)
        return _Setback(gist, meaning is Meaning.BUSY, wait, broken=complaint.status >= 500)

    def _check_name(self, name: Any) -> None:
        """Halts at a reply from another model than the run's, and at every reply after it."""
        with self._lock:
            if isinstance(name, str) and name.strip() and not self._change_of_model:
                if earlier := self._names.add(name):
                    self._change_of_model = (
                        f"The model at {self._serving.host} changed during the run: its replies "
                        f"named '{self._fit_to_show(earlier)}', and then "
                        f"'{self._fit_to_show(name)}'. Only the answers before the change are "
                        "kept. Serve one model, and give each its own --revision."
                    )
                elif not (self._told_of_name or same_served_name(name, self._model)):
                    self._told_of_name = True
                    self._notes.add(
                        f"Warning: you asked for '{self._model}', but the server's replies name "
                        f"'{self._fit_to_show(name)}'. The answers are that model's."
                    )
        if self._change_of_model:
            self._halt(self._change_of_model)

    def _timed_out(self) -> _Setback:
        problem = f"no reply within {self._serving.timeout:g} s (--timeout)"
        with self._lock:
            self._time_outs += self.throttle.limit == 1
        if self._time_outs > _TRIES and not self._ever_answered:
            self._halt(f"Even one at a time, there was {problem}. Raise it, or lower --max-pixels.")
        self._notes.add(f"There was {problem}; asking again.")
        return _Setback(problem, busy=True)

    def _back_off(self, setback: _Setback, tries: int) -> None:
        if setback.wait is None:
            self._stopping.wait(0.25 * 4 ** (tries - 1))
            return
        if setback.wait >= 5:
            self._notes.add(
                "The server limits the rate; waiting as long as it asks. --rpm avoids that."
            )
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

    def _bound(self, response: httpx2.Response) -> None:
        bound(response, self._sent.at + self._serving.timeout, self._most_bytes)

    def _fit_to_show(self, words: str, most: int = 200) -> str:
        """A server's words may hold a secret, or half of a character."""
        return self._serving.without_secrets(words)[:most].encode(errors="replace").decode()

    def _halt(self, reason: str) -> NoReturn:
        self.throttle.stop()
        raise SpurlensError(self._fit_to_show(reason, 600)) from None
