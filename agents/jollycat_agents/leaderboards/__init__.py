"""Leaderboards. docs/contests.md explains the method."""
