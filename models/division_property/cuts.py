"""Rows that every division trail obeys, and that the LP relaxation would otherwise break.

Three bits with a product for each pair need two picks to be all selected, but the relaxation does
it with half of each product. A triangle cut forbids that: it is the odd-set inequality of edge
covers, for sets of three.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice

from trailsmith.models.division_property.cone import Layer

MAX_CUTS_PER_BIT = 4
"""Any subset of the cuts is sound, so a dense round does not get them all."""


def triangle_cuts(
    layer: Layer, picks: Mapping[int, Sequence[int]], selected: Mapping[int, Sequence[int]]
) -> Iterator[tuple[dict[int, int], int]]:
    """`picks` has a variable for each term; those in `selected` add up to a bit that it reads."""
    holders = defaultdict(list)
    for bit, terms in layer.items():
        for pick, term in zip(picks[bit], terms, strict=True):
            for source in term.bits:
                holders[source].append(pick)
    for triangle in islice(_triangles(layer), MAX_CUTS_PER_BIT * len(holders)):
        held = [pick for source in triangle for pick in holders[source]]
        row = {pick: -max(1, held.count(pick) - 1) for pick in held}
        yield row | {variable: 1 for source in triangle for variable in selected[source]}, 1


def _triangles(layer: Layer) -> Iterator[tuple[int, int, int]]:
    higher: dict[int, set[int]] = defaultdict(set)
    for bits in {term.bits for terms in layer.values() for term in terms}:
        for low, high in combinations(bits, 2):
            higher[low].add(high)
    for first in sorted(higher):
        for second in sorted(higher[first]):
            for third in sorted(higher[first] & higher[second]):
                yield first, second, third
