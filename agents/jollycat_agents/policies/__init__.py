"""Policies: the interface, the built-in agents, and the ways to load one."""
