"""Exact values for four players, from a separate solver."""

import math

WIN_RATES = [
    ("random", "threshold:4", 0.031836),
    ("keep", "threshold:4", 0.079093),
    ("careful:4", "threshold:4", 0.2604965928),
    ("threshold:4", "random", 0.702042),
]
BEST_RESPONSES = {"random": 0.729003, "threshold:4": 0.280252, "careful:4": 0.272656}
SEAT_WIN_RATES = [0.25556985, 0.24920003, 0.24025712, 0.25497299]  # threshold:4 in every seat


def agrees(sampled, exact, games):
    """Within 3.5 standard errors."""
    return abs(sampled - exact) <= 3.5 * math.sqrt(exact * (1 - exact) / games)
