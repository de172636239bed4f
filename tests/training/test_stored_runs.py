"""A run of every format goes on as what it was."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from jollycat_agents import train
from jollycat_agents.policies.loading.files import read_tensors
from jollycat_env import UsageError

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(autouse=True)
def _no_curves(monkeypatch):
    monkeypatch.setattr("jollycat_agents.training.run_folder.as_curve", lambda *_: b"")


def copy(name, folder, marks=(), **changes):
    shutil.copytree(SAMPLES / name, folder, dirs_exist_ok=True)
    content = stored(folder) | dict(marks)
    content["settings"] |= changes
    (folder / "settings.json").write_text(json.dumps(content))
    return content["settings"]


def stored(folder):
    return json.loads((folder / "settings.json").read_text())


def rows(folder):
    with (folder / "metrics.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["run_v1", "run_v2", "run_v2_paired", "run_v3"])
def test_a_stored_run_keeps_its_weights_settings_method_and_rows(tmp_path, name):
    settings, before = copy(name, tmp_path), rows(SAMPLES / name)
    weights = read_tensors(tmp_path / "policy.safetensors")[0]
    assert train(tmp_path, resume=True).steps == 32
    np.testing.assert_equal(read_tensors(tmp_path / "policy.safetensors")[0], weights)
    result = train(tmp_path, resume=True, steps=64)
    assert (result.steps, result.paired) == (64, settings.get("paired", False))
    assert stored(tmp_path)["version"] == 3
    assert stored(tmp_path)["settings"].items() >= (settings | {"steps": 64}).items()
    for old, new in zip(before, rows(tmp_path)[:-1], strict=True):
        assert new.items() >= old.items()


def test_a_stored_gain_that_was_too_low_becomes_a_lower_bound(tmp_path):
    copy("run_v1_sampled", tmp_path)
    result = train(tmp_path, resume=True)
    assert (result.method, result.gain_method, result.gain_too_low) == ("adjusted", "sampled", True)
    assert (result.gain, *result.gain_ci95) == pytest.approx((0.27, 0.27, 0.8), abs=1e-3)


def test_a_stored_gain_that_ignored_the_limit_on_rounds_is_dropped(tmp_path):
    copy("run_v1_sampled", tmp_path, max_rounds=15)
    assert train(tmp_path, resume=True).gain is None


@pytest.mark.parametrize(("marks", "meant"), [({}, "ppo:1"), ({"ppo": 2}, "ppo")])
def test_ppo_is_the_network_of_the_release_that_wrote_format_1(tmp_path, marks, meant):
    copy("run_v1", tmp_path, marks, eval_vs="ppo")
    for steps in (64, 96):
        assert train(tmp_path, resume=True, steps=steps, eval_vs="ppo").opponent == meant


def test_an_older_run_records_its_opponents_from_when_it_goes_on(tmp_path):
    rival, folder = tmp_path / "rival.py", tmp_path / "run"
    rival.write_text("def policy(view):\n    return view.card < 4\n")
    copy("run_v1", folder, eval_vs=str(rival))
    train(folder, resume=True, steps=64)
    rival.write_text("def policy(view):\n    return False\n")
    with pytest.raises(UsageError, match=r"rival\.py has changed"):
        train(folder, resume=True, steps=96)
