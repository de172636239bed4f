"""`benchmark`, from users' runs to its figures. Le Her makes an exact gain all but free."""

import copy
import json
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import CheckpointCallback

from jollycat_agents import Actor, UsageError, benchmark, evaluate, exploit, torch_policy, train
from jollycat_agents.benchmarking import checkpoints, scores
from jollycat_agents.benchmarking.baselines import shipped_baselines
from jollycat_agents.sb3 import SelfPlayVecEnv
from jollycat_env import Rules, layout
from tests.leaderboards.hand_written import write

SAMPLES = Path(__file__).parents[1] / "samples"
SMALL = {"rules": "le_her", "workers": 1}


@pytest.fixture(autouse=True)
def _quick(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(scores, "WIN_RATE_GAMES", 2000)
    monkeypatch.setattr(scores, "GAIN_GAMES", 40)
    monkeypatch.setattr(checkpoints, "_WIN_RATE_GAMES", 1000)


@pytest.fixture
def graded(monkeypatch):
    """For each score that this process works out, whether it is a gain."""
    kinds, score = [], checkpoints._Task._score
    monkeypatch.setattr(
        checkpoints._Task, "_score", lambda task, a: kinds.append(task.is_gain) or score(task, a)
    )
    return kinds


def runs(*ranks):
    """For each rank, a run that starts at random and ends at that threshold."""
    return [{0: "random", 1000: f"threshold:{rank}"} for rank in ranks]


def gain(agent):
    return exploit(agent, rules="le_her").gain


def test_a_methods_figures_are_the_means_of_what_exploit_and_evaluate_give():
    found = benchmark({"good": runs(6, 7, 8), "poor": runs(0, 1, 2)}, out="report", **SMALL)
    good, ends = found.methods["good"], [f"threshold:{rank}" for rank in (6, 7, 8)]
    assert (good.seeds, good.steps, [point.steps for point in good.curve]) == (3, 1000, [0, 1000])
    assert good.gain == pytest.approx(np.mean(list(map(gain, ends))))
    assert good.curve[0].gain.value == pytest.approx(gain("random"))
    assert good.gain_ci95[0] < good.gain < good.gain_ci95[1]
    table = {"vs": "population:test", "rules": "le_her", "games": 1000}
    rates = [evaluate(agent, **table).results[0].win_rate for agent in ends]
    assert good.win_rate == pytest.approx(np.mean(rates), abs=0.005)
    assert found.differences[0].verdict == "good is better" and not found.baselines
    stored = json.loads(Path("report/results.json").read_text())
    assert stored["methods"]["good"]["gain_ci95"] == list(good.gain_ci95)
    assert {"jollycat", "population"} <= set(stored["versions"]) and stored["rules"]["tokens"] == 1


def test_a_later_run_grades_only_what_is_missing_and_equals_a_fresh_one(graded):
    given = {"a": runs(6, 7)}
    benchmark(given, out="report", **SMALL)
    for run, rank in zip(given["a"], (8, 9), strict=True):
        run[2000] = f"threshold:{rank}"
    graded.clear()
    later = benchmark(given, out="report", **SMALL)
    assert graded == [True, True, False, False]
    assert later == benchmark(given, **SMALL)
    graded.clear()
    first, *_ = sorted(
        Path("report/stored-scores").iterdir(), key=lambda path: path.stat().st_mtime_ns
    )
    first.write_text(first.read_text().replace('"value": 0.', '"value": 0.0'))
    assert benchmark(given, out="report", **SMALL) == later and graded == [True]


def test_a_copy_of_a_live_network_is_not_graded_again(graded):
    network = torch.nn.Linear(layout.size(Rules.load("le_her")), 3)
    told = {"outputs": "logits", "on_illegal": "mask", "rules": "le_her"}
    for agent in [torch_policy(copy.deepcopy(network), **told) for _ in range(2)]:
        benchmark({"a": [agent]}, out="report", **SMALL)
    assert graded == [True, False]


def test_a_kill_loses_no_finished_score(graded, monkeypatch):
    score = checkpoints._Task._score

    def killed(task, agent):
        if len(graded) == 2:
            raise KeyboardInterrupt
        return score(task, agent)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints._Task, "_score", killed)
        benchmark({"a": runs(6, 7)}, out="report", **SMALL)
    benchmark({"a": runs(6, 7)}, out="report", **SMALL)
    assert graded == [True] * 3 + [False] * 2


def test_code_whose_play_has_changed_is_graded_again(tmp_path):
    code = "import pathlib\nLIMIT = int(pathlib.Path('limit').read_text())\n"
    write(tmp_path, {"mine.py": code + "def policy(view): return view.card < LIMIT\n"})
    for limit in "37":
        Path("limit").write_text(limit)
        found = benchmark({"a": "mine.py"}, out="report", **SMALL).methods["a"]
        assert found.gain == pytest.approx(gain(f"threshold:{limit}"))


