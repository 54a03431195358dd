"""The bit-based division property, as a bound on algebraic degree."""

VERSION = 1
"""Raise it when a change could alter an answer, so that stored results are not reused."""
