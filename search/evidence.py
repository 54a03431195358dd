"""Witnesses: checking them, writing them into a result, and confirming a result read back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from trailsmith.circuit.gf2 import ones, vector_of
from trailsmith.circuit.notation import bit_name, format_state, parse_bits, parse_state
from trailsmith.circuit.primitive import Primitive, Window
from trailsmith.errors import InputError, SolverError
from trailsmith.models.differential.constraints import Constraints
from trailsmith.models.differential.weight import ZERO, Weight
from trailsmith.models.division_property.cone import Picks
from trailsmith.search import recheck
from trailsmith.search.constraint_text import read_constraints
from trailsmith.search.result import DivisionTrail, DivisionWitness, Result, TrailWitness


@dataclass(frozen=True)
class Trail:
    states: tuple[int, ...]
    weights: tuple[Weight, ...]

    @staticmethod
    def checked(window: Window, states: Sequence[int], constraints: Constraints) -> Trail:
        weights = [w for w in round_weights(window, states) if w is not None]
        if len(weights) != len(window) or not constraints.hold_for(states):
            raise SolverError("a reported trail fails the re-check; try another --solver")
        return Trail(tuple(states), tuple(weights))

    @property
    def weight(self) -> Weight:
        return sum(self.weights, ZERO)

    def witness(self, primitive: Primitive) -> TrailWitness:
        return TrailWitness(
            states=tuple(format_state(primitive, state) for state in self.states),
            weights=tuple(weight.number() for weight in self.weights),
        )


def round_weights(window: Window, states: Sequence[int]) -> list[Weight | None]:
    """From running the primitive; None for an impossible transition."""
    if len(states) != len(window) + 1:
        raise InputError(f"{len(window)} rounds need {len(window) + 1} states; give them all")
    probabilities = [
        recheck.transition_probability(window.primitive, number, before, after)
        for number, (before, after) in zip(window.numbers, pairwise(states), strict=True)
    ]
    return [Weight.of_probability(p) if p else None for p in probabilities]


def trail_states(primitive: Primitive, witness: TrailWitness) -> list[int]:
    return [parse_state(primitive, state) for state in witness.states]


def division_trail(primitive: Primitive, output: int, degree: int, picks: Picks) -> DivisionTrail:
    rounds = (
        " ".join(f"{bit}:{'*'.join(map(str, ones(chosen[bit])))}" for bit in sorted(chosen))
        for chosen in picks
    )
    return DivisionTrail(output=bit_name(primitive, output), degree=degree, picks=tuple(rounds))


def _read_picks(text: str) -> dict[int, int]:
    entries = [[int(number) for number in re.findall(r"\d{1,6}", e)] for e in text.split()]
    return {entry[0]: vector_of(entry[1:]) for entry in entries if entry}


def confirm(result: Result, window: Window) -> None:
    """Raise unless the witness shows, on the real primitive, what the result says that it shows."""
    primitive, witness = window.primitive, result.witness
    shown: float | None = None
    if isinstance(witness, TrailWitness):
        constraints = read_constraints(window, result.constraints)
        trail = Trail.checked(window, trail_states(primitive, witness), constraints)
        shown = trail.weight.number() if trail.witness(primitive) == witness else -1
    elif isinstance(witness, DivisionWitness):
        outputs = parse_bits(primitive, result.constraints["output"])
        active = parse_bits(primitive, result.constraints["active"])
        degrees = dict.fromkeys(ones(outputs), 0)
        for found in witness.trails:
            output = parse_bits(primitive, found.output).bit_length() - 1
            picks = [_read_picks(text) for text in found.picks]
            degrees[output] = recheck.division_trail_degree(window, active, output, picks)
        asked = [degrees[output] for output in ones(outputs)]
        shown = min(asked) if result.constraints.get("least") else max(asked)
    lower, upper = result.lower, result.upper
    if shown != (upper if result.kind == "differential" else lower):
        raise SolverError("its witness does not show its value")
    ordered = lower is None or upper is None or lower <= upper
    if not ordered or (result.status == "exact") != (lower is not None and lower == upper):
        raise SolverError("its bounds do not match its status")
