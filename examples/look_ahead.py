"""An agent that tries both actions at redealt tables, and takes the safer one."""

import argparse
from functools import partial
from typing import Any

import numpy as np

from jollycat_agents import Actor, evaluate
from jollycat_env import decode, redeal

KEEP, TRADE, DRAW = 0, 1, 2


def exchange(action_mask: Any) -> int:
    return DRAW if action_mask[DRAW] else TRADE


class LookAhead:
    """One seat's player for one game."""

    def __init__(self, seed: int, worlds: int) -> None:
        self.rng, self.worlds = np.random.default_rng(seed), worlds

    def act(self, observation: Any, action_mask: Any) -> int:
        view = decode(observation)
        payments = {KEEP: 0, exchange(action_mask): 0}
        for seed in self.rng.integers(2**63, size=self.worlds).tolist():
            for action in payments:  # both meet the same cards, so that luck cancels
                payments[action] += self.pays(redeal(view, seed=seed), action)
        return min(payments, key=payments.__getitem__)

    def pays(self, world: Any, action: int) -> bool:
        """Whether this seat, 0 at a redealt table, pays if those after it play at random."""
        before = world.last_round()
        world.step(action)
        while world.last_round() is before:
            action_mask = world.observe(world.agent_selection)["action_mask"]
            world.step(exchange(action_mask) if self.rng.random() < 0.5 else KEEP)
        return 0 in world.last_round().paid


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--worlds", type=int, default=30, help="redeals for each decision")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)

    actor = Actor(partial(LookAhead, worlds=args.worlds))
    result = evaluate(actor, vs="random", games=args.games, seed=args.seed)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.1%} ({low:.1%} to {high:.1%})")
    return result.win_rate


if __name__ == "__main__":
    main()
