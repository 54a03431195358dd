"""Differential trails with exact weights, and the pairs that follow them."""

VERSION = 1
"""Raise it when a change could alter an answer, so that stored results are not reused."""
