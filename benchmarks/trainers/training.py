"""Time for plain PPO to an exact gain of 0.1 points on one core, beside stock `MaskablePPO`.

Both anneal their learning rate, so a run is only good at its end. Each seed therefore trains anew
for a ladder of lengths, and its time is that of the first run that meets the gain.
"""

import math
import tempfile
from collections.abc import Callable
from statistics import median
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show

Trained = tuple[Any, float]  # an agent, and the seconds that it spent learning

GAIN = 0.001
SEEDS = (101, 102, 103)
RUNG = 1.5
ROLLOUT = 2**17  # the peer's; a part of one would be wasted on it


def train_ours(steps: int, seed: int, *, paired: bool) -> Trained:
    from jollycat_agents import load_policy, train

    unmeasured: dict[str, Any] = {"eval_every": steps, "eval_games": 4, "exact_gain": False}
    with tempfile.TemporaryDirectory() as out:
        run = train(out, steps=steps, seed=seed, paired=paired, **unmeasured)
        return load_policy(run.policy), run.seconds


def train_plain(steps: int, seed: int) -> Trained:
    return train_ours(steps, seed, paired=False)


def time_to_gain(
    train: Callable[[int, int], Trained], seed: int, first: float, most: float = GAIN
) -> float:
    from jollycat_agents import exploit

    for rung in range(6):
        steps = round(first * RUNG**rung / ROLLOUT) * ROLLOUT
        agent, seconds = train(steps, seed)
        gain = exploit(agent, method="exact").gain
        print(f"{train.__name__} {seed}: {steps:,} steps, {seconds:.1f} s, {gain:.3%} gain")
        if gain <= most:
            return seconds
    return math.inf


def main() -> None:
    machine.pin(1)
    from benchmarks.trainers.stock_ppo import train_stock

    for train in (train_plain, train_stock):
        train(ROLLOUT, 0)  # loads and compiles
    times = [
        (time_to_gain(train_plain, s, 2e6), time_to_gain(train_stock, s, 2e6 * RUNG**2))
        for s in SEEDS
    ]
    ours, stock = (median(column) for column in zip(*times, strict=True))
    show(
        "Plain PPO, beside stock MaskablePPO",
        [Row("seconds to 0.1 points, median", ours, stock, 0.5, at_most=True)],
    )


if __name__ == "__main__":
    main()
