"""Running a round on symbols, to get its AND gates and the affine maps between them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from trailsmith.circuit.gf2 import ones
from trailsmith.circuit.primitive import Primitive, Window
from trailsmith.circuit.word import Word
from trailsmith.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

Form = int
"""An affine function of signals: bit 0 is its constant, bit 1 + s the coefficient of signal s.

Holding bits this way folds constants and cancels repeated terms as the round runs.
"""


def signals(form: Form) -> list[int]:
    return list(ones(form >> 1))


@dataclass(frozen=True)
class Circuit:
    """One round. Signals 0 to `size` - 1 are its input bits; signal `size` + g is gate g."""

    size: int
    gates: tuple[tuple[Form, Form], ...]
    """Each is the AND of two forms in the inputs and earlier gates."""
    outputs: tuple[Form, ...]

    def gate_graph(self) -> nx.DiGraph[int]:
        """A node for each gate, and an edge to each gate that reads it."""
        import networkx as nx

        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(range(len(self.gates)))
        for gate, (left, right) in enumerate(self.gates):
            graph.add_edges_from((source, gate) for source in self.gates_in(left | right))
        return graph

    def gates_in(self, form: Form) -> list[int]:
        return list(ones(form >> 1 + self.size))

    def inputs_in(self, form: Form) -> int:
        """The part of `form` that is linear in the round's input, as a mask of state bits."""
        return form >> 1 & (1 << self.size) - 1

    def without_constants(self) -> Circuit:
        """The round less the constant that it adds last, which no difference or degree sees."""
        return Circuit(self.size, self.gates, tuple(form & ~1 for form in self.outputs))


class _Tracer:
    def __init__(self, size: int) -> None:
        self.size = size
        self.gates: dict[tuple[Form, Form], Form] = {}

    def conjunction(self, left: Form, right: Form) -> Form:
        left, right = sorted((left, right))
        if left == 0 or left ^ right == 1:
            return 0
        if left in (1, right):
            return right
        return self.gates.setdefault((left, right), 2 << self.size + len(self.gates))


class Symbol(Word):
    """A word whose bits are forms."""

    __slots__ = ("bits", "tracer", "width")

    def __init__(self, tracer: _Tracer, bits: list[Form]) -> None:
        self.tracer = tracer
        self.bits = bits
        self.width = len(bits)

    def __xor__(self, other: Self | int) -> Self:
        return self._like([left ^ right for left, right in self._paired(other)])

    def __and__(self, other: Self | int) -> Self:
        return self._like([self.tracer.conjunction(*pair) for pair in self._paired(other)])

    def __lshift__(self, distance: int) -> Self:
        return self._like((_zeros(distance, self.width) + self.bits)[: self.width])

    def __rshift__(self, distance: int) -> Self:
        return self._like((self.bits + _zeros(distance, self.width))[-self.width :])

    def _like(self, bits: list[Form]) -> Self:
        return type(self)(self.tracer, bits)

    def _paired(self, other: Self | int) -> zip[tuple[Form, Form]]:
        self._check_operand(other)
        bits = [other >> i & 1 for i in range(self.width)] if isinstance(other, int) else other.bits
        return zip(self.bits, bits, strict=True)


def _zeros(distance: int, width: int) -> list[Form]:
    if distance < 0:
        raise InputError(f"a shift by {distance} is negative; shift the other way")
    return [0] * min(distance, width)


@lru_cache(maxsize=1024)
def trace_round(primitive: Primitive, number: int) -> Circuit:
    size, width = primitive.size, primitive.word_size
    tracer = _Tracer(size)
    state: list[Word] = [
        Symbol(tracer, [2 << start + bit for bit in range(width)])
        for start in range(0, size, width)
    ]
    words = [word for word in primitive.round(state, number) if isinstance(word, Symbol)]
    if [word.width for word in words] != [width] * len(primitive.word_names):
        raise InputError(
            f"round {number} of {primitive.name} returned another shape of state; "
            f"return {len(primitive.word_names)} words of {width} bits"
        )
    outputs = tuple(bit for word in words for bit in word.bits)
    return _without_dead_gates(Circuit(size, tuple(tracer.gates), outputs))


def trace(window: Window) -> list[Circuit]:
    return [trace_round(window.primitive, number) for number in window.numbers]


def fingerprint(window: Window) -> str:
    """Changes whenever these rounds' gates, wiring, constants or word layout do."""
    primitive = window.primitive
    digest = hashlib.sha256(f"{primitive.word_size} {' '.join(primitive.word_names)}".encode())
    for circuit in trace(window):
        forms = [form for gate in circuit.gates for form in gate] + list(circuit.outputs)
        digest.update(("\n" + " ".join(map(hex, forms))).encode())
    return digest.hexdigest()[:32]


def _without_dead_gates(circuit: Circuit) -> Circuit:
    live = {gate for form in circuit.outputs for gate in circuit.gates_in(form)}
    for gate in reversed(range(len(circuit.gates))):
        if gate in live:
            left, right = circuit.gates[gate]
            live.update(circuit.gates_in(left | right))
    renumbered = {gate: 2 << circuit.size + new for new, gate in enumerate(sorted(live))}

    def rewrite(form: Form) -> Form:
        affine_part = form & (2 << circuit.size) - 1
        return affine_part + sum(renumbered[gate] for gate in circuit.gates_in(form))

    gates = [circuit.gates[gate] for gate in renumbered]
    return Circuit(
        circuit.size,
        tuple((rewrite(left), rewrite(right)) for left, right in gates),
        tuple(map(rewrite, circuit.outputs)),
    )


def shapes(window: Window) -> tuple[Circuit, ...]:
    """The rounds without their added constants. Equal ones are one object, so they pickle small."""
    seen: dict[Circuit, Circuit] = {}
    return tuple(seen.setdefault(c, c) for c in map(Circuit.without_constants, trace(window)))
