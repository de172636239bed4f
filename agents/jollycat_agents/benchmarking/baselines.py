"""Our baselines' figures, which `benchmarks/baselines/` makes: see docs/baselines.md."""

import json
from pathlib import Path

from jollycat_agents.benchmarking.results import Checkpoint, Method, Score
from jollycat_agents.benchmarking.seeds import method_of
from jollycat_env.options import Options
from jollycat_env.rules import Rules

_PLAYERS = 4


def baselines_for(setup: Options) -> dict[str, Method]:
    return shipped_baselines() if (setup.rules, setup.players) == (Rules(), _PLAYERS) else {}


def shipped_baselines() -> dict[str, Method]:
    content = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return {
        name: method_of(
            name,
            [
                Checkpoint(f"seed {k}", int(steps), Score(gain, (gain, gain), _PLAYERS, "exact"))
                for k, run in enumerate(method["runs"], 1)
                for steps, gain in run.items()
            ],
            len(method["runs"]),
            method["note"] if method["reads_hidden_cards"] else "",  # so that this mark stands out
        )
        for name, method in content["methods"].items()
    }
