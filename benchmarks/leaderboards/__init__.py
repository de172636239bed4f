"""The speed of leaderboards, and whether their intervals hold."""
