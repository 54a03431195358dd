"""The errors that users see. Each message is one line: the cause, then the remedy."""


class TrailsmithError(Exception):
    """Base of every error that trailsmith raises on purpose."""


class InputError(TrailsmithError, ValueError):
    """The request cannot be understood or is out of range. Exit status 2."""


class SolverError(TrailsmithError, RuntimeError):
    """A solver failed, or its answer did not survive the re-check. Exit status 3."""
