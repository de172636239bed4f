"""The most that any agent can win over `equilibrium` against `population`, at four players.

No agent beats an exact best response that is told each seat's style. There are 2,744 seatings, so
they are sampled in blocks, and in each block every style has every seat once.
"""

from benchmarks import machine
from benchmarks.agents.strength import SEED
from benchmarks.report import in_points

BLOCKS = 12


def main() -> None:
    machine.pin(2)
    import numpy as np
    from scipy import stats

    from jollycat_agents import exploit
    from jollycat_agents.policies.built_in.population import POOLS, TRAINING

    styles, random = list(POOLS[TRAINING]), np.random.default_rng(SEED)

    def lead(seating: tuple[int, ...]) -> float:
        seats = [styles[style] for style in seating]
        return exploit("equilibrium", seats=seats, method="exact").gain

    def block() -> float:
        seatings = zip(*(random.permutation(len(styles)) for _ in range(3)), strict=True)
        return float(np.mean([lead(seating) for seating in seatings]))

    means = [block() for _ in range(BLOCKS)]
    mean = float(np.mean(means))
    interval = stats.t.interval(0.95, BLOCKS - 1, mean, stats.sem(means))
    print(f"Told each seat's style: {in_points(mean, interval, 3)} points over equilibrium")


if __name__ == "__main__":
    main()
