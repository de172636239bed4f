"""Admit the entries, and play and store the games and gains that a board lacks."""
