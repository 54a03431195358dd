"""The trails of one differential: counted by weight, summed, and tested for pairs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from trailsmith.circuit.notation import format_state
from trailsmith.circuit.primitive import Window
from trailsmith.errors import SolverError
from trailsmith.models import differential
from trailsmith.models.differential.constraints import Constraints
from trailsmith.models.differential.trail_model import TrailModel
from trailsmith.models.differential.transitions import transitions
from trailsmith.models.differential.weight import ZERO, Weight
from trailsmith.models.state_words import StateWords
from trailsmith.search.constraint_text import describe_cap
from trailsmith.search.evidence import Trail, pair_inputs
from trailsmith.search.listing import Listing, ListTrails, States
from trailsmith.search.pair_census import PairCensus
from trailsmith.search.result import Differential, ListedTrail, Number, Question, WeightCount
from trailsmith.search.session import Session
from trailsmith.solvers.backends import BooleanSolver

MEANING = (
    "the sum over these trails estimates the differential's probability if rounds are "
    "independent; it is no bound"
)
CASE_ROOM = 1024
"""Trails that a case lists before it is cut in two: each adds a long clause to its solver."""
FIRST_LIMIT = 256
"""Counters grow with the square of their limit, so beyond this it is doubled as needed."""
COUNTING_SHARE = 0.75
"""Of a time limit, when pairs are wanted too."""


def count_trails(
    window: Window,
    ends: tuple[int, int],
    max_weight: float,
    solver: BooleanSolver,
    session: Session,
    *,
    listed: bool,
    pairs: bool,
) -> Differential:
    count = _Count(window, ends, max_weight, solver, session, pairs)
    return session.conclude(count.run, lambda: count.result(listed))


class _Count:
    def __init__(
        self,
        window: Window,
        ends: tuple[int, int],
        max_weight: float,
        solver: BooleanSolver,
        session: Session,
        pairs: bool,
    ) -> None:
        self.window, self.ends, self.max_weight = window, ends, max_weight
        self.solver, self.session = solver, session
        self.census = PairCensus(window, solver, session) if pairs else None
        whole, steps = (1 << window.primitive.size) - 1, transitions(window)
        constraints = Constraints(fixed=((0, whole, ends[0]), (len(window), whole, ends[1])))
        heaviest = sum((step.heaviest() for step in steps), ZERO)
        self.ceiling = Weight.of(min(heaviest.floor(), math.floor(max_weight)) + 1)
        model = TrailModel(StateWords.of(window.primitive), steps, constraints)
        limit = min(self.ceiling, Weight.of(FIRST_LIMIT))
        self.open = {ListTrails(model, ZERO, limit, (), CASE_ROOM, solver, session.seed): ZERO}
        """The unfinished cases, each with the weight below which it is listed."""
        self.trails: dict[States, Trail] = {}

    def run(self) -> None:
        session = self.session
        session.greet(self.solver)
        question = Question.about(self.window, "count", differential.VERSION, {"ends": self.ends})
        journal = session.journal(question, self.solver, below=self.ceiling.floor())
        with session.at_most(session.seconds_left() * COUNTING_SHARE if self.census else math.inf):
            while self.open:
                self._announce()
                for case, listing, finished in journal.run(session.pool, list(self.open)):
                    self._record(case, listing, finished)
                    self._announce()
        if self.census:
            self.census.judge([trail.states for trail in self._counted()])

    def _announce(self) -> None:
        below = min(self.open.values(), default=self.ceiling).number()
        self.session.activity = f"listing trails: {len(self.trails)} so far, all below {below:g}"

    def _record(self, case: ListTrails, listing: Listing, finished: bool) -> None:
        for states in listing.trails:
            if states not in self.trails:
                trail = Trail.checked(self.window, states, case.model.constraints)
                if not self.open[case] <= trail.weight < case.limit:
                    raise SolverError("a reported trail has a refuted weight; try another --solver")
                self.trails[states] = trail
            elif not finished:
                raise SolverError("a trail is reported twice; try another --solver")
        self.open[case] = listing.below
        if not finished:
            return
        if listing.below < case.limit:
            self.open |= dict.fromkeys(case.halves(listing), listing.below)
        elif case.limit < self.ceiling:
            limit = min(self.ceiling, case.limit + case.limit)
            known = (*case.known, *listing.trails)
            self.open[replace(case, below=case.limit, limit=limit, known=known)] = case.limit
        del self.open[case]

    def _counted(self) -> list[Trail]:
        """The solver's limit is a whole number, so it may have passed a fractional maximum."""
        weighed = sorted((trail.weight, states) for states, trail in self.trails.items())
        return [self.trails[s] for weight, s in weighed if weight.number() <= self.max_weight]

    def result(self, listed: bool) -> Differential:
        primitive, census, trails = self.window.primitive, self.census, self._counted()
        asked = {
            "input": format_state(primitive, self.ends[0]),
            "output": format_state(primitive, self.ends[1]),
            **describe_cap(self.max_weight),
        } | ({"pairs": True} if census else {})
        below = min(self.open.values(), default=self.ceiling)
        complete = below == self.ceiling
        by_weight: dict[Weight, list[States]] = defaultdict(list)
        for trail in trails:
            by_weight[trail.weight].append(trail.states)
        extent = "up to the maximum" if complete else f"lighter than {below.number():g}"
        proof = self.session.proof(f"any other trail {extent} is refuted", self.solver)
        return Differential(
            **vars(Question.about(self.window, "count", differential.VERSION, asked)),
            **self.session.provenance(),
            meaning=MEANING,
            proof=proof if below > ZERO else None,
            status="exact" if complete else "bounded",
            lower=len(trails),
            upper=len(trails) if complete else None,
            complete_below=None if complete else below.number(),
            counts=tuple(self._row(weight, group) for weight, group in by_weight.items()),
            log2_probability=log2_sum(trail.weight for trail in trails),
            log2_probability_with_pair=log2_sum(
                trail.weight for trail in trails if census and trail.states in census.inputs
            ),
            trails=tuple(map(self._entry, trails)) if listed else None,
        )

    def _row(self, weight: Weight, group: list[States]) -> WeightCount:
        row = WeightCount(weight=weight.number(), trails=len(group))
        if self.census is None:
            return row
        found = sum(states in self.census.inputs for states in group)
        refuted = sum(states in self.census.contradictions for states in group)
        return replace(row, with_pair=found, undecided=len(group) - found - refuted)

    def _entry(self, trail: Trail) -> ListedTrail:
        primitive, states = self.window.primitive, trail.states
        entry = ListedTrail(**vars(trail.witness(primitive)), weight=trail.weight.number())
        if self.census is None:
            return entry
        if states in self.census.inputs:
            inputs = pair_inputs(primitive, states[0], self.census.inputs[states])
            return replace(entry, pair="found", inputs=inputs)
        span = self.census.contradictions.get(states)
        return replace(entry, pair="none" if span else "unknown", contradiction=span)


def log2_sum(weights: Iterable[Weight]) -> Number | None:
    """Of the probabilities, added exactly. None if there are none."""
    total = sum((Fraction(1, weight.one_in) for weight in weights), Fraction(0))
    return -Weight.of_probability(total).number() if total else None
