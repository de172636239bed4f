"""The public record of a finished round, read from the kernel's copy of the table."""

from dataclasses import astuple, fields
from typing import Any

import numpy as np

from jollycat_env.kernel.records import TABLE, Record
from jollycat_env.layout import BLOCKED
from jollycat_env.view import LastRound, Move, move_of

_FIELDS = tuple(field.name for field in fields(LastRound))


def moves_made(table: Record) -> tuple[Move, ...]:
    made = table["moves"][: table["turn"]].tolist()
    # Moves are shared objects, so one looked up by a hidden card would tell it by its identity.
    beside = zip(made, table["dealt"][1:].tolist(), strict=False)
    return tuple(move_of(kind, card if kind == BLOCKED else 0) for kind, card in beside)


def read_last_round(showdown: Record) -> LastRound:
    living, seats = int(showdown["living"]), range(showdown["players"])
    return LastRound(
        seats=tuple(showdown["order"][:living].tolist()),
        moves=moves_made(showdown),
        cards=tuple(showdown["cards"][:living].tolist()),
        paid=tuple(seat for seat in seats if showdown["paid"] >> seat & 1),
        returned=tuple(seat for seat in seats if showdown["returned"] >> seat & 1),
    )


class LazyLastRound(LastRound):
    """A `LastRound` that is decoded when it is first read, since most agents never read it.

    It holds only the public part of the table, and compares, prints, copies and pickles as the
    plain record.
    """

    __slots__ = ("_public",)

    def __getattr__(self, name: str) -> Any:
        if name not in _FIELDS:
            raise AttributeError(f"a LastRound has no attribute {name!r}")
        vars(self).update(vars(read_last_round(np.frombuffer(self._public, TABLE)[0])))
        return vars(self)[name]

    def _plain(self) -> LastRound:
        return LastRound(*(getattr(self, name) for name in _FIELDS))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LastRound) and astuple(self) == astuple(other)

    def __hash__(self) -> int:
        return hash(self._plain())

    def __repr__(self) -> str:
        return repr(self._plain())

    def __reduce__(self) -> tuple[Any, ...]:
        return LastRound, tuple(getattr(self, name) for name in _FIELDS)


def lazy_last_round(public: bytes) -> LastRound:
    record = object.__new__(LazyLastRound)
    object.__setattr__(record, "_public", public)
    return record
