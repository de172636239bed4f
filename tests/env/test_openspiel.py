"""The OpenSpiel game is our game, tells each seat just what it has seen, and suits OpenSpiel."""

import copy
import importlib
import pickle
import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts
from scipy import stats

import jollycat_env
from jollycat_env import Rules, UsageError
from jollycat_env.openspiel import JollyCatGame
from jollycat_env.rules import KEYS

LE_HER = {"players": 2, "rules": "le_her"}
SMALL = Rules(copies=(3, 2, 3, 2), block_from=2, tokens=2)
FIELDS = {
    "copies": (6, 0, 1, 3, 2),
    "tokens": 3,
    "block_from": 4,
    "draw_blocked": True,
    "ties": "dealer_wins",
    "jolly_pair": "next_lowest_pays",
    "min_players": 3,
    "max_players": 5,
}
TABLES = {
    "jolly_cat": (4, Rules()),
    "ten": (10, Rules(tokens=2)),
    "cuckoo": (3, Rules.load("cuckoo")),
    "le_her": (2, Rules.load("le_her")),
    "one_rank": (2, Rules(copies=(5,), block_from=0, min_players=2)),
    "pair_off": (4, replace(SMALL, jolly_pair="off")),
} | {key: (4, replace(SMALL, **{key: FIELDS[key]})) for key in KEYS}


def load(**parameters):
    return pyspiel.load_game("jolly_cat", parameters)


def after(game, *actions):
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def random_game(game, rng):
    """Each state of one game."""
    states = [game.new_initial_state()]
    while not (state := states[-1]).is_terminal():
        if state.is_chance_node():
            action = rng.choices(*zip(*state.chance_outcomes(), strict=True))[0]
        else:
            action = rng.choice(state.legal_actions())
        states.append(state.child(action))
    return states


@pytest.mark.parametrize(
    ("parameters", "games"),
    [(LE_HER, 20), ({"players": 2, "rules": "cuckoo"}, 5), ({}, 2), ({"players": 10}, 1)],
    ids=str,
)
def test_openspiels_own_checks_pass(parameters, games):
    pyspiel.random_sim_test(load(**parameters), games, serialize=True, verbose=False)


@pytest.mark.parametrize("name", TABLES)
def test_whole_games_agree_with_the_aec_environment(name):
    (players, rules), rng = TABLES[name], random.Random(0)
    for number in range(4):
        options = {"rules": rules, "history": number % 2 == 0, "max_rounds": 30 if number else 2}
        state = JollyCatGame({"players": players} | options).new_initial_state()
        env = jollycat_env.env(players, **options)
        env.reset(seed=number)
        table, agents = env.unwrapped._game.table, env.possible_agents
        state.apply_action(int(table["dealer"]))
        while not state.is_terminal():
            *deal, top = table["dealt"][: table["living"] + 1].tolist()
            for card in deal:
                state.apply_action_with_legality_check(card)
            for _ in deal:
                seen = [env.observe(agent) for agent in agents]
                assert agents[state.current_player()] == env.agent_selection
                for seat in range(players):
                    assert state.observation_tensor(seat) == seen[seat]["observation"].tolist()
                    assert state.legal_actions_mask(seat) == seen[seat]["action_mask"].tolist()
                env.step(action := rng.choice(state.legal_actions()))
                state.apply_action(action)
            if action == 2:
                state.apply_action_with_legality_check(top)
            over = env.terminations[agents[0]] or env.truncations[agents[0]]
            assert state.is_terminal() == over
            assert state.returns() == [env.rewards[agent] for agent in agents]
        cards = 2 * len(rules.copies) * env.truncations[agents[0]]  # of a round that is not played
        for seat, agent in enumerate(agents):
            row = env.observe(agent)["observation"]
            row[:cards] = 0
            assert state.observation_tensor(seat) == row.tolist()


def test_openspiel_can_write_a_playthrough():
    text = generate_playthrough.playthrough("jolly_cat(players=2,rules=le_her)", [1, 3, 5, 1, 2, 9])
    assert "order 0 1; dealt 3 5; moves trade draw; top 9; showdown 5 9" in text
    assert "Returns() = [-1, 1]" in text


def test_chance_follows_the_deck():
    game = JollyCatGame({"players": 2, "rules": replace(SMALL, copies=(1, 0, 3), min_players=2)})
    assert after(game).chance_outcomes() == [(0, 0.5), (1, 0.5)]
    assert after(game, 1).chance_outcomes() == [(0, 0.25), (2, 0.75)]
    assert after(game, 1, 0).chance_outcomes() == [(2, 1)]
    assert after(game, 1, 2, 2, 0, 2).chance_outcomes() == [(0, 0.5), (2, 0.5)]
    assert after(game, 1, 0, 2, 0, 0).chance_outcomes() == [(0, 0.25), (2, 0.75)]  # a new shuffle


