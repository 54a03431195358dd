"""Monte-Carlo runs and their statistics."""
