"""The most that any agent can win over `equilibrium` against `population`, at four players.

No agent beats an exact best response that is told each seat's style. There are 2,744 seatings, so
they are sampled in blocks, and in each block every style has every seat once.
"""

from benchmarks import machine
from benchmarks.strength import SEED, figure

BLOCKS = 12


def main() -> None:
    machine.pin(2)
    import numpy as np
    from scipy import stats

    from jollycat_agents.policies.built_in.population import POOLS, TRAINING
    from jollycat_agents.policies.loading.specs import load_agent
    from jollycat_agents.solver.chain import build_chain
    from jollycat_agents.solver.response import best_response
    from jollycat_agents.solver.strategy import strategy_of
    from jollycat_agents.solver.values import match_flow
    from jollycat_env import Rules

    chain, random = build_chain(Rules(), 4), np.random.default_rng(SEED)
    safe, *styles = (
        strategy_of(load_agent(spec, Rules(), 4), chain)
        for spec in ("equilibrium", *POOLS[TRAINING])
    )

    def lead(seating: tuple[int, ...]) -> float:
        others = [styles[style] for style in seating]
        usual = match_flow(chain, safe, others).values()[chain.opening].mean()
        return best_response(chain, others).win_rate - float(usual)

    def block() -> float:
        seatings = zip(*(random.permutation(len(styles)) for _ in range(3)), strict=True)
        return float(np.mean([lead(seating) for seating in seatings]))

    means = [block() for _ in range(BLOCKS)]
    mean = float(np.mean(means))
    interval = stats.t.interval(0.95, BLOCKS - 1, mean, stats.sem(means))
    print(f"Told each seat's style: {figure(mean, interval, 3)} points over equilibrium")


if __name__ == "__main__":
    main()
