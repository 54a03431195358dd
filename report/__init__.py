"""Reading and writing trails, results and tables."""