def test_workers_give_the_same_figures_for_files_and_live_agents(tmp_path):
    write(tmp_path, {"mine.py": "def policy(view): return view.card < 5\n"})
    given = {"a": ["mine.py", lambda view: view.card < 7, "keep"]}
    assert benchmark(given, **SMALL | {"workers": 2}) == benchmark(given, **SMALL)


def test_a_checkpoint_that_fails_is_named_and_leaves_no_mean(tmp_path, jollycat):
    write(tmp_path, {"seed-1.py": "def policy(view): return 0\n", "seed-2.py": "policy = 1 / 0\n"})
    flags = ["--rules", "le_her", "--workers", 1, "--json"]
    ran = jollycat("benchmark", "a=seed-*.py", "b=keep", "b=random", *flags)
    found = json.loads(ran.out)
    assert (ran.status, found["methods"]["a"]["gain"], found["methods"]["b"]["seeds"]) == (
        2,
        None,
        2,
    )
    assert "seed-2.py failed" in found["notes"][0] and "ZeroDivisionError" in found["notes"][0]
    assert found["differences"][0]["verdict"] == "no verdict: a checkpoint failed"


def test_agents_with_memory_get_a_win_rate_at_every_step():
    def remembers(limit):
        return lambda view, memory: view.card < limit

    given = {"memory": [{1: remembers(k), 2: remembers(k + 4)} for k in (2, 3)], "none": runs(0, 1)}
    found = benchmark(given, **SMALL)
    assert [(p.gain, bool(p.win_rate)) for p in found.methods["memory"].curve] == [(None, True)] * 2
    assert (found.differences[0].score, found.notes) == ("win_rate", ())


def test_checkpoints_whose_calls_may_be_dear_get_few_games_and_no_gain(tmp_path):
    actor = "import jollycat_agents\npolicy = jollycat_agents.Actor(lambda seed: lambda o, m: 0)\n"
    dice = "import random\ndef policy(view): return random.random() < 0.5\n"
    write(tmp_path, {"actor.py": actor, "dice.py": dice})
    found = benchmark({"a": ["actor.py", "dice.py"]}, **SMALL).methods["a"].checkpoints
    assert [(each.gain, each.win_rate.games) for each in found] == [(None, 200)] * 2


def test_a_run_that_is_still_going_holds_back_its_methods_last_step():
    found = benchmark({"a": [{1: "keep", 2: "odds"}, {1: "random"}]}, **SMALL)
    assert found.methods["a"].steps == 1 and "at 2 steps" in found.notes[0]
    assert found.methods["a"].checkpoints[1].gain.value == pytest.approx(gain("odds"))


