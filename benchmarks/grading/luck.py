"""Checks of the adjustment: what it saves, that it has no bias, and that its intervals hold."""

from collections.abc import Iterator
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show

SEED = 161_803
SAVINGS = (
    *(("ppo", other) for other in ("odds", "careful:3", "keep", "random")),
    *((agent, "ppo") for agent in ("careful:3", "random")),
)
POOL = ("random", "keep", "careful:3", "threshold:5", "odds")


def bias() -> Iterator[Row]:
    from jollycat_agents import evaluate
    from jollycat_env import Rules
    from tests.grading.against_exact import RULES, Wary, errors_off

    sample: dict[str, Any] = {"games": 40_000, "seed": SEED, "adjust": True}
    for players, tokens in ((4, 5), (5, 2)):
        for changes in RULES[:-1]:
            fields: dict[str, Any] = {"tokens": tokens, **changes}
            rules = Rules(**fields)
            if rules.tokens**players > 625 or (players, rules.tokens) == (5, 3):
                continue
            match: dict[str, Any] = {"seats": [Wary, "random", "odds", Wary][: players - 1]}
            (exact,) = evaluate(Wary, **match, rules=rules, exact=True).results
            (result,) = evaluate(Wary, **match, rules=rules, **sample).results
            name = f"{players} players {changes or ''}, saving {result.saving:.0f}"
            yield Row(name, abs(errors_off(result, exact.win_rate)), None, 3.3, at_most=True)
    for players in range(4, 11):
        (result,) = evaluate(Wary, vs=Wary, players=players, **sample).results
        name = f"{players} copies, saving {result.saving:.0f}"
        yield Row(name, abs(errors_off(result, 1 / players)), None, 3.3, at_most=True)


def coverage(case: tuple[str, str, int, int, int]) -> Row:
    """Of whole evaluations. Each has a pilot of its own, or below 2,000 games a stand-in's."""
    from jollycat_agents import evaluate

    agent, vs, tokens, games, seeds = case
    match: dict[str, Any] = {"vs": vs, "tokens": tokens}
    truth, hits = evaluate(agent, **match, exact=True).results[0].win_rate, 0
    for seed in range(SEED, SEED + seeds):
        low, high = evaluate(agent, **match, games=games, seed=seed, adjust=True).results[0].ci95
        hits += low <= truth <= high
    return Row(
        f"{agent} among {vs}, {tokens} tokens, {seeds} x {games:,} games", 100 * hits / seeds
    )


def savings() -> Iterator[Row]:
    from jollycat_agents import Pool, compare, evaluate

    sample: dict[str, Any] = {"games": 24_000, "seed": SEED}
    for players in (4, 7, 10):
        for agent, vs in SAVINGS:
            (result,) = evaluate(agent, vs=vs, players=players, adjust=True, **sample).results
            yield Row(f"{agent} among {vs}, {players} players", result.saving or 0, None, 100)
    for players in (4, 7, 10):
        plain, adjusted = (
            compare("ppo", "odds", vs=Pool(POOL), players=players, adjust=flag, **sample).saving
            or 0
            for flag in (False, True)
        )
        yield Row(f"compare ppo odds, a pool, {players} players", adjusted, plain, 10)


COVERAGE = (
    ("random", "careful:4", 1, 100_000, 200),
    ("random", "odds", 2, 2000, 300),
    ("odds", "random", 2, 2000, 300),
    ("random", "odds", 2, 1000, 300),
    ("odds", "random", 2, 1000, 300),
)


def main() -> None:
    machine.pin(2)
    show("Games that the adjustment saves, times", savings())
    show("Adjusted beside exact, in standard errors", bias())
    show("Intervals that hold the exact value, %", map(coverage, COVERAGE))


if __name__ == "__main__":
    main()
