"""The best division trail through a cone, as a 0-1 program."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from trailsmith.models.division_property.cone import Choices, Cone
from trailsmith.solvers.program import Program


class DegreeProgram:
    """`pick_r_b_t`: bit b of state r picks its term t. `input_b`: active input b is selected.

    A bit's own selection needs no variable, being the sum of the picks that hold it.
    """

    def __init__(self, cone: Cone, at_least: int = 0) -> None:
        self.program = program = Program()
        self._picks: list[dict[int, list[int]]] = [{} for _ in cone.layers]
        holders: dict[int, list[int]] = {cone.output: []}
        for index, layer in reversed(list(enumerate(cone.layers))):
            earlier_holders = defaultdict(list)
            for bit, terms in layer.items():
                picks = [program.new(f"pick_{index + 1}_{bit}_{t}") for t in range(len(terms))]
                self._picks[index][bit] = picks
                own = dict.fromkeys(picks, 1)
                if holders[bit]:
                    program.rows.append((own | dict.fromkeys(holders[bit], -1), 0))
                if len(picks) > 1:
                    program.rows.append((own, 1))
                for pick, term in zip(picks, terms, strict=True):
                    for source in term.bits:
                        earlier_holders[source].append(pick)
            holders = earlier_holders
        for bit in cone.inputs():
            selected = program.new(f"input_{bit}")
            program.objective.append(selected)
            program.rows.append(({selected: 1} | dict.fromkeys(holders[bit], -1), 0))
        if at_least:
            program.rows.append((dict.fromkeys(program.objective, -1), -at_least))

    def choices(self, values: Sequence[float]) -> Choices:
        """For each round and bit, the term that a solution, whole or fractional, favours."""
        return [
            {
                bit: max(range(len(picks)), key=lambda term: values[picks[term]])
                for bit, picks in layer.items()
            }
            for layer in self._picks
        ]