def test_our_runs_and_those_of_stable_baselines_are_read_by_their_steps(jollycat):
    tiny = {"tables": 8, "rollout_steps": 4, "eval_games": 4, "exact_gain": False}
    for seed in (1, 2):
        train(f"ours-{seed}", steps=64, eval_every=32, seed=seed, rules="le_her", **tiny)
    env = SelfPlayVecEnv(8, num_players=2, opponents="keep", rules="le_her")
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=64, seed=0)
    model.learn(128, CheckpointCallback(8, "sb3", "ppo_seed0"))
    model.save("sb3/best_model")
    ran = jollycat("benchmark", "ours=ours-*", "sb3=sb3", "--rules", "le_her", "--out", "report")
    found = json.loads(Path("report/results.json").read_text())
    curves = {name: [p["steps"] for p in each["curve"]] for name, each in found["methods"].items()}
    assert curves == {"ours": [0, 32, 64], "sb3": [64, 128]}
    assert found["methods"]["sb3"]["gain"] == pytest.approx(gain("sb3/ppo_seed0_128_steps.zip"))
    assert "best_model.zip is not graded" in ran.out and "one seed" in ran.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a=nothing-*"], "nothing matches nothing-*"),
        (["keep", "random"], 'write each method as "NAME=RUNS"'),
        (["keep", "--out", "report"], "needs methods with names"),
        (["a=keep", "a=keep"], "end in the same agent"),
        (["a=seeds"], "no checkpoints named as"),
        (["a=mixed"], "both have 8 steps"),
        (["a=early", "a=late"], "no checkpoints at the same steps"),
        (["a=keep", "--out", "mine"], "is no benchmark's report"),
        (["a=from-0", "a=also-from-0"], "no checkpoints at the same steps after 0"),
        (["a=from-0*"], "from-0.log has no checkpoints"),
        (["a=earl*", "b=early-big"], "early-big is a run of both a and b"),
        (["a=from-0/*"], "are checkpoints of one run"),
        (["runs/agent=keep", "runs/agent=random"], "runs/agent=keep has no name"),
        (["=keep"], "name must be text"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(tmp_path, jollycat, arguments, cause):
    names = ["seeds/seed_1.zip", "mixed/a_8_steps.zip", "mixed/b_8_steps.zip", "mine/table.md"]
    names += ["from-0/step_0.zip", "from-0/step_1.zip", "from-0.log", "runs/agent=keep/step_1.zip"]
    names += ["also-from-0/step_0.zip", "also-from-0/step_2.zip", "early-big/step_1.zip"]
    write(tmp_path, dict.fromkeys([*names, "early/step_1.zip", "late/step_2.zip"], ""))
    assert cause in jollycat("benchmark", *arguments, "--rules", "le_her").mistake
    assert not Path("report").exists() and not Path("mine/table.md").read_text()


def test_a_network_that_was_never_copied_or_never_explained_is_refused():
    network = torch.nn.Linear(layout.size(Rules.load("le_her")), 3)
    told = {"outputs": "logits", "on_illegal": "mask", "rules": "le_her"}
    run = {steps: torch_policy(network, **told) for steps in (1, 2)}
    with pytest.raises(UsageError, match="deepcopy"):
        benchmark({"a": [run]}, **SMALL)
    with pytest.raises(UsageError, match="deepcopy"):
        benchmark({"a": [{0: "random"} | run]}, **SMALL)
    with pytest.raises(UsageError, match="torch_policy"):
        benchmark({"a": [network]}, **SMALL)


def test_runs_from_one_seed_are_refused_though_their_files_differ():
    env = SelfPlayVecEnv(8, num_players=2, opponents="keep", rules="le_her")
    models = [MaskablePPO("MlpPolicy", env, n_steps=8, seed=0) for _ in range(2)]
    for number, model in enumerate(models):
        model.start_time = number
        Path(f"run-{number}").mkdir()
        model.save(f"run-{number}/model_0_steps")
    for given in ("run-*", models):
        with pytest.raises(UsageError, match="end in the same agent"):
            benchmark({"a": given}, **SMALL)


def test_a_seed_may_be_a_numpy_integer():
    given = {"a": "keep"}
    assert benchmark(given, seed=np.int64(3), **SMALL) == benchmark(given, seed=3, **SMALL)


def test_one_agent_gets_the_three_scores_of_the_commands():
    found = benchmark("careful:3", tokens=1, workers=1)
    table = {"tokens": 1, "seed": found.seed}
    assert found.gain.value == exploit("careful:3", **table).gain
    large = exploit("careful:3", players=10, method="sampled", games=40, **table)
    assert (found.large_gain.value, found.large_gain.players) == (large.gain, 10)
    (won,) = evaluate("careful:3", vs="population:test", games=2000, **table).results
    assert (found.win_rate.value, found.win_rate.ci95) == (won.win_rate, won.ci95)


def test_an_agent_that_cannot_be_sent_to_a_worker_is_graded_here():
    lock = threading.Lock()

    def guarded(view):
        with lock:
            return view.card < 7

    assert benchmark(guarded, rules="le_her").gain.value == pytest.approx(gain("threshold:7"))
    found = benchmark({"a": [guarded]}, rules="le_her", workers=2)
    assert found.methods["a"].gain == pytest.approx(gain("threshold:7"))


def test_an_agent_gets_the_scores_that_apply_to_it():
    actor = benchmark(Actor(lambda seed: lambda observation, mask: 0), **SMALL)
    assert (actor.gain, actor.large_gain, actor.win_rate.games) == (None, None, 200)
    assert actor.notes == ("It has no gain, since it is an actor.",)
    solved = benchmark("equilibrium", workers=1)
    assert solved.gain.value < 1e-5 and solved.large_gain is None
    assert "no gain at 10 players" in solved.notes[0]


def test_the_baselines_have_five_seeds_at_both_budgets():
    baselines = shipped_baselines()
    assert len(baselines) == 5
    for method in baselines.values():
        assert method.seeds == 5 and {100_000, 1_000_000} <= {p.steps for p in method.curve}


def test_scores_of_format_1_are_not_graded_again(graded, monkeypatch):
    shutil.copytree(SAMPLES / "benchmark_v1", "report")
    stored = json.loads(Path("report/results.json").read_text())
    monkeypatch.setattr("jollycat_agents.extras.versions", lambda: stored["versions"])
    found = benchmark({"a": ["keep", "random"]}, out="report", **SMALL)
    assert found.methods["a"].gain == stored["methods"]["a"]["gain"] and not graded
