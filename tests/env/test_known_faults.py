"""Kinds of fault that users have met in other environments, ruled out in both of ours."""

import copy
import pickle
import random

import numpy as np
import pytest

import jollycat_env
from jollycat_env import Rules, decode
from tests.env.playing import TABLES, pick, play, read_state
from tests.model import Model

both = pytest.mark.parametrize("kind", TABLES)


@pytest.mark.parametrize("reward", ["win", "tokens"])
@pytest.mark.parametrize("players", [4, 9])
@pytest.mark.parametrize("max_rounds", [3, 1000])
def test_last_and_rewards_give_each_seat_the_same_right_total(reward, players, max_rounds):
    env, rng = jollycat_env.env(players, reward=reward, max_rounds=max_rounds), random.Random(0)
    env.reset(seed=1)
    from_last, from_rewards = (dict.fromkeys(env.agents, 0.0) for _ in range(2))
    for agent in env.agent_iter():
        seen, gained, terminated, truncated, _ = env.last()
        from_last[agent] += gained
        env.step(None if terminated or truncated else pick(rng, seen["action_mask"]))
        for other, gained in env.rewards.items():
            from_rewards[other] += gained
    tokens = np.array(decode(env.observe("player_0")).tokens)
    won = np.where(tokens, 1, -1 / (players - 1)) * terminated
    assert from_last == from_rewards
    assert list(from_last.values()) == pytest.approx(tokens - 5 if reward == "tokens" else won)


@both
@pytest.mark.parametrize("reward", ["win", "tokens"])
def test_rewards_add_up_to_each_seats_result(kind, reward):
    table = kind(6, reward=reward)
    totals = np.sum([step[3][0] for step in play(table)], axis=0)
    tokens = np.array(decode(table.final_observations()[0]).tokens)
    assert totals == pytest.approx(tokens - 5 if reward == "tokens" else np.where(tokens, 1, -0.2))


@both
def test_after_a_refusal_the_game_goes_on_as_if_nothing_had_happened(kind):
    table, twin = kind(reward="tokens"), kind(reward="tokens")
    for step in range(20):
        for action in [int(table.turn()[2].argmin()), 3, -1]:
            with pytest.raises(ValueError, match=r"legal actions are 0 \(keep\) and [12]"):
                table.step(action)
        assert play(table, 1, step) == play(twin, 1, step)


@both
def test_a_tolerated_illegal_action_counts_as_keep(kind):
    table, twin = kind(on_illegal="keep"), kind()
    for _ in range(12):
        assert table.step(int(table.turn()[2].argmin())) == twin.step(0)
        assert np.array_equal(table.state(), twin.state())
    with pytest.raises(ValueError, match="not legal"):
        table.step(3)


def test_info_flags_the_seat_whose_latest_action_was_illegal():
    env = jollycat_env.env(on_illegal="keep")
    env.reset(seed=0, options={"dealer": 3})
    env.step(2)
    assert [info["illegal_action"] for info in env.infos.values()] == [True, False, False, False]
    for _ in range(7):  # player_0 deals the second round, and so acts last in it
        env.step(0)
    assert not any(info["illegal_action"] for info in env.infos.values())


@both
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
def test_a_copy_in_mid_round_plays_on_as_the_original_does(kind, clone):
    table = kind(5, seed=None)
    play(table, 7)
    twin = clone(table)
    assert twin.last_round() == table.last_round()
    for _ in range(2):
        assert play(twin) == play(table)
        twin.reset()
        table.reset()


@both
def test_a_seed_fixes_the_game_and_a_reset_without_one_goes_on(kind):
    table = kind(seed=5)
    first = play(table)
    table.reset()
    assert play(table) != first
    table.reset(5)
    assert play(table) == first != play(kind(seed=6))
    assert play(kind(seed=None)) != play(kind(seed=None))


@both
@pytest.mark.parametrize("players", [4, 10])
def test_a_card_that_a_seat_has_not_seen_changes_nothing_for_it(kind, players):
    for seed in range(30):
        table, twin, rng = kind(players, seed), kind(players, seed), random.Random(seed)
        turn = rng.randrange(1, players)
        actions = [rng.randrange(2) for _ in range(turn)]
        dealt = twin.record()["dealt"].copy()
        # Unseen: the cards after the seat's, and those before that neither blocked nor reached it.
        for position in range(players + 1):
            if position > turn or (
                position < turn and not any(actions[max(position - 1, 0) :][:2])
            ):
                dealt[position] = (dealt[position] + rng.randrange(1, 11)) % 11
        twin.record()["dealt"] = twin.record()["cards"] = dealt
        for action in actions:
            assert table.step(action) == twin.step(action)
        assert all(map(np.array_equal, table.turn(), twin.turn()))
        assert not np.array_equal(table.state(), twin.state())


@both
def test_situations_and_observations_match_one_to_one(kind):
    rules = Rules(copies=[2, 2, 2, 2], block_from=2, tokens=2)
    table, rng, pairs = kind(rules=rules), random.Random(0), set()
    for game in range(100):
        table.reset(game)
        model = Model(rules, 4, read_state(table.state(), 4, rules)[0])
        while model.winner is None:
            model.deal(read_state(table.state(), 4, rules)[1])
            for _ in model.order:
                seat, row, mask = table.turn()
                pairs.add((model.view(seat), row.tobytes()))
                action = pick(rng, mask)
                table.step(action)
                model.play(action)
    assert len(pairs) == len({view for view, _ in pairs}) == len({row for _, row in pairs})


@both
def test_observing_is_pure_and_returned_arrays_never_change(kind):
    table, twin, kept = kind(), kind(), []
    for step in range(20):
        table.state().fill(1)
        table.last_round()
        kept += [(array, array.copy()) for array in table.turn()[1:]]
        assert play(table, 1, step) == play(twin, 1, step)
    assert all(np.array_equal(*pair) for pair in kept)


def test_writing_into_an_observation_changes_no_other():
    env = jollycat_env.env()
    env.reset(seed=0)
    env.step(0)
    first = env.last()[0]
    before = copy.deepcopy(first)
    for array in first.values():
        array.fill(0)
    assert all(np.array_equal(env.last()[0][key], before[key]) for key in before)
    others = set(env.agents) - {env.agent_selection}
    assert not any(env.observe(agent)["action_mask"].any() for agent in others)
