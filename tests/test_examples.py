"""Every example runs briefly, with its real library. docs/examples.md has the full runs."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from jollycat_agents import evaluate
from tests import test_actor_examples

ROOT = Path(__file__).parent.parent
EXAMPLES = sorted(path.stem for path in (ROOT / "examples").glob("*.py"))
INTERVAL = re.compile(r"gainst random: ([\d.]+)% \(([\d.]+)% to ([\d.]+)%\)")
GAIN = re.compile(r"A best response gains ([\d.]+) points$")
LEARNED = 0.45  # an untrained network wins about 0.25
MOST_GAIN = 40  # in points; an untrained network leaves about 48
BEATS_KEEP = 0.53  # `keep` wins 0.49, and credit for the wrong move can teach that much


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Run an example's `main` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(name, arguments):
        return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["main"](arguments.split())

    return run


@pytest.fixture
def learns(example, capsys):
    """Run an example, which must beat random play and end by saying so, with its gain."""

    def run(name, arguments, *, has_gain=True):
        rate, said = example(name, arguments), capsys.readouterr().out
        printed, low, high = map(float, INTERVAL.search(said).groups())
        if has_gain:
            assert 0 < float(GAIN.search(said)[1]) < MOST_GAIN
        assert rate > LEARNED
        assert low <= printed <= high
        assert printed == pytest.approx(100 * rate, abs=0.051)
        return rate

    return run


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_a_test_and_is_in_the_docs(name):
    assert f"test_{name}" in globals() or hasattr(test_actor_examples, f"test_{name}")
    assert f"examples/{name}.py" in (ROOT / "docs" / "examples.md").read_text(encoding="utf-8")


def test_aec_loop(example):
    wins = example("aec_loop", "--games 40")
    assert wins.total() == 40
    assert all(wins[f"player_{seat}"] for seat in range(4))


def test_rule_agent(example):
    rates = example("rule_agent", "--games 1000")
    assert rates["random"] > 0.65
    as_spec = evaluate(str(ROOT / "examples" / "rule_agent.py"), vs="random", games=1000)
    assert as_spec.results[0].win_rate == rates["random"]


def test_sb3_ppo(learns):
    learns("sb3_ppo", "--steps 10000 --games 1000")


def test_recurrent_ppo(learns):
    learns("recurrent_ppo", "--steps 6144 --games 500", has_gain=False)


def test_offline_data(example):
    data = dict(np.load(example("offline_data", "--games 50")))
    ends = data["terminated"] | data["truncated"]
    assert ends.sum() == 50 * 4
    assert (data["reward"][ends].reshape(50, 4) > 0).sum(1).tolist() == [1] * 50
    assert not data["reward"][~ends].any()
    assert not data["next_observation"][ends].any()
    assert (data["next_observation"][~ends] == data["observation"][1:][~ends[:-1]]).all()
    assert data["action_mask"][np.arange(len(ends)), data["action"]].all()
    assert set(data["probability"].round(6)) == {0.1, 0.9}


def test_sb3_self_play(learns):
    rate = learns("sb3_self_play", "--steps 500000 --games 1000")
    saved = evaluate("runs/sb3_self_play/policy.safetensors", vs="random", games=1000)
    assert saved.results[0].win_rate == rate


def test_past_selves(learns):
    learns("past_selves", "--steps 320000 --games 1000")
    assert len(list(Path("runs/past_selves").glob("*.safetensors"))) == 5


def test_tianshou_ppo(learns):
    learns("tianshou_ppo", "--steps 10000 --games 1000")


def test_tianshou_multi_agent(learns):
    assert learns("tianshou_multi_agent", "--steps 2048 --games 2000") > BEATS_KEEP


def test_torchrl_multi_agent(learns):
    assert learns("torchrl_multi_agent", "--steps 1536 --games 2000") > BEATS_KEEP


def test_supersuit_sb3(learns):
    assert learns("supersuit_sb3", "--steps 49152 --games 2000") > BEATS_KEEP


def test_openspiel_cfr(example, capsys):
    gain = example("openspiel_cfr", "--iterations 5")
    assert 0 < gain < 0.02  # random play leaves a gain of 0.17
    assert f"{100 * gain:.3f} points" in capsys.readouterr().out


def test_torchrl_ppo(learns):
    learns("torchrl_ppo", "--steps 24576 --games 1000")


def test_torch_self_play(learns):
    learns("torch_self_play", "--steps 300000 --games 1000")


@pytest.mark.parametrize("name", ["offline_data", "past_selves", "sb3_self_play"])
def test_an_existing_folder_is_never_overwritten(example, name, capsys):
    Path("mine").mkdir()
    with pytest.raises(SystemExit, match="2"):
        example(name, "--out mine")
    assert "mine exists" in capsys.readouterr().err
    assert not list(Path("mine").iterdir())
