"""From what an organiser hands over (specs, folders, exports) to named and labelled entries."""
