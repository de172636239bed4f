import json
import random
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import jollycat_agents
import jollycat_env
from jollycat_agents import UsageError
from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.play import gif, replay_file
from jollycat_agents.play.replay import labels, play_back
from jollycat_agents.play.replay_file import read_replay, write_replay
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.table_flags import table_options
from jollycat_env.rendering.renderer import picture
from jollycat_env.rendering.scene import scenes

ACTIONS = {"keep": 0, "trade": 1, "blocked": 1, "draw": 2}


def saved(tmp_path, content):
    (path := tmp_path / "changed.json").write_text(json.dumps(content))
    return path


@pytest.mark.parametrize(
    "players, rules, limit", [(4, "jolly_cat", 20), (10, "jolly_cat", 1000), (2, "le_her", 1000)]
)
def test_replays_are_the_games_that_evaluate_counted(tmp_path, players, rules, limit):
    table = {"players": players, "rules": rules, "max_rounds": limit, "seed": 5, "adjust": False}
    result = jollycat_agents.evaluate(
        "threshold:4", vs="random", games=20, replays=tmp_path, replay_games=99, **table
    )
    replays = [read_replay(path) for path in sorted(tmp_path.iterdir())]
    options = table_options(players, rules, None, limit)
    agents = [load_agent(spec, options.rules) for spec in ("threshold:4", "random")]
    counted = MatchGames(options, 5, range(20), agents[0], Lineup((agents[1],)))
    winners = counted.play()
    assert [len(replay.rounds) for replay in replays] == counted.arena.tables["round"].tolist()
    won = [replay.result.winner == replay.names.index("threshold:4") for replay in replays]
    assert won == (winners == counted.seats).tolist()
    assert np.mean(won) == pytest.approx(result.results[0].win_rate)


def test_evaluate_replaces_no_replay_unasked(jollycat, tmp_path):
    command = ("evaluate", "keep", "--vs", "keep", "keep", "--games", 8, "--replays", tmp_path)
    assert jollycat(*command, "--replay-games", 2).status == 0
    assert "--overwrite" in jollycat(*command).mistake
    assert len(list(tmp_path.iterdir())) == 4
    assert jollycat(*command, "--overwrite").status == 0
    assert "--exact" in jollycat(*command, "--exact").mistake
    assert "replay_games" in jollycat(*command, "--replay-games", 0).mistake


def test_the_version_1_sample_plays_in_the_environment_with_any_seed(sample):
    content = json.loads(sample.read_text())
    rules = jollycat_env.Rules(**content["rules"])
    env = jollycat_env.env(len(content["names"]), rules=rules)
    decks = [each["deck"] for each in content["rounds"]]
    env.reset(seed=77, options={"dealer": content["dealer"], "decks": decks})
    for each in content["rounds"]:
        for move in each["moves"]:
            env.step(ACTIONS[move])
        assert [move.kind for move in env.last_round().moves] == each["moves"]
    assert env.rewards[f"player_{read_replay(sample).result.winner}"] == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_replay_survives_an_editor(sample, tmp_path, encoding):
    (path := tmp_path / "a.json").write_text(sample.read_text(), encoding, newline="\r\n")
    assert read_replay(path) == read_replay(sample)


@pytest.mark.parametrize(
    "damage, words",
    [
        (lambda c: c.update(version=2), "upgrade jollycat"),
        (lambda c: c.update(format="other"), "not a jollycat-replay"),
        (lambda c: c.pop("dealer"), "has no dealer"),
        (lambda c: c.update(names=[1, 2, 3, 4]), "must be text"),
        (lambda c: c.update(names=["x" * 201] * 4), "1 to 200 characters"),
        (lambda c: c.update(max_rounds=1), "round 2: the game was already over"),
        (lambda c: c.update(rounds=[0] * 20_001), "1 to 20,000 items"),
        (lambda c: c["rounds"].pop(), "is missing"),
        (lambda c: c["rounds"][0]["moves"].pop(), "round 1: .* moves, not"),
        (lambda c: c["rounds"][0]["moves"].__setitem__(0, "draw"), "round 1: move 1 is draw"),
        (lambda c: c["rounds"][0]["deck"].append(10), "round 1: .* cards, not"),
        (lambda c: c["result"].update(winner=None), "not what its moves lead to"),
    ],
)
def test_a_damaged_replay_is_refused_with_the_reason(sample, tmp_path, damage, words):
    content = json.loads(sample.read_text())
    damage(content)
    with pytest.raises(ValueError, match=words):
        read_replay(saved(tmp_path, content))


def test_any_damage_gives_a_replay_or_a_value_error(sample, tmp_path):
    rng, path = random.Random(0), tmp_path / "changed.json"
    junk = [None, True, -1, 0, 1, 3, 10, 10**30, 1.5, float("nan"), "", "trade", [], [[]], {}]
    refused = 0
    for trial in range(500):
        if trial % 4:
            content = parent = json.loads(sample.read_text())
            while True:
                key = rng.choice(list(parent if isinstance(parent, dict) else range(len(parent))))
                if not isinstance(parent[key], dict | list) or rng.random() < 0.25:
                    break
                parent = parent[key]
            parent[key] = rng.choice(junk)
            saved(tmp_path, content)
        else:
            data = bytearray(sample.read_bytes())
            start = rng.randrange(len(data))
            data[start : start + rng.choice([1, 9, 9999])] = rng.randbytes(rng.randrange(3))
            path.write_bytes(data)
        try:
            read_replay(path)
        except UsageError:
            refused += 1
    assert 400 < refused < 500


def test_a_huge_file_or_gif_is_refused(jollycat, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(gif, "MAX_FRAMES", 3)
    assert "at most 3" in jollycat("replay", sample, "--out", tmp_path / "a.gif").mistake
    assert not list(tmp_path.iterdir())
    assert "seat" in jollycat("replay", sample, "--seat", 99).mistake
    monkeypatch.setattr(replay_file, "MAX_BYTES", 100)
    assert "the most is 100" in jollycat("replay", sample).mistake


def test_names_stay_text_and_a_gif_shows_every_scene(jollycat, sample, tmp_path):
    names = ("\x1b[2J\0", "[bold]\ud800\u202e", "\U0001f408" * 200, "\u0301", "e")
    replay = read_replay(sample)
    first = replace(replay.rounds[0], moves=replay.rounds[0].moves[:2])
    tokens = (replay.options.rules.tokens,) * 5
    result = replace(replay.result, outcome="unfinished", winner=None, tokens=tokens)
    replay = replace(replay, names=names, rounds=(first,), result=result)
    write_replay(path := tmp_path / "a.json", replay)
    told = jollycat("replay", path).out
    assert "\\x1b[2J" in told and "[bold]" in told and "\x1b" not in told and "unfinished" in told
    command = ("replay", path, "--out", tmp_path / "a.gif", "--seat", 1)
    assert jollycat(*command).status == 0
    assert "--overwrite" in jollycat(*command).mistake
    with Image.open(tmp_path / "a.gif") as image:
        assert image.n_frames == 3
        for number, game in enumerate(play_back(replay)):
            image.seek(number)
            drawn = picture(scenes(game, 1, labels(names))[0]).astype(int)
            assert abs(np.asarray(image.convert("RGB")) - drawn).max() < 80
