"""Integral distinguishers: the output bits that sum to zero over a cube of inputs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from trailsmith.circuit.anf import spread
from trailsmith.circuit.notation import bit_name, format_bits
from trailsmith.circuit.primitive import Window
from trailsmith.circuit.tracing import trace
from trailsmith.models import division_property
from trailsmith.search.degree_bounds import DegreeBounds, Output
from trailsmith.search.injectivity import injective
from trailsmith.search.result import Question, Result, status_of
from trailsmith.search.session import Session
from trailsmith.solvers.backends import MilpSolver, boolean_solver

MEANING = (
    "how many output bits the bit-based division property proves balanced, for every value of "
    "the constant bits; others may be balanced too"
)


class _Balance(DegreeBounds):
    """A bit is balanced if its degree in the cube's bits is below their number."""

    def interest(self, output: Output) -> range:
        full = self.active.bit_count()
        return range(max(full, output.lower + 1), output.upper.degree + 1)

    def urgency(self, output: Output) -> tuple[int, ...]:
        return (output.lower,)

    def balanced(self) -> list[Output]:
        return [o for o in self.outputs.values() if o.upper.degree < self.active.bit_count()]

    def undecided(self) -> list[Output]:
        return [output for output in self.outputs.values() if self.interest(output)]

    def bounds(self) -> tuple[int, int]:
        proven = len(_bits(self.balanced()))
        return proven, proven + len(_bits(self.undecided()))


def integral_bits(
    window: Window, active: int, outputs: int, solver: MilpSolver, session: Session
) -> Result:
    primitive = window.primitive
    asked = {"output": format_bits(primitive, outputs), "active": format_bits(primitive, active)}
    question = Question.about(window, "integral", division_property.VERSION, asked)
    search = _Balance(window, active, outputs, solver, session)

    def work() -> None:
        nonlocal search
        session.greet(solver)
        free, cube = free_rounds(window, active, session)
        search = _Balance(window.part(free, len(window)), cube, outputs, solver, session)
        session.bounds = search.bounds
        search.narrow()

    def result() -> Result:
        lower, upper = search.bounds()
        free = len(window) - len(search.window)
        premises = [f"free rounds: {free}, each proven injective by Kissat"] if free else []
        full = [o for o in search.outputs.values() if o.lower == active.bit_count()]
        return Result(
            **vars(question),
            **session.provenance(),
            status=status_of(lower, upper),
            lower=lower,
            upper=upper,
            meaning=MEANING,
            witness=replace(search.witness(full, with_images=False), free_rounds=free),
            proof=search.proof(search.balanced(), *premises) if lower else None,
            balanced=tuple(bit_name(primitive, bit) for bit in _bits(search.balanced())),
            undecided=tuple(bit_name(primitive, bit) for bit in _bits(search.undecided())),
        )

    return session.conclude(work, result)


def free_rounds(window: Window, active: int, session: Session) -> tuple[int, int]:
    """How many leading rounds map the cube onto another cube, and that cube's bits.

    An injective round does so if exactly as many of its output bits depend on the cube as it has.
    """
    free = 0
    for circuit in trace(window)[:-1]:
        moved = spread(circuit, active)
        if moved.bit_count() != active.bit_count():
            break
        if not injective(window.part(free, free + 1), boolean_solver(), session):
            break
        free, active = free + 1, moved
    return free, active


def _bits(outputs: Iterable[Output]) -> list[int]:
    return sorted(bit for output in outputs for bit in output.images)
