"""Checks of the adjustment: what it saves, that it has no bias, and that its intervals hold."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show

SEED = 161_803
RULES: tuple[dict[str, Any], ...] = (
    {},
    {"copies": (3, 1, 5, 2, 6, 2, 4), "block_from": 4},
    {"tokens": 3},
    {"block_from": 1},
    {"block_from": 11},
    {"draw_blocked": True},
    {"ties": "dealer_wins"},
    {"jolly_pair": "off"},
    {"jolly_pair": "next_lowest_pays"},
    {"min_players": 2, "max_players": 3},
)
SAVINGS = (
    *(("ppo", other) for other in ("odds", "careful:3", "keep", "random")),
    *((agent, "ppo") for agent in ("careful:3", "random")),
)
POOL = ("random", "keep", "careful:3", "threshold:5", "odds")


class Wary:
    """A mixed policy that looks at the tokens: it exchanges more when its neighbour has more."""

    def __init__(self, rules: Any) -> None:
        self.ranks = len(rules.copies)

    def probabilities(self, observations: Any, action_masks: Any) -> Any:
        import numpy as np

        own, neighbours = observations[:, 2 * self.ranks + 1 : 2 * self.ranks + 3].T
        card = observations[:, : self.ranks].argmax(1) / self.ranks
        exchange = np.clip(1.6 - 3.5 * card + 0.2 * np.sign(neighbours - own), 0, 1)
        return np.stack([1 - exchange, exchange, exchange], 1) * action_masks


def errors_off(result: Any, truth: float) -> float:
    """How many of its own standard errors a result lies above the truth."""
    return float((result.win_rate - truth) / (result.ci95[1] - result.ci95[0]) * 3.92)


def bias() -> Iterator[Row]:
    from jollycat_agents import evaluate
    from jollycat_env import Rules

    sample: dict[str, Any] = {"games": 40_000, "seed": SEED, "adjust": True, "workers": 2}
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


def trial_coverage(
    seeds: range,
    games: int,
    tokens: int,
    pair: tuple[Any, Any] = (Wary, "random"),
    vs: str = "odds",
) -> dict[str, float]:
    """The share of seeds on which each interval holds the exact value, at four players.

    The seeds share one pilot, which is most of a small trial's work, but not their spare games.
    """
    from dataclasses import replace

    from jollycat_agents import evaluate
    from jollycat_agents.arena.lineup import Lineup
    from jollycat_agents.grading import trial
    from jollycat_agents.policies.loading.specs import load_agent
    from jollycat_agents.table_flags import table_options
    from jollycat_agents.workers.runner import Runner

    options = table_options(4, "jolly_cat", tokens)
    a, b = (evaluate(one, vs=vs, tokens=tokens, exact=True).results[0].win_rate for one in pair)
    runner = Runner([load_agent(spec, options.rules) for spec in (*pair, vs)], None)
    first = trial.Trial(runner, options, SEED, (0, 1), Lineup((2,)))
    fitted = first.prepare(games)
    hits: Counter[str] = Counter()
    for seed in seeds:
        each = replace(first, seed=seed)
        scores = each.score(games, each.with_more_spare(fitted, trial.SPARE_GAMES))
        for figure, (name, truth) in enumerate({"first": a, "second": b, "lead": a - b}.items()):
            low, high = scores.overall(figure, -1.0).ci95
            hits[name] += low <= truth <= high
    return {name: hit / len(seeds) for name, hit in hits.items()}


def coverage(case: tuple[str, str, int, int, int]) -> Row:
    """Of whole evaluations, each with a pilot of its own."""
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

    sample: dict[str, Any] = {"games": 24_000, "seed": SEED, "workers": 2}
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
