"""From the flags that commands share (players, rules, tokens, rounds) to checked options."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_options
from jollycat_env.rules import Rules, RulesLike, check_players


def usual_max_rounds(rules: Rules, players: int) -> int:
    """A limit that cuts no ordinary game short. A game has about a round for each token."""
    return max(1000, 20 * players * rules.tokens)


def table_options(
    players: int | None, rules: RulesLike, tokens: int | None, max_rounds: int | None = None
) -> Options:
    """The setup that commands' shared flags describe. By default it seats four if it can."""
    rules = Rules.load(rules)
    if tokens is not None:
        rules = replace(rules, tokens=tokens)
    if players is None:
        players = min(max(4, rules.min_players), rules.max_players, sum(rules.copies) - 1)
    players = check_players(rules, players, "players")
    if max_rounds is None:
        max_rounds = usual_max_rounds(rules, players)
    return check_options(players, rules, "win", "raise", max_rounds)


def table_sizes(
    players: Any, rules: RulesLike, tokens: int | None, max_rounds: int | None
) -> list[Options]:
    """A setup for each size: `players` is a number, text such as `4-10` or `4,6`, or a list.

    All have the same limit on the rounds, which by default is that of the largest.
    """
    rules = Rules.load(rules)
    if players is None:
        return [table_options(None, rules, tokens, max_rounds)]
    parts = players if np.iterable(players) and not isinstance(players, str) else [players]
    sizes = {size for part in parts for size in _sizes(part, rules)}
    if not sizes:
        raise UsageError("players lists no table size")
    largest = table_options(max(sizes), rules, tokens, max_rounds)
    return [replace(largest, players=size) for size in sorted(sizes)]


def _sizes(part: Any, rules: Rules) -> Sequence[int]:
    if not isinstance(part, str):
        return [check_players(rules, part, "players")]
    if "," in part:
        return [size for piece in part.split(",") for size in _sizes(piece, rules)]
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?", part)
    if not match:
        raise UsageError(f"players must be a number or a range like 4-10, not {checks.brief(part)}")
    low, high = (check_players(rules, int(end or match[1]), "players") for end in match.groups())
    if low > high:
        raise UsageError(f"players {part} must go from the smaller size to the larger")
    return range(low, high + 1)
