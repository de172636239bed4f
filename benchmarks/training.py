"""Time to an exact gain of 0.1 points at four players on one core, beside stock `MaskablePPO`.

Both anneal their learning rate, so a run is only good at its end. Each seed therefore trains anew
for a ladder of lengths, and its time is that of the first run that meets the gain.
"""

import math
from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import TYPE_CHECKING

from benchmarks import machine
from benchmarks.report import Row, show

if TYPE_CHECKING:
    from jollycat_agents.policies.network import Network

GAIN = 0.001
SEEDS = (101, 102, 103)
RUNG = 1.5
ROLLOUT = 2**17  # the peer's; a part of one would be wasted on it


def train_ours(steps: int, seed: int, paired: bool = False) -> "Network":
    from jollycat_agents.training.model import Learner
    from jollycat_agents.training.plan import make_plan, settings_from

    learner = Learner(make_plan(settings_from({"seed": seed, "paired": paired})))
    learner.model.learn(steps)
    return learner.network()


def time_to_gain(
    train: "Callable[[int, int], Network]", seed: int, first: float, most: float = GAIN
) -> float:
    from jollycat_agents import exploit

    for rung in range(6):
        steps, start = round(first * RUNG**rung / ROLLOUT) * ROLLOUT, perf_counter()
        network = train(steps, seed)
        seconds, gain = perf_counter() - start, exploit(network).gain
        print(f"{train.__name__} {seed}: {steps:,} steps, {seconds:.1f} s, {gain:.3%} gain")
        if gain <= most:
            return seconds
    return math.inf


def main() -> None:
    machine.pin(1)
    from benchmarks.stock_ppo import train_stock

    for train in (train_ours, train_stock):
        train(ROLLOUT, 0)  # loads and compiles
    times = [
        (time_to_gain(train_ours, s, 2e6), time_to_gain(train_stock, s, 2e6 * RUNG**2))
        for s in SEEDS
    ]
    ours, stock = (median(column) for column in zip(*times, strict=True))
    show("Training", [Row("seconds to 0.1 points, median", ours, stock, 0.5, at_most=True)])


if __name__ == "__main__":
    main()
