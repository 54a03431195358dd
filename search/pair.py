"""Judging a given trail: its exact weight, and whether any pair follows it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from trailsmith.circuit.notation import format_state
from trailsmith.circuit.primitive import Window
from trailsmith.circuit.tracing import trace
from trailsmith.errors import SolverError
from trailsmith.models import differential
from trailsmith.models.differential.pair_model import PairModel
from trailsmith.models.differential.trail_model import Span
from trailsmith.models.differential.transitions import transitions
from trailsmith.models.differential.weight import ZERO
from trailsmith.models.state_words import StateWords
from trailsmith.search.evidence import round_weights
from trailsmith.search.recheck import follows
from trailsmith.search.result import Proof, Question, Verdict
from trailsmith.search.session import Session
from trailsmith.search.tasks import Solve
from trailsmith.solvers.backends import BooleanSolver

MEANING = "a weight is -log2 of the trail's exact probability if rounds are independent"
NEARBY_ROUNDS = 3
"""Windows up to this long are tried before the whole trail: contradictions are mostly local."""


def judge(
    window: Window,
    states: Sequence[int],
    solver: BooleanSolver,
    session: Session,
    hint: int | None = None,
) -> Verdict:
    """`hint` is an input to try first: a long trail's pair is far easier to run than to find."""
    search = _PairSearch(window, tuple(states), solver, session)
    if hint is not None and follows(window, states, hint):
        search.input = hint
    return session.conclude(search.run, search.verdict)


class _PairSearch:
    def __init__(
        self, window: Window, states: tuple[int, ...], solver: BooleanSolver, session: Session
    ) -> None:
        self.window, self.states, self.solver, self.session = window, states, solver, session
        self.weights = round_weights(window, states)
        steps = zip(transitions(window), pairwise(states), strict=True)
        if self.weights != [step.weight(*pair) for step, pair in steps]:
            raise SolverError("the model and the primitive disagree on this trail; report this bug")
        self.input: int | None = None
        self.contradiction: Span | None = None
        self.proof: Proof | None = None
        if None in self.weights:
            first = self.weights.index(None)
            self.contradiction = first, first + 1
            self.proof = Proof(method="a transition has probability zero")

    def run(self) -> None:
        if self.contradiction or self.input is not None:
            return
        rounds = len(self.window)
        self.session.greet(self.solver)
        if any(self._refute_some(length) for length in range(2, min(NEARBY_ROUNDS + 1, rounds))):
            return
        if self._refute_some(rounds):
            any(self._refute_some(length) for length in range(NEARBY_ROUNDS + 1, rounds))

    def _refute_some(self, length: int) -> bool:
        """Whether some window of this length has no pair. The earliest such window is kept."""
        self.session.activity = f"looking for a pair through {length} rounds"
        words = StateWords.of(self.window.primitive)
        for start in range(len(self.window) - length + 1):
            part = self.window.part(start, start + length)
            differences = self.states[start : start + length + 1]
            model = PairModel(words, tuple(trace(part)), differences)
            state = self.session.pool.call(Solve(model, self.solver, self.session.seed))
            if state is None:
                self.proof = self.session.proof("the model on values is refuted", self.solver)
                self.contradiction = start, start + length
                return True
            if not follows(part, differences, state):
                raise SolverError("a reported pair does not follow the trail; try another --solver")
            if length == len(self.window):
                self.input = state
        return False

    def verdict(self) -> Verdict:
        primitive = self.window.primitive
        states = tuple(format_state(primitive, state) for state in self.states)
        question = Question.about(
            self.window, "check", differential.VERSION, {"states": list(states)}
        )
        possible = [weight for weight in self.weights if weight is not None]
        valid = len(possible) == len(self.weights)
        inputs = None
        if self.input is not None:
            partner = self.input ^ self.states[0]
            inputs = format_state(primitive, self.input), format_state(primitive, partner)
        return Verdict(
            **vars(question),
            **self.session.provenance(),
            meaning=MEANING,
            proof=self.proof,
            states=states,
            valid=valid,
            weight=sum(possible, ZERO).number() if valid else None,
            weights=tuple(None if weight is None else weight.number() for weight in self.weights),
            pair="found" if inputs else "none" if self.contradiction else "unknown",
            inputs=inputs,
            contradiction=self.contradiction,
        )
