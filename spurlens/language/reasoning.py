"""Separates a model's reasoning from its answer."""

import re

_TAG = r"(?:seed:)?(?:think|thinking|reasoning|thought|analysis)[>\]▷]"
# Tags such as <think>, the channels of gpt-oss and Gemma, and gpt-oss's with its tokens stripped.
_OPENS = re.compile(
    rf"[<\[◁]{_TAG}|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|?>\s*(?:analysis|commentary|thought)"
    r"|\A\s*(?-i:analysis[A-Z])",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"[<\[◁]/{_TAG}|<\|end_(?:of_thought|thinking)\|>"
    r"|<\|channel\|>\s*final\s*(?:<\|message\|>)?|<channel\|>"
    r"|assistantfinal",
    re.IGNORECASE,
)


def after_reasoning(response: str) -> str:
    """The text after any reasoning. It is empty if the reasoning never ends."""
    text = _CLOSES.split(response)[-1]
    return "" if _OPENS.search(text) else text


def has_reasoning(response: str) -> bool:
    return after_reasoning(response) != response


def open_reasoning(prompt: str) -> str:
    """The tag that opens reasoning, if the prompt ends with one."""
    marks = (mark[0] for mark in _OPENS.finditer(prompt) if not prompt[mark.end() :].strip())
    return next(marks, "")
