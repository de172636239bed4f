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


def test_the_render_test_passes(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("jollycat_env.rendering.renderer.RENDER_FPS", 1000)
    check_render(jollycat_env.env)


def test_the_registry_makes_the_environment():
    env = pettingzoo.make("aec", "JollyCat-v0", num_players=6)
    env.reset(seed=0)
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
