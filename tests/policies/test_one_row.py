from types import SimpleNamespace

import numpy as np
import pytest

from jollycat_agents.policies.asking import exchange_chances
from jollycat_agents.policies.interface import PolicyError


@pytest.mark.parametrize("mask", [[1, 1, 0], [1, 0, 1]])
@pytest.mark.parametrize(
    "row", [[0.2, 0.3, 0.5], [0, 1, 0], [0, 0, 1], [1.5, -0.5, 0], [1, 1, 1], [1, np.nan, 0]]
)
def test_one_row_is_judged_as_it_is_among_many(row, mask):
    def verdict(count):
        policy = SimpleNamespace(probabilities=lambda *_: np.array([row] * count, float))
        try:
            return exchange_chances(policy, np.zeros((count, 1)), np.array([mask] * count))[0]
        except PolicyError as error:
            return str(error)

    assert verdict(1) == verdict(2)
