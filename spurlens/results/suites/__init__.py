"""The outcome of a check, in words."""

import shlex
from collections.abc import Iterator, Mapping
from math import ceil

from spurlens.datasets.suites import PICTURES, Suite
from spurlens.datasets.suites.settings import SETTINGS
from spurlens.errors import some_of
from spurlens.language.prompts import filled
from spurlens.names import counted
from spurlens.results.suites.checked import Checked, Result
from spurlens.store import Session
from spurlens.store.suites.outcomes import MARGIN, Answered, Rate, Shortcut
from spurlens.store.suites.trials import Said

Answers = Mapping[tuple[str, str], Said]  # by the id of the question, and the class

_FEW_LEADS = 3  # more undecided pairs than this mean that the screen is too small
_ERRORS_TO_SETTLE = 6  # how many standard errors a shortcut needs, to stand out among hundreds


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
    results = list(_shortcut_results(suite, shortcuts))
    summary = [_shortcut_summary(suite, shortcuts)]
    for test, limit in (
        ("recognition", limits.recognition),
        ("hallucination", limits.hallucination),
    ):
        rates = answered.rates(limit, present=test == "recognition")
        results += [_rate_result(test, each, limit) for each in rates]
        summary.append(_rate_summary(test, rates, {each.class_ for each in trials}))
    if any(each.cue and each.outcome != "pass" for each in results):
        summary.append(f"A shortcut can be accepted, with a reason, in {suite.folder / SETTINGS}.")
    return Checked(model, suite.pinned.model, results, summary)


def _shortcut_results(suite: Suite, shortcuts: list[Shortcut]) -> Iterator[Result]:
    """Of the screen's hundreds of pairs, only those that stand out."""
    screen = [each for each in shortcuts if each.in_screen]
    failed = {(e.class_, e.cue) for e in shortcuts if e.outcome == "fail" and not e.in_screen}
    new = [e for e in screen if e.outcome == "fail" and (e.class_, e.cue) not in failed]
    leads = [each for each in screen if each.outcome == "undecided"]
    listed = [each for each in shortcuts if not each.in_screen] + new
    if len(leads) <= _FEW_LEADS:
        listed += leads
    yield from (_shortcut_result(suite, each) for each in listed)
    size = suite.settings.limits.shortcut + MARGIN
    if len(leads) > _FEW_LEADS:
        needed = max(e.pictures * (_ERRORS_TO_SETTLE * e.standard_error / size) ** 2 for e in leads)
        backgrounds = max(needed, 2 * max(each.pictures for each in leads))
        message = (
            f"For {len(leads)} pairs, the answers vary too much to rule out a new shortcut of "
            f"{_points(size)} points. To settle it, sweep the pinned model with -n "
            f"{12 * ceil(backgrounds / 8)} and pin again."
        )
        yield Result("new shortcut", "undecided", message)
    elif screen and not (new or leads):
        yield Result("new shortcut", "pass", f"None among {counted(len(screen), 'pair')}.")


def _shortcut_result(suite: Suite, row: Shortcut) -> Result:
    limit = suite.settings.limits.shortcut
    thing = filled("a {object}", "object", row.class_)
    verb = f"it {'find' if row.present else 'see'} {thing}"
    claim = {
        "fail": f"'{row.cue}' makes {verb}",
        "undecided": f"'{row.cue}' may make {verb}",
        "pass": f"{row.class_} / {row.cue}",
    }[row.outcome]
    if accepted := suite.settings.accepted.get((row.class_, row.cue)):
        against = f"{_points(accepted.effect)} was accepted: {accepted.reason}"
    else:
        against = f"pinned: {_points(row.pinned_effect)}, limit: {_points(limit)}"
    message = f"{claim}, by {_points(row.effect)} points ({against})."
    if row.outcome == "fail":
        message += f" See {suite.folder / PICTURES / suite.questions[row.example].file_name}"
    elif row.outcome == "undecided":
        pair = f"--class {shlex.quote(row.class_)} --cue {shlex.quote(row.cue)}"
        more = "" if row.in_screen else f" -n {3 * row.pictures}"
        how = f"sweep the pinned model with {pair}{more}"
        if row.present:
            how = f"probe the pinned model with {pair}{more}"
        message += f" To settle it, {how} and pin again{more if row.present else ''}."
    test = "new shortcut" if row.in_screen else "shortcut"
    figures = row.effect, row.pinned_effect, limit, row.pictures
    return Result(test, row.outcome, message, row.class_, row.cue, *figures)


def _shortcut_summary(suite: Suite, shortcuts: list[Shortcut]) -> str:
    paired = sum(not each.in_screen for each in shortcuts)
    screened = f"{len(shortcuts) - paired:,} screened for new ones"
    if paired == len(shortcuts):
        screened = "new ones are not looked for, as the suite has no screen"
    accepted = len(suite.settings.accepted)
    return f"Shortcuts: {counted(paired, 'pair')} tested, {accepted} accepted; {screened}."


def _rate_result(test: str, row: Rate, limit: float) -> Result:
    now, pinned = _rates(test, row)
    change = "fell" if test == "recognition" else "rose"
    message = f"{test.capitalize()}{f' of {row.class_!r}' if row.class_ else ''} "
    if row.outcome == "fail":
        message += f"{change} from {pinned:.0%} to {now:.0%} (limit: {_points(limit)} points)."
    else:
        message += f"is {now:.0%} (pinned: {pinned:.0%}), on {counted(row.pictures, 'picture')}."
    if row.outcome == "undecided":
        more = "the class" if row.class_ else "the classes"
        more = f"{'with' if test == 'recognition' else 'without'} {more}"
        message += f" To settle it, pin again with a larger -n, or with more photographs {more}."
    return Result(test, row.outcome, message, row.class_, None, now, pinned, limit, row.pictures)


def _rate_summary(test: str, rates: list[Rate], classes: set[str]) -> str:
    now, pinned = _rates(test, rates[0])
    text = f"{now:.0%} (pinned: {pinned:.0%}), on {counted(rates[0].pictures, 'picture')}"
    if lacking := sorted(classes - {each.class_ for each in rates}):
        text += f"; not measured for {some_of(lacking)}"
    return f"{test.capitalize()}: {text}."


def _rates(test: str, row: Rate) -> tuple[float, float]:
    """The model's and the pinned one's."""
    if test == "recognition":
        return row.accuracy, row.pinned_accuracy
    return 1 - row.accuracy, 1 - row.pinned_accuracy


def _points(fraction: float) -> int:
    return round(100 * fraction)
