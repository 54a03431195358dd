"""Integral distinguishers: the output bits that sum to zero over a cube of inputs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from trailsmith.circuit.gf2 import vector_of
from trailsmith.circuit.notation import bit_name, format_bits
from trailsmith.circuit.primitive import Window
from trailsmith.models import division_property
from trailsmith.search.degree_bounds import DegreeBounds, Output
from trailsmith.search.free_rounds import moved_cubes
from trailsmith.search.result import Question, Result, status_of
from trailsmith.search.session import Session
from trailsmith.solvers.backends import MilpSolver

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

    def inherit(self, rest: Window, cube: int, skipped: int) -> None:
        """Take over what a smaller cube, `skipped` rounds in, quickly proves balanced.

        A trail from that cube says nothing about this one.
        """
        if not self.undecided():
            return
        asked = vector_of(output.bit for output in self.undecided())
        smaller = _Balance(rest, cube, asked, self.solver, self.session)
        premise = (
            f"state {skipped} is a union of cubes on {format_bits(rest.primitive, cube)}, each "
            "round before it proven injective by Kissat"
        )
        try:
            smaller.screen()
        finally:  # what was proven before a stop is kept
            self.resumed |= smaller.resumed
            for found in smaller.balanced():
                method, below = f"{premise}, then {found.upper.method}", self.active.bit_count() - 1
                for bit in found.images:
                    self.outputs[bit].upper = replace(found.upper, degree=below, method=method)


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
        cubes = list(moved_cubes(window, active, session))
        # Of the cubes of one size only the last matters. The first size loses nothing.
        (free, cube), *parts = {c.bit_count(): (i, c) for i, c in enumerate(cubes)}.values()
        search = _Balance(window.part(free, len(window)), cube, outputs, solver, session)
        session.bounds = search.bounds
        for skipped, part in reversed(parts):
            search.inherit(window.part(skipped, len(window)), part, skipped)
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
            origin="resumed" if search.resumed else "computed",
            undecided=tuple(bit_name(primitive, bit) for bit in _bits(search.undecided())),
        )

    return session.conclude(work, result)


def _bits(outputs: Iterable[Output]) -> list[int]:
    return sorted(bit for output in outputs for bit in output.images)
