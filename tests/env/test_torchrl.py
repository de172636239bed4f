"""TorchRL's own check, under each setting of its wrapper with which tic-tac-toe passes it."""

import pytest
from torchrl.envs import MarlGroupMapType, PettingZooWrapper, check_env_specs

import jollycat_env

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")


@pytest.mark.parametrize("groups", MarlGroupMapType)
@pytest.mark.parametrize("categorical", [True, False])
@pytest.mark.parametrize(
    "options", [{}, {"flat": True}, {"num_players": 10, "history": True, "on_illegal": "keep"}]
)
def test_the_specs_are_right(options, categorical, groups):
    table = jollycat_env.env(**options)
    settings = {"group_map": groups, "categorical_actions": categorical, "return_state": True}
    check_env_specs(PettingZooWrapper(table, use_mask=True, seed=0, **settings))


@pytest.mark.parametrize("flat", [False, True])
def test_a_rollout_obeys_the_masks_and_ends_with_one_winner(flat):
    table = jollycat_env.env(flat=flat, rules=jollycat_env.Rules(tokens=2))
    together = MarlGroupMapType.ALL_IN_ONE_GROUP
    rollout = PettingZooWrapper(table, use_mask=True, seed=0, group_map=together).rollout(1000)
    assert rollout["next", "terminated"][-1]
    totals = rollout["next", "agents", "reward"].sum(0).flatten().tolist()
    assert sorted(totals) == pytest.approx([-1 / 3] * 3 + [1])
