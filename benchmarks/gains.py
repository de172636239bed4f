"""Sampled gains beside exact ones, and the time that a precise gain takes at ten players."""

from time import process_time
from typing import Any

from benchmarks.report import Row, show

_SMALL_DECK = {"copies": (2, 3, 3, 3, 3), "block_from": 3, "tokens": 2}
_HEURISTICS = ("careful", "threshold")


def _half_trained(**table: Any) -> Any:
    from jollycat_agents.training.response import learn_response
    from jollycat_agents.training.settings import Settings

    return learn_response(Settings(steps=600_000, vs=("careful:4",), **table), False)


def _check(name: str, agent: Any, **table: Any) -> Row:
    """The miss as a share of the exact gain: the estimate's for heuristics, else the interval's."""
    from jollycat_agents import exploit

    exact = exploit(agent, method="exact", **table).gain
    found = exploit(agent, method="sampled", **table)
    low, high = (found.gain, found.gain) if name.startswith(_HEURISTICS) else found.ci95
    label = (
        f"{name} at {found.players}: exact {100 * exact:.3f}, sampled {100 * found.gain:.3f} "
        f"({100 * found.ci95[0]:.3f} to {100 * found.ci95[1]:.3f}){', too low' * found.too_low}"
    )
    target = 0.2 if name.startswith(_HEURISTICS) else 0.1
    miss = max(low - exact, exact - high, 0) / exact
    return Row(label, miss, target=None if found.too_low else target, at_most=True)


def main() -> None:
    from jollycat_agents import exploit
    from jollycat_env import Rules

    ours = ("odds", "careful:3", "careful:4", "threshold:4")
    rows = [_check(name, name) for name in ("equilibrium", "ppo", *ours)]
    rows += [_check("half-trained", _half_trained()), _check("ppo", "ppo", players=5)]
    five = {"players": 5, "tokens": 3}  # with five tokens, each exact gain takes minutes
    rows += [_check(name, name, **five) for name in ours]
    rows += [_check("half-trained", _half_trained(players="5", tokens=3), **five)]
    small = Rules(**_SMALL_DECK)  # type: ignore[arg-type]
    rows += [_check(x, x, players=6, rules=small) for x in ("odds", "careful:2", "threshold:2")]
    start = process_time()
    low, high = exploit("ppo", players=10, precision=0.01).ci95
    rows += [
        Row("ppo at 10: half-width in points", 50 * (high - low), target=0.01, at_most=True),
        Row("ppo at 10: core-seconds", process_time() - start, target=600, at_most=True),
    ]
    show("Sampled gains in points, and how far each misses, as a share of the exact gain", rows)


if __name__ == "__main__":
    main()
