"""How well the built-in agents play."""
