"""How large a game is, worked out before any memory is taken for it."""

from dataclasses import dataclass
from math import comb

from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

MAX_INFORMATION_SETS = 100_000_000
MAX_HISTORIES = 20_000_000
MAX_TRANSITIONS = 30_000_000


@dataclass(frozen=True)
class Size:
    token_states: int
    information_sets: int  # exact, unless a rank has too few copies for some of them to arise
    histories: int  # ways in which a full table's round can be dealt and played
    transitions: int  # (token state, seat, result of a showdown)

    @property
    def feasible(self) -> bool:
        return (
            self.information_sets <= MAX_INFORMATION_SETS
            and self.histories <= MAX_HISTORIES
            and self.transitions <= MAX_TRANSITIONS
        )

    @property
    def quick(self) -> bool:
        """Whether a best response takes seconds."""
        return self.feasible and self.information_sets <= 3_000_000 and self.histories <= 10**6


def size_of(rules: Rules, players: int) -> Size:
    states = {
        living: comb(players - 1, living - 1) * rules.tokens**living
        for living in range(2, players + 1)
    }
    return Size(
        token_states=sum(states.values()),
        information_sets=sum(count * _situations(rules, k) for k, count in states.items()),
        histories=(2 * len(rules.copies)) ** players,
        transitions=players * sum(count * 2**k for k, count in states.items()),
    )


def _situations(rules: Rules, living: int) -> int:
    ranks = len(rules.copies)
    blocking = ranks - rules.block_from
    # Public histories after which the card of the seat to act is still hidden, or has been shown.
    total, hidden, shown = ranks, 1, 0
    for _ in range(living - 1):
        histories = hidden + shown
        total += histories * (ranks + blocking) + (hidden * ranks + shown) * rules.block_from
        hidden, shown = histories + hidden, histories * blocking + shown
    return total


def require_feasible(rules: Rules, players: int, instead: str) -> None:
    size = size_of(rules, players)
    if not size.feasible:
        raise UsageError(
            f"a game of {players} players is too large for exact analysis: it has "
            f"{size.information_sets:,} information sets (the limit is {MAX_INFORMATION_SETS:,}), "
            f"{size.histories:,} ways to play a round ({MAX_HISTORIES:,}) and "
            f"{size.transitions:,} transitions ({MAX_TRANSITIONS:,}); {instead}"
        )
