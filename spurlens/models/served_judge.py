"""A judge behind an OpenAI-compatible API."""

import base64
import io
import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PIL import Image

from spurlens.defaults import DEFAULT_MAX_PIXELS, DEFAULT_MAX_TOKENS
from spurlens.errors import SpurlensError
from spurlens.identity import SERVED, SYSTEM, Identity
from spurlens.language.answers import has_answered
from spurlens.models.endpoint import Completion, Endpoint
from spurlens.models.protocols import Failure, Pace, Reply, Request
from spurlens.models.serving import Serving

_WISHES = {"temperature": 0, "logprobs": True, "top_logprobs": 5}
_MOST_CUT_OFF = 5
_MOST_FAILURES_IN_A_ROW = 40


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
        self._replies = self._cut_off = self._failures_in_a_row = 0

    def ask(self, requests: Sequence[Request]) -> list[list[Reply | Failure]]:
        return [[self._ask(picture, text) for text in texts] for picture, texts in requests]

    def check(self) -> None:
        self._endpoint.check()

    def stop(self) -> None:
        self._endpoint.stop()

    def _ask(self, picture: Image.Image, question: str) -> Reply | Failure:
        image = {"type": "image_url", "image_url": {"url": _data_url(picture, self._max_pixels)}}
        result = self._endpoint.complete([image, {"type": "text", "text": question}], self._system)
        with self._counting:
            if isinstance(result, Failure):
                return self._failed(result)
            return self._read(result, question)

    def _failed(self, failure: Failure) -> Failure:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            raise SpurlensError(
                f"Stopped after {_MOST_FAILURES_IN_A_ROW} questions in a row failed, the last "
                f"with: {failure.problem}. Run the command again when the server is well."
            )
        return failure

    def _read(self, completion: Completion, question: str) -> Reply | Failure:
        self._failures_in_a_row = 0
        self._replies += 1
        choice = completion.choices[0]
        if choice.finish_reason == "length" and not has_answered(choice.text, question):
            self._cut_off += 1
            cause = f"cut off at {self._max_tokens} tokens before an answer"
            if self._cut_off >= max(_MOST_CUT_OFF, self._replies / 10):
                raise SpurlensError(
                    f"{self._cut_off} replies were {cause}. Raise the limit with --max-tokens; a "
                    "model that reasons may need thousands."
                )
            return Failure(f"{cause} (--max-tokens)")
        usage = completion.usage if isinstance(completion.usage, dict) else {}
        tokens = [usage.get(kind) for kind in ("prompt_tokens", "completion_tokens")]
        said = self._serving.without_secrets(choice.text, shortest=12)
        return Reply(
            said, _p_yes(choice.logprobs), *(n if type(n) is int else None for n in tokens)
        )


def _data_url(picture: Image.Image, max_pixels: int) -> str:
    scale = math.sqrt(max_pixels / (picture.width * picture.height))
    if scale < 1:
        size = (max(1, int(picture.width * scale)), max(1, int(picture.height * scale)))
        picture = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=95, comment=b"")
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()


def _p_yes(logprobs: Any) -> float | None:
    """P(yes) given yes or no at the reply's first word, if that is one of the two."""

    def word(token: Any) -> str:
        return str(token["token"]).strip(" \n*\"'.▁Ġ").lower()

    with suppress(TypeError, LookupError, StopIteration, ArithmeticError):
        first = next(token for token in logprobs["content"] if word(token))
        if word(first) in ("yes", "no"):
            mass = {"yes": 0.0, "no": 0.0}
            for rival in first["top_logprobs"]:
                if word(rival) in mass:
                    mass[word(rival)] += math.exp(rival["logprob"])
            return mass["yes"] / (mass["yes"] + mass["no"])
    return None
