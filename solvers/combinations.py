"""Finding the sum of some inequalities that bites first in a given direction."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

Inequality = tuple[tuple[int, ...], int]
"""The sum of factor times variable is at most the limit."""

TINY = 1e-4
PENALTY = 1e5
"""Rows give way at this price, so that the LP has an optimum even if they contradict."""
MAX_DENOMINATOR = 24


class Combiner:
    """HiGHS only suggests multipliers. The sum is taken in integers, so it holds for any."""

    def __init__(self, rows: Sequence[Inequality]) -> None:
        import highspy

        self._rows, self._size = rows, len(rows[0][0])
        self._highs = highs = highspy.Highs()
        for option, value in (("output_flag", False), ("presolve", "off"), ("threads", 1)):
            highs.setOptionValue(option, value)
        # After the variables: how far the direction stays below them, and how far rows give way.
        endless, reach, give = highspy.kHighsInf, self._size, self._size + 1
        for cost in [*[0] * self._size, -1, PENALTY]:
            highs.addCol(cost, 0, endless, 0, [], [])
        for column in range(self._size):
            highs.addRow(-endless, 0, 2, [column, reach], [-1, 1])
        for factors, limit in rows:
            highs.addRow(-endless, limit, give, [*range(self._size), give], [*factors, -1])

    def towards(self, direction: Sequence[float]) -> Inequality:
        for column, step in enumerate(direction):
            self._highs.changeCoeff(column, self._size, step + TINY)
        self._highs.run()
        duals = self._highs.getSolution().row_dual[self._size :]
        largest = max(map(abs, duals), default=0)
        shares = [
            (Fraction(abs(dual) / largest).limit_denominator(MAX_DENOMINATOR), row)
            for dual, row in zip(duals, self._rows, strict=False)
            if abs(dual) > TINY * largest
        ]
        scale = math.lcm(*(share.denominator for share, _ in shares))
        terms = [(int(share * scale), row) for share, row in shares]
        factors = [sum(times * row[0][i] for times, row in terms) for i in range(self._size)]
        common = math.gcd(*factors) or 1
        limit = sum(times * row[1] for times, row in terms)
        return tuple(factor // common for factor in factors), limit // common
