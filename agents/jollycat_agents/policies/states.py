"""The states of a policy with memory, taken apart by slot and put together for each call.

A state is an array, a tensor or a list with an entry for each seat, or tuples, lists and
dictionaries of these. Comparing `initial_state` at two counts shows which axis runs over the seats.
"""

import copy
import operator
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from jollycat_agents.migrations.pickles.names import old_names
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.policies.loading.live import pickle_live
from jollycat_agents.policies.loading.user_modules import FILE_MODULE
from jollycat_env.arrays import Array
from jollycat_env.checks import brief

PROBE_COUNTS = (2, 3)


@dataclass(frozen=True)
class Part:
    """An array or a tensor in a state. `shape` leaves out `axis`, which runs over the seats."""

    axis: int
    shape: tuple[int, ...]

    def split(self, state: Any, count: int) -> list[Any]:
        shape = (*self.shape[: self.axis], count, *self.shape[self.axis :])
        if _shape(state) != shape:
            raise _changed(state, f"an array of shape {shape}")
        rows = state if isinstance(state, np.ndarray) else state.detach()
        return [rows.swapaxes(0, self.axis)]

    def join(self, columns: list[Any]) -> Any:
        part = columns.pop(0)
        if not self.axis:
            return part
        part = part.swapaxes(0, self.axis)
        return np.ascontiguousarray(part) if isinstance(part, np.ndarray) else part.contiguous()


@dataclass(frozen=True)
class Listed:
    """A list or a tuple with any object for each seat."""

    kind: type

    def split(self, state: Any, count: int) -> list[Any]:
        if not isinstance(state, list | tuple) or len(state) != count:
            raise _changed(state, f"a {self.kind.__name__} of {count}")
        return [np.fromiter(state, object, count)]

    def join(self, columns: list[Any]) -> Any:
        return self.kind(columns.pop(0))


@dataclass(frozen=True)
class Group:
    """A tuple, a list or a dictionary of states. `None` is a group of none."""

    kind: Any
    members: dict[Any, "Form"]

    def split(self, state: Any, count: int) -> list[Any]:
        found = _members(state)
        if found is None or found.keys() != self.members.keys():
            wanted = f"a {self.kind.__name__} of {len(self.members)}" if self.members else "nothing"
            raise _changed(state, wanted)
        return [c for key, form in self.members.items() for c in form.split(found[key], count)]

    def join(self, columns: list[Any]) -> Any:
        parts = {key: form.join(columns) for key, form in self.members.items()}
        if issubclass(self.kind, dict):
            return parts
        build = getattr(self.kind, "_make", self.kind)  # a named tuple has `_make`
        return None if self.kind is type(None) else build(parts.values())


Form = Part | Listed | Group


def form_of(small: Any, large: Any) -> Form:
    """How a state is built, given the initial ones for the two `PROBE_COUNTS`."""
    shape, other = _shape(small), _shape(large)
    if shape is not None and other is not None and len(shape) == len(other):
        axes = [axis for axis in range(len(shape)) if shape[axis] != other[axis]]
        if len(axes) == 1 and (shape[axes[0]], other[axes[0]]) == PROBE_COUNTS:
            return Part(axes[0], shape[: axes[0]] + shape[axes[0] + 1 :])
    few, many = _members(small), _members(large)
    if few is not None and many is not None:
        if few.keys() == many.keys():
            return Group(type(small), {key: form_of(few[key], many[key]) for key in few})
        if type(small) in (list, tuple) and (len(few), len(many)) == PROBE_COUNTS:
            return Listed(type(small))
    raise PolicyError(
        f"initial_state({PROBE_COUNTS[1]}) gave {_described(large)}: it must give an array, a "
        "tensor or a list with one row for each of `count` seats, or a tuple or dictionary of these"
    )


def holds_objects(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.hasobject


def unshared(column: Any, before: Any = None) -> Any:
    """The column with a private copy of each object that is not the one that its row had."""
    if not holds_objects(column):
        return column
    column = column.copy()
    if column.dtype.names:
        for name in column.dtype.names:
            column[name] = unshared(column[name])
        return column
    flat = column.reshape(-1)
    same = map(operator.is_, flat, before.flat) if isinstance(before, np.ndarray) else None
    for index in range(len(flat)) if same is None else [k for k, s in enumerate(same) if not s]:
        flat[index] = copy.deepcopy(flat[index])
    return column


class StateBuffer:
    """Rows of states whose parts have the same types. It grows as it is filled."""

    def __init__(self, columns: list[Any]) -> None:
        self._columns = [_with_room(column[:0], 0) for column in columns]

    def fits(self, columns: list[Any]) -> bool:
        return all(
            (ours.dtype, ours.device) == (theirs.dtype, theirs.device)
            for ours, theirs in zip(self._columns, columns, strict=True)
        )

    def take(self, rows: Array) -> list[Any]:
        return [column[rows] for column in self._columns]

    def put(self, rows: Array, columns: list[Any], room: int) -> None:
        for index, column in enumerate(columns):
            if len(self._columns[index]) < room:
                self._columns[index] = _with_room(self._columns[index], room + room // 2)
            self._columns[index][rows] = column

    def __deepcopy__(self, memo: dict[int, Any]) -> "StateBuffer":
        twin = StateBuffer([])
        twin._columns = copy.deepcopy(self._columns, memo)
        return twin

    def __getstate__(self) -> bytes:
        # A state may hold a lambda, or an object of a class from an agent's file. Neither has a
        # name that another process could import.
        with suppress(pickle.PicklingError, AttributeError):
            if FILE_MODULE.encode() not in (plain := pickle.dumps(self._columns)):
                return plain
        return pickle_live(self._columns)

    def __setstate__(self, state: bytes) -> None:
        self._columns = pickle.loads(state)


def _with_room(column: Any, room: int) -> Any:
    shape = (room, *column.shape[1:])
    is_array = isinstance(column, np.ndarray)
    larger = np.zeros(shape, column.dtype) if is_array else column.new_zeros(shape)
    larger[: len(column)] = column
    return larger


def _shape(state: Any) -> tuple[int, ...] | None:
    torch = sys.modules.get("torch")
    is_array = isinstance(state, np.ndarray) or (torch and isinstance(state, torch.Tensor))
    return tuple(state.shape) if is_array else None


def _members(state: Any) -> dict[Any, Any] | None:
    if isinstance(state, tuple | list):
        return dict(enumerate(state))
    return {} if state is None else state if isinstance(state, dict) else None


def _described(state: Any) -> str:
    return brief(state) if _shape(state) is None else f"an array of shape {_shape(state)}"


def _changed(state: Any, wanted: str) -> PolicyError:
    return PolicyError(
        f"its state holds {_described(state)} where initial_state gives {wanted}: a state must "
        "keep its shape. For one that grows, let initial_state give a list of `count` objects"
    )


__getattr__ = old_names(__name__)
