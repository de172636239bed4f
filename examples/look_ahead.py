"""An agent that tries both actions in redealt copies of the game, and takes the safer one."""

import argparse
from typing import Any

import numpy as np
from scipy.stats import binomtest

import jollycat_env

KEEP, TRADE, DRAW = 0, 1, 2


def exchange(env: Any) -> int:
    return DRAW if env.observe(env.agent_selection)["action_mask"][DRAW] else TRADE


def random_action(env: Any, rng: np.random.Generator) -> int:
    return exchange(env) if rng.random() < 0.5 else KEEP


def pays(world: Any, action: int, rng: np.random.Generator) -> bool:
    """Whether the seat to act pays for this round, if those after it play at random."""
    seat = world.possible_agents.index(world.agent_selection)
    before = world.last_round()
    world.step(action)
    while world.last_round() is before:
        world.step(random_action(world, rng))
    return seat in world.last_round().paid


def search(env: Any, worlds: int, rng: np.random.Generator) -> int:
    payments = {KEEP: 0, exchange(env): 0}
    for seed in rng.integers(2**63, size=worlds).tolist():
        for action in payments:  # both meet the same cards, so that luck cancels
            # A deepcopy would hold the real hidden cards, and a search on it would cheat.
            world = jollycat_env.redeal(env, env.agent_selection, seed=seed)
            payments[action] += pays(world, action, rng)
    return min(payments, key=payments.__getitem__)


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--worlds", type=int, default=30, help="redeals for each decision")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)

    env = jollycat_env.env(num_players=4)
    rng, wins = np.random.default_rng(args.seed), 0
    for game in range(args.games):
        env.reset(seed=args.seed if game == 0 else None)
        for agent in env.agent_iter():
            _, reward, terminated, truncated, _ = env.last(observe=False)
            if terminated or truncated:
                wins += agent == "player_0" and reward > 0
                env.step(None)
            elif agent == "player_0":
                env.step(search(env, args.worlds, rng))
            else:
                env.step(random_action(env, rng))

    result = binomtest(wins, args.games)
    low, high = result.proportion_ci(method="wilson")
    print(f"Against random: {result.statistic:.1%} ({low:.1%} to {high:.1%})")
    return float(result.statistic)


if __name__ == "__main__":
    main()
