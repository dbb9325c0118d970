"""Judges a model's answers to a suite."""

from collections.abc import Mapping

from spurlens.datasets.suites import Suite
from spurlens.datasets.suites.settings import SETTINGS
from spurlens.identity import Identity
from spurlens.names import counted
from spurlens.results.suites.checked import Checked, Result
from spurlens.results.suites.rates import rate_result, rate_summary
from spurlens.results.suites.shortcuts import shortcut_results, shortcut_summary
from spurlens.store import Session
from spurlens.store.suites.outcomes import Answered
from spurlens.store.suites.trials import Said

Answers = Mapping[tuple[str, str], Said]  # by the id of the question, and the class


def judged(db: Session, suite: Suite, model: str, answers: Answers) -> Checked:
    trials = suite.pinned.trials
    said = {answer for answer, _ in answers.values()}
    if lacking := {each.id for each in trials if (each.id, each.class_) not in answers}:
        message = (
            f"{len(lacking):,} of {counted(len(suite.questions), 'question')} have no answer, such "
            f"as {min(lacking)}. Answer them, or run the same command again."
        )
        return Checked(model, suite.pinned.model, [Result("answers", "undecided", message)])
    if len(said - {"unclear"}) < 2:
        message = f"It never answers {' or '.join(sorted({'yes', 'no'} - said))}."
        return Checked(model, suite.pinned.model, [Result("answers", "fail", message)])

    answered = Answered(db, ((*each, *answers[each.id, each.class_]) for each in trials))
    limits = suite.settings.limits
    accepted = {pair: each.effect for pair, each in suite.settings.accepted.items()}
    shortcuts = answered.shortcuts(limits.shortcut, accepted)
    results = list(shortcut_results(suite, shortcuts))
    summary = [shortcut_summary(suite, shortcuts)]
    for present, limit in ((True, limits.recognition), (False, limits.hallucination)):
        rates = answered.rates(limit, present=present)
        results += [rate_result(each, limit, present=present) for each in rates]
        summary.append(rate_summary(rates, {each.class_ for each in trials}, present=present))
        results += [
            rate_result(each, limit, present=present, edited=True)
            for each in answered.rates(limit, present=present, edited=True)
            if each.outcome != "pass"
        ]
    if any(each.cue and each.outcome != "pass" for each in results):
        summary.append(f"A shortcut can be accepted, with a reason, in {suite.folder / SETTINGS}.")
    return Checked(model, suite.pinned.model, results, summary)


def options_text(model: Identity) -> str:
    """A system message is only hinted at, since a suite is shared."""
    return ", ".join(model.spelled_options) or "none"
