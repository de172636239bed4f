"""A user's own opponents, as the pickled samples name them. Renaming any breaks those samples."""

import numpy as np


def policy(view):
    return view.card < 5


class Unmasked:
    """Puts weight on the forbidden action, and says nothing of it."""

    def probabilities(self, observations, action_masks):
        return np.tile([0.2, 0.7, 0.1], (len(observations), 1))
