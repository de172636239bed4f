import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import jollycat_env
from jollycat_agents import Pool, load_policy
from tests.figures import WIN_RATES, agrees


def make(**options):
    return gymnasium.make("JollyCat-v1", **options)


def make_vec(count, **options):
    return gymnasium.make_vec("JollyCat-v1", num_envs=count, **options)


def kinds(info):
    """The kind of each value's numbers, as NumPy names it. `O` and `U` are not numbers."""
    return {
        key: kinds(value) if isinstance(value, dict) else np.asarray(value).dtype.kind
        for key, value in info.items()
    }


def play(env, actions):
    """Each step's observation and reward, through as many games as it takes."""
    seen = []
    for action in actions:
        observation, reward, terminated, truncated, _ = env.step(action)
        seen.append((observation.tolist(), np.asarray(reward).tolist()))
        if isinstance(env, gymnasium.Env) and (terminated or truncated):
            env.reset()
    return seen


def finish(env, action=0):
    total = 0
    while True:
        observation, reward, terminated, truncated, info = env.step(action)
        total += reward
        if terminated or truncated:
            return observation, total, terminated, info


@pytest.mark.parametrize("players", [4, 10])
@pytest.mark.parametrize("history", [False, True])
def test_both_libraries_checkers_pass_without_a_warning(players, history):
    from stable_baselines3.common.env_checker import check_env as sb3_check_env

    options = {"num_players": players, "history": history}
    with warnings.catch_warnings(action="error"):
        check_env(make(**options).unwrapped, skip_render_check=True)
        sb3_check_env(make(opponents="random", **options))


