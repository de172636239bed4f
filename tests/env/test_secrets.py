"""What agents are handed, searched as live objects: a pickle may drop a field that they hold."""

import gc
import pickle
from pathlib import Path
from types import FunctionType, ModuleType

import gymnasium
import numpy as np
import pytest

import jollycat_env

# Two rounds that look the same to all: (the deck, another deck, the moves).
ROUNDS = {
    "undrawn": ([1, 2, 3, 4, 5], [1, 2, 3, 4, 9], [0, 0, 0, 0]),
    "discarded": ([1, 2, 3, 4, 5], [1, 2, 3, 6, 5], [0, 0, 0, 2]),
    "traded, then discarded": ([1, 8, 3, 4, 5], [1, 8, 2, 4, 5], [1, 0, 1, 2]),
}


def contents(thing):
    """Every value that can be reached from here, with the arrays behind views."""
    found, seen, waiting = [], {}, [thing]
    while waiting:
        each = waiting.pop()
        if isinstance(each, np.ndarray | np.generic):
            found.append(each.tobytes())
            waiting.append(each.base)
        elif isinstance(each, bytes | str | int | float):
            found.append(each)
        elif id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType):
            seen[id(each)] = each
            getattr(each, "__dict__", None)  # Python builds it only on demand
            waiting += gc.get_referents(each)
    return found


def holds_a_key(thing, tables):
    keys = {int(key) for name in ("stream_key", "game_key") for key in np.ravel(tables[name])}
    raw = [np.uint64(key).tobytes() for key in keys]
    return any(
        any(key in each for key in raw) if isinstance(each, bytes) else each in keys
        for each in contents(thing)
    )


def after_a_round(seed, deck, moves):
    env = jollycat_env.env()
    env.reset(seed=seed, options={"dealer": 3, "decks": [deck, [1, 2, 3, 4, 5]]})
    for move in moves:
        env.step(move)
    return env


@pytest.mark.parametrize("case", ROUNDS)
def test_nothing_handed_out_depends_on_the_seed_or_on_a_card_that_was_never_shown(case):
    def handed(seed, deck):
        env = after_a_round(seed, deck, moves)
        copy = jollycat_env.redeal(env, "player_0", seed=5)
        return contents([env.infos, env.last_round(), list(map(env.observe, env.agents)), copy])

    deck, other, moves = ROUNDS[case]
    assert handed(0, deck) == handed(1, other)


def test_the_identity_of_a_move_tells_no_hidden_card():
    batch = jollycat_env.BatchEnv(50)
    batch.reset(seed=0)
    for _ in range(4):
        batch.step([0] * 50)
    assert len({id(move) for table in range(50) for move in batch.last_round(table).moves}) == 1


def test_the_search_finds_a_key_behind_a_view():
    table = after_a_round(0, [1, 2, 3, 4, 5], [0] * 4)._game.table
    assert holds_a_key({"info": [table["tokens"]]}, table)


def test_one_seat_is_handed_no_key():
    env = gymnasium.make("JollyCat-v1", opponents="keep").unwrapped
    handed = [env.reset(seed=0), env.step(0), env.step(0), env.last_round(), env.action_masks()]
    assert env.last_round() is not None
    assert not holds_a_key(handed, env._game.table)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_environment_hands_out_no_key(mode):
    env = gymnasium.make_vec("JollyCat-v1", 3, max_rounds=2, autoreset_mode=mode)
    handed, tables = [env.reset(seed=0)], []
    for _ in range(4):
        tables.append(env._tables.arena.tables.copy())
        handed += [env.step([0] * 3), env.action_masks()]
    assert any(step[3].any() for step in handed[1::2])
    assert not holds_a_key(handed, np.concatenate([*tables, env._tables.arena.tables]))


@pytest.mark.parametrize("opponents", [None, "keep"])
def test_the_stable_baselines_tables_hand_out_no_key(opponents):
    from jollycat_agents.envs.sb3_env import SelfPlayVecEnv

    env = SelfPlayVecEnv(3, max_rounds=2, opponents=opponents, by_seat=opponents is None)
    (part,) = env._parts
    handed, tables = [env.reset()], []
    for _ in range(9):
        tables.append((part._tables.arena.tables if opponents else part._batch._tables).copy())
        handed += [env.step(np.zeros(3, int)), env.latest, env.env_method("action_masks")]
    assert any("terminal_observation" in step[-1][0] for step in handed[1::3])
    assert not holds_a_key(handed, np.concatenate(tables))


@pytest.mark.parametrize("reuse_arrays", [False, True])
def test_a_batch_hands_out_no_key(reuse_arrays):
    batch = jollycat_env.BatchEnv(3, max_rounds=1, reuse_arrays=reuse_arrays)
    handed = [batch.reset(seed=0), *(batch.step([0] * 3) for _ in range(4))]
    handed += [batch.last_round(0), batch.final_observations(0), batch.state()]
    assert not holds_a_key(handed, np.concatenate([batch._tables, batch._showdowns]))


def test_an_environment_pickled_before_records_were_made_public_plays_on():
    old = pickle.loads((Path(__file__).parents[1] / "samples" / "aec_env_v0.pickle").read_bytes())
    new = jollycat_env.env(5)
    new.reset(seed=3)
    for _ in range(7):
        new.step(0)
    for _ in range(12):
        assert (old.infos, old.last_round()) == (new.infos, new.last_round())
        assert np.array_equal(old.state(), new.state())
        old.step(0)
        new.step(0)
