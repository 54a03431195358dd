"""The part of a cipher between its active inputs and one output bit, and trails through it.

A division trail runs backwards: the output bit is selected; each selected bit picks at most one
monomial of its polynomial; the bits of the picked monomials are selected in the state before. This
is the COPY, XOR and AND rules in one step. The degree is at most the most active inputs selected.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from trailsmith.circuit.anf import anf, spread
from trailsmith.circuit.gf2 import ones
from trailsmith.circuit.tracing import Circuit

Picks = tuple[dict[int, int], ...]
"""For each round, first to last: the monomial that each selected output bit picks."""
Choices = list[dict[int, int]]
"""For each round and each bit of the cone, selected or not: the index of a term."""


@dataclass(frozen=True)
class Term:
    monomial: int
    bits: tuple[int, ...]
    """Those of its bits that depend on an active input."""


Layer = dict[int, tuple[Term, ...]]
"""For each output bit of a round that depends on an active input, the terms worth picking."""


@dataclass(frozen=True)
class Restriction:
    """One bit, whenever it is selected, picks only among these monomials."""

    layer: int
    bit: int
    monomials: tuple[int, ...]


@dataclass(frozen=True)
class Cone:
    output: int
    layers: tuple[Layer, ...]
    """Only bits that the output depends on."""

    def inputs(self) -> list[int]:
        return sorted(bits_read(self.layers[0]))

    def picks(self, choices: Choices) -> Picks:
        picks = []
        selected = {self.output} & self.layers[-1].keys()
        for layer, choice in zip(reversed(self.layers), reversed(choices), strict=True):
            terms = {bit: layer[bit][choice[bit]] for bit in selected}
            picks.append({bit: term.monomial for bit, term in terms.items()})
            selected = {bit for term in terms.values() for bit in term.bits}
        return tuple(reversed(picks))

    def restricted(self, restrictions: Iterable[Restriction]) -> Cone:
        layers = [dict(layer) for layer in self.layers]
        for only in restrictions:
            terms = layers[only.layer][only.bit]
            layers[only.layer][only.bit] = tuple(t for t in terms if t.monomial in only.monomials)
        return _trimmed(layers, self.output)

    def counting_bound(self) -> int:
        """The degree if no two picked terms ever shared a bit, capped by the inputs in reach."""
        degree = dict.fromkeys(self.inputs(), 1)
        for layer in self.layers:
            degree = {
                bit: max(sum(degree[source] for source in term.bits) for term in terms)
                for bit, terms in layer.items()
            }
        return min(degree.get(self.output, 0), len(self.inputs()))


def bits_read(layer: Layer) -> set[int]:
    return {bit for terms in layer.values() for term in terms for bit in term.bits}


def cone(circuits: Sequence[Circuit], active: int, output: int) -> Cone:
    return _trimmed(_reached(tuple(circuits), active), output)


def _trimmed(whole: Sequence[Layer], output: int) -> Cone:
    layers: list[Layer] = []
    needed = {output}
    for layer in reversed(whole):
        layers.append({bit: layer[bit] for bit in sorted(needed & layer.keys())})
        needed = bits_read(layers[-1])
    return Cone(output, tuple(reversed(layers)))


@lru_cache(maxsize=8)
def _reached(circuits: tuple[Circuit, ...], active: int) -> list[Layer]:
    layers = []
    for circuit in circuits:
        polynomials = anf(circuit)
        reached = spread(circuit, active)
        layers.append({bit: _terms(polynomials[bit], active) for bit in ones(reached)})
        active = reached
    return layers


def _terms(polynomial: frozenset[int], active: int) -> tuple[Term, ...]:
    # Selecting more bits never hurts, so a term inside another is never needed.
    kept: dict[int, int] = {}
    for monomial in sorted(polynomial, key=lambda m: (-(m & active).bit_count(), m)):
        bits = monomial & active
        if bits and not any(bits & other == bits for other in kept):
            kept[bits] = monomial
    return tuple(Term(monomial, tuple(ones(bits))) for bits, monomial in kept.items())
