"""Gimli: the permutation and its variants, its kernels, and its modes."""
