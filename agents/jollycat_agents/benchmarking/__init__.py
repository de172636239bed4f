"""`benchmark`: one agent's three scores, or learning methods compared over their seeds."""
