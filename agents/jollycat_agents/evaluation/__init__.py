"""Sampled evaluation: games between fixed policies, and honest intervals."""
