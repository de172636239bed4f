"""`adaptive` finds out who sits where, wins by it, and can be made again."""

from pathlib import Path

import numpy as np
import pytest

import jollycat_env
from jollycat_agents import compare, evaluate, load_policy
from jollycat_agents.policies.built_in.population import POOLS

STYLES = ["ppo", *POOLS["population"]]


def test_its_beliefs_find_each_seats_style():
    seats = ["population:very_timid", "population:very_noisy", "population:very_bold"] * 2
    players = [load_policy(spec) for spec in ("adaptive", *seats)]
    env, rng = jollycat_env.env(7, version=1, history=True), np.random.default_rng(0)
    finals = []
    for seed in range(8):
        env.reset(seed=seed)
        state = players[0].initial_state(1)
        for agent in env.agent_iter():
            seen, _, over, _, _ = env.last()
            if over:
                break
            asked, seat = (seen["observation"][None], seen["action_mask"][None]), int(agent[-1])
            if seat:
                chances = players[seat].probabilities(*asked)
            else:
                chances, state = players[0].act(*asked, state)
            env.step(rng.choice(3, p=chances[0]))
        finals.append(state[0, 1:7])
    assert [STYLES[style] for style in np.mean(finals, 0).argmax(1)] == seats


def test_it_beats_ppo_against_the_population():
    assert compare("adaptive", "ppo", vs="population", games=4000, adjust=True).ci95[0] > 0


def test_its_command_makes_an_agent_that_plays(tmp_path, monkeypatch):
    from jollycat_agents.training import adaptive

    monkeypatch.setattr(adaptive, "_MIXED", (4, 6))
    made = tmp_path / "made.safetensors"
    adaptive.make_adaptive(made, steps=1024, tables=64, games=20)
    assert evaluate(made, vs="random", games=400, adjust=False).results[0].ci95[0] > 0.6
    with pytest.raises(SystemExit, match="exists"):
        adaptive.make_adaptive(made)


def test_a_stored_adaptive_file_still_plays_as_it_did():
    sample = Path(__file__).parents[1] / "samples" / "policy_adaptive_v2.safetensors"
    rules = jollycat_env.Rules(copies=(4, 4, 4), block_from=2, tokens=2)
    (result,) = evaluate(sample, vs="random", rules=rules, games=400, adjust=False).results
    assert (result.win_rate, result.mean_rounds) == (0.34, 9.655)
