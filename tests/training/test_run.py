import csv
import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch

from jollycat_agents import evaluate, load_policy, train
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.storage import sole_writer
from jollycat_agents.training.config import make_config
from jollycat_agents.training.learner import Learner
from jollycat_agents.training.settings import Settings
from jollycat_env import Rules, layout
from tests.waiting import wait_until

SMALL = {"tables": 64, "rollout_steps": 8, "batch_size": 256, "eval_games": 40, "exact_gain": False}
FLAGS = [
    "--tables",
    64,
    "--rollout-steps",
    8,
    "--batch-size",
    256,
    "--eval-games",
    40,
    "--no-exact-gain",
]


def weights(folder):
    return (folder / "policy.safetensors").read_bytes()


def metrics(folder):
    with (folder / "metrics.csv").open() as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_folder_holds_the_whole_run(tmp_path):
    result = train(tmp_path, steps=2500, eval_every=1024, **SMALL)
    assert [row["step"] for row in metrics(tmp_path)] == ["0", "1024", "2048", "2560"]
    assert float(metrics(tmp_path)[-1]["win_rate"]) == result.win_rate
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert b"eval/win_rate" in next((tmp_path / "tensorboard").iterdir()).read_bytes()
    stored = json.loads((tmp_path / "settings.json").read_text())
    assert stored["settings"]["tables"] == 64
    assert stored["versions"]["torch"] == torch.__version__
    checkpoints = sorted((tmp_path / "checkpoints").iterdir())
    assert len(checkpoints) == 4
    assert checkpoints[-1].read_bytes() == weights(tmp_path)
    assert evaluate(checkpoints[1], vs=[tmp_path], games=8).results[0].games == 8


def test_the_same_seed_gives_the_same_weights(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(tmp_path / name, steps=2048, seed=seed, **SMALL)
    assert weights(tmp_path / "a") == weights(tmp_path / "b")
    first, other = (load_policy(tmp_path / name).layers[0][0] for name in "ac")
    assert not np.allclose(first, other)


@pytest.mark.parametrize(
    ("stop", "settings"),
    [(signal.SIGINT, {"players": "4-5"}), (signal.SIGKILL, {"vs": ["random", "keep"]})],
)
def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, launch, stop, settings):
    (name, value), broken = next(iter(settings.items())), tmp_path / "broken"
    extra = [f"--{name}", *(value if isinstance(value, list) else [value])]
    process = launch(
        "train", "--out", broken, "--steps", 24576, "--eval-every", 8192, *FLAGS, *extra
    )
    wait_until((broken / "checkpoints" / "step_000000008192.safetensors").exists)
    wait_until(lambda: len(metrics(broken)) > 1)
    process.send_signal(stop)
    _, said = process.communicate()
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "--resume" in said
        assert "Traceback" not in said
    assert len(metrics(broken)) < 4
    train(broken, resume=True)
    train(tmp_path / "whole", steps=24576, eval_every=8192, **SMALL, **settings)
    assert weights(broken) == weights(tmp_path / "whole")
    assert [row["step"] for row in metrics(broken)] == ["0", "8192", "16384", "24576"]


def test_a_run_is_never_overwritten_unasked(tmp_path):
    train(tmp_path, steps=512, **SMALL)
    mine = [tmp_path / name for name in ("notes.txt", "checkpoints/mine.pt", ".big.iso.partial")]
    for path in mine:
        path.write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="already holds a run"):
        train(tmp_path, steps=512, **SMALL)
    with pytest.raises(ValueError, match="has seed = 0, and cannot go on with 5"):
        train(tmp_path, resume=True, seed=5)
    with sole_writer(tmp_path), pytest.raises(ValueError, match="another run is writing"):
        train(tmp_path, overwrite=True, steps=512, **SMALL)
    train(tmp_path, resume=True)
    assert contents(tmp_path) == before
    assert train(tmp_path, resume=True, steps=1024).steps == 1024
    assert train(tmp_path, overwrite=True, steps=512, seed=5, **SMALL).steps == 512
    assert len(list((tmp_path / "checkpoints").glob("step_*"))) == 2
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_numpy_numbers_and_small_decks_need_no_other_setting(tmp_path):
    rules = Rules(copies=(4, 4, 4), block_from=2)
    result = train(tmp_path, steps=1, rules=rules, max_rounds=np.int64(50), **SMALL)
    assert result.opponent == "careful:1"


def test_a_damaged_resume_file_is_refused(tmp_path):
    train(tmp_path, steps=512, **SMALL)
    data = bytearray((tmp_path / "resume.safetensors").read_bytes())
    data[-20] ^= 1
    (tmp_path / "resume.safetensors").write_bytes(data)
    with pytest.raises(ValueError, match=r"resume\.safetensors: it is damaged"):
        train(tmp_path, resume=True, steps=1024)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": 3}, "players must be a whole number from 4 to 10"),
        ({"players": "7-5"}, "from the smaller size"),
        ({"players": "many"}, "a range like 4-10"),
        ({"stepz": 1}, "did you mean steps"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"tables": 10**6, "rollout_steps": 1000}, "tables x rollout_steps"),
        ({"vs": ["carefull:4"]}, "did you mean careful"),
        ({"device": "abacus"}, "device 'abacus' cannot be used"),
        ({"resume": True}, "holds no run"),
    ],
)
def test_a_wrong_setting_is_named_before_anything_is_written(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        train(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("given", "device"), [({}, "cpu"), ({"device": "cpu:0"}, "cpu:0")])
def test_the_device_reaches_torch(given, device):
    assert Learner(make_config(Settings(**given, **SMALL))).model.device == torch.device(device)


def test_the_saved_policy_gives_the_probabilities_that_torch_gave():
    config = make_config(Settings(steps=20_000, paired=False, **SMALL))
    learner = Learner(config)
    learner.model.learn(config.steps)
    turns = typical_turns(config.eval_setup)
    rows, masks = layout.as_rows(turns.rows, Rules()), turns.masks
    with torch.no_grad():
        theirs = learner.model.policy.get_distribution(torch.tensor(rows), masks).distribution.probs
    assert np.ptp(theirs[:, 0].numpy()) > 0.5
    np.testing.assert_allclose(learner.network().probabilities(rows, masks), theirs, atol=1e-5)


def test_the_saved_policy_runs_without_torch(tmp_path):
    train(tmp_path, steps=512, **SMALL)
    code = (
        "import sys, jollycat_agents as j; j.evaluate(sys.argv[1], vs='keep', games=4);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


@pytest.mark.parametrize(
    ("settings", "least"),
    [({"players": 4}, 0.6), ({"players": 10}, 0.4), ({"players": 4, "vs": "random"}, 0.6)],
)
def test_plain_ppo_learns(tmp_path, settings, least):
    quick = {"tables": 256, "eval_games": 2000, "eval_vs": "random", "exact_gain": False}
    assert train(tmp_path, steps=600_000, paired=False, **quick, **settings).ci95[0] > least


def test_the_exact_gain_is_reported_along_the_way(tmp_path):
    result = train(tmp_path, steps=50_000, tokens=1, **(SMALL | {"exact_gain": True}))
    first, last = (float(row["gain"]) for row in metrics(tmp_path))
    assert 0 < last == result.gain < first / 2


@pytest.mark.parametrize("paired", [True, False])
def test_a_run_of_one_rollout_learns(tmp_path, paired):
    train(tmp_path, steps=1, tokens=1, paired=paired)
    first, last = (float(row["gain"]) for row in metrics(tmp_path))
    assert last < first - 0.005
