"""A language model behind an OpenAI-compatible API, for proposing cues."""

from collections.abc import Callable

from spurlens.identity import SERVED, Identity
from spurlens.models.protocols import Failure
from spurlens.models.served.endpoint import Endpoint
from spurlens.models.served.serving import Serving

_MAX_TOKENS = 2048


class ServedChat:
    def __init__(self, identity: Identity, serving: Serving) -> None:
        name = identity.checkpoint.removeprefix(SERVED)
        limit = serving.max_tokens or _MAX_TOKENS
        self._endpoint = Endpoint(name, serving, limit, {"temperature": 0}, {})

    def tell(self, listener: Callable[[str], None]) -> None:
        self._endpoint.on_note = listener

    def reply(self, prompt: str) -> str | Failure:
        result = self._endpoint.complete(prompt)
        if isinstance(result, Failure):
            return result
        if result.choices[0].finish_reason == "length":
            # The last line may end in half a word.
            whole_lines = result.choices[0].text.rpartition("\n")[0]
            return whole_lines or Failure("the reply was cut off (--max-tokens)")
        return result.choices[0].text
