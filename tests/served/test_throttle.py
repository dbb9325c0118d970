"""The limits on what is in flight. Times are made up, so nothing here waits for the clock."""

import threading
from pathlib import Path

import pytest

from spurlens import Pace
from spurlens.models.served.throttle import Stopped, Throttle
from spurlens.running import execution
from spurlens.running.threads import batches_within
from spurlens.store.answers.plans import Job


def limits_against(seconds_at, pictures=200, timeout=120):
    """The limit under which each picture is sent to a server with this time for a question."""
    notes, limits = [], []
    throttle = Throttle(1, 8, timeout, notes.append)
    for _ in range(pictures):
        with throttle.turn():
            limits.append(throttle.limit)
            for _ in range(3):
                throttle.answered(seconds_at(limits[-1]))
    return limits, notes


def test_a_server_with_room_soon_gets_all():
    limits, notes = limits_against(lambda limit: 0.2)
    assert (limits[:7], set(limits[7:]), notes) == ([1, 1, 2, 2, 4, 4, 8], {8}, [])


@pytest.mark.parametrize("slots", [1, 2, 4])
def test_a_server_that_queues_gets_what_it_manages(slots):
    limits, notes = limits_against(lambda limit: 8 * max(1, limit / slots))
    assert limits.count(slots) >= 0.9 * len(limits)
    assert max(limits) == 2 * slots
    assert notes[0] == f"Sending {slots} at a time, as {2 * slots} at once were no faster."


def test_no_trial_risks_the_time_out():
    assert set(limits_against(lambda limit: 60)[0]) == {1}


def test_one_overload_halves_the_limit_once():
    throttle = Throttle(8, 8, 120, lambda note: None)
    all_sent = threading.Barrier(4)

    def send():
        with throttle.turn():
            all_sent.wait()
            throttle.overloaded("busy")

    threads = [threading.Thread(target=send) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert throttle.limit == 4
    throttle.stop()
    with pytest.raises(Stopped), throttle.turn():
        pass


def test_batches_are_cut_by_weight():
    assert list(batches_within([1, 1, 1, 1, 9, 2, 2, 2], 3, float, 4)) == [
        *([1, 1, 1], [1], [9], [2, 2], [2])
    ]


def test_large_pictures_are_not_all_prepared_at_once():
    class Model:
        pace = Pace(batch_size=32, threads=16, pixels_ahead=50_000_000)

    held, most, counting, four = [], [], threading.Lock(), threading.Barrier(4)

    def work(model, jobs, load):
        with counting:
            held.extend(jobs)
            most.append(len(held))
        four.wait()
        with counting:
            del held[: len(jobs)]
        return []

    jobs = [Job(n, Path(), "a.png", "", "", None, 4000, 3000, ["?"]) for n in range(64)]
    execution.execute(Model(), work, jobs, print)
    assert max(most) == 4
