"""0-1 linear programs, and the bound that any dual vector proves for one."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

TOLERANCE = 1e-4
"""Added before a bound is floored, so that 170.99999 is read as 171."""


@dataclass
class Program:
    """Maximise how many of `objective` are 1, over binary variables."""

    names: list[str] = field(default_factory=list)
    rows: list[tuple[Mapping[int, int], int]] = field(default_factory=list)
    """The sum of coefficient times variable is at most the limit."""
    objective: list[int] = field(default_factory=list)

    def new(self, name: str) -> int:
        self.names.append(name)
        return len(self.names) - 1

    def costs(self) -> list[float]:
        costs = [0.0] * len(self.names)
        for variable in self.objective:
            costs[variable] = 1.0
        return costs

    def bound_from(self, duals: Sequence[float]) -> int:
        return floor_bound(self.dual_value(duals))

    def dual_value(self, duals: Sequence[float]) -> float:
        """An upper bound by weak duality. It holds for any vector, so no solver is trusted."""
        slack = self.costs()
        total = 0.0
        for (coefficients, limit), dual in zip(self.rows, duals, strict=True):
            # Solvers differ in the sign of a dual; any non-negative multiplier is sound.
            multiplier = abs(dual) if abs(dual) < 1e6 else 0.0
            total += multiplier * limit
            for variable, coefficient in coefficients.items():
                slack[variable] -= multiplier * coefficient
        return total + math.fsum(value for value in slack if value > 0)


def floor_bound(bound: float) -> int:
    return math.floor(bound + TOLERANCE)


@dataclass(frozen=True)
class Relaxation:
    values: Sequence[float]
    duals: Sequence[float]


@dataclass(frozen=True)
class Report:
    """What a branch-and-bound knows, at its end or on the way."""

    bound: float | None = None
    """The dual bound, never the incumbent's value."""
    values: Sequence[float] | None = None
