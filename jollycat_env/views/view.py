"""What a seat sees, in the game's words: the decoded observation and the record of a round."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from jollycat_env import layout
from jollycat_env.checks import MAX_PLAYERS, brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules, RulesLike

_NOISE = 1e-3  # how far from a whole number a count may be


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
    View.__init__(view, *state)  # a pickle of version 0.1 has no `last_round`


View.__setstate__ = _set_state  # type: ignore[attr-defined]  # `dataclass` may replace a method


@dataclass(frozen=True)
class LastRound:
    """The public record of a finished round. Seats are numbers.

    In an environment's info, 2 is `player_2`. In a `View`, it is the second seat to the right.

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


def decode(observation: Any, rules: RulesLike = "jolly_cat") -> View:
    """Turn one observation (the flat array, or the dictionary that holds it) into a `View`."""
    rules = Rules.load(rules)
    if isinstance(observation, Mapping) and "observation" in observation:
        observation = observation["observation"]
    try:
        shape = np.shape(observation)
    except ValueError:
        raise UsageError(f"an observation is a flat array, not {brief(observation)}") from None
    if shape not in ((layout.size(rules),), (layout.size(rules, True),)):
        raise UsageError(
            f"an observation under these rules is {layout.size(rules)} numbers, "
            f"not {brief(observation)} with shape {shape}"
        )
    with np.errstate(over="ignore"):  # a number too large for float32 is refused as infinity
        rows = layout.as_rows([observation], rules, shape != (layout.size(rules),))
    return decode_rows(rows, rules)[0]


def decode_rows(rows: NDArray[np.float32], rules: Rules) -> list[View]:
    """A `View` for each row. The rows may have a history or not.

    Each row becomes one byte for each number, and is cut into parts. The same few parts come up
    again and again, so each is read and checked once, and then remembered.
    """
    scales, parts = _reading(rules, rows.shape[1])
    counts = _whole_numbers(rows, scales, rules)
    views: list[Any] = []
    for hand, seating, moves, *history in counts.view(parts).ravel().tolist():
        view: Any = _Draft()
        view.card, view.dealt = _read_hand(hand)
        view.position, view.living, view.is_dealer, view.tokens = _read_seating(seating)
        view.moves = _read_moves(moves)
        view.last_round = _read_history(*history) if history else None
        if (view.card is None) != (view.position is None) or len(view.moves) >= view.living:
            raise _contradiction()
        view.__class__ = View
        views.append(view)
    return views


class _Draft:
    """A `View` before it is frozen. A frozen dataclass's own constructor is far slower."""

    __slots__ = View.__slots__


_remembered = lru_cache(maxsize=2**14)


@lru_cache(maxsize=64)
def _reading(rules: Rules, features: int) -> tuple[NDArray[np.float32], np.dtype[np.void]]:
    """What undoes the scaling of each number, and the parts of a row."""
    where, ranks = layout.slices(rules), len(rules.copies)
    scales = np.ones(layout.size(rules, True), np.float32)
    scales[where["tokens"]] = rules.tokens
    scales[where["living"]] = scales[where["last_position"]] = MAX_PLAYERS
    scales[where["shown"]] = scales[where["last_card"]] = scales[where["last_shown"]] = ranks
    firsts = ("card", "living", "kept", "last_position", "last_card", "last_kept", "last_paid")
    starts = [where[name].start for name in firsts if where[name].start < features]
    sizes = np.diff([*starts, features])
    return scales[:features], np.dtype([("", f"V{size}") for size in sizes])


def _whole_numbers(
    rows: NDArray[np.float32], scales: NDArray[np.float32], rules: Rules
) -> NDArray[np.uint8]:
    if rows.min(initial=0) >= 0 and rows.max(initial=0) <= 1:
        scaled = np.multiply(rows, scales, order="C")
        counts = np.rint(scaled)
        scaled -= counts
        if np.abs(scaled, out=scaled).max(initial=0) < _NOISE:
            return counts.astype(np.uint8)
    scaled = rows.clip(-1, 2) * scales
    sound = ((rows >= 0) & (rows <= 1) & (abs(scaled - scaled.round()) < _NOISE)).all(0)
    name = next(name for name, where in layout.slices(rules).items() if not sound[where].all())
    raise UsageError(f"this is no observation under these rules: see its `{name}` field")


