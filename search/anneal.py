"""Local search for division trails. It finds in a second what branch-and-bound takes minutes for.

It only supplies witnesses, which are re-checked; no bound depends on it.
"""

from __future__ import annotations

import ctypes
import random

import numpy as np

from trailsmith.models.division_property.cone import Choices, Cone
from trailsmith.system import load_library

HOT, COLD = 0.6, 0.1


def anneal(cone: Cone, start: Choices | None, sweeps: int, enough: int, seed: int) -> Choices:
    """The best choices seen in `sweeps` moves for each bit, or the first that reach `enough`."""
    node_of = {bit: node for node, bit in enumerate(cone.inputs())}
    first_term, first_source, sources = [0] * (len(node_of) + 1), [0], []
    choice = [0] * len(node_of)
    layers = []
    for index, layer in enumerate(cone.layers):
        layers.append({bit: len(choice) + offset for offset, bit in enumerate(layer)})
        for bit, terms in layer.items():
            choice.append(start[index][bit] if start else 0)
            for term in terms:
                sources += [node_of[source] for source in term.bits]
                first_source.append(len(sources))
            first_term.append(len(first_source) - 1)
        node_of = layers[-1]

    nodes = len(choice)
    columns = first_term, first_source, sources, choice, [0] * nodes, choice
    arrays = [np.array(column, np.int32) for column in columns]
    load_library(__package__, "anneal").anneal(
        ctypes.c_int32(nodes),
        *(ctypes.c_void_p(array.ctypes.data) for array in arrays),
        ctypes.c_int64(sweeps * nodes),
        ctypes.c_double(HOT),
        ctypes.c_double(COLD),
        ctypes.c_int32(enough),
        ctypes.c_uint64(random.Random(seed).getrandbits(64) | 1),
    )
    best = arrays[-1].tolist()
    return [{bit: best[node] for bit, node in layer.items()} for layer in layers]


def matched(cone: Cone) -> Cone | None:
    """The cone with its leading one-to-one rounds fixed to a matching, if it has such rounds.

    To reach all inputs through such a round every one of its outputs must be selected, though half
    of them reach all but one: a cliff that annealing does not climb. Under a matching, each counts.
    """
    import networkx as nx

    layers = list(cone.layers)
    for index, layer in enumerate(cone.layers):
        term_for = {(bit, s): t for bit, terms in layer.items() for t in terms for s in t.bits}
        graph = nx.Graph((bit, ~source) for bit, source in term_for)
        partner = nx.bipartite.hopcroft_karp_matching(graph, top_nodes=layer)
        if len(partner) < len(graph):
            break
        layers[index] = {bit: (term_for[bit, ~partner[bit]],) for bit in layer}
    return None if layers[0] is cone.layers[0] else Cone(cone.output, tuple(layers))
