"""How often sampled gains hold the exact one, and the time that a precise gain takes at ten."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from time import process_time
from typing import Any

import numpy as np

from benchmarks.report import Row, show
from jollycat_env.arrays import Array

SEEDS = range(1000, 1008)  # the method's constants were chosen on other seeds and agents


@dataclass(frozen=True)
class Slipping:
    """It plays as `policy`, but tosses a coin for this `share` of its moves."""

    policy: Any
    share: float

    def probabilities(self, observations: Array, action_masks: Array) -> Array:
        usual = self.policy.probabilities(observations, action_masks)
        return np.asarray(usual + self.share * (action_masks / 2 - usual))


def _cases() -> Iterator[tuple[str, Any, dict[str, Any]]]:
    from jollycat_agents import load_policy, train

    short, five = {"tokens": 2}, {"players": 5, "tokens": 2}
    named: list[tuple[str, dict[str, Any]]] = [
        ("careful:3", short | {"seats": ["odds", "random", "threshold:4"]}),
        ("population:reckless_ahead", short),
        ("population:panicky", five),
        ("random", short | {"seats": ["odds"] * 3}),
        ("population:sound", {"tokens": 5}),
        ("threshold:3", {"tokens": 5}),
        ("careful:5", short),
        ("odds", {"tokens": 3}),
        ("threshold:3", five),
        ("population:copycat", short),
    ]
    yield from ((name, name, table) for name, table in named[:9])
    yield "ppo, 0.3% at random", Slipping(load_policy("ppo"), 0.003), {"tokens": 5}
    with tempfile.TemporaryDirectory() as out:
        run = train(out, steps=300_000, vs="careful:4", tokens=2, exact_gain=False)
        yield "half-trained", run.policy, short
    yield from ((name, name, table) for name, table in named[9:])


def _coverage() -> list[Row]:
    from jollycat_agents import exploit

    held: dict[bool, list[bool]] = {False: [], True: []}
    for name, agent, table in _cases():
        exact = exploit(agent, method="exact", **table).gain
        found = [exploit(agent, method="sampled", seed=seed, **table) for seed in SEEDS]
        holds = [each.ci95[0] <= exact <= each.ci95[1] for each in found]
        for each, does in zip(found, holds, strict=True):
            held[each.too_low].append(does)
        print(
            f"{name} {table}: exact {100 * exact:.3f}, held {sum(holds)} of {len(found)}, "
            f"mean {100 * np.mean([each.gain for each in found]):.3f}, "
            f"{sum(each.too_low for each in found)} lower bounds, "
            f"{np.mean([each.games or 0 for each in found]):,.0f} games",
            flush=True,
        )
    kinds = {"two-sided intervals": held[False], "lower bounds": held[True]}
    return [
        Row(f"share of {len(holds)} {kind} that hold", float(np.mean(holds)), target=0.95)
        for kind, holds in kinds.items()
    ]


def main() -> None:
    from jollycat_agents import exploit

    rows, start = _coverage(), process_time()
    low, high = exploit("ppo", method="sampled", players=10, precision=0.01).ci95
    rows += [
        Row("ppo at 10: half-width in points", 50 * (high - low), target=0.01, at_most=True),
        Row("ppo at 10: core-seconds", process_time() - start, target=600, at_most=True),
    ]
    show("Sampled gains at the default precision, beside exact ones", rows)


if __name__ == "__main__":
    main()
