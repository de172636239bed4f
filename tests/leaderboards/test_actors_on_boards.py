"""An actor is ranked and checked in the games that were asked for, and in no others."""

import csv
import re
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest

from jollycat_agents import Actor, leaderboard
from jollycat_agents.leaderboards.play.actors import TOO_SLOW, PacedActor

TABLE = {"games": 40, "head_to_head": 0, "seed": 1, "tokens": 1, "workers": 1, "gain": False}
COUNTED = """
from jollycat_agents import Actor
def make(seed):
    with open({log!r}, "a") as log:
        log.write("made\\n")
    return lambda observation, mask: int(observation[:11].argmax() < 4) * (2 if mask[2] else 1)
policy = Actor(make)
"""
WAITS = """
import time
from jollycat_agents import Actor
policy = Actor(lambda seed: lambda observation, mask: time.sleep({seconds}) or 0, concurrency=2)
"""


def named(board):
    return {entry.name: entry for entry in board.entries}


@pytest.fixture(autouse=True)
def _scratch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("adjust", [False, True])
def test_an_actor_plays_only_the_games_that_were_asked_for(tmp_path, capfd, adjust):
    log = tmp_path / "log"
    (tmp_path / "low.py").write_text(COUNTED.format(log=str(log)))
    rivals, table = ["keep", "odds", "random"], TABLE | {"adjust": adjust}
    board = leaderboard("low.py", *rivals, out="board", progress=True, trust=True, **table)
    actor = named(board)["low.py"]
    twin = named(leaderboard({"low.py": "threshold:4"}, *rivals, out="twin", **table))["low.py"]
    assert (actor.plain_win_rate, actor.games) == (twin.plain_win_rate, 40)
    assert (actor.is_actor, actor.chart, actor.plays_like_shipped) == (True, None, ())
    # It meets the pool and each of the panel, and sits once at each entry's mixed tables.
    assert len(log.read_text().split()) == 40 + 5 * 4 + 4 * 40
    rows = csv.DictReader(next(tmp_path.glob("board/*.csv")).read_text().splitlines())
    assert [row["name"] for row in rows if row["is_actor"] == "True"] == ["low.py"]
    assert re.search(
        r"decisions by actors\)\. That .* the actors' own time", capfd.readouterr().err
    )


def test_live_actors_get_the_same_figures_on_workers_and_a_broken_one_fails_alone():
    def dice(seed):
        random = np.random.default_rng(seed)
        return lambda observation, mask: int(random.integers(3))

    entries = {"dice": Actor(dice, on_illegal="keep", concurrency=3), "keep": "keep"}
    here = leaderboard(entries, out="here", **TABLE)
    there = leaderboard(entries | {"illegal": Actor(dice)}, out="there", **TABLE | {"workers": 2})
    assert named(here)["dice"].status == "ok"
    assert named(there)["dice"] == named(here)["dice"]
    assert "which the mask forbids" in named(there)["illegal"].reason


def test_check_takes_an_actor_in_a_hand_in_through_its_games_alone(jollycat, tmp_path):
    with zipfile.ZipFile("ada.zip", "w") as archive:
        archive.writestr("ada/agent.py", "from rule import policy\n")
        archive.writestr("ada/rule.py", COUNTED.format(log=str(tmp_path / "log")))
    ran = jollycat("check", "ada.zip", "--games", 8, "--trust")
    assert ran.status == 0
    assert len((tmp_path / "log").read_text().split()) == 5 * 8
    assert "To do: 40 games, with about" in ran.err


def test_an_actor_that_waits_too_long_is_told_its_limit(jollycat, tmp_path):
    (tmp_path / "slow.py").write_text(WAITS.format(seconds=0.05))
    ran = jollycat("check", "slow.py", "--time-limit", 0.04, "--games", 8)
    assert (ran.status, TOO_SLOW in ran.err) == (2, True)


@pytest.mark.parametrize(("seconds", "sizes"), [(1, [4] * 7), (0, [4, 8, 16])])
def test_a_slow_actors_calls_hold_only_what_it_works_on_at_once(monkeypatch, seconds, sizes):
    calls = []
    clock = SimpleNamespace(perf_counter=lambda: seconds * len(calls))
    monkeypatch.setattr("jollycat_agents.leaderboards.play.actors.time", clock)
    echo = SimpleNamespace(exchange_chances=lambda rows: calls.append(len(rows)) or rows)
    actor = PacedActor(SimpleNamespace(name="", history=False, concurrency=4))
    assert actor.ask(echo, np.arange(28)).tolist() == list(range(28))
    assert calls == sizes
