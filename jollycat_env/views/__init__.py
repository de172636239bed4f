"""Ways to read a table."""
