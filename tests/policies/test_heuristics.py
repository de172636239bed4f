import pickle

import numpy as np
import pytest

from jollycat_agents import load_policy
from jollycat_agents.policies.loading.specs import HEURISTICS
from jollycat_env import decode


def careful(view, below):
    just_traded = bool(view.moves) and view.moves[-1].kind == "trade"
    return view.card < below and not (just_traded and view.card > view.dealt)


DEFINITIONS = {
    "random": lambda view: 0.5,
    "keep": lambda view: 0,
    **{f"threshold:{t}": lambda view, t=t: view.card < t for t in (0, 1, 4, 11)},
    **{f"careful:{t}": lambda view, t=t: careful(view, t) for t in (0, 4, 7, 11)},
}


@pytest.mark.parametrize("players", [4, 10])
def test_each_heuristic_plays_as_defined(situations, players):
    rows, masks = situations(players, tables=8)
    views = [decode(row) for row in rows]
    for spec, rule in DEFINITIONS.items():
        expected = [
            [1 - rule(v), rule(v) * (not v.is_dealer), rule(v) * v.is_dealer] for v in views
        ]
        assert load_policy(spec).probabilities(rows, masks).tolist() == expected, spec


@pytest.mark.parametrize("spec", HEURISTICS)
def test_a_row_does_not_depend_on_its_batch(situations, spec):
    rows, masks = situations(7)
    policy = load_policy(spec)
    whole = policy.probabilities(rows, masks)
    for pick in ([], [5], np.random.default_rng(1).permutation(len(rows))):
        assert np.array_equal(policy.probabilities(rows[pick], masks[pick]), whole[pick])


@pytest.mark.parametrize("spec", HEURISTICS)
def test_a_pickled_heuristic_plays_the_same(situations, spec):
    policy = load_policy(spec)
    copy = pickle.loads(pickle.dumps(policy))
    assert np.array_equal(copy.probabilities(*situations()), policy.probabilities(*situations()))


@pytest.mark.parametrize("spec", ["careful:4", "odds"])
def test_arrays_of_another_shape_are_refused(situations, spec):
    rows, masks = situations()
    with pytest.raises(ValueError, match="observations under these rules"):
        load_policy(spec).probabilities(rows[:, 1:], masks)
    with pytest.raises(ValueError, match="action_masks must have shape"):
        load_policy(spec).probabilities(rows, masks[1:])
