"""The speed of grading, and whether its intervals hold."""
