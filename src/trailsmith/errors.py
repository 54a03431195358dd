"""The errors that users see. Each message is one line: the cause, then the remedy."""

from numbers import Integral


class TrailsmithError(Exception):
    """Base of every error that trailsmith raises on purpose."""


class InputError(TrailsmithError, ValueError):
    """The request cannot be understood or is out of range. Exit status 2."""


class SolverError(TrailsmithError, RuntimeError):
    """A solver failed, or its answer did not survive the re-check. Exit status 3."""


def integer_in(name: str, value: object, low: int, high: int) -> int:
    """`value` as a plain int; numpy's integers are welcome."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        shown = int(value) if isinstance(value, Integral) else repr(value)
        raise InputError(f"{name} {shown} is out of range; give an integer from {low} to {high}")
    return int(value)