def test_rendering_passes_the_checker_too(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with warnings.catch_warnings(action="error"):
        env = make(render_mode="ansi").unwrapped
        # The checker would open every mode, and a window plays at a person's pace.
        monkeypatch.setitem(type(env).metadata, "render_modes", ["ansi", "rgb_array"])
        check_env(env)


@pytest.mark.parametrize(("learner", "opponent", "exact"), WIN_RATES)
def test_win_rates_through_the_vector_environment_are_the_exact_ones(learner, opponent, exact):
    count, policy, rng = 20_000, load_policy(learner), np.random.default_rng(0)
    envs = make_vec(count, opponents=opponent)
    rows, info = envs.reset(seed=1)
    playing, wins = np.ones(count, bool), 0
    while playing.any():  # each table's first game, so that short games count no more than long
        masks = info["action_mask"]
        exchanges = rng.random(count) >= policy.probabilities(rows, masks)[:, 0]
        rows, rewards, terminated, _, info = envs.step(exchanges * (1 + masks[:, 2]))
        wins += (rewards[playing] == 1).sum()
        playing &= ~terminated
    assert agrees(wins / count, exact, count)


def test_the_win_rate_through_the_single_environment_is_the_exact_one():
    learner, opponent, exact = WIN_RATES[3]
    env, policy, games, wins = make(opponents=opponent), load_policy(learner), 1000, 0
    for game in range(games):
        (row, info), terminated = env.reset(seed=None if game else 2), False
        while not terminated:
            action = policy.probabilities(row[None], info["action_mask"][None]).argmax()
            row, reward, terminated, _, info = env.step(action)
        wins += reward == 1
    assert agrees(wins / games, exact, games)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(("reward", "players", "rounds"), [("win", 4, 1000), ("tokens", 7, 9)])
def test_the_single_environment_plays_row_0_of_the_vector_one(mode, reward, players, rounds):
    pool = Pool({"random": 2, "careful:4": 1})
    options = {"opponents": pool, "reward": reward, "num_players": players, "max_rounds": rounds}
    env, envs = make(**options), make_vec(3, autoreset_mode=mode, **options)
    assert envs.metadata["autoreset_mode"] is AutoresetMode(mode)
    assert (env.reset(seed=5)[0] == envs.reset(seed=5)[0][0]).all()
    games = 0
    for actions in np.random.default_rng(0).integers(3, size=(200, 3)):
        row, *result, info = env.step(actions[0])
        rows, *results, infos = envs.step(actions)
        assert result == [array[0] for array in results]
        final = {"final_obs": rows, "final_info": infos} | (infos if any(result[1:]) else {})
        assert (row == final["final_obs"][0]).all()
        assert info["illegal_action"] == final["final_info"]["illegal_action"][0]
        if not any(result[1:]):
            assert (info["action_mask"] == infos["action_mask"][0]).all()
            continue
        games += 1
        assert env.unwrapped.opponent_names() == envs.opponent_names(0)
        assert envs.action_masks().any(1).all()
        if mode == "NextStep":
            rows, *results, infos = envs.step(actions)
            assert not any(array[0] for array in [*results, infos["illegal_action"]])
        assert (env.reset()[0] == rows[0]).all()
    assert games > 10


def test_the_infos_hold_only_numbers_and_a_method_names_the_opponents():
    env, names = make(opponents=Pool(["random", "keep"])), set()
    step = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(3, size=100):
        assert kinds(step[-1]) == {"action_mask": "i", "illegal_action": "b"}
        names.add(env.unwrapped.opponent_names())
        step = env.step(action) if env.unwrapped.action_masks().any() else env.reset()
    assert len(names) > 2


def test_version_0_is_a_version_that_does_not_exist():
    with pytest.raises(gymnasium.error.DeprecatedEnv, match="JollyCat-v1"):
        gymnasium.make("JollyCat-v0")
    with pytest.raises(jollycat_env.UsageError, match="version must be 1"):
        make(version=0)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_infos_hold_only_numbers_under_the_same_keys(mode):
    options = {"opponents": Pool(["random", "keep"]), "autoreset_mode": mode}
    new = make_vec(3, **options)
    keys = {"action_mask": "i", "_action_mask": "b", "illegal_action": "b", "_illegal_action": "b"}
    final = {"final_obs": "f", "_final_obs": "b", "final_info": keys, "_final_info": "b"}
    always = keys | final if mode == "SameStep" else keys
    assert kinds(new.reset(seed=0)[1]) == always
    games = 0
    for actions in np.random.default_rng(0).integers(3, size=(60, 3)):
        names = [new.opponent_names(row) for row in range(3)]
        *now, infos = new.step(actions)
        assert kinds(infos) == always
        for row in np.flatnonzero(now[2]):
            games += 1
            assert names[row] == new.opponent_names(row)
        if mode == "SameStep":
            assert (infos["_final_obs"] == now[2]).all() and (infos["_final_info"] == now[2]).all()
            assert (infos["final_obs"].any(1) == now[2]).all()
    assert games > 6


def test_opponents_have_no_names_before_the_first_game():
    for ask in (make().unwrapped.opponent_names, lambda: make_vec(2).opponent_names(0)):
        with pytest.raises(RuntimeError, match="reset"):
            ask()


@pytest.mark.parametrize("reward", ["win", "tokens"])
def test_a_game_and_its_rewards_are_those_of_the_aec_environment(reward):
    env, aec = make(opponents="keep", reward=reward), jollycat_env.env(reward=reward)
    for seed in range(40):
        env.reset(seed=seed)
        aec.reset(seed=seed)
        expected = 0
        while not aec.terminations["player_0"]:
            aec.step(0)
            expected += aec.rewards["player_0"]
        observation, total, terminated, _ = finish(env)
        assert terminated and total == pytest.approx(expected)
        assert (observation == aec.observe("player_0")["observation"]).all()
        assert env.unwrapped.last_round() == aec.last_round()


def test_a_seat_that_is_out_waits_for_a_jolly_pair_to_bring_it_back():
    env = make(opponents="keep", reward="tokens")
    decks = [[1, 5, 6, 7, 8], [0, 0, 3, 4]]
    env.reset(seed=0, options={"dealer": 3, "tokens": [1, 2, 2, 2], "decks": decks})
    observation, _, terminated, _, _ = env.step(0)
    assert not terminated and env.unwrapped.last_round().returned == (0,)
    assert jollycat_env.decode(observation).card is not None


def test_a_truncated_game_pays_nothing():
    env = make(max_rounds=1)
    env.reset(seed=0)
    assert env.step(0)[1:4] == (0.0, False, True)


def test_an_illegal_action_counts_as_keep():
    env, other = make(), make()
    _, info = env.reset(seed=3)
    other.reset(seed=3)
    masks = env.get_wrapper_attr("action_masks")()
    assert masks.dtype == bool and (masks == info["action_mask"]).all()
    illegal, kept = env.step(masks.argmin()), other.step(0)
    assert illegal[4]["illegal_action"] and not kept[4]["illegal_action"]
    assert (illegal[0] == kept[0]).all()


@pytest.fixture(params=[(), (5,)], ids=["single", "vector"])
def running(request):
    """An environment in mid-game, and actions for it."""
    pool = Pool(["random", "careful:4"])
    rows = request.param
    env = make_vec(*rows, opponents=pool) if rows else make(opponents=pool)
    actions = np.random.default_rng(0).integers(3, size=(40, *rows))
    env.reset(seed=0)
    play(env, actions[:2])
    return env, actions


def test_a_copy_or_a_pickle_plays_on_as_the_original_does(running):
    env, actions = running
    copied, pickled = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    assert play(copied, actions) == play(env, actions) == play(pickled, actions)


def test_a_seed_repeats_its_games_and_no_seed_goes_on(running):
    env, actions = running
    runs = []
    for seed in (1, np.int64(1), None, 2):
        env.reset(seed=seed)
        runs.append(play(env, actions))
    assert runs[0] == runs[1] and runs[0] not in runs[2:]


def test_returned_arrays_are_neither_reused_nor_read_again(running):
    env, actions = running
    observation, info = env.reset(seed=0)
    kept = observation.copy()
    info["action_mask"][...] = 0
    assert env.unwrapped.action_masks().any()
    play(env, actions)
    assert (observation == kept).all()


@pytest.mark.parametrize("wrong", [3, -1, 0.5, None])
def test_what_is_no_action_is_refused_and_changes_nothing(running, wrong):
    env, actions = running
    untouched = copy.deepcopy(env)
    with pytest.raises(ValueError, match="action"):
        env.step(np.full(actions.shape[1:], wrong))
    assert play(env, actions) == play(untouched, actions)


def test_a_finished_game_must_be_reset():
    env = make()
    env.reset(seed=0)
    finish(env)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: make(opponents=["keep", "keep"]), "2 agents for 3 seats"),
        (lambda: make(opponents="carful:4"), "did you mean careful"),
        (lambda: make(opponents=Pool()), "no opponent"),
        (lambda: make(opponents="equilibrium", num_players=5), "made for 4 players"),
        (lambda: make().reset(options={"tokens": [0, 2, 2, 2]}), "must start with a token"),
        (lambda: make().reset(seed=-1), "seed"),
        (lambda: make_vec(0), "num_envs"),
        (lambda: make_vec(2).opponent_names(2), "row must be"),
        (lambda: make_vec(2, autoreset_mode=AutoresetMode.DISABLED), "autoreset_mode"),
        (lambda: make_vec(2, render_mode="ansi"), "sync"),
        (lambda: make_vec(2).reset(options={"dealer": 1}), "sync"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()
