"""A language model behind an OpenAI-compatible API, for proposing cues."""

from spurlens.identity import Identity
from spurlens.models.protocols import Failure
from spurlens.models.served.endpoint import Endpoint
from spurlens.models.served.serving import Serving

_DEFAULT_MAX_TOKENS = 2048


class ServedChat(Endpoint):
    def __init__(self, identity: Identity, serving: Serving) -> None:
        limit = serving.max_tokens or _DEFAULT_MAX_TOKENS
        super().__init__(identity.checkpoint, serving, limit, {"temperature": 0}, {})

    def reply(self, prompt: str) -> str | Failure:
        result = self.complete(prompt)
        if isinstance(result, Failure):
            return result
        if result.choices[0].finish_reason == "length":
            # The last line may end in half a word.
            whole_lines = result.choices[0].text.rpartition("\n")[0]
            return whole_lines or Failure("the reply was cut off (--max-tokens)")
        return result.choices[0].text
