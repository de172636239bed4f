"""Time to an exact gain of 0.05 points at four players: paired training, beside plain PPO.

As in `training`, each seed trains anew for a ladder of lengths until a run meets the gain.
"""

from statistics import median
from typing import TYPE_CHECKING

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.training import ROLLOUT, RUNG, SEEDS, time_to_gain, train_ours

if TYPE_CHECKING:
    from jollycat_agents.policies.network import Network

GAIN = 0.0005


def train_paired(steps: int, seed: int) -> "Network":
    return train_ours(steps, seed, paired=True)


def main() -> None:
    machine.pin(1)
    for train in (train_paired, train_ours):
        train(ROLLOUT, 0)  # loads and compiles
    times = [
        (time_to_gain(train_paired, s, 5e5, GAIN), time_to_gain(train_ours, s, 2e6 * RUNG**2, GAIN))
        for s in SEEDS
    ]
    paired, first = (median(column) for column in zip(*times, strict=True))
    show("Training", [Row("seconds to 0.05 points, median", paired, first, 0.5, at_most=True)])


if __name__ == "__main__":
    main()
