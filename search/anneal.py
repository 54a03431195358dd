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
