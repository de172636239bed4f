"""The functions behind the commands. All but `play` compute and return; `cli` prints."""
