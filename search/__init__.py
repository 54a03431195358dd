"""Strategies that drive the solvers, and the results that they give."""
