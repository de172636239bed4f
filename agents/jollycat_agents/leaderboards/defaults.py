"""What an entry may use by default. The help text needs these, so nothing is imported here."""

TIME_LIMIT = 10.0  # seconds for a call
LOAD_LIMIT = 25.0  # seconds to load
MEMORY_LIMIT = 2048  # megabytes
