"""Tune, train and grade every baseline, write the package's figures, and print the tables.

If it is stopped, it goes on from runs/baselines.jsonl, which it deletes once it is done.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.baselines.dqn import DQN
from benchmarks.baselines.learner import Learner
from benchmarks.baselines.maskable_ppo import MASKABLE_PPO
from benchmarks.baselines.nfsp import NFSP
from benchmarks.baselines.ours import PAIRED, PLAIN
from benchmarks.baselines.tuning import Grades, measure
from benchmarks.report import in_points
from jollycat_agents import extras, storage
from jollycat_agents.benchmarking import baselines

LEARNERS = (PAIRED, PLAIN, MASKABLE_PPO, DQN, NFSP)
FIGURES = Path(baselines.__file__).with_suffix(".json")
UNFINISHED = Path("runs/baselines.jsonl")
PACKAGES = ("torch", "stable_baselines3", "sb3_contrib", "open_spiel")


def write_figures(learners: Sequence[Learner], grades: Grades, path: Path) -> dict[str, Any]:
    methods = {learner.name: measure(learner, grades) for learner in learners}
    header = {"format": "jollycat-baselines", "version": 1, "versions": extras.versions(*PACKAGES)}
    storage.write_json(path, header | {"methods": methods})
    return methods


def show(methods: dict[str, Any]) -> None:
    print("| Method | Decisions | Gain | First trial | Seconds | Rehearsed | Settings |")
    for name, method in baselines.shipped_baselines().items():
        for point in method.curve:
            assert point.gain and point.gain.ci95
            found, budget = methods[name], str(point.steps)
            cells = (
                in_points(point.gain.value, point.gain.ci95, 3),
                f"{100 * found['trials'][budget][0]['gain']:.3f}",
                *(
                    f"{fmean(run[budget] for run in found[x]):,.0f}"
                    for x in ("seconds", "rehearsed")
                ),
                found["settings"][budget],
            )
            print("", name, f"{point.steps:,}", *cells, "", sep=" | ")


def main() -> None:
    show(write_figures(LEARNERS, Grades(UNFINISHED), FIGURES))
    UNFINISHED.unlink()


if __name__ == "__main__":
    main()
