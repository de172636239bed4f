"""The scripts behind the shipped baselines, each for a few steps."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.baselines import tuning
from benchmarks.baselines.__main__ import FIGURES, LEARNERS
from benchmarks.baselines.learner import Learner, Trained
from benchmarks.baselines.replay import Buffer, Tables, drawn
from jollycat_agents import evaluate

each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.name)


@each_learner
def test_a_baseline_trains_within_its_budget_and_can_be_graded(learner):
    settings = {name: x for change in learner.trials(1) for name, x in change.items()}
    trained = learner.train(5000, 0, settings)
    assert 4000 < trained.decisions <= 5000
    assert (trained.rehearsed > 0) == learner.reads_hidden_cards
    (match,) = evaluate(trained.agent, vs="keep", games=8, adjust=False).results
    assert match.games == 8


@each_learner
def test_the_shipped_figures_come_from_the_trials_in_the_script(learner):
    shipped = json.loads(FIGURES.read_text())["methods"][learner.name]
    assert shipped["note"].startswith(learner.note)
    assert len(shipped["runs"]) == len(tuning.SEEDS)
    for budget, scale in tuning.SCALES.items():
        changes = [trial["change"] for trial in shipped["trials"][str(budget)]]
        assert changes == learner.trials(scale)
        assert len(changes) == len(LEARNERS[0].trials(scale))


def test_tuning_keeps_what_helps_never_sees_the_graded_seeds_and_goes_on(tmp_path, monkeypatch):
    def train(decisions, seed, settings):
        seeds.append(seed)
        return Trained(SimpleNamespace(gain=settings["a"] + settings["b"]), decisions)

    monkeypatch.setattr(tuning, "exploit", lambda agent, method: agent)
    seeds, grades = [], tuning.Grades(tmp_path / "grades.jsonl")
    learner = Learner("sum", "", train, lambda scale: [{"a": 2, "b": 2}, {"a": 3}, {"b": 1}])
    found = tuning.measure(learner, grades)
    assert found["settings"]["100000"] == {"a": 2, "b": 1}
    assert found["runs"] == [{"100000": 3, "1000000": 3}] * 5
    assert not set(seeds[:6]) & set(seeds[6:])
    assert tuning.measure(replace(learner, train=None), grades) == found


def test_every_seat_ends_each_game_with_one_transition_and_one_seat_wins():
    tables, generator = Tables(16, 0, "win"), np.random.default_rng(0)
    buffer, games = Buffer(16 * 200, generator), 0
    for _ in range(200):
        buffer.extend(tables.step(drawn(tables.now.action_mask / 2, tables.now, generator)))
        games += tables.now.terminated.sum()
    rewards, final = buffer.kept.reward[: len(buffer)], buffer.kept.is_final_step[: len(buffer)]
    assert games > 16
    assert final.sum() == 4 * games
    assert (rewards[final] > 0).sum() == games
    assert not rewards[~final].any()
