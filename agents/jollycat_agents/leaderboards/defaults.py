"""The defaults of a board. The help text needs these, so nothing is imported here."""

GAMES = 100_000
TIME_LIMIT = 10.0  # seconds for a call
LOAD_LIMIT = 25.0  # seconds to load
MEMORY_LIMIT = 2048  # megabytes
