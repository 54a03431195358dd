"""Baselines: the same models and solvers, driven in the plainest way, on one core."""

from __future__ import annotations

from functools import cache

from trailsmith import Gimli
from trailsmith.circuit.gf2 import ones
from trailsmith.circuit.notation import parse_bits
from trailsmith.circuit.tracing import trace
from trailsmith.models.differential.constraints import Constraints
from trailsmith.models.differential.trail_model import TrailModel
from trailsmith.models.differential.transitions import transitions
from trailsmith.models.differential.weight import Weight
from trailsmith.models.division_property.cone import cone
from trailsmith.models.division_property.milp import DegreeProgram
from trailsmith.models.state_words import StateWords
from trailsmith.search.cases import matsui_limits
from trailsmith.solvers.backends import boolean_solver, milp_solver
from trailsmith.solvers.program import floor_bound

GIMLI = Gimli()
COLUMN_0 = parse_bits(GIMLI, "x0,y0,z0")


def trail(rounds: int, single_bit_at: int | None = None) -> int:
    """One Kissat call for each weight, counting up, with Matsui's bounds and a symmetry clause."""

    @cache
    def optimum(parity: int, length: int) -> int:
        return climb(parity, length, None, length - 1)

    def climb(parity: int, length: int, single: int | None, longest_window: int) -> int:
        floors = {
            (start, stop): Weight.of(optimum((parity + start) % 2, stop - start))
            for start in range(length)
            for stop in range(start + 1, min(length, start + longest_window) + 1)
        }
        steps = transitions(GIMLI.reduced(length, 24 - parity))
        middle = length // 2 if single is None else single
        constraints = Constraints(nonzero=((middle, COLUMN_0),), single_bit=single)
        weight = max((floor.floor() for floor in floors.values()), default=0)
        while True:
            limits = matsui_limits((0, length), Weight.of(weight + 1), floors)
            model = TrailModel(StateWords.of(GIMLI), steps, constraints, limits)
            if boolean_solver("kissat").solve(model.formula(), 0) is not None:
                return weight
            weight += 1

    return climb(0, rounds, single_bit_at, rounds - 1 if single_bit_at is None else rounds // 2)


def degree(rounds: int) -> int:
    """One whole HiGHS run for each output bit of column 0."""
    circuits, best = trace(GIMLI.reduced(rounds)), 0
    for output in ones(COLUMN_0):
        program = DegreeProgram(cone(circuits, 2**GIMLI.size - 1, output)).program
        optimum = milp_solver("highs").solve(program, 0, lambda report: None)
        if optimum and optimum.bound:
            best = max(best, floor_bound(optimum.bound))
    return best
