import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest

import jollycat_env
from jollycat_agents import Pool, UsageError, compare, evaluate, leaderboard, load_policy
from jollycat_agents.arena.games import Games
from jollycat_agents.arena.recorder import Recorder
from jollycat_agents.grading import trial
from jollycat_agents.policies.agent import Agent
from jollycat_agents.sb3 import SelfPlayVecEnv
from jollycat_agents.table_flags import table_options
from tests.arena.remembering import SOURCE, Hashing, counting

RULES = jollycat_env.Rules(tokens=2, copies=(7,) + (4,) * 10)  # many go out and come back


def plain_loop(env, policies):
    """Play a game as a user would. Gives the winner, and how often somebody came back."""
    states = {agent: policy.initial_state(1) for agent, policy in policies.items()}
    winner, returns = None, 0
    for agent in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        if terminated:
            winner = int(agent.removeprefix("player_")) if reward == 1 else winner
            env.step(None)
            continue
        returns += bool(env.last_round() and env.last_round().returned)
        rows, masks = seen["observation"][None], seen["action_mask"][None]
        chances, states[agent] = policies[agent].act(rows, masks, states[agent])
        env.step(int(chances.argmax()))
    return winner, returns


@pytest.mark.parametrize("players", range(4, 11))
def test_the_match_loop_gives_the_observations_states_and_results_of_a_plain_loop(players):
    options, count = table_options(players, RULES, None), 96 if players == 4 else 24
    batched, alone = (
        [Hashing(), Hashing(), load_policy(counting, RULES)] for _ in ("batched", "alone")
    )
    games = Games(options, 3, np.arange(count))
    games.seat([Agent("", one) for one in batched], np.tile(np.arange(players) % 3, (count, 1)))
    recorder = Recorder(games.arena)
    winners, returns = (games.play() + games.first) % players, 0

    env = jollycat_env.env(players, rules=RULES, history=True)
    for game in range(count):
        replay = recorder.replay(game)
        env.reset(options={"dealer": replay.dealer, "decks": [r.deck for r in replay.rounds]})
        seats = (np.arange(players) - games.first[game]) % players % 3
        seated = {agent: alone[k] for agent, k in zip(env.agents, seats, strict=True)}
        winner, came_back = plain_loop(env, seated)
        assert winner == winners[game]
        returns += came_back
    assert returns
    for ours, theirs in zip(batched[:2], alone[:2], strict=True):
        assert Counter(ours.log) == Counter(theirs.log)


