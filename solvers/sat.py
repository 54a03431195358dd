"""SAT back ends, through PySAT."""

from __future__ import annotations

import random
from dataclasses import dataclass
from importlib.metadata import version

from trailsmith.errors import SolverError
from trailsmith.solvers.formula import Assignment, Formula

ENGINES = {"kissat": "kissat404", "cadical": "cadical300", "glucose": "glucose42"}


@dataclass(frozen=True)
class PySat:
    name: str

    def version(self) -> str:
        return f"{ENGINES[self.name]} in python-sat {version('python-sat')}"

    def solve(self, formula: Formula, seed: int) -> Assignment | None:
        from pysat.solvers import Solver

        clauses = formula.to_cnf().clauses
        if not all(clauses):
            return None
        if seed:  # PySAT's Kissat takes no options, so a seed acts through the order of clauses.
            random.Random(seed).shuffle(clauses)
        # A fresh solver and no assumptions: this Kissat ignores them, and aborts on a second call.
        with Solver(name=ENGINES[self.name]) as solver:
            for clause in clauses:
                solver.add_clause(clause)
            answer = solver.solve()
            if answer is False:
                return None
            if answer is not True:
                raise SolverError(f"{self.name} gave no answer; try another --solver")
            true = set(solver.get_model() or ())
        return {
            name: sum(1 << index for index, variable in enumerate(bits) if variable in true)
            for name, bits in formula.words.items()
        }
