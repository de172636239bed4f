import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import jollycat_env
from jollycat_env.rendering.scene import scenes


@pytest.fixture(autouse=True)
def no_screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("jollycat_env.rendering.renderer.RENDER_FPS", 1000)


def played(mode, seat, decks, actions):
    env = jollycat_env.env(render_mode=mode, render_seat=seat)
    env.reset(seed=0, options={"dealer": 3, "decks": decks})
    for action in actions:
        env.step(action)
    return env


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
@pytest.mark.parametrize(
    "one, other, actions",
    [
        ([[1, 2, 3, 4, 5]], [[0, 5, 1, 4, 9]], [1, 1, 0]),
        ([[1, 7, 3, 4, 5]], [[2, 7, 0, 4, 9]], [1, 1]),
        ([[1, 2, 3, 4, 5], [1, 2, 3, 4, 5]], [[1, 2, 3, 4, 9], [7, 8, 3, 9, 0]], [0, 0, 0, 0]),
    ],
)
def test_hidden_cards_do_not_change_a_seats_picture(mode, one, other, actions):
    for seat in (3, None):
        first, second = (played(mode, seat, decks, actions).render() for decks in (one, other))
        only_showdown = mode == "rgb_array" and len(actions) == 4
        assert np.array_equal(first, second) == (seat == 3 or only_showdown)


def test_a_blocking_card_is_face_up_until_it_is_traded_on():
    def cards(actions):
        game = played(None, None, [[1, 7, 3, 4, 5]], actions)._game
        return [seat.card for seat in scenes(game, 3)[0].seats]

    assert cards([1]) == cards([1, 0]) == [None, 7, None, 4]
    assert cards([1, 1]) == [None, None, None, 4]


@pytest.mark.parametrize("players", range(2, 11))
def test_every_table_size_is_drawn_from_deal_to_winner(players):
    rules = jollycat_env.Rules(tokens=100, min_players=2)
    env = jollycat_env.env(players, rules=rules, render_mode="rgb_array")
    tokens = [100, *[0] * (players - 2), 1]
    env.reset(options={"dealer": players - 1, "tokens": tokens, "decks": [[0, 4, 5]]})
    env.step(1)
    before = env.render()
    env.step(0)
    assert (before.shape, before.dtype) == ((640, 960, 3), np.uint8)
    assert not np.array_equal(before, env.render())


@pytest.mark.parametrize("mode", ["human", "rgb_array"])
def test_an_environment_that_has_drawn_can_be_copied(mode):
    env = played(mode, 0, [], [1])
    picture = env.render()
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert np.array_equal(twin.render(), picture)
        twin.close()
    env.close()


def test_the_game_goes_on_after_its_window_is_closed(capsys):
    import pygame

    env = played("human", None, [], [])
    window = env._renderer._window
    pygame.event.post(pygame.Event(pygame.WINDOWCLOSE, window=window._window))
    env.step(0)
    assert window._window is None
    env.close()
    env.step(0)
    pygame.quit()
    env.step(0)
    env.close()
    assert "Round" not in capsys.readouterr().out


def test_without_pygame_a_picture_names_the_extra_and_human_prints(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(ModuleNotFoundError, match="`render` extra"):
        played("rgb_array", None, [], []).render()
    played("human", None, [], [])
    assert "Round 1" in capsys.readouterr().out


def test_pygame_loads_only_with_a_picture():
    code = (
        "import sys, jollycat_env; jollycat_env.env(render_mode='rgb_array');"
        "assert 'pygame' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("seat", [-1, 4, "player_0", True])
def test_the_rendered_seat_must_be_at_the_table(seat):
    with pytest.raises(ValueError, match="render_seat"):
        jollycat_env.env(render_seat=seat)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_the_lowest_card_is_a_jolly_only_where_a_pair_counts(mode):
    def shown(jolly_pair, lowest):
        env = jollycat_env.env(rules=jollycat_env.Rules(jolly_pair=jolly_pair), render_mode=mode)
        env.reset(seed=0, options={"dealer": 3, "decks": [[lowest, 2, 3, 4, 5]]})
        return env.render()

    assert np.array_equal(shown("off", 1), shown("nobody_pays", 1))
    assert not np.array_equal(shown("off", 0), shown("nobody_pays", 0))