def test_results_depend_on_neither_batches_nor_workers(monkeypatch, tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    match = {"seats": [Hashing(), "odds", tmp_path / "mine.py"], "games": 120, "adjust": False}
    whole = evaluate(counting, **match)
    monkeypatch.setattr(trial, "growing_batches", lambda games, _: trial.batches(games, size=17))
    assert evaluate(counting, **match) == whole
    assert evaluate(counting, **match, workers=2) == whole


def test_an_agent_with_memory_is_compared_with_itself_as_equal():
    result = compare(Hashing(), Hashing(), vs=Pool([counting, "random"]), games=200, adjust=False)
    assert (result.difference, result.games_needed) == (0, None)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_opponent_starts_each_game_with_no_memory_and_keeps_it_in_a_copy(make):
    def play(env, steps):
        seen = []
        for _ in range(steps):
            observation, _, done, _, _ = env.step(0 if make is gymnasium.make else [0])
            seen.append(bytes(observation))
            if done and make is gymnasium.make:
                env.reset()
        return seen

    used, fresh = (make("JollyCat-v1", opponents=Pool([counting, Hashing()])) for _ in "ab")
    used.reset(seed=1)
    play(used, 25)
    for env in (used, fresh):
        env.reset(seed=2)
    assert play(used, 45) == play(fresh, 45)
    copies = copy.deepcopy(used), pickle.loads(pickle.dumps(used))
    expected = play(used, 30)
    assert [play(env, 30) for env in copies] == [expected] * 2


@pytest.mark.parametrize("players", [4, 9])
def test_every_single_seat_environment_shows_the_same_history(players):
    table = {"opponents": counting, "num_players": players, "history": True}
    one, many = (
        gymnasium.make("JollyCat-v1", **table),
        gymnasium.make_vec("JollyCat-v1", 3, **table),
    )
    assert np.array_equal(one.reset(seed=5)[0], many.reset(seed=5)[0][0])
    done = False
    while not done:
        observation, _, done, _, _ = one.step(0)
        assert observation in one.observation_space
        assert np.array_equal(observation, many.step([0] * 3)[0][0])
        assert jollycat_env.decode(observation).last_round == one.unwrapped.last_round()


@pytest.mark.parametrize("opponents", [None, counting])
def test_sb3s_tables_have_the_history_too(opponents):
    env, ended = SelfPlayVecEnv(4, opponents=opponents, history=True, by_seat=True), 0
    env.seed(0)
    assert not any(jollycat_env.decode(row).last_round for row in env.reset())
    for _ in range(80):
        rows, _, dones, infos = env.step(np.zeros(4, int))
        for row in np.flatnonzero(dones):
            assert jollycat_env.decode(infos[row]["terminal_observation"]).last_round.paid
            assert jollycat_env.decode(rows[row]).last_round is None
            ended += 1
    assert ended


def test_restored_tables_give_the_opponents_their_memory_back():
    first, second = (SelfPlayVecEnv(16, opponents=Pool([counting, Hashing()])) for _ in "ab")
    actions = np.random.default_rng(0).integers(3, size=(60, 16))
    for env in (first, second):
        env.seed(0)
        env.reset()
    for step in actions[:30]:
        first.step(step)
    second._restore(first._snapshot())
    for step in actions[30:]:
        assert np.array_equal(first.step(step)[0], second.step(step)[0])


def test_an_entry_with_memory_ranks_like_any_other_but_has_no_gain(tmp_path, jollycat):
    (tmp_path / "mine.py").write_text(SOURCE)
    entries = {"filed": tmp_path / "mine.py", "live": counting, "plain": "keep"}
    table = {"games": 200, "tokens": 1, "workers": 1, "seed": 0}
    board = {e.name: e for e in leaderboard(entries, out=tmp_path / "board", **table).entries}
    assert [board[name].gain is None for name in entries] == [True, True, False]
    assert board["filed"].panel == board["live"].panel
    assert board["filed"].plays_like == ("live",)

    by_gain = leaderboard(entries, out=tmp_path / "board", rank_by="gain", **table).entries
    assert [entry.status for entry in by_gain] == ["ok", "invalid", "invalid"]
    assert "memory" in by_gain[1].reason
    checked = jollycat("check", tmp_path / "mine.py", "--games", 8, "--tokens", 1, "--json").json
    assert (checked["status"], checked["gain"]) == ("ok", None)


def test_state_outside_the_memory_is_hidden_state():
    calls = []

    def leaking(view, memory):
        calls.append(view)
        return view.card < len(calls) % 7

    assert evaluate(leaking, vs="keep", games=40, adjust=False).hidden_state


def test_a_person_can_play_against_memory_and_take_its_hints(jollycat, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "def policy(view, memory):\n"
        "    memory['turns'] = memory.get('turns', 0) + 1\n"
        "    return memory['turns'] == 2\n"
    )
    monkeypatch.setattr("builtins.input", lambda _: "k")
    mine = tmp_path / "mine.py"
    out = jollycat("play", "--vs", mine, "--hint", mine, "--seed", 1).out
    hints = [line for line in out.splitlines() if "Hint" in line]
    assert ["would keep" in hint for hint in hints[:4]] == [True, False, True, True]


def test_exact_analysis_refuses_memory():
    with pytest.raises(UsageError, match="memory"):
        evaluate("keep", vs=counting, exact=True, tokens=1)