def test_the_longest_game_has_the_stated_length_and_no_winner():
    game = load(max_rounds=3)
    state = after(game, 0, *[0, 0, 5, 5, 0, 0, 0, 2, 7] * 3)
    assert state.is_terminal()
    assert state.returns() == [0] * 4
    assert sum(step.player >= 0 for step in state.full_history()) == game.max_game_length()
    assert len(state.history()) == game.max_history_length()


def every_state(game):
    """Each state, its chance, and for each seat all that the environments would have shown it.

    The observation holds the last round's record, so these sights add up to all there is to see.
    """
    seats = range(game.num_players())
    waiting = [(game.new_initial_state(), 1.0, [()] * len(seats))]
    while waiting:
        state, chance, sights = waiting.pop()
        if not state.is_chance_node():
            sights = [(*sights[seat], tuple(state.observation_tensor(seat))) for seat in seats]
            yield state, chance, sights
        chances = dict(state.chance_outcomes()) if state.is_chance_node() else {}
        for action in state.legal_actions():
            waiting.append((state.child(action), chance * chances.get(action, 1), sights))


TINY = Rules(copies=(2, 2, 1), block_from=2, tokens=2, min_players=2)
TREES = {
    "three": (3, TINY, 1),
    "blocked_draws": (3, replace(TINY, copies=(2, 1, 2), block_from=1, draw_blocked=True), 1),
    "two_rounds": (2, replace(TINY, copies=(2, 1), block_from=1), 2),
}


@pytest.fixture(scope="module", params=TREES)
def tree(request):
    players, rules, rounds = TREES[request.param]
    options = {"players": players, "rules": rules, "max_rounds": rounds, "history": True}
    return players, list(every_state(JollyCatGame(options | {"dealer": 0})))


def test_information_states_differ_exactly_where_what_a_seat_has_seen_differs(tree):
    players, states = tree
    for seat in range(players):
        pairs = {
            (state.information_state_string(seat), sights[seat]) for state, _, sights in states
        }
        strings, seen = zip(*pairs, strict=True)
        assert len(set(strings)) == len(set(seen)) == len(pairs) < len(states)


def test_an_observation_string_hides_what_an_information_state_hides(tree):
    players, states = tree
    for seat in range(players):
        pairs = {(s.information_state_string(seat), s.observation_string(seat)) for s, *_ in states}
        assert len(pairs) == len(dict(pairs))


def test_resampling_follows_chance_among_the_histories_that_look_the_same(tree):
    players, states = tree
    rng = random.Random(0)
    for seat in range(players):
        alike = defaultdict(dict)
        for state, chance, _ in states:
            alike[state.is_terminal(), state.information_state_string(seat)][state] = chance
        for over in (False, True):
            groups = [group for (terminal, _), group in alike.items() if terminal == over]
            group = max(groups, key=lambda group: (len(set(group.values())), len(group)))
            chances = {tuple(state.history()): chance for state, chance in group.items()}
            worlds = (
                next(iter(group)).resample_from_infostate(seat, rng.random) for _ in range(300)
            )
            counts = Counter(tuple(world.history()) for world in worlds)
            assert counts.keys() == chances.keys()
            expected = [300 * chances[history] / sum(chances.values()) for history in counts]
            assert len(counts) == 1 or stats.chisquare([*counts.values()], expected).pvalue > 1e-3


@pytest.mark.parametrize("name", ["jolly_cat", "cuckoo", "draw_blocked", "copies"])
def test_a_resampled_state_follows_from_what_the_seat_has_seen_and_nothing_else(name):
    (players, rules), rng, changed = TABLES[name], random.Random(1), 0
    game = JollyCatGame({"players": players, "rules": rules, "max_rounds": 8, "history": True})
    for number, state in enumerate(random_game(game, rng)):
        seat = number % players
        world = state.resample_from_infostate(seat, rng.random)
        assert world.information_state_string(seat) == state.information_state_string(seat)
        assert world.observation_tensor(seat) == state.observation_tensor(seat)
        assert world.current_player() == state.current_player()
        again = [start.resample_from_infostate(seat, lambda: 0.5) for start in (state, world)]
        assert again[0].history() == again[1].history()
        changed += world.history() != state.history()
    assert changed > 10


def test_a_seat_recalls_a_card_that_only_passed_through_its_hand():
    game = load(dealer=3)
    states = [after(game, card, 4, 5, 3, 1, 1, 1, 2, 8, 9, 9, 9, 9) for card in (1, 2)]
    assert states[0].observation_tensor(1) == states[1].observation_tensor(1)
    assert states[0].information_state_string(1) != states[1].information_state_string(1)
    assert states[0].information_state_string(1).splitlines() == [
        "player 1",
        "order 0 1 2 3; dealt 1 4 5 ?; moves trade trade trade draw; showdown 4 5 3 8",
        "tokens 5 5 4 5; order 1 2 3 0; dealt 9 ? ? ?; moves",
    ]


