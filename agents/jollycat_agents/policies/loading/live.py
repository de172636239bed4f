"""Copying the caller's live objects: for another process, or for this one."""

import io
import pickle
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import ModuleType, NoneType
from typing import IO, Any

import cloudpickle

from jollycat_agents.policies.interface import Wrapper
from jollycat_agents.policies.loading.agent_imports import AgentImports
from jollycat_agents.policies.loading.user_modules import is_installed, user_modules
from jollycat_env.errors import UsageError

_registering = threading.Lock()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        """A TorchScript module refuses to be pickled, and has a format of its own. A tensor's own
        pickle holds its address, which would give equal weights different digests."""
        torch = sys.modules.get("torch")
        if torch is not None and issubclass(type(thing), torch.jit.ScriptModule):
            return _load_script, (thing.save_to_buffer(),)
        if torch is not None and type(thing) is torch.Tensor and not vars(thing):
            with suppress(TypeError, RuntimeError):  # NumPy cannot hold every kind
                return _load_tensor, (thing.numpy().copy("K"),)
        return super().reducer_override(thing)


class _LocalPickler(_Pickler):
    """For a copy in this process. It lists what the copy is to share with the original."""

    def __init__(self, file: IO[bytes], shared: list[object]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_id(self, thing: object) -> int | None:
        if not isinstance(thing, type | ModuleType | AgentImports):
            return None
        self._shared.append(thing)
        return len(self._shared) - 1

    def reducer_override(self, thing: Any) -> Any:
        """An agent from a file is copied as it was loaded, since the file may have changed."""
        if isinstance(thing, Wrapper):
            return object.__new__, (type(thing),), vars(thing)
        return super().reducer_override(thing)


def _load_tensor(array: Any) -> Any:
    import torch

    return torch.from_numpy(array)


def _load_script(content: bytes) -> Any:
    import torch

    with warnings.catch_warnings(action="ignore"):  # that TorchScript is deprecated
        return torch.jit.load(io.BytesIO(content))  # type: ignore[no-untyped-call]


def _dump(thing: object, pickler: Callable[[IO[bytes]], _Pickler] = _Pickler) -> bytes:
    """Pickle the user's own code by value, with the globals that it has now.

    By name, a worker would import it afresh and lose whatever was set since, and a changed function
    would keep its old hash.
    """
    with _registering:
        already = cloudpickle.list_registry_pickle_by_value()
        modules = [module for name, module in user_modules().items() if name not in already]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            pickler(file := io.BytesIO()).dump(thing)
            return file.getvalue()
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def pickle_live(thing: object) -> bytes:
    """For another process. In this one, use an `ObjectSnapshot`."""
    try:
        return _dump(thing)
    except Exception as error:
        raise UsageError(
            f"a live policy cannot be sent to another process ({error}); "
            "put it in a file, and give its path"
        ) from None


class ObjectSnapshot:
    """An object as it is now. Unlike in a deep copy, a function gets its own globals and closure.

    Classes and modules stay shared. To load a pickled class of the caller's here would tie its
    methods to a copy of their globals, for the rest of the caller's program.
    """

    def __init__(self, thing: object) -> None:
        self._shared: list[object] = []
        self._content = _dump(thing, partial(_LocalPickler, shared=self._shared))
        self._numbers = [
            (owner, name, value)
            for owner in self._shared
            if _is_users(owner)
            for name, value in vars(owner).items()
            if type(value) in (bool, int, float, NoneType) and not name.startswith("__")
        ]

    def reset_shared(self) -> None:
        """Put back the counters that the user's own classes and modules held."""
        for owner, name, value in self._numbers:
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)

    def copy(self) -> Any:
        unpickler: Any = pickle.Unpickler(io.BytesIO(self._content))
        unpickler.persistent_load = self._shared.__getitem__
        return unpickler.load()


def _is_users(thing: object) -> bool:
    module = sys.modules.get(thing.__module__) if isinstance(thing, type) else thing
    if module is None or module is sys.modules["__main__"]:  # an agent's own are not listed
        return True
    file = vars(module).get("__file__")
    return isinstance(file, str) and not is_installed(file)
