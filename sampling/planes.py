"""Many states at once through traced rounds. Plane b is an integer with bit b of every state."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from trailsmith.circuit.gf2 import ones, vector_of
from trailsmith.circuit.tracing import Circuit, Form, signals

Planes = list[int]


def spanned(base: int, vectors: Sequence[int], choices: Planes, size: int, lanes: int) -> Planes:
    """In each lane, `base` plus those of `vectors` whose plane in `choices` is set there."""
    planes = [(1 << lanes) - 1 if base >> bit & 1 else 0 for bit in range(size)]
    for vector, choice in zip(vectors, choices, strict=True):
        for bit in ones(vector):
            planes[bit] ^= choice
    return planes


def lane(planes: Planes, index: int) -> int:
    chosen = 1 << index
    return vector_of(bit for bit, plane in enumerate(planes) if plane & chosen)


def differences(
    circuits: Sequence[Circuit], planes: Planes, difference: int, lanes: int
) -> Iterator[Planes]:
    """After each round, how each state differs from the partner that it had at `difference`."""
    everywhere = (1 << lanes) - 1
    partners = [p ^ everywhere if difference >> bit & 1 else p for bit, p in enumerate(planes)]
    for circuit in circuits:
        planes, partners = (_run(circuit, side, everywhere) for side in (planes, partners))
        yield [first ^ second for first, second in zip(planes, partners, strict=True)]


def _run(circuit: Circuit, planes: Planes, everywhere: int) -> Planes:
    wires = list(planes)

    def value(form: Form) -> int:
        total = everywhere if form & 1 else 0
        for signal in _signals(form):
            total = total ^ wires[signal] if total else wires[signal]
        return total

    for left, right in circuit.gates:
        wires.append(value(left) & value(right))
    return [value(form) for form in circuit.outputs]


_signals = lru_cache(maxsize=1 << 16)(signals)
