"""The one way in which functions are compiled, with a cache that cannot go stale.

Numba notices a change to a function's own file, but not to a function that it calls elsewhere. The
cache folder is therefore named after a digest of the kernel, and compiled code outside the kernel
may call only the kernel and its own file.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _cache_folder() -> str | None:
    kernel = Path(__file__).parent
    digest = hashlib.sha256()
    for source in [*sorted(kernel.glob("*.py")), *(kernel.parent / name for name in _CONSTANTS)]:
        digest.update(source.read_bytes())
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("jollycat")
    folder = Path(base, f"kernel-{digest.hexdigest()[:16]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


_CONSTANTS = ("checks.py", "layout.py", "rules.py")


def _if_there_is_room(save: Callable[..., None], *arguments: Any) -> None:
    with suppress(OSError):
        save(*arguments)


def _jit(function: Function, **options: Any) -> Function:
    folder = _cache_folder()
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder or ""
    try:
        jit = numba.njit(cache=folder is not None, nogil=True, error_model="numpy", **options)
        dispatcher = jit(function)
        if store := getattr(dispatcher, "_cache", None):  # a full disk need only cost the cache
            store.save_overload = partial(_if_there_is_room, store.save_overload)
        return cast(Function, dispatcher)
    finally:
        numba.config.CACHE_DIR = before


def compiled(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _jit(function, _nrt=False, forceinline=True)


def compiled_allocating(function: Function) -> Function:
    """Compile a function that makes arrays of its own."""
    return _jit(function)


@compiled
def whole(number: int) -> int:
    """A number from 0 to 65,535, in a form that tells the compiler so. As an index it then needs no
    test for counting from the end."""
    return number & 0xFFFF
