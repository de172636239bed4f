"""A board's private folder, which holds all that may not be published."""

MARK = "DO-NOT-PUBLISH.txt"  # intake passes over any folder that holds this file
