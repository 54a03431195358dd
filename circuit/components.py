"""Grouping a round's gates into nonlinear components that are independent of each other.

Components are merged until their input spaces, and their contributions to the round's output, are
jointly linearly independent. Then a round's probability is exactly the product of its components',
however the round was spelled.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trailsmith.circuit.gf2 import Basis, ones
from trailsmith.circuit.tracing import Circuit, Form
from trailsmith.errors import InputError

MAX_COMPONENT_BITS = 14
"""Inputs and outputs together; a model enumerates three to this power cubes."""


@dataclass(frozen=True)
class Component:
    """A small function. The round's output is an affine map of its input, plus all of these."""

    inputs: tuple[int, ...]
    """Input i is the parity of these bits of the round's input."""
    outputs: tuple[int, ...]
    """Output j is added to these bits of the round's output."""
    table: tuple[int, ...]


def components(circuit: Circuit) -> list[Component]:
    import networkx as nx

    reads = [[circuit.inputs_in(form) for form in gate] for gate in circuit.gates]
    reaches = [0] * len(circuit.gates)
    for bit, form in enumerate(circuit.outputs):
        for gate in circuit.gates_in(form):
            reaches[gate] |= 1 << bit

    linked = circuit.gate_graph().to_undirected()
    linked.add_edges_from(_dependencies(reads))
    linked.add_edges_from(_dependencies([[reach] for reach in reaches]))
    groups = sorted(sorted(group) for group in nx.connected_components(linked))
    return [_tabulate(circuit, group, reads, reaches) for group in groups]


def _dependencies(vectors_of_gate: Sequence[Sequence[int]]) -> Iterator[tuple[int, int]]:
    """Pairs of gates that take part in one linear relation, be it among two gates or twenty."""
    basis = Basis()
    owners: list[int] = []
    for gate, vectors in enumerate(vectors_of_gate):
        for vector in vectors:
            if basis.add(vector):
                owners.append(gate)
            else:
                yield from ((gate, owners[index]) for index in ones(basis.coordinates(vector)))


def _tabulate(
    circuit: Circuit, group: list[int], reads: list[list[int]], reaches: list[int]
) -> Component:
    def sparsest_first(vectors: set[int]) -> Basis:
        return Basis(sorted(vectors, key=lambda vector: (vector.bit_count(), vector)))

    inputs = sparsest_first({vector for gate in group for vector in reads[gate]})
    outputs = sparsest_first({reaches[gate] for gate in group})
    if len(inputs.vectors) + len(outputs.vectors) > MAX_COMPONENT_BITS:
        raise InputError(
            f"a nonlinear component has {len(inputs.vectors)} inputs and {len(outputs.vectors)} "
            f"outputs, over the limit of {MAX_COMPONENT_BITS} together; split the round in two"
        )

    def apply(argument: int) -> int:
        gate_values = result = 0

        def value(form: Form) -> int:
            terms = inputs.coordinates(circuit.inputs_in(form)) & argument
            gates = form >> 1 + circuit.size & gate_values
            return (form + terms.bit_count() + gates.bit_count()) & 1

        for gate in group:
            if all(map(value, circuit.gates[gate])):
                gate_values |= 1 << gate
                result ^= outputs.coordinates(reaches[gate])
        return result

    table = tuple(map(apply, range(1 << len(inputs.vectors))))
    return Component(tuple(inputs.vectors), tuple(outputs.vectors), table)
