"""Finding a primitive by name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping

from trailsmith.circuit.primitive import Primitive
from trailsmith.errors import InputError
from trailsmith.gimli_ref.permutation import Gimli

PRIMITIVES: dict[str, Callable[..., Primitive]] = {"gimli": Gimli}


def find(
    primitive: str | Primitive, parameters: Mapping[str, int | str] | None = None
) -> Primitive:
    """The primitive of this name with these parameters. An instance is returned as it is."""
    parameters = parameters or {}
    if isinstance(primitive, Primitive):
        if parameters:
            raise InputError("parameters apply to a name; set them when you build the primitive")
        return primitive
    build = PRIMITIVES.get(str(primitive).lower())
    if build is None:
        raise InputError(f"unknown primitive {primitive!r}; choose from: {', '.join(PRIMITIVES)}")
    known = inspect.signature(build).parameters
    for key in parameters:
        if key not in known:
            raise InputError(
                f"{primitive} has no parameter {key!r}; choose from: {', '.join(known)}"
            )
    return build(**parameters)
