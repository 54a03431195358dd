"""From a traced circuit to a formula. Nothing here solves, and nothing names a cipher."""
