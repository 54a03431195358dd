"""Words, tracing, and the structure of a traced round."""