@pytest.mark.parametrize("name", TABLES)
def test_any_rules_survive_a_game_string(name):
    players, rules = TABLES[name]
    game = JollyCatGame({"players": players, "rules": rules, "dealer": 1, "max_rounds": 7})
    for again in (
        pyspiel.load_game(str(game)),
        load(**game.get_parameters()),
        pickle.loads(pickle.dumps(game)),
    ):
        assert (again.rules, again.num_players(), str(again)) == (rules, players, str(game))
        assert again.max_game_length() == 7 * players


def test_a_game_string_does_not_need_the_rules_file(tmp_path):
    path = tmp_path / "mine, (a=1).toml"
    path.write_text("tokens = 2\ndraw_blocked = true")
    text = str(load(rules=str(path), changes={"copies": "4, 4, 4, 4, 4, 9", "draw_blocked": False}))
    path.unlink()
    assert pyspiel.load_game(text).rules == Rules(tokens=2, copies=(4, 4, 4, 4, 4, 9))


def test_a_copy_plays_on_as_the_original_does_and_leaves_it_alone():
    game = JollyCatGame({"rules": SMALL, "history": True, "max_rounds": 3})
    states = random_game(game, random.Random(2))
    history = states[-1].history()
    for state in states:
        before = str(state)
        for twin in (
            state.clone(),
            copy.deepcopy(state),
            pickle.loads(pickle.dumps(state)),
            pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1],
        ):
            for action in history[len(twin.history()) :]:
                twin.apply_action(action)
            assert (str(twin), twin.history()) == (str(states[-1]), history)
            assert twin.observation_tensor(2) == states[-1].observation_tensor(2)
        assert str(state) == before


@pytest.mark.parametrize(
    ("history", "action", "message"),
    [
        ([], 2, "no seat 2"),
        ([1], 13, "no card of rank 13"),
        ([1], -2, "no card of rank -2"),
        ([1, 0], 0, "no card of rank 0"),
        ([1, 0, 1], 2, "not legal for player_0"),
        ([1, 0, 1, 0], 1, "not legal for player_1"),
        ([1, 0, 1, 0, 0], 0, "the game is over"),
    ],
)
def test_an_illegal_action_is_refused_and_changes_nothing(history, action, message):
    state = after(load(**LE_HER, changes={"copies": "1 4", "block_from": 2}), *history)
    before = str(state)
    with pytest.raises(UsageError, match=message):
        state.apply_action(action)
    assert (str(state), state.history()) == (before, history)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"players": 2}, "players must be a whole number from 4 to 10"),
        ({"rules": "leher"}, "did you mean le_her"),
        ({"changes": {"token": 2}}, "did you mean tokens"),
        ({"changes": {"copies": "4 x"}}, "each item of copies"),
        ({"dealer": 4}, "dealer must be"),
        ({"max_rounds": 0}, "max_rounds must be"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(UsageError, match=message):
        load(**parameters)


def test_asking_for_an_information_state_tensor_is_an_error():
    with pytest.raises(UsageError, match="no information state tensor"):
        after(load(), 0).information_state_tensor(0)


def test_a_seat_that_does_not_exist_is_refused():
    with pytest.raises(UsageError, match="player must be"):
        after(load(), 0).resample_from_infostate(4, random.random)


@pytest.mark.parametrize("module", ["jollycat_env.openspiel", "jollycat_agents.openspiel"])
def test_without_openspiel_the_import_says_what_to_install(module, monkeypatch):
    for name in ("jollycat_env.openspiel", "jollycat_agents.openspiel"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    for name in ("pyspiel", "open_spiel.python"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install \"\.\[openspiel\]\""):
        importlib.import_module(module)


def test_ismcts_keeps_a_high_card_and_draws_on_a_low_one():
    game, rng = load(dealer=3, changes={"tokens": 1}), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 250, random_state=rng)
    bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.random))
    assert bot.step(after(game, 6, 7, 8, 9, 1, 1, 1)) == 0  # three blocks showed the other cards
    assert bot.step(after(game, 6, 7, 8, 0, 0, 0, 0)) == 2
    bot.set_resampler(None)
    assert bot.step(after(game, 6, 7, 8, 9)) in (0, 1)


def test_rl_environment_gives_our_observations_and_pays_the_winner():
    env, rng = rl_environment.Environment("jolly_cat", players=5), random.Random(0)
    env.seed(0)
    step = env.reset()
    while not step.last():
        seat = step.current_player()
        view = jollycat_env.decode(step.observations["info_state"][seat])
        assert step.observations["legal_actions"][seat] == [0, 2 if view.is_dealer else 1]
        step = env.step([rng.choice(step.observations["legal_actions"][seat])])
    assert sorted(step.rewards) == [-0.25] * 4 + [1]
