import copy
import itertools
import pickle
from collections import Counter, defaultdict

import numpy as np
import pytest
from pettingzoo.utils import wrappers
from scipy import stats

import jollycat_env
from jollycat_env import Rules, redeal

K, T = 0, 1
SMALL = Rules(copies=(1, 2, 2, 2), block_from=3)


def played(deck, actions=(), *, seed=0, later=(), tokens=None, **options):
    env = jollycat_env.env(**options)
    env.reset(seed=seed, options={"dealer": 3, "tokens": tokens, "decks": [deck, *later]})
    for action in actions:
        env.step(action)
    return env


def deal_of(env):
    table = env._game.table
    return tuple(table["dealt"][: table["living"] + 1].tolist())


def play_on(env, steps=60):
    """Every state, reward and record of a fixed way to go on."""
    story = []
    for turn, _ in enumerate(env.agent_iter(steps)):
        observation, reward, terminated, truncated, info = env.last()
        story.append((env.state().tolist(), reward, info))
        legal = np.flatnonzero(observation["action_mask"])
        env.step(None if terminated or truncated else legal[turn % 3 % 2])
    return story


def experience(deck, actions, position):
    """All that one position sees while these actions are played, in plain Python."""
    cards, seen = list(deck), [deck[position]]
    for mover, action in enumerate(actions):
        blocked = action == T and cards[mover + 1] >= SMALL.block_from
        if action == T and not blocked:
            cards[mover], cards[mover + 1] = cards[mover + 1], cards[mover]
        seen.append((cards[mover + 1] if blocked else None, cards[position]))
    return tuple(seen)


def assert_drawn_in_proportion(samples):
    """Each sample is the counts of the possible deals, and the counts of those drawn."""
    statistic = freedom = 0
    for deals, drawn in samples:
        assert set(drawn) <= set(deals)
        expected = np.array(list(deals.values())) * drawn.total() / deals.total()
        statistic += (([drawn[deal] for deal in deals] - expected) ** 2 / expected).sum()
        freedom += len(deals) - 1
    assert stats.chi2.sf(statistic, freedom) > 1e-4


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize("actions", [(), (T,), (T, T), (T, T, T), (K, T, T), (T, K, T)])
def test_redeals_are_uniform_over_the_deals_that_the_seat_cannot_tell_apart(actions, position):
    alike = defaultdict(Counter)
    for deck in itertools.permutations([0, 1, 1, 2, 2, 3, 3], 5):
        alike[experience(deck, actions, position)][deck] += 1
    seeds, draws = itertools.count(), 400
    samples = []
    for deals in alike.values():
        env = played(next(iter(deals)), actions, rules=SMALL)
        drawn = Counter(
            deal_of(redeal(env, f"player_{position}", seed=next(seeds))) for _ in range(draws)
        )
        samples.append((deals, drawn))
    assert_drawn_in_proportion(samples)


def test_a_card_that_was_received_and_traded_on_stays_where_it_went():
    env = played([1, 4, 5, 3, 8], [T, T, T])
    for seed in range(20):
        cards = redeal(env, "player_1", seed=seed)._game.table["cards"].tolist()
        assert (cards[0], cards[1], cards[3]) == (4, 5, 1)
        assert cards[2] < 6


def test_games_that_differ_only_in_what_is_hidden_give_the_same_redeal():
    # In each first round the dealer discards another card and draws a 9.
    first = played([3, 7, 4, 1, 9], [K, K, K, 2, T, T], seed=1, later=[[2, 4, 8, 0, 5], [1, 2, 3]])
    second = played([3, 7, 4, 6, 9], [K, K, K, 2, T, T], seed=2, later=[[2, 4, 8, 10, 1]])
    for seed in range(5):
        one, other = (redeal(env, "player_2", seed=seed) for env in (first, second))
        assert one._game.records.tobytes() == other._game.records.tobytes()
        assert pickle.dumps(one) == pickle.dumps(other)
        assert play_on(one) == play_on(other)
        one.reset()
        other.reset()
        assert play_on(one) == play_on(other)


def test_the_games_own_seed_does_not_bring_back_its_future():
    env = jollycat_env.env()
    env.reset(seed=7)
    fresh = redeal(env, env.agent_selection, seed=7)
    for game in (env, fresh):
        for _ in range(4):
            game.step(K)
    assert deal_of(env) != deal_of(fresh)
    env.reset()
    fresh.reset()
    assert deal_of(env) != deal_of(fresh)


