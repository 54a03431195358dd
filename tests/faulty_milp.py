"""A mock MILP back end. It has its own module so that worker processes can import it."""

import math
import os
import time
from dataclasses import dataclass

from trailsmith.solvers.program import Relaxation, Report


@dataclass(frozen=True)
class Faulty:
    fault: str
    name = "faulty"

    def version(self):
        return "0"

    def relax(self, program):
        return Relaxation([0.0] * len(program.names), [math.nan] * len(program.rows))

    def solve(self, program, seed, report):
        nothing = [0.0] * len(program.names)
        if self.fault == "crash":
            os._exit(9)
        if self.fault == "raise":
            raise MemoryError
        if self.fault == "hang":
            report(Report(bound=28.5, values=nothing))
            time.sleep(600)
        return Report(math.nan if self.fault == "not a number" else 28, nothing)
