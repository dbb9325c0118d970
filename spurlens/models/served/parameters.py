"""The parameters of a run's requests, as they give way to what the server refuses."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

EFFORT = "reasoning_effort"
_LOGPROBS = ("logprobs", "top_logprobs")
_OTHER_LIMIT_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_MOST_BROKEN_BY_LOGPROBS = 3  # questions in a row
_LOSSES = {
    "temperature": "Warning: the server refuses temperature 0, so the answers are samples, and "
    "asking again may give others.",
    "logprobs": "The server refuses logprobs, so the answers have no P(yes).",
}


class Parameters:
    """`wishes` are done without if the server refuses them. The user's `options` never are."""

    def __init__(
        self, wishes: Mapping[str, Any], options: Mapping[str, Any], tell: Callable[[str], None]
    ) -> None:
        self.options, self._tell = dict(options), tell
        # Replaced and never changed, so that a request can keep the one that it was sent with.
        self.wishes = {name: wish for name, wish in wishes.items() if name not in options}
        if not options.get("logprobs", True):
            self.wishes = without_logprobs(self.wishes)
        self._may_set_effort = not any("reasoning" in n or "thinking" in n for n in options)
        self._effort_is_for: str | None = None
        self._effort_works = self._renamed_limit = self.refuses_logprobs = False
        self._broken_by_logprobs = 0
        self._lock = threading.Lock()

    @property
    def samples(self) -> bool:
        return {**self.wishes, **self.options}.get("temperature") not in (0, "0")

    def effort_on_trial(self, sent: Mapping[str, Any]) -> bool:
        return EFFORT in sent and not self._effort_works

    def give_way(self, refused: str, sent: Mapping[str, Any]) -> bool:
        """Whether there is another way to ask, after one of the wishes sent was refused."""
        with self._lock:
            # Requests in flight together are refused together, and only the first one counts.
            if refused not in self.wishes or (EFFORT in sent) != (EFFORT in self.wishes):
                return True
            if refused in _OTHER_LIMIT_NAME:
                return self._rename_limit(refused)
            wish = "logprobs" if refused in _LOGPROBS else refused
            if wish == EFFORT:
                self._may_set_effort = False
                self._drop(EFFORT)
            elif self._may_set_effort and EFFORT not in sent:
                # Models that reason take these only with their reasoning turned off.
                self.wishes = {**self.wishes, EFFORT: "none"}
                self._effort_is_for, self._effort_works = wish, False
            else:
                self._give_up(wish)
                self._tell(_LOSSES[wish])
            return True

    def accepted(self, sent: Mapping[str, Any]) -> None:
        with self._lock:
            if "logprobs" in sent:
                self._broken_by_logprobs = 0
            if self.effort_on_trial(sent) and self._effort_is_for in sent:
                self._effort_works = True
                self._tell(
                    f"The server takes {self._effort_is_for} only with {EFFORT}=none, so the model "
                    "answers without reasoning."
                )

    def broken_by_logprobs(self) -> None:
        """A question failed with logprobs, both before and after it was answered without."""
        with self._lock:
            self._broken_by_logprobs += 1
            if self._broken_by_logprobs >= _MOST_BROKEN_BY_LOGPROBS and "logprobs" in self.wishes:
                self._give_up("logprobs")
                self._tell("The server fails on logprobs, so the answers have no P(yes).")

    def _rename_limit(self, name: str) -> bool:
        if self._renamed_limit:
            return False
        self._renamed_limit, other = True, _OTHER_LIMIT_NAME[name]
        self.wishes = {other if n == name else n: wish for n, wish in self.wishes.items()}
        return True

    def _give_up(self, wish: str) -> None:
        self.refuses_logprobs |= wish == "logprobs"
        self._drop(*(_LOGPROBS if wish == "logprobs" else [wish]))
        # Once answers have come without reasoning, the rest of the run's must too.
        if wish == self._effort_is_for and not self._effort_works:
            self._drop(EFFORT)

    def _drop(self, *names: str) -> None:
        self.wishes = {name: wish for name, wish in self.wishes.items() if name not in names}


def without_logprobs(wishes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: wish for name, wish in wishes.items() if name not in _LOGPROBS}
