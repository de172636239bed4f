"""A policy that looks its answers up: one for each token state and situation of one table size."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from jollycat_agents.migrations.pickles.names import old_names
from jollycat_agents.policies.interface import Chances, Masks, Observations, OwnPolicy
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.errors import UsageError
from jollycat_env.kernel import observation
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import new_tables, rules_record
from jollycat_env.rules import Rules


@compiled
def _read_keys(rules: Array, scratch: Array, rows: Array, keys: Array) -> None:
    for row in range(len(rows)):
        observation.read_round(rules[0], rows[row], scratch[0])
        keys[0, row] = scratch[0].living
        keys[1, row] = observation.tokens_key(rules[0], rows[row])
        keys[2, row] = observation.situation_key(scratch[0])


def _keys(rules: Rules, rows: Observations) -> Array:
    """For each row: the number of players in, the token state's key and the situation's."""
    keys = np.empty((3, len(rows)), np.uint64)
    _read_keys(rules_record(rules), new_tables(1, MAX_PLAYERS), rows, keys)
    return keys


@dataclass(frozen=True)
class LookupPage:
    """The answers for one number of players in. Nearly all are 0 or 1, and take one bit."""

    states: Array  # sorted keys
    situations: Array  # sorted keys
    exchanges: Array  # packed bits, one for each cell: state x len(situations) + situation
    mixed_cells: Array  # sorted: the cells whose answer lies between 0 and 1
    mixed_chances: Array

    def __post_init__(self) -> None:
        types = (np.uint64, np.uint64, np.uint8, np.uint32, np.float64)
        for field, expected in zip(fields(self), types, strict=True):
            array = getattr(self, field.name)
            if array.ndim != 1 or array.dtype != expected:
                raise UsageError(f"its {field.name} should be a list of {expected.__name__}")
        cells = len(self.states) * len(self.situations)
        ordered = (self.states, self.situations, self.mixed_cells)
        if not (
            0 < -(-cells // 8) == len(self.exchanges)
            and all((array[1:] > array[:-1]).all() for array in ordered)
            and self.mixed_cells.shape == self.mixed_chances.shape
            and self.mixed_cells.max(initial=0) < cells
            and ((self.mixed_chances >= 0) & (self.mixed_chances <= 1)).all()
        ):
            raise UsageError("its answers are damaged")

    @staticmethod
    def build(
        rules: Rules, examples: Observations, situations: Array, chances: Array
    ) -> "LookupPage":
        """`chances` is (states, situations), and `examples` has an observation of each state."""
        states = _keys(rules, examples)[1]
        cells = chances[np.ix_(states.argsort(), situations.argsort())].ravel()
        mixed = np.flatnonzero((cells > 0) & (cells < 1)).astype(np.uint32)
        bits = np.packbits(cells == 1)
        return LookupPage(np.sort(states), np.sort(situations), bits, mixed, cells[mixed])


@compiled
def _place(ordered: Array, wanted: Any) -> int:
    """Where a sorted array has this number, or -1."""
    place = np.searchsorted(ordered, wanted)
    return int(place) if place < len(ordered) and ordered[place] == wanted else -1


@compiled
def _look_up(
    living: int,
    keys: Array,
    states: Array,
    situations: Array,
    exchanges: Array,
    mixed_cells: Array,
    mixed_chances: Array,
    chances: Array,
) -> None:
    """Fill in the chances that one page has."""
    for row in range(len(chances)):
        if keys[0, row] != living:
            continue
        state, situation = _place(states, keys[1, row]), _place(situations, keys[2, row])
        if state < 0 or situation < 0:
            continue
        cell = state * len(situations) + situation
        mixed = _place(mixed_cells, np.uint32(cell))
        is_set = exchanges[cell >> 3] >> (7 - (cell & 7)) & 1
        chances[row] = mixed_chances[mixed] if mixed >= 0 else is_set


class Lookup(OwnPolicy):
    __name__ = "Table"  # what results and stored runs call a live one

    def __init__(self, rules: Rules, players: int, pages: dict[int, LookupPage]) -> None:
        self.rules, self.only_for_players, self.pages = rules, players, pages

    def tensors(self) -> dict[str, Array]:
        return {
            f"{k}.{name}": x for k, page in self.pages.items() for name, x in vars(page).items()
        }

    @staticmethod
    def from_tensors(rules: Rules, players: int, tensors: Mapping[str, Array]) -> "Lookup":
        pages = {
            living: LookupPage(*(tensors[f"{living}.{field.name}"] for field in fields(LookupPage)))
            for living in range(2, players + 1)
        }
        return Lookup(rules, players, pages)

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        keys = _keys(self.rules, layout.as_rows(observations, self.rules))
        chances = np.full(keys.shape[1], np.nan)
        for living, page in self.pages.items():
            mixed = page.mixed_cells, page.mixed_chances
            _look_up(living, keys, page.states, page.situations, page.exchanges, *mixed, chances)
        if np.isnan(chances).any():
            raise UsageError(
                "this observation is not in the lookup, which has the seat to act "
                f"in a game of {self.only_for_players} players"
            )
        return chances


__getattr__ = old_names(__name__)
