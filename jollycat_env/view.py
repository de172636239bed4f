"""What a seat sees, in the game's words: the decoded observation and the record of a round."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from jollycat_env import layout


@dataclass(frozen=True, slots=True)
class Move:
    """One public move. `shown` is the rank that blocked a trade, and otherwise `None`."""

    kind: Literal["keep", "trade", "blocked", "draw"]
    shown: int | None = None


@dataclass(frozen=True, slots=True)
class View:
    """One seat's observation.

    Attributes:
        card: The card in hand; `None` for a seat that is out, as are the next two.
        dealt: The card that this seat was dealt.
        position: Its place in the turn order; 0 acts first.
        living: The number of players who are in.
        is_dealer: Whether this seat deals, and so acts last.
        tokens: Every seat's tokens, from this seat to the right.
        moves: This round's moves so far, in turn order.
        last_round: The round before, with seats counted from this one (0) to the right. `None` in
            the first round, and in an observation without history.
    """

    card: int | None
    dealt: int | None
    position: int | None
    living: int
    is_dealer: bool
    tokens: tuple[int, ...]
    moves: tuple[Move, ...]
    last_round: "LastRound | None" = None


def _set_state(view: View, state: list[Any]) -> None:
    View.__init__(view, *state)  # a field that a pickle lacks takes its default


View.__setstate__ = _set_state  # type: ignore[attr-defined]  # `dataclass` may replace a method


@dataclass(frozen=True)
class LastRound:
    """The public record of a finished round. Seats are numbers.

    From `env.last_round()`, 2 is `player_2`. In a `View`, it is the second seat to the right.

    Attributes:
        seats: Who played, in turn order; the last one dealt.
        moves: Each one's move.
        cards: Each one's card at the showdown.
        paid: The seats that paid a token, in ascending order.
        returned: The seats that a Jolly pair brought back, in ascending order.
    """

    seats: tuple[int, ...]
    moves: tuple[Move, ...]
    cards: tuple[int, ...]
    paid: tuple[int, ...]
    returned: tuple[int, ...]


@cache
def move_of(kind: int, shown: int) -> Move:
    """The `Move` for the kernel's code."""
    return Move(layout.MOVES[kind], shown if kind == layout.BLOCKED else None)  # type: ignore[arg-type]
