"""Types of the options that several functions share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from trailsmith.search.session import Progress

T = TypeVar("T")

Settings = Mapping[str, int | str] | None
ProgressCallback = Callable[[Progress], None] | None
ByState = Mapping[int, T] | Iterable[tuple[int, T]] | None
"""Keyed by the index of a state; pairs may name one state more than once."""
