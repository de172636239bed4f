"""From observations to `View`s, refusing any that no table could give."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import repeat
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from jollycat_env import layout
from jollycat_env.checks import MAX_PLAYERS, brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import DEFAULT_RULES, Rules, RulesLike
from jollycat_env.view import LastRound, Move, View, move_of

Reading = TypeVar("Reading")

_REMEMBERED = 2**14  # parts of each kind
_SMALL_TABLE = 5
_TILE = 256  # rows whose working arrays stay in the processor's cache
_NOISE = 1e-3  # how far from a whole number a count may be
# The field with which each part of a row starts.
_PARTS = ("card", "living", "kept", "last_position", "last_card", "last_kept", "last_paid")
_MINUS_ONE = bytes([255, *range(255)])  # for `bytes.translate`


def decode(observation: Any, rules: RulesLike = DEFAULT_RULES) -> View:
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
    return next(each_view(rows, rules))


def each_view(rows: NDArray[np.float32], rules: Rules) -> Iterator[View]:
    """A `View` for each row, with a history or not. One at a time spares the garbage collector.

    Each row becomes one byte for each number, and is cut into parts. The same few parts come up
    again and again, so each is read and checked once, and then remembered.
    """
    scales, parts = _reading(rules, rows.shape[1])
    counts = np.empty(rows.shape, np.uint8)
    for low in range(0, len(rows), _TILE):
        counts[low : low + _TILE] = _whole_numbers(rows[low : low + _TILE], scales, rules)
    cut = counts.view(parts).ravel()
    hands, seatings, moves, *history = [cut[name].tolist() for name in parts.names or ()]
    # A large table's tokens hardly ever come up twice.
    is_large = len(rows) and seatings[0][0] + seatings[0].count(1, -MAX_PLAYERS) > _SMALL_TABLE
    for hand, seating, made, last_round in zip(
        map(_read_hand, hands),
        map(_read_seating if is_large else _recall_seating, seatings),
        map(_read_moves, moves),
        map(_read_history, *history) if history else repeat(None),
        strict=False,
    ):
        view: Any = _Draft()
        view.card, view.dealt = hand
        view.position, view.living, view.is_dealer, view.tokens = seating
        view.moves, view.last_round = made, last_round
        if (view.card is None) != (view.position is None) or len(made) >= view.living:
            raise _contradiction()
        view.__class__ = View
        yield view


class _Draft:
    """A `View` before it is frozen. A frozen dataclass's own constructor is far slower."""

    __slots__ = View.__slots__


class _Readings(dict[bytes, Reading]):
    """What a function made of each part. A hit costs half as much as one of `lru_cache`."""

    def __init__(self, read: Callable[[bytes], Reading]) -> None:
        self._read = read

    def __missing__(self, part: bytes) -> Reading:
        if len(self) >= _REMEMBERED:
            self.clear()
        reading = self[part] = self._read(part)
        return reading


def _remembered(read: Callable[[bytes], Reading]) -> Callable[[bytes], Reading]:
    return _Readings(read).__getitem__


@lru_cache(maxsize=64)
def _reading(rules: Rules, features: int) -> tuple[NDArray[np.float32], np.dtype[np.void]]:
    """What undoes the scaling of each number, and the parts of a row."""
    where, ranks = layout.slices(rules), len(rules.copies)
    scales = np.ones(layout.size(rules, True), np.float32)
    scales[where["tokens"]] = rules.tokens
    scales[where["living"]] = scales[where["last_position"]] = MAX_PLAYERS
    scales[where["shown"]] = scales[where["last_card"]] = scales[where["last_shown"]] = ranks
    starts = [where[name].start for name in _PARTS if where[name].start < features]
    sizes = np.diff([*starts, features])
    return scales[:features], np.dtype([("", f"V{size}") for size in sizes])


def _whole_numbers(
    rows: NDArray[np.float32], scales: NDArray[np.float32], rules: Rules
) -> NDArray[np.float32]:
    """Undo the scaling, and refuse a number that no table under these rules gives."""
    if rows.min() >= 0 and rows.max() <= 1:
        scaled = rows * scales
        counts: NDArray[np.float32] = np.rint(scaled)
        scaled -= counts
        if np.abs(scaled, out=scaled).max() < _NOISE:
            return counts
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


