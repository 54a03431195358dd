"""SAT and SMT calls, as a worker runs them. The formula is built there too, where it can be cut."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from trailsmith.models.differential.pair_model import PairModel
from trailsmith.models.differential.trail_model import TrailModel
from trailsmith.solvers.backends import BooleanSolver


@dataclass(frozen=True)
class Solve:
    model: TrailModel | PairModel
    solver: BooleanSolver
    seed: int

    def __call__(self, report: object) -> Any:
        """What the model reads from a solution, or None if there is no solution."""
        assignment = self.solver.solve(self.model.formula(), self.seed)
        return None if assignment is None else self.model.read(assignment)
