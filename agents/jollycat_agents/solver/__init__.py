"""Exact analysis of a whole game. docs/exploitability.md explains the method."""
