"""Formula types, and the solvers behind one small interface for each."""
