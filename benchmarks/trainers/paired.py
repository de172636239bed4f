"""Time to an exact gain of 0.05 points at four players: paired training, beside plain PPO.

As in `training`, each seed trains anew for a ladder of lengths until a run meets the gain.
"""

from statistics import median

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.trainers.training import (
    ROLLOUT,
    RUNG,
    SEEDS,
    Trained,
    time_to_gain,
    train_ours,
    train_plain,
)

GAIN = 0.0005


def train_paired(steps: int, seed: int) -> Trained:
    return train_ours(steps, seed, paired=True)


def main() -> None:
    machine.pin(1)
    for train in (train_paired, train_plain):
        train(ROLLOUT, 0)  # loads and compiles
    times = [
        (
            time_to_gain(train_paired, s, 2.6e5, GAIN),
            time_to_gain(train_plain, s, 2e6 * RUNG**2, GAIN),
        )
        for s in SEEDS
    ]
    paired, plain = (median(column) for column in zip(*times, strict=True))
    show(
        "Paired training, beside plain PPO",
        [Row("seconds to 0.05 points, median", paired, plain, 0.5, at_most=True)],
    )


if __name__ == "__main__":
    main()