def _read_seating(part: bytes) -> tuple[int | None, int, bool, tuple[int, ...]]:
    """The position, the number in, whether this seat deals, and the tokens."""
    living = part[0]
    position, by_seat = _read_places(living, part[1 + MAX_PLAYERS :])
    if 0 in part[: 1 + living] or part.count(0, 1, 1 + MAX_PLAYERS) + living != MAX_PLAYERS:
        raise _contradiction()
    return position, living, position == living - 1, by_seat(part)


_recall_seating = _remembered(_read_seating)


@lru_cache(_REMEMBERED)
def _read_places(living: int, part: bytes) -> tuple[int | None, Callable[[bytes], tuple[int, ...]]]:
    """This seat's position, and what picks each seat's tokens from the whole part."""
    dealer, is_out = _fields(part, 2)
    out = [seat for seat, gone in enumerate(is_out) if gone]
    if dealer.count(1) != 1 or dealer.index(1) >= living:
        raise _contradiction()
    if not is_out.rfind(1) < living + len(out) <= MAX_PLAYERS:
        raise _contradiction()
    entries = list(range(1, 1 + living))
    for seat in out:
        entries.insert(seat, MAX_PLAYERS)  # with a seat out, the last entry is 0
    if len(entries) < 2:
        raise _contradiction()
    return None if is_out[0] else living - 1 - dealer.index(1), itemgetter(*entries)


@cache
def _one_move(kept: int, exchanged: int, shown: int, deals: bool = False) -> Move:
    if kept + exchanged + (shown > 0) != 1:
        raise _contradiction()
    if shown:
        return move_of(layout.BLOCKED, shown - 1)
    return move_of(layout.KEEP if kept else layout.DRAW if deals else layout.TRADE, 0)


@_remembered
def _read_moves(part: bytes) -> tuple[Move, ...]:
    size, made = len(part) // 3, len(part) - part.count(0)
    return tuple(map(_one_move, part[:made], part[size:], part[2 * size :]))[::-1]


def _read_history(positions: bytes, cards: bytes, moves: bytes, paying: bytes) -> LastRound | None:
    if not any(positions):
        if any(cards + moves + paying):
            raise _contradiction()
        return None
    seats, in_turn = _read_order(positions)
    ranks = in_turn(cards.translate(_MINUS_ONE))
    if 255 in ranks or cards.count(0) + len(seats) != MAX_PLAYERS:
        raise _contradiction()
    record = object.__new__(LastRound)  # the frozen constructor is far slower
    values = record.__dict__
    values["seats"], values["moves"], values["cards"] = seats, _read_turns(positions, moves), ranks
    values["paid"], values["returned"] = _read_payments(paying)
    return record


@_remembered
def _read_order(positions: bytes) -> tuple[tuple[int, ...], Callable[[bytes], tuple[int, ...]]]:
    """Who played the round before in turn order, and what puts a field's entries in that order."""
    seats = tuple(map(positions.find, range(1, MAX_PLAYERS + 1 - positions.count(0))))
    if -1 in seats or len(seats) < 2:
        raise _contradiction()
    return seats, itemgetter(*seats)


@lru_cache(_REMEMBERED)
def _read_turns(positions: bytes, part: bytes) -> tuple[Move, ...]:
    """The moves of the round before."""
    seats, in_turn = _read_order(positions)
    if len(part) - part.count(0) != len(seats):
        raise _contradiction()
    entries = in_turn(part), in_turn(part[MAX_PLAYERS:]), in_turn(part[2 * MAX_PLAYERS :])
    return tuple(map(_one_move, *entries, [False] * (len(seats) - 1) + [True]))


@_remembered
def _read_payments(part: bytes) -> list[tuple[int, ...]]:
    """The seats that paid, and those that came back."""
    return [tuple(seat for seat, did in enumerate(field) if did) for field in _fields(part, 2)]
