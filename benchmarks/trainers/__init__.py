"""The time that each trainer takes to reach a gain."""