def test_without_a_seed_each_redeal_is_new():
    env = played([1, 4, 5, 3, 8])
    assert len({deal_of(redeal(env, "player_0")) for _ in range(20)}) > 10


@pytest.mark.parametrize(("rules", "players"), [("jolly_cat", 4), ("jolly_cat", 10), ("le_her", 2)])
def test_every_seat_sees_in_its_redeal_what_it_sees_in_the_game(rules, players):
    env = jollycat_env.env(players, rules=rules, reward="tokens")
    env.reset(seed=3)
    rng = np.random.default_rng(0)
    while not env.terminations[env.agent_selection]:
        for agent in env.agents:
            fresh = redeal(env, agent, seed=int(rng.integers(2**63)))
            np.testing.assert_equal(fresh.observe(agent), env.observe(agent))
            assert (fresh.agent_selection, fresh.rewards) == (env.agent_selection, env.rewards)
            assert fresh.last(observe=False) == env.last(observe=False)
        env.step(rng.choice(np.flatnonzero(env.last()[0]["action_mask"])))


def test_a_seat_that_is_out_knows_only_the_cards_shown():
    env = played([1, 7, 9, 3], [T], tokens=[2, 0, 2, 2])
    deals = np.array([deal_of(redeal(env, "player_1", seed=seed)) for seed in range(30)])
    assert [len(set(column)) > 1 for column in deals.T] == [True, False, True, True]


def test_the_original_is_untouched():
    env = played([1, 4, 5, 3, 8], [T], later=[[1, 2, 3, 4, 5]], reward="tokens")
    env.action_space("player_1").seed(0)
    before = copy.deepcopy(env)
    fresh = redeal(env, "player_1", seed=0)
    fresh.action_space("player_1").sample()
    play_on(fresh, 10_000)
    assert not fresh.agents
    assert play_on(env) == play_on(before)
    samples = [[e.action_space("player_1").sample() for _ in range(20)] for e in (env, before)]
    assert samples[0] == samples[1]


def test_copies_do_not_affect_each_other():
    env = played([1, 4, 5, 3, 8], [T])
    one, other = (redeal(env, "player_1", seed=0) for _ in range(2))
    assert play_on(one, 10_000) == play_on(other, 10_000)


def test_the_copy_keeps_the_options_and_the_rounds_played():
    fresh = redeal(played([3, 7, 4, 9, 2], [K] * 4, max_rounds=2, on_illegal="keep"), "player_0")
    for action in [2, K, K, K]:
        fresh.step(action)
    assert all(fresh.truncations.values())


def test_another_seats_illegal_action_is_hidden():
    env = played([3, 7, 4, 9, 2], [2], on_illegal="keep")
    assert redeal(env, "player_0").infos["player_0"]["illegal_action"] is True
    assert redeal(env, "player_1").infos["player_0"]["illegal_action"] is False


def test_a_wrapped_environment_gives_the_same_copy():
    env = played([1, 4, 5, 3, 8], [T])
    wrapped = wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))
    assert play_on(redeal(wrapped, "player_1", seed=4)) == play_on(redeal(env, "player_1", seed=4))


def test_the_copy_does_not_render(capsys):
    env = played([1, 4, 5, 3, 8], render_mode="ansi")
    fresh = redeal(env, "player_0")
    play_on(fresh)
    assert (env.render_mode, fresh.render_mode, capsys.readouterr().out) == ("ansi", None, "")


def test_mistakes_are_named():
    env = played([1, 4, 5, 3, 8])
    with pytest.raises(ValueError, match="agent must be one of"):
        redeal(env, "player_4")
    with pytest.raises(ValueError, match="seed must be"):
        redeal(env, "player_0", seed=-1)
    with pytest.raises(ValueError, match="redeal takes an environment"):
        redeal(jollycat_env.BatchEnv(1), "player_0")
    for idle in (jollycat_env.env(), played([4, 4, 7], [K, K], tokens=[1, 0, 0, 2])):
        with pytest.raises(RuntimeError, match="no game is running"):
            redeal(idle, "player_0")
