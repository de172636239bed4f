"""What a seat sees, in the game's words: the decoded observation and the record of a round."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from jollycat_env import layout
from jollycat_env.checks import MAX_PLAYERS, brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules, RulesLike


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
    """

    card: int | None
    dealt: int | None
    position: int | None
    living: int
    is_dealer: bool
    tokens: tuple[int, ...]
    moves: tuple[Move, ...]


@dataclass(frozen=True)
class LastRound:
    """The public record of a finished round. Seats are numbers: 2 is `player_2`.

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
    if shape != (layout.size(rules),):
        raise UsageError(
            f"an observation under these rules is {layout.size(rules)} numbers, "
            f"not {brief(observation)} with shape {shape}"
        )
    with np.errstate(over="ignore"):  # a number too large for float32 is refused as infinity
        rows = layout.as_rows([observation], rules)
    return decode_rows(rows, rules)[0]


def decode_rows(rows: NDArray[np.float32], rules: Rules) -> list[View]:
    field = {name: rows[:, where] for name, where in layout.slices(rules).items()}
    counts = _whole_numbers(field, rules)
    kinds = np.select(
        [counts["kept"] > 0, counts["traded"] > 0, counts["shown"] > 0],
        [layout.KEEP, layout.TRADE, layout.BLOCKED],
        -1,
    )
    columns = (
        counts["card"].argmax(1),
        counts["dealt"].argmax(1),
        counts["living"][:, 0],
        counts["dealer"].argmax(1),
        counts["tokens"],
        counts["out"] > 0,
        (kinds >= 0).sum(1),
        kinds,
        counts["shown"] - 1,
    )
    return [_view(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _whole_numbers(
    field: dict[str, NDArray[np.float32]], rules: Rules
) -> dict[str, NDArray[np.int64]]:
    """Undo each field's scaling, and refuse what no table under these rules can show."""
    scales = {"living": MAX_PLAYERS, "tokens": rules.tokens, "shown": len(rules.copies)}
    counts = {}
    for name, values in field.items():
        scaled = values.clip(-1, 2) * scales.get(name, 1)
        if not ((values >= 0) & (values <= 1) & (abs(scaled - scaled.round()) < 1e-3)).all():
            raise UsageError(f"this is no observation under these rules: see its `{name}` field")
        counts[name] = scaled.round().astype(np.int64)
    living, is_in = counts["living"][:, 0], 1 - counts["out"][:, 0]
    seats = living + counts["out"].sum(1)
    places = np.arange(MAX_PLAYERS)
    moves = counts["kept"] + counts["traded"] + (counts["shown"] > 0)
    agrees = (
        (counts["card"].sum(1) == is_in)
        & (counts["dealt"].sum(1) == is_in)
        & ((counts["tokens"] > 0) == (places < living[:, None])).all(1)
        & (counts["dealer"].sum(1) == 1)
        & (counts["dealer"].argmax(1) < living)
        & (seats <= MAX_PLAYERS)
        & ~((counts["out"] > 0) & (places >= seats[:, None])).any(1)
        & (moves == (places[:-1] < moves.sum(1)[:, None])).all(1)
        & (moves.sum(1) < living)
    )
    if not agrees.all():
        raise UsageError("this is no observation: its fields contradict each other")
    return counts


def _view(
    card: int,
    dealt: int,
    living: int,
    dealer: int,
    held: list[int],
    out: list[bool],
    turn: int,
    kinds: list[int],
    shown: list[int],
) -> View:
    remaining = iter(held)
    tokens = tuple([0 if gone else next(remaining) for gone in out[: living + sum(out)]])
    moves = tuple([move_of(kinds[lag], shown[lag]) for lag in range(turn - 1, -1, -1)])
    if out[0]:
        return View(None, None, None, living, False, tokens, moves)
    return View(card, dealt, living - 1 - dealer, living, dealer == 0, tokens, moves)
