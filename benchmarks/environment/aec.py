"""The AEC loop beside PettingZoo's Leduc hold'em: the same code for both, on one core."""

import random
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.timing import Work, rates

STEPS = 500
FORMS = (("plain", False), ("flat", True))


def loop(env: Any, *, sample: bool, flat: bool = False) -> Work:
    """`last()`, a pick among the legal actions, `step()`, and `reset()` at a game's end.

    The pick is drawn beforehand, or with `sample` made by Gymnasium. Only moves count as steps.
    """
    rng = random.Random(0)
    picks = [rng.randrange(12) for _ in range(STEPS)]  # uniform among 1, 2, 3 or 4 actions
    env.reset(seed=0)

    def work() -> int:
        for pick in picks:
            observation, _, terminated, truncated, info = env.last()
            while terminated or truncated:
                env.reset()
                observation, _, terminated, truncated, info = env.last()
            mask = (info if flat else observation)["action_mask"]
            if sample:
                env.step(env.action_space(env.agent_selection).sample(mask))
            else:
                legal = mask.nonzero()[0]
                env.step(legal[pick % len(legal)])
        return STEPS

    return work


def main() -> None:
    machine.pin(1)
    import pettingzoo

    import jollycat_env

    rows = []
    for label, sample, target in (("pre-drawn picks", False, 20), ("masked sample", True, None)):
        works = {
            f"{form}, {players} players, {label}": loop(
                jollycat_env.env(players, flat=flat), sample=sample, flat=flat
            )
            for form, flat in FORMS
            for players in (4, 10)
        }
        leduc = loop(pettingzoo.make("aec", "classic/leduc_holdem-v4"), sample=sample)
        speed = rates({**works, "leduc": leduc})
        rows += [Row(name, speed[name], speed["leduc"], target) for name in works]
    show("AEC steps a second, beside PettingZoo's leduc_holdem_v4", rows)


if __name__ == "__main__":
    main()
