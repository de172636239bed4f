"""A resumed run plays against the opponents that it had, or is refused."""

import shutil
from pathlib import Path

import pytest

from jollycat_agents import Pool, load_policy, save_policy, train
from jollycat_agents.policies.loading import specs
from jollycat_env import UsageError

TINY = {"tables": 8, "rollout_steps": 4, "steps": 64, "eval_games": 4, "exact_gain": False}
BELOW = "def policy(view):\n    return view.card < {}\n"
BESIDE = "from limits import BELOW\n\n" + BELOW.format("BELOW")


@pytest.fixture(autouse=True)
def _scratch(monkeypatch, tmp_path):
    monkeypatch.setattr("jollycat_agents.training.run_folder.as_curve", lambda *_: b"")
    monkeypatch.chdir(tmp_path)


def begin(out="run", **settings):
    train(out, callback=lambda *_: False, **TINY, **settings)


def refused(name, **settings):
    before = Path("run/resume.safetensors").read_bytes()
    with pytest.raises(UsageError, match=f"agent {name} has changed"):
        train("run", resume=True, **settings)
    assert Path("run/resume.safetensors").read_bytes() == before


@pytest.mark.parametrize(
    "role",
    [
        {"vs": ["keep", "rival.py"]},
        {"vs": Pool({"keep": 1, "rival.py": 2})},
        {"seats": ["keep", "keep", "rival.py"]},
        {"eval_vs": "rival.py"},
    ],
    ids=["vs", "pool", "seats", "judge"],
)
def test_a_replaced_file_is_refused_until_it_is_put_back(role):
    Path("rival.py").write_text(BELOW.format(4))
    begin(**role)
    Path("rival.py").write_text(BELOW.format("4 and view.card != 99"))  # no question shows this
    refused("rival.py")
    Path("rival.py").write_text(BELOW.format(4))
    assert train("run", resume=True).steps == 64


def test_a_changed_module_beside_an_agent_is_noticed():
    Path("rival").mkdir()
    Path("rival/agent.py").write_text(BESIDE)
    Path("rival/limits.py").write_text("BELOW = 4\n")
    begin(vs="rival")
    Path("rival/limits.py").write_text("BELOW = 10\n")
    refused("rival")


def test_a_run_that_has_trained_on_is_another_opponent():
    begin("rival")
    begin(vs="rival")
    train("rival", resume=True)
    refused("rival")


def test_another_live_object_of_the_same_name_is_refused():
    begin(vs=[lambda view, memory: view.card < 4])
    refused("<lambda>", vs=[lambda view, memory: view.card < 5])
    assert train("run", resume=True, vs=[lambda view, memory: view.card <= 3]).steps == 64


def test_a_shipped_agent_that_has_changed_is_refused(monkeypatch):
    begin(vs="ppo")
    older = specs.shipped_file("ppo_1")
    monkeypatch.setattr(specs, "shipped_file", lambda _: older)
    refused("ppo")


@pytest.mark.parametrize("name", ["ppo", "population"])
def test_a_built_in_opponent_stays_ours_when_the_run_takes_its_name(name):
    begin(name, vs=name)
    assert train(name, resume=True).steps == 64


def test_a_folder_with_a_built_in_name_stays_that_folder():
    Path("keep").mkdir()
    save_policy(load_policy("ppo"), "keep/policy.safetensors")
    begin(vs=[Path("keep")])
    assert train("run", resume=True).steps == 64
    shutil.rmtree("keep")
    with pytest.raises(UsageError, match="no such file"):
        train("run", resume=True)


class Alternating:
    calls = 0

    def __call__(self, view):
        self.calls += 1
        return self.calls % 3 == 0


@pytest.mark.parametrize("role", ["vs", "eval_vs"])
def test_an_opponent_with_hidden_state_is_refused_before_anything_is_written(role):
    with pytest.raises(UsageError, match="Alternating"):
        begin(**{role: Alternating()})
    assert not Path("run").exists()


def test_so_is_one_that_a_callback_brings_in():
    pool = Pool(["keep"])
    with pytest.raises(UsageError, match="late"):
        train("run", vs=pool, callback=lambda *_: pool.add(Alternating(), name="late"), **TINY)
