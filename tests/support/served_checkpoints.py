"""Scripts for the loopback server that answer as one checkpoint or another would."""

import math
import random
import threading

from loopback import completion


def checkpoint(seed="a", *, changed=0.0, noise=0.0, shift=None, name=None):
    """It says yes to seven questions in ten, each by its picture and words.

    `changed` is the share that it answers otherwise than the checkpoint of the same seed, and
    `noise` that of replies flipped by sampling. With `shift` it gives P(yes), moved by as much.
    """
    asked, lock = {}, threading.Lock()

    def reply(number, request):
        question = str(request["messages"][-1]["content"])
        with lock:
            asked[question] = times = asked.get(question, 0) + 1
        luck = random.Random(f"{seed} {question}")
        yes = (luck.random() < 0.7) != (luck.random() < changed)
        flipped = random.Random(f"{seed} {question} {times}").random() < noise
        word, more = "Yes" if yes != flipped else "No", {}
        if shift is not None:
            p_yes = 1 / (1 + math.exp(-(3 if yes else -3) - shift))
            chances = {"Yes": p_yes, "No": 1 - p_yes}
            rivals = [{"token": token, "logprob": math.log(p)} for token, p in chances.items()]
            more["logprobs"] = {"content": [{"token": word, "top_logprobs": rivals}]}
        status, body = completion(word, **more)
        return status, {**body, "model": name} if name else body

    return reply
