"""Exact analysis of a whole game. docs/exact.md explains the method."""
