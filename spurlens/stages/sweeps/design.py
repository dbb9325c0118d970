"""The sweep as a design: screen, confirm, and look outside the experiment."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.results.next_steps import NextSteps
from spurlens.running.asking import Asker
from spurlens.running.designs import Design
from spurlens.stages.cutouts.contents import look_inside
from spurlens.stages.cutouts.ranked_boxes import BoxChecker
from spurlens.stages.cutouts.search import Finder, id_of, scan
from spurlens.stages.sweeps.order import is_class, pairs_of
from spurlens.stages.sweeps.pictures import THINGS_A_PICTURE, Composer
from spurlens.stages.sweeps.things import FEW_CUES, Things, topped_up
from spurlens.steps import Step
from spurlens.store import Session, identities, remedy, sweeps
from spurlens.store.answers.plans import Plan
from spurlens.store.sweeps import Lead, Order, Pair, Stage, Trials

_STRONG = 3.5  # standard errors; such a lead is worth a search for more cut-outs
_BEYOND_LUCK = 4.5  # standard errors; such a lead is always put to the test
_RUNNERS_UP = 3  # stand by, in case a leader turns out to carry the class
OUTSIDE = 9  # unedited photographs of a cue, at most


def leading_things(things: int) -> int:
    """How many of a screen's things are put to the test."""
    return max(3, things // 8)


class Sweep(Design):
    def __init__(
        self,
        checker: BoxChecker,
        detector: Finder | None,
        order: Order,
        things: Things,
        name: str | None,
    ) -> None:
        super().__init__(checker.store, [each.name for each in order.classes])
        self.datasets = {order.dataset}
        self._checker, self._detector, self._order, self._things = checker, detector, order, things
        self._name, self._detector_id, self._finished = name, id_of(self.store, detector), False

    def open(self, db: Session) -> None:
        if self._name is not None:
            identities.rename(db, self.judge_id, self._name)
        Trials(db, self._order, self.judge_id).begin()

    def plan(self, db: Session) -> Plan:
        """What an interrupted screen has left. The rest depends on the answers."""
        pairs = pairs_of(self._order, self._things)
        return Trials(db, self._order, self.judge_id).plan(self.store, "screen", pairs)

    def ask(self, asker: Asker, planned: Plan) -> None:
        screened, direct = self._open_screen()
        self._ask(asker, "screen", screened)
        if asker.stopped:
            return
        with self._writing() as trials:
            leads = trials.leads(screened) if screened else []
            begun = [pair for pair in trials.begun() if pair.cue in self._things]
            # Other models' findings are tried too, so that `compare` has both sides.
            others = [pair for pair in trials.confirmed_for_others() if pair.cue in self._things]
        pairs = self._open_confirmation(leads, [*direct, *others], begun)
        self._ask(asker, "confirm", pairs)
        if asker.stopped:
            return
        self._ask(asker, "confirm", self._open_outside(pairs), outside=True)
        with self.store.read() as db:
            checks = remedy.unchecked(
                self.store, db, self.judge_id, self._order.dataset, self.classes
            )
        asker.ask(checks, "outside")
        self._finished = not asker.stopped

    def close(self, db: Session, asker: Asker) -> list[Step]:
        if self._finished:
            Trials(db, self._order, self.judge_id).finish()
            return []
        order = self._order
        return [
            NextSteps(db).sweep(self.judge_id, order.dataset, self.classes, order.cues, order.n)
        ]

    def _open_screen(self) -> tuple[list[Pair], list[Pair]]:
        """The pairs to screen, and those that skip the screen."""
        order, things = self._order, self._things
        with self._writing() as trials:
            composer = Composer(self.store, trials, things, self._detector_id)
            composer.follow_moved_files()
            screened = [cue for cue in things if composer.cutouts_to_screen(cue)]
            if len(things) <= FEW_CUES or len(screened) <= THINGS_A_PICTURE:
                return [], pairs_of(order, things)
            composer.fill_screen(screened)
            pasted = {*screened, *composer.cues_at("screen")}
            every = (Pair(each, cue) for each in order.classes for cue in pasted)
            sweeps.save_class_kinds(trials.db, filter(is_class, every))
            trials.add("screen", pairs_of(order, screened))
        return pairs_of(order, screened), pairs_of(order, things.keys() - screened)

    def _open_confirmation(
        self, leads: Sequence[Lead], wanted: Sequence[Pair], begun: Sequence[Pair]
    ) -> list[Pair]:
        """Put the `wanted` and `begun` pairs to the test, and those of the leading things."""
        certain = [*wanted, *begun]
        led = [self._order.pair(each.class_, each.cue) for each in leads]
        strong = {each.cue for each in leads if each.strength >= _STRONG}
        things = list(dict.fromkeys(each.cue for each in leads))
        most = leading_things(len(self._things))
        shortlist = things[: max(len(strong), most) + _RUNNERS_UP]
        led = [pair for pair in led if pair.cue in shortlist]
        if not self._order.cues:  # named ones have been searched for
            cues = {pair.cue for pair in (*certain, *led)}
            # Not the begun ones, or a second run would scan for a weak lead that the first did not.
            needed = strong | {pair.cue for pair in wanted}
            self._things |= topped_up(self._checker, self._detector, self._order, cues, needed)
            # A weak lead is not worth asking the user for cut-outs.
            cues = needed | {cue for cue in cues if len(self._things[cue]) > FEWEST_CUTOUTS}
            led = [pair for pair in led if pair.cue in cues]
        testable = self._compose_and_check([*certain, *led])
        sure = {self._order.pair(e.class_, e.cue) for e in leads if e.strength >= _BEYOND_LUCK}
        pairs = {*certain, *_going_on(led, testable, most, sure)}
        with self._writing() as trials:
            trials.add("confirm", list(pairs), chances=max(1, len(pairs & testable)))
        return list(pairs)

    def _compose_and_check(self, pairs: Sequence[Pair]) -> set[Pair]:
        """Returns the pairs that have enough cut-outs without the class."""
        if not pairs:
            return set()
        with self._writing() as trials:
            composer = Composer(self.store, trials, self._things, self._detector_id)
            composer.fill_confirmation(sorted({pair.cue for pair in pairs}))
            unchecked = trials.unchecked_contents(pairs)
        cutouts = {each.cutout_id: each for own in self._things.values() for each in own}
        classes = {each.name: each for each in self._order.classes}
        wanted = [(cutouts[key], classes[name]) for key, name in unchecked if key in cutouts]
        look_inside(self._checker, self._detector, wanted)
        with self._writing() as trials:
            return set(trials.testable(pairs))

    def _open_outside(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Choose unedited photographs for those of the pairs that are confirmed."""
        with self._writing() as trials:
            if not (confirmed := trials.confirmed(pairs) if pairs else []):
                return []
            found = trials.photographs(confirmed, self._detector_id, 3 * OUTSIDE)
        if self._detector and (unknown := {each.image_id for each in found if each.lacks is None}):
            words = sorted({pair.class_.word for pair in confirmed})
            dataset = self._order.dataset
            scan(self._checker, self._detector, dataset, words, len(unknown), sorted(unknown))
        detector_id = id_of(self.store, self._detector)
        with self._writing() as trials:
            found = trials.photographs(confirmed, detector_id, 3 * OUTSIDE)
            chosen = []
            for _, group in groupby((each for each in found if each.lacks), lambda each: each.cue):
                own = list(group)
                first = list(dict.fromkeys(each.image_id for each in own))[:OUTSIDE]
                chosen += [each for each in own if each.image_id in first]
            sweeps.save_photographs(trials.db, self._order.dataset, chosen)
        return confirmed

    def _ask(self, asker: Asker, stage: Stage, pairs: list[Pair], outside: bool = False) -> None:
        def plan(db: Session) -> Plan:
            trials = Trials(db, self._order, self.judge_id)
            return trials.plan(self.store, stage, pairs, outside=outside)

        if pairs:
            with self.store.read() as db:
                todo = plan(db)
            asker.ask(todo, "outside" if outside else stage)

    @contextmanager
    def _writing(self) -> Iterator[Trials]:
        with self.store.write() as db:
            yield Trials(db, self._order, self.judge_id)


def _going_on(led: Sequence[Pair], testable: set[Pair], most: int, sure: set[Pair]) -> list[Pair]:
    """`led` has the strongest first. One that cannot be tested goes on too, to get its reason."""
    things = list(dict.fromkeys(pair.cue for pair in led if pair in testable))
    chosen = {*things[:most], *(pair.cue for pair in sure & testable)}
    return [pair for pair in led if pair.cue in chosen or pair not in testable]
