import importlib

import pytest

PUBLIC = {
    "jollycat_env": "BatchEnv BatchStep LastRound Move Rules UsageError View decode describe env "
    "parallel_env redeal",
    "jollycat_agents": "Actor AgentScores Benchmark "
    "Board Chart Comparison Evaluation Explanation Exploitation MatchResult "
    "Method Mistake Policy Pool Rate SeatAdvantages Solution Standing Training UsageError "
    "benchmark compare evaluate explain exploit leaderboard load_policy "
    "save_policy seat_advantages solve torch_policy train",
    "jollycat_agents.sb3": "SelfPlayPPO SelfPlayVecEnv",
    "jollycat_env.openspiel": "JollyCatGame",
    "jollycat_agents.openspiel": "from_openspiel to_openspiel",
}


@pytest.mark.parametrize("package", PUBLIC)
def test_the_public_names_are_these_and_no_module_shadows_one(package):
    module = importlib.import_module(package)
    assert sorted(module.__all__) == PUBLIC[package].split()
    assert all(callable(getattr(module, name)) for name in module.__all__)