def _contradiction() -> UsageError:
    return UsageError("this is no observation: its fields contradict each other")


def _fields(part: bytes, count: int) -> list[bytes]:
    """The fields of a part that has this many, all of one size."""
    size = len(part) // count
    return [part[start : start + size] for start in range(0, len(part), size)]


@_remembered
def _read_hand(part: bytes) -> tuple[int, int] | tuple[None, None]:
    card, dealt = _fields(part, 2)
    if not any(part):
        return None, None
    if card.count(1) != 1 or dealt.count(1) != 1:
        raise _contradiction()
    return card.index(1), dealt.index(1)


@_remembered
def _read_seating(part: bytes) -> tuple[int | None, int, bool, tuple[int, ...]]:
    """The position, the number in, whether this seat deals, and the tokens."""
    living, held = part[0], part[1 : 1 + MAX_PLAYERS].rstrip(b"\0")
    dealer, out = part[1 + MAX_PLAYERS : -MAX_PLAYERS], part[-MAX_PLAYERS:]
    seats, place = living + out.count(1), dealer.find(1)
    if len(held) != living or 0 in held or dealer.count(1) != 1 or place >= living:
        raise _contradiction()
    if seats > MAX_PLAYERS or out.rfind(1) >= seats:
        raise _contradiction()
    remaining = iter(held)
    tokens = tuple([0 if gone else next(remaining) for gone in out[:seats]])
    if out[0]:
        return None, living, False, tokens
    return living - 1 - place, living, place == 0, tokens


def _one_move(entries: Iterable[int], exchange: int = layout.TRADE) -> Move:
    kept, exchanged, shown = entries
    if kept + exchanged + (shown > 0) != 1:
        raise _contradiction()
    if shown:
        return move_of(layout.BLOCKED, shown - 1)
    return move_of(exchange if exchanged else layout.KEEP, 0)


@_remembered
def _read_moves(part: bytes) -> tuple[Move, ...]:
    latest_first = list(zip(*_fields(part, 3), strict=True))
    while latest_first and not any(latest_first[-1]):
        latest_first.pop()
    return tuple([_one_move(entries) for entries in reversed(latest_first)])


def _read_history(
    positions: bytes, cards: bytes, moves: bytes, payments: bytes
) -> LastRound | None:
    seats, made = _read_turns(positions, moves)
    paid, returned = _read_payments(payments)
    ranks = tuple([cards[seat] - 1 for seat in seats])
    if (
        -1 in ranks
        or cards.count(0) + len(seats) != MAX_PLAYERS
        or ((paid or returned) and not seats)
    ):
        raise _contradiction()
    if not seats:
        return None
    record = object.__new__(LastRound)
    vars(record).update(seats=seats, moves=made, cards=ranks, paid=paid, returned=returned)
    return record


@_remembered
def _read_turns(positions: bytes, moves: bytes) -> tuple[tuple[int, ...], tuple[Move, ...]]:
    """Who played the round before, in turn order, and their moves."""
    living = MAX_PLAYERS - positions.count(0)
    seats = tuple([positions.find(position + 1) for position in range(living)])
    if -1 in seats or living == 1 or len(moves) - moves.count(0) != living:
        raise _contradiction()
    return seats, tuple(
        _one_move(moves[seat::MAX_PLAYERS], layout.DRAW if seat == seats[-1] else layout.TRADE)
        for seat in seats
    )


@_remembered
def _read_payments(part: bytes) -> list[tuple[int, ...]]:
    """The seats that paid, and those that came back."""
    return [tuple(seat for seat, did in enumerate(field) if did) for field in _fields(part, 2)]
