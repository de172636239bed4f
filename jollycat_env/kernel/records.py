"""The kernel's two records: the rules, and the state of one table."""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numba.extending import overload

from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_CARDS, MAX_PLAYERS, MAX_RANKS, MAX_TOKENS
from jollycat_env.rules import JOLLY_PAIRS, Rules

Record: TypeAlias = Any  # one element of a structured array; Numba reads its fields as attributes

NOBODY_PAYS = JOLLY_PAIRS.index("nobody_pays")
PAIR_OFF = JOLLY_PAIRS.index("off")
OUT = -1

RULES = np.dtype(
    [
        ("ranks", "i2"),
        ("cards", "i2"),
        ("tokens", "i2"),
        ("block_from", "i2"),
        ("draw_blocked", "?"),
        ("dealer_wins", "?"),
        ("jolly_pair", "i1"),
        *((f"{field.name}_at", "u2") for field in layout.FIELDS),
        # The encoder looks its values up: choosing between them would cost a mispredicted branch.
        ("move_at", "u2", len(layout.MOVES)),
        ("living_value", "f4", MAX_PLAYERS + 1),
        ("move_value", "f4", (len(layout.MOVES), MAX_RANKS)),  # by move and the neighbour's card
        ("tokens_value", "f4", MAX_TOKENS + 1),
        ("out_value", "f4", MAX_TOKENS + 1),
        ("deck", "i1", MAX_CARDS),
    ],
    align=True,
)

# A seat is a chair. A position is a place in this round's turn order; the dealer's is the last.
TABLE = np.dtype(
    [
        ("stream_key", "u8"),
        ("game_key", "u8"),
        ("game", "i8"),
        ("round", "i4"),  # showdowns so far in this game
        ("paid", "i2"),  # one bit for each seat that paid at the latest showdown
        ("returned", "i2"),  # and for each that came back
        ("picks", "i2", MAX_PLAYERS + 1),  # the shuffle's working space
        ("players", "i1"),
        ("living", "i1"),
        ("dealer", "i1"),  # a seat
        ("turn", "i1"),  # the position to act
        ("tokens", "i1", MAX_PLAYERS),  # by seat
        ("right", "i1", MAX_PLAYERS),  # by seat: the next seat, in or out
        ("position", "i1", MAX_PLAYERS),  # by seat; OUT for one that has no tokens
        ("order", "i1", MAX_PLAYERS + 1),  # by position: the seat
        ("cards", "i1", MAX_PLAYERS + 1),  # by position; after the dealer's, the top of the deck
        ("dealt", "i1", MAX_PLAYERS + 1),  # the same, before any move
        ("moves", "i1", MAX_PLAYERS),  # by position
    ],
    align=True,
)
_FIELDS, _SIZE = dict(TABLE.fields or {}), "players_"
_NAMES = tuple(_FIELDS)


@lru_cache(maxsize=64)
def rules_record(rules: Rules) -> Array:
    """The rules as an array of one `RULES` record. Callers share it, and must not change it."""
    record = np.zeros(1, RULES)
    deck = np.repeat(np.arange(len(rules.copies)), rules.copies)
    record["ranks"] = len(rules.copies)
    record["cards"] = len(deck)
    record["tokens"] = rules.tokens
    record["block_from"] = rules.block_from
    record["draw_blocked"] = rules.draw_blocked
    record["dealer_wins"] = rules.ties == "dealer_wins"
    record["jolly_pair"] = JOLLY_PAIRS.index(rules.jolly_pair)
    record["deck"][0, : len(deck)] = deck
    for field in layout.FIELDS:
        record[f"{field.name}_at"] = layout.slices(rules)[field.name].start
    _fill_encoder_values(record[0], rules)
    return record


def _fill_encoder_values(record: Record, rules: Rules) -> None:
    for move, name in ((layout.KEEP, "kept"), (layout.TRADE, "traded"), (layout.BLOCKED, "shown")):
        record["move_at"][move] = record[f"{name}_at"]
    record["move_value"] = 1
    record["move_value"][layout.BLOCKED] = np.arange(1, MAX_RANKS + 1) / len(rules.copies)
    record["living_value"] = np.arange(MAX_PLAYERS + 1) / MAX_PLAYERS
    record["tokens_value"] = np.arange(MAX_TOKENS + 1) / rules.tokens
    record["out_value"][0] = 1


def new_tables(count: int, players: int) -> Array:
    tables = np.zeros(count, TABLE)
    tables["players"] = players
    tables["right"][:, :players] = np.arange(1, players + 1) % players
    return tables


def sized(tables: Array) -> Array:
    """A view of tables whose type tells their size, so that the compiler unrolls loops over seats.

    Each such type takes a second to compile, so only a batch's step uses them.
    """
    names = [f"{_SIZE}{tables[0]['players']}" if name == "players" else name for name in _NAMES]
    formats, offsets = zip(*(_FIELDS[name] for name in _NAMES), strict=True)
    same = {"formats": formats, "offsets": offsets, "itemsize": TABLE.itemsize, "aligned": True}
    return tables.view(np.dtype({"names": names} | same))  # type: ignore[call-overload]


def players_at(table: Record) -> int:
    return int(table["players"])


@overload(players_at, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _players_at(table: Record) -> Any:
    for name in table.fields:
        if name.startswith(_SIZE):
            size = int(name.removeprefix(_SIZE))
            return lambda table: size
    return lambda table: table.players & 15
