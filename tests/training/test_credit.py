import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jollycat_env
from jollycat_agents import seat_advantages
from jollycat_agents.training.rollout import Rollout


def scripted_game():
    """Two rounds of keeps, in which player_0 and then player_1 and player_3 pay."""
    env = jollycat_env.env(reward="tokens", max_rounds=2)
    env.reset(seed=0, options={"dealer": 3, "decks": [[1, 5, 5, 5, 9], [2, 7, 2, 8, 9]]})
    seats, rewards, dones = [], [], []
    for _ in range(8):
        seats.append([env.possible_agents.index(env.agent_selection)])
        env.step(0)
        rewards.append([list(env.rewards.values())])
        dones.append([any(env.truncations.values())])
    return np.array(seats), np.array(rewards), np.array(dones)


OWN_RETURNS = [-1, -1, 0, -1, -1, 0, -1, 0]


def test_each_decision_gets_its_own_seats_reward():
    seats, rewards, dones = scripted_game()
    assert seats[:, 0].tolist() == [0, 1, 2, 3, 1, 2, 3, 0]
    credit = seat_advantages(seats, rewards, dones, np.zeros((8, 1)), gae_lambda=1)
    assert credit.returns[:, 0].tolist() == OWN_RETURNS
    assert credit.known.all()


def test_treating_a_row_as_one_agent_gives_other_returns():
    seats, rewards, dones = scripted_game()
    movers = np.take_along_axis(rewards, seats[..., None], 2)
    credit = seat_advantages(0 * seats, movers, dones, np.zeros((8, 1)), gae_lambda=1)
    assert credit.returns[:, 0].tolist() != OWN_RETURNS


def test_a_decision_bootstraps_from_the_same_seats_next_value():
    seats, rewards, dones = scripted_game()
    credit = seat_advantages(seats, rewards, dones, np.arange(10, 18)[:, None], gamma=0.5)
    assert credit.returns[:4, 0].tolist() == [-1 + 17 / 2, 14 / 2, 15 / 2, 16 / 2]


def random_steps(seed, steps=40, tables=3, players=4):
    rng = np.random.default_rng(seed)
    shape = (steps, tables)
    rewards = rng.integers(-2, 3, (*shape, players))
    return rng.integers(0, players, shape), rewards, rng.random(shape) < 0.1, rng.random(shape)


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.integers(0, 10**6), st.floats(0, 1), st.floats(0, 1))
def test_linking_agrees_with_a_plain_recursion(seed, gamma, weight):
    seats, rewards, dones, values = random_steps(seed)

    def advantage(step, table):
        seat, total = seats[step, table], -values[step, table]
        for later in range(step, len(seats)):
            if later > step and seats[later, table] == seat:
                onward = advantage(later, table) or 0
                return total + gamma * (values[later, table] + weight * onward)
            total += rewards[later, table, seat]
            if dones[later, table]:
                return total
        return None

    credit = seat_advantages(seats, rewards, dones, values, gamma=gamma, gae_lambda=weight)
    for cell in np.ndindex(seats.shape):
        assert credit.known[cell] == (advantage(*cell) is not None)
        assert credit.advantages[cell] == pytest.approx(advantage(*cell) or 0, abs=1e-4)


def test_short_rollouts_learn_from_every_decision_that_one_long_one_does():
    seats, rewards, dones, values = random_steps(1)
    whole = seat_advantages(seats, rewards, dones, values)
    rollout, learned = Rollout(2, 3, 4, 1), {}
    for start in range(0, len(seats), 2):
        part = slice(start, start + 2)
        rollout.seats[4:], rollout.rewards[4:] = seats[part], rewards[part]
        rollout.dones[4:], rollout.values[4:] = dones[part], values[part]
        rollout.observations[4:, :, 0] = np.arange(seats.size).reshape(seats.shape)[part]
        credit = rollout.credit(1, 0)
        numbers = rollout.observations[credit.known, 0].astype(int).tolist()
        assert not set(numbers) & set(learned)
        learned |= dict(zip(numbers, credit.returns[credit.known], strict=True))
        rollout.carry_over(credit)
    assert sorted(learned) == np.flatnonzero(whole.known).tolist()
    assert list(learned.values()) == pytest.approx(whole.returns.take(list(learned)), abs=1e-5)


@pytest.mark.parametrize("seat", [4, -2, 0.5])
def test_a_seat_that_is_not_at_the_table_is_refused(seat):
    with pytest.raises(ValueError, match="seats must be whole numbers from -1 to 3"):
        seat_advantages([[seat]], np.zeros((1, 1, 4)), [[False]], [[0]])


def test_arrays_of_different_shapes_are_refused():
    with pytest.raises(ValueError, match="rewards must have shape"):
        seat_advantages([[0]], np.zeros((2, 1, 4)), [[False]], [[0]])
