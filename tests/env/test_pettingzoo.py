import sys
import warnings
from functools import partial

import pettingzoo
import pytest
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import jollycat_env

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    from pettingzoo.test import api_test as check_api
    from pettingzoo.test import bombardment_test as check_bombardment
    from pettingzoo.test import parallel_api_test as check_parallel_api
    from pettingzoo.test import parallel_seed_test as check_parallel_seeds
    from pettingzoo.test import render_test as check_render
    from pettingzoo.test import seed_test as check_seeds
    from pettingzoo.test import state_test as check_state

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("players", range(4, 11))
@pytest.mark.parametrize("reward", ["win", "tokens"])
def test_the_api_test_passes_without_a_warning(players, reward):
    check_api(jollycat_env.env(players, reward=reward), num_cycles=100)


@pytest.mark.parametrize("players", range(4, 11))
def test_the_seed_test_passes(players):
    check_seeds(partial(jollycat_env.env, players), num_cycles=30)


def test_the_state_test_passes():
    make = partial(jollycat_env.env, on_illegal="keep")
    check_state(make(), turn_based_aec_to_parallel(make()), num_cycles=100)


@pytest.mark.parametrize("players", range(4, 11))
@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("flat", [False, True])
def test_every_checker_passes_without_a_warning(players, history, flat):
    # With two tokens, the checkers reach the end of a game at every table size.
    options = {"history": history, "flat": flat, "rules": jollycat_env.Rules(tokens=2)}
    aec = partial(jollycat_env.env, players, **options)
    parallel = partial(jollycat_env.parallel_env, players, **options)
    check_api(aec(), num_cycles=100)
    check_seeds(aec, num_cycles=5)
    check_parallel_api(parallel(), num_cycles=500)
    check_parallel_seeds(parallel, num_cycles=2)
    check_state(aec(on_illegal="keep"), parallel())  # this one reads no masks
    if flat:  # and this one neither, nor does it take a dictionary
        check_bombardment(aec(on_illegal="keep"), cycles=5)


@pytest.mark.parametrize("options", [{}, {"flat": True, "on_illegal": "keep"}])
def test_the_render_test_passes(options, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("jollycat_env.rendering.renderer.RENDER_FPS", 1000)
    check_render(partial(jollycat_env.env, **options))


@pytest.mark.parametrize(("form", "name"), [("aec", "JollyCat-v1"), ("parallel", "JollyCat-v1")])
def test_the_registry_makes_the_environment(form, name):
    env = pettingzoo.make(form, name, num_players=6)
    env.reset(seed=0)
    assert str(env) == name and isinstance(env, pettingzoo.ParallelEnv) == (form == "parallel")
    assert env.agents == [f"player_{seat}" for seat in range(6)]


def test_text_shows_cards_moves_and_the_winner(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)  # with no window, `human` prints
    env = jollycat_env.env(render_mode="human")
    env.reset(options={"dealer": 3, "tokens": [1, 0, 0, 1], "decks": [[0, 7, 2]]})
    env.step(1)
    env.step(0)
    printed = capsys.readouterr().out
    for words in ["0 (Jolly)", "blocked by 7", "out", "Paid: player_0", "player_3 wins"]:
        assert words in printed
