"""The speed of the environments."""
