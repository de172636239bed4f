"""Line-ups, a start and callbacks, and that each leaves a run that resumes."""

import json
import shutil

import numpy as np
import pytest
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback

from jollycat_agents import Pool, load_policy, train
from jollycat_agents.policies.loading.files import write_policy
from jollycat_agents.policies.network import Network
from jollycat_agents.training.config import make_config
from jollycat_agents.training.learner import Learner
from jollycat_agents.training.settings import Settings

TINY = {"tables": 16, "rollout_steps": 8, "steps": 640, "eval_games": 8, "exact_gain": False}


@pytest.fixture(autouse=True)
def _no_curves(monkeypatch):
    monkeypatch.setattr("jollycat_agents.training.run_folder.as_curve", lambda *_: b"")


class StopAt(BaseCallback):
    def __init__(self, step):
        super().__init__()
        self.step, self.ends = step, 0

    def _on_step(self):
        return self.num_timesteps < self.step

    def _on_training_end(self):
        self.ends += 1


def weights(folder):
    return (folder / "policy.safetensors").read_bytes()


def stored(folder):
    return json.loads((folder / "settings.json").read_text())


def tires(view, memory):
    memory["turns"] = memory.get("turns", 0) + 1
    return view.card < (2 + memory["turns"]) % 7 + bool(view.last_round)


@pytest.mark.parametrize(
    "settings",
    [
        {"paired": False},
        {"vs": ["random"], "max_rounds": 3},
        {"vs": Pool({"keep": 3, "random": 1, "odds": 0})},
        {"seats": ["keep", "random", "careful:4", "keep"]},
        {"init": "ppo", "paired": False},
        {"vs": [tires, "keep"]},
    ],
    ids=["self-play", "truncated", "weights", "seats", "start", "memory"],
)
def test_a_run_that_a_callback_stops_resumes_to_the_weights_of_an_unbroken_one(tmp_path, settings):
    stop, broken = StopAt(300), tmp_path / "broken"
    assert train(broken, callback=stop, **TINY, **settings).steps == 384
    assert stop.ends == 1
    live = settings if "tires" in stored(broken)["settings"]["vs"] else {}
    assert train(broken, resume=True, **live).steps == 640
    train(tmp_path / "whole", **TINY, **settings)
    assert weights(broken) == weights(tmp_path / "whole")


def test_the_opponents_sit_as_they_were_given():
    def seated(**settings):
        learner = Learner(make_config(Settings(**(TINY | {"tables": 200}), **settings)))
        return np.array([learner.env._parts[0]._tables.opponents_at(row) for row in range(200)])

    assert (seated(seats=["keep", "random", "careful:4"]) == ["keep", "random", "careful:4"]).all()
    assert 0.85 < (seated(vs=Pool({"keep": 9, "random": 1})) == "keep").mean() < 0.95


def test_the_pool_flag_is_vs(tmp_path, jollycat):
    flags = ["--tables", 16, "--steps", 512, "--eval-games", 8, "--no-exact-gain"]
    for flag in ("vs", "pool"):
        jollycat("train", "--out", tmp_path / flag, f"--{flag}", "keep", "random", *flags)
    assert weights(tmp_path / "vs") == weights(tmp_path / "pool")
    both = ["--pool", "keep", "--seats", "keep", "keep", "keep"]
    assert "choose one" in jollycat("train", "--out", tmp_path / "both", *both).mistake


def test_callbacks_see_each_step_and_may_save_the_model_or_change_the_pool(tmp_path):
    pool, seen = Pool(["keep"]), []

    def watch(local, _):
        seen.append(len(local["infos"]))
        local["self"].logger.record("note", "text")
        pool.add("random", 2, name="random")

    saver = CheckpointCallback(40, str(tmp_path / "models"))
    train(tmp_path / "run", vs=pool, callback=[watch, saver], **TINY)
    assert seen == [16] * 40
    assert load_policy(next((tmp_path / "models").iterdir()))
    assert stored(tmp_path / "run")["settings"]["vs_weights"] == [1, 2]


def test_a_start_waits_for_the_critic_and_is_not_needed_again(tmp_path):
    train(tmp_path / "first", hidden=[8, 5], **TINY)
    start = load_policy(tmp_path / "first")

    def is_unchanged():
        pairs = zip(start.layers, load_policy(tmp_path / "next").layers, strict=True)
        return all(np.array_equal(old[0], new[0]) for old, new in pairs)

    train(tmp_path / "next", init=tmp_path / "first", paired=False, callback=StopAt(1), **TINY)
    assert is_unchanged()
    shutil.rmtree(tmp_path / "first")
    train(tmp_path / "next", resume=True)
    assert not is_unchanged()


def test_a_network_with_another_activation_is_no_start(tmp_path):
    ppo = load_policy("ppo")
    write_policy(path := tmp_path / "a.safetensors", Network(ppo.rules, ppo.layers, "tanh"))
    with pytest.raises(ValueError, match="its layers use tanh"):
        train(tmp_path / "run", init=path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"init": "equilibrium"}, "not a network"),
        ({"init": "ppo", "hidden": [8]}, "leave out --hidden"),
        ({"init": "ppo", "rules": "le_her"}, "rules"),
        ({"seats": ["keep"] * 3, "players": "4-5"}, "for 4 players only"),
        ({"seats": ["keep"] * 3, "vs": "keep"}, "choose one"),
        ({"vs": Pool()}, "no opponent"),
        ({"callback": StopAt}, "callback must be"),
        ({"callback": lambda: True}, "callback must be"),
    ],
)
def test_a_wrong_option_is_named_before_anything_is_written(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        train(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (1024, 4096)),
        ({"steps": 1_000_000}, (512, 2048)),
        ({"steps": 100}, (64, 256)),
        ({"steps": 400_000, "paired": False}, (256, 512)),
        ({"steps": 100, "tables": 512}, (512, 4096)),
        ({"steps": 100, "batch_size": 100}, (64, 100)),
        ({"steps": 100, "batch_size": 4096}, (256, 4096)),
    ],
)
def test_a_short_run_has_smaller_rollouts_unless_told_otherwise(given, expected):
    settings = make_config(Settings(**given)).settings
    assert (settings.tables, settings.batch_size) == expected


def test_a_short_run_with_no_other_flag_learns_to_play_well(tmp_path):
    assert train(tmp_path, steps=100_000).gain < 0.005
