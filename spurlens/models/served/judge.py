"""A judge behind an OpenAI-compatible API."""

import base64
import io
import math
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from PIL import Image

from spurlens.defaults import DEFAULT_MAX_PIXELS, DEFAULT_MAX_TOKENS
from spurlens.errors import SpurlensError
from spurlens.identity import SERVED, SYSTEM, Identity
from spurlens.language.answers import has_answered
from spurlens.language.degenerate import DEGENERATE, is_degenerate
from spurlens.language.marks import spoken
from spurlens.models.protocols import Failure, Pace, Reply, Request
from spurlens.models.served.completions import Completion
from spurlens.models.served.endpoint import Endpoint
from spurlens.models.served.serving import Serving

_WISHES = {"temperature": 0, "logprobs": True, "top_logprobs": 5}
_MOST_CUT_OFF = 5
_MOST_FAILURES_IN_A_ROW = 40
_COLOUR = "What colour is this picture? Answer with one word."


class ServedJudge:
    def __init__(self, identity: Identity, serving: Serving) -> None:
        self.identity = identity
        self.pace = Pace(threads=serving.concurrency, one_text_at_a_time=True)
        options = dict(identity.options)
        self._max_pixels = options.pop("max_pixels", DEFAULT_MAX_PIXELS)
        self._system = options.pop(SYSTEM, None)
        self._max_tokens = serving.max_tokens or DEFAULT_MAX_TOKENS
        self._serving = serving
        name = identity.checkpoint.removeprefix(SERVED)
        self._endpoint = Endpoint(name, serving, self._max_tokens, _WISHES, options)
        self._counting = threading.Lock()
        self._last = threading.local()
        self._replies = self._cut_off = self._failures_in_a_row = 0

    @property
    def served_as(self) -> str | None:
        """The model that the server's replies have named so far, if they name one."""
        return self._endpoint.served_as

    @property
    def samples(self) -> bool:
        """Whether it is asked at a temperature other than 0, so that its answers may vary."""
        return self._endpoint.samples

    @property
    def refuses_logprobs(self) -> bool:
        return self._endpoint.refuses_logprobs

    def ask(self, requests: Sequence[Request]) -> list[list[Reply | Failure]]:
        return [[self._ask(picture, text) for text in texts] for picture, texts in requests]

    def check(self) -> None:
        self._endpoint.check()

    def stop(self) -> None:
        self._endpoint.stop()

    def turn(self) -> AbstractContextManager[None]:
        return self._endpoint.throttle.turn()

    def tell(self, listener: Callable[[str], None]) -> None:
        self._endpoint.on_note = listener

    def sees_pictures(self) -> bool | None:
        named = {}
        for colour in ("red", "blue"):
            result = self._complete(Image.new("RGB", (224, 224), colour), _COLOUR)
            if isinstance(result, Failure):
                return None
            named[colour] = spoken(result.choices[0].text).lower()
            if not named[colour] or is_degenerate(named[colour]):
                return None
        return named["red"] != named["blue"] and any(c in said for c, said in named.items())

    def _ask(self, picture: Image.Image, question: str) -> Reply | Failure:
        result = self._complete(picture, question)
        with self._counting:
            reply = result if isinstance(result, Failure) else self._read(result, question)
            if isinstance(reply, Failure):
                return self._failed(reply)
            self._failures_in_a_row = 0
            return reply

    def _complete(self, picture: Image.Image, question: str) -> Completion | Failure:
        # A thread asks all of a picture's questions, so it is encoded once for them.
        if getattr(self._last, "picture", None) is not picture:
            self._last.picture, self._last.url = picture, _data_url(picture, self._max_pixels)
        image = {"type": "image_url", "image_url": {"url": self._last.url}}
        return self._endpoint.complete([image, {"type": "text", "text": question}], self._system)

    def _failed(self, failure: Failure) -> Failure:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            raise SpurlensError(
                f"Stopped after {_MOST_FAILURES_IN_A_ROW} questions in a row failed, the last "
                f"with: {failure.problem}. Run the command again when the server is well."
            )
        return failure

    def _read(self, completion: Completion, question: str) -> Reply | Failure:
        self._replies += 1
        choice = completion.choices[0]
        # First, as such a reply runs on to the limit, and a higher one would not help.
        if is_degenerate(choice.text, question):
            return Failure(DEGENERATE)
        if choice.finish_reason == "length" and not has_answered(choice.text, question):
            self._cut_off += 1
            cause = f"cut off at {self._max_tokens} tokens before an answer"
            if self._cut_off >= max(_MOST_CUT_OFF, self._replies / 10):
                raise SpurlensError(
                    f"{self._cut_off} replies were {cause}. Raise the limit with --max-tokens; a "
                    "model that reasons may need thousands."
                )
            return Failure(f"{cause} (--max-tokens)")
        if not spoken(choice.text):
            return Failure("an empty reply, or one that is all reasoning")
        said = self._serving.without_secrets(choice.text, shortest=12)
        return Reply(said, choice.p_yes, *completion.tokens)


def _data_url(picture: Image.Image, max_pixels: int) -> str:
    scale = math.sqrt(max_pixels / (picture.width * picture.height))
    if scale < 1:
        size = (max(1, int(picture.width * scale)), max(1, int(picture.height * scale)))
        picture = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=95, comment=b"")
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
