"""Training runs: their settings, their folder, and the loop that fills it."""
