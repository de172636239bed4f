"""Leaderboards. docs/leaderboard.md explains the method."""
