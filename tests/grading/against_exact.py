"""Sampled figures beside exact ones, and how often their intervals hold."""

import tempfile
from collections import Counter
from typing import Any

import numpy as np

from jollycat_agents import compare, evaluate, leaderboard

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


class Wary:
    """A mixed policy that looks at the tokens: it exchanges more when its neighbour has more."""

    def __init__(self, rules: Any) -> None:
        self.ranks = len(rules.copies)

    def probabilities(self, observations: Any, action_masks: Any) -> Any:
        own, neighbours = observations[:, 2 * self.ranks + 1 : 2 * self.ranks + 3].T
        card = observations[:, : self.ranks].argmax(1) / self.ranks
        exchange = np.clip(1.6 - 3.5 * card + 0.2 * np.sign(neighbours - own), 0, 1)
        return np.stack([1 - exchange, exchange, exchange], 1) * action_masks


def errors_off(result: Any, truth: float) -> float:
    """How many of its own standard errors a result lies above the truth."""
    return float((result.win_rate - truth) / (result.ci95[1] - result.ci95[0]) * 3.92)


def plain_coverage(seeds: range, games: int, **table: Any) -> dict[str, float]:
    """The share of seeds on which each interval was right, and on which equals were told apart."""
    odd, usual, panel = (
        "threshold:2",
        "careful:4",
        ["random", "keep", "threshold:4", "careful:4", "odds"],
    )
    exact = evaluate(odd, vs=panel, exact=True, **table).results
    players, truth = exact[0].players, exact[3].win_rate
    panel_truth = sum(result.win_rate for result in exact) / len(exact)
    # With one odd entry and a table's worth of copies, the mixed tables have exact values too.
    copy_truth = (1 / players + 1 - truth) / players
    hits: Counter[str] = Counter()

    def count(name: str, interval: Any, value: float) -> None:
        hits[name] += interval[0] <= value <= interval[1]

    for seed in seeds:
        sample: dict[str, Any] = {"games": games, "seed": seed, "adjust": False} | table
        count("evaluate", evaluate(odd, vs=usual, **sample).results[0].ci95, truth)
        count(
            "compare",
            compare(odd, usual, vs=usual, **sample).ci95,
            truth - 1 / players,
        )
        with tempfile.TemporaryDirectory() as folder:
            out = f"{folder}/board"
            field: dict[str, Any] = {"rank_by": "field", "gain": False, "workers": 1}
            board = leaderboard(odd, [usual] * players, out=out, **field, **sample)
        entries: dict[str, Any] = {entry.name: entry for entry in board.entries}
        count("board: mixed tables", entries[odd].ci95, truth)
        count("board: mixed tables, a copy", entries[usual].ci95, copy_truth)
        count("board: panel", entries[odd].panel.ci95, panel_truth)
        count("board: head to head", entries[odd].head_to_head[usual].ci95, truth)
        best, worst = entries[usual].rank_ci95
        hits["board: a copy told from another"] += worst - best < players - 1
    return {name: hit / len(seeds) for name, hit in hits.items()}


def adjusted_coverage(seeds: range, games: int, **table: Any) -> dict[str, float]:
    """The share of seeds on which each interval of an adjusted comparison holds the exact value."""
    pair: tuple[Any, Any] = (Wary, "random")
    exact = compare(*pair, vs="odds", exact=True, **table)
    truths = (*exact.win_rates, exact.difference)
    held = []
    for seed in seeds:
        found = compare(*pair, vs="odds", games=games, seed=seed, adjust=True, **table)
        intervals = zip((*found.win_rates_ci95, found.ci95), truths, strict=True)
        held.append([low <= truth <= high for (low, high), truth in intervals])
    return dict(zip(("first", "second", "lead"), np.mean(held, 0).tolist(), strict=True))
