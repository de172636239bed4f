"""Each agent's file imports as if it were the only program in the process.

While its code runs, it has a `sys.path` of its own, and `sys.modules` holds its modules in place of
those of the caller and of other agents. Python and the installed packages are shared.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from jollycat_agents.policies.loading.user_modules import (
    FILE_MODULE,
    is_installed,
    package_of,
    user_packages,
)

_importing = threading.RLock()
_running: list["AgentImports"] = []  # one agent may load another


class AgentImports(Loader):
    """The search path and the modules of one agent. While it runs, this is the first finder.

    Args:
        folder: Where its file lies.
        start: What the relative entries that it adds to `sys.path` start from.
    """

    def __init__(self, folder: Path, start: Path) -> None:
        folder = Path(os.path.normpath(folder))
        self._folder, self._start = folder, start
        self._inherited = [os.path.abspath(entry) for entry in sys.path]
        installed = filter(is_installed, self._inherited)
        # An agent that lies among the installed packages still has modules of its own.
        self._libraries = tuple(entry for entry in installed if not folder.is_relative_to(entry))
        self._path = [str(folder), *self._inherited]
        self._modules: dict[str, ModuleType] = {}
        self._own: set[str] = set()  # the packages that were found in its own folders
        self._borrowed: set[str] = set()  # the caller's packages that it imports too
        self._hidden: dict[str, ModuleType] = {}
        self._foreign: list[str] = []  # the modules of the caller, and when they were listed
        self._listed_at: tuple[int, int] | None = None

    @contextmanager
    def active(self) -> Iterator[None]:
        with _importing:
            if _running and _running[-1] is self:
                yield
                return
            with self._own_path(), self._own_modules():
                _running.append(self)
                sys.meta_path.insert(0, self)
                try:
                    yield
                finally:
                    sys.meta_path.remove(self)
                    _running.pop()

    @contextmanager
    def active_in_threads(self) -> Iterator[None]:
        """As `active`, but the threads that this one waits for may play other agents' files."""
        with self.active():
            _importing.release()
            try:
                yield
            finally:
                _importing.acquire()

    @contextmanager
    def _own_path(self) -> Iterator[None]:
        callers, caching = sys.path, sys.dont_write_bytecode
        sys.path = list(self._path)
        sys.dont_write_bytecode = True  # leave the user's folder as it was
        try:
            yield
        finally:
            path, sys.path, sys.dont_write_bytecode = sys.path, callers, caching
            if path != self._path:
                self._path = list(dict.fromkeys(map(self._absolute, path)))
                # A library may have added a folder of its own, which it needs for everybody.
                callers += [e for e in self._path if e not in callers and self._is_library(e)]

    @contextmanager
    def _own_modules(self) -> Iterator[None]:
        moment = (len(sys.modules), id(_running[-1]) if _running else 0)
        if moment != self._listed_at:
            packages = (user_packages(list(sys.modules)) - self._borrowed) | self._own
            self._foreign = [name for name in list(sys.modules) if package_of(name) in packages]
            self._listed_at = moment
        clashes = [name for name in {*self._foreign, *self._modules} if name in sys.modules]
        self._hidden = {name: sys.modules.pop(name) for name in clashes}
        mark = f"{FILE_MODULE}mark_{id(self)}"  # all that is imported from now on comes after it
        sys.modules[mark] = ModuleType(mark)
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            names = list(takewhile(mark.__ne__, reversed(sys.modules)))
            if len(names) != len(self._modules):
                self._own |= user_packages(names) - self._borrowed
            self._modules = {n: sys.modules.pop(n) for n in names if package_of(n) in self._own}
            del sys.modules[mark]
            sys.modules.update(self._hidden)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """The agent's own module of this name, or else the caller's. `None` leaves it to Python."""
        if path is not None or not _running or _running[-1] is not self:
            return None
        for entry in sys.path:  # Python would take it for the folder that it meant the first time
            if not os.path.isabs(entry):
                sys.path_importer_cache.pop(entry, None)
        entries = list(map(self._absolute, sys.path))
        usual = PathFinder.find_spec(name, entries)
        origin = usual and usual.origin
        if name in sys.builtin_module_names or (origin and self._is_library(origin)):
            return None
        own = PathFinder.find_spec(name, list(filter(self._is_own, entries)))
        if own and own.origin is None and (origin or name in self._hidden):
            # It has no __init__.py: a namespace package, or just a folder of data.
            folders = list(own.submodule_search_locations or ())
            has_code = any(any(Path(folder).rglob("*.py")) for folder in folders)
            if has_code:
                own.submodule_search_locations = folders  # and none of the caller's
            else:
                own = None
        if own:
            self._own.add(name)
            return own
        if name in self._hidden and origin in (None, getattr(self._hidden[name], "__file__", None)):
            return ModuleSpec(name, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Lend a package of the caller's, which is not run again."""
        self._borrowed.add(package := module.__name__)
        self._listed_at = None
        for name in [name for name in self._hidden if package_of(name) == package]:
            sys.modules[name] = self._hidden.pop(name)

    def _absolute(self, entry: str) -> str:
        return os.path.normpath(self._start / entry)

    def _is_library(self, place: str) -> bool:
        return place.startswith(self._libraries)

    def _is_own(self, entry: str) -> bool:
        inside = Path(entry).is_relative_to(self._folder)
        return (inside or entry not in self._inherited) and not self._is_library(entry)
