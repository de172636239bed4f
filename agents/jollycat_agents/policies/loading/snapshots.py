"""Copies of the caller's live objects that share no state with them, in the caller's process."""

import io
import pickle
from types import ModuleType
from typing import Any

import cloudpickle


class Snapshot:
    """An object as it is now. Unlike in a deep copy, a function gets its own globals and closure.

    Classes and modules stay shared. To load a pickled class of the caller's here would tie its
    methods to a copy of their globals, for the rest of the caller's program.
    """

    def __init__(self, thing: object) -> None:
        self._shared: list[object] = []
        file = io.BytesIO()
        pickler = cloudpickle.Pickler(file)
        pickler.persistent_id = self._share
        pickler.dump(thing)
        self._content = file.getvalue()

    def _share(self, thing: object) -> int | None:
        if not isinstance(thing, type | ModuleType):
            return None
        self._shared.append(thing)
        return len(self._shared) - 1

    def copy(self) -> Any:
        unpickler = pickle.Unpickler(io.BytesIO(self._content))
        unpickler.persistent_load = self._shared.__getitem__
        return unpickler.load()
