import pickle
from itertools import pairwise

import numpy as np
import pytest

from jollycat_agents import load_policy
from jollycat_agents.policies.network import forward_pass, run_layers
from jollycat_agents.policies.sparse_network import SparseNetwork


def network(sizes, random):
    return [
        (random.normal(size=(after, before)).astype("f4"), random.normal(size=after).astype("f4"))
        for before, after in pairwise(sizes)
    ]


@pytest.mark.parametrize("count", [0, 1, 64, 131])
@pytest.mark.parametrize(
    "sizes", [(80, 3), (5, 1, 3), (80, 96, 96, 3), (83, 33, 7, 100, 3), (150, 8, 1), (9, 200, 3)]
)
def test_skipping_the_zeros_gives_the_full_product_whatever_the_batch(sizes, count):
    random = np.random.default_rng(0)
    layers, rows = network(sizes, random), random.normal(size=(count, sizes[0])).astype("f4")
    rows[1::2] *= random.random(rows[1::2].shape) < 0.25
    found = SparseNetwork(layers)(rows)
    expected = run_layers([(m.astype(float), b) for m, b in layers], "relu", rows)
    np.testing.assert_allclose(found, expected, atol=1e-5 * abs(expected).max(initial=1))
    np.testing.assert_equal(SparseNetwork(layers)(rows[::-3]), found[::-3])


def test_a_nan_is_not_lost_on_the_way():
    rows = np.zeros((2, 80), "f4")
    rows[0, 5] = np.nan
    found = SparseNetwork(network((80, 16, 3), np.random.default_rng(0)))(rows)
    assert np.isnan(found).tolist() == [[True] * 3, [False] * 3]


def test_a_network_that_has_played_is_pickled_without_its_working_copy():
    policy = load_policy("ppo")
    policy.logits(np.zeros((1, 80), "f4"))
    assert b"sparse" not in pickle.dumps(policy)


def test_a_small_network_with_a_very_wide_layer_is_not_padded():
    layers = network((80, 1, 16384, 1, 3), np.random.default_rng(0))
    assert not isinstance(forward_pass(layers, "relu"), SparseNetwork)


def test_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="rows of 80"):
        load_policy("ppo").logits(np.zeros((1, 40), "f4"))
