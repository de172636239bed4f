"""Machine code on disk, in place of Numba's own cache. Anything doubtful is a miss.

Each entry is one file, named after all that its code depends on, and sealed with a checksum of that
name and its content. Processes share no index, so the order of their saves cannot matter.
"""

import hashlib
import itertools
import os
import pickle
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import bytecode, compiler, serialize, sigutils
from numba.core.runtime import rtsys

from jollycat_env import sources
from jollycat_env.kernel import cache_misses

_VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "OPT")
_SEAL = hashlib.sha256().digest_size


def folder() -> str:
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("jollycat")
    return os.path.join(base, "compiled")


def is_writable() -> bool:
    with suppress(OSError):
        os.makedirs(folder(), exist_ok=True)
    return os.access(folder(), os.W_OK)


class Cache:
    """The entries of one function. Numba's dispatcher calls the public methods."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self.cache_path = folder()
        self._function, self._options = function, options

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # the rest of Numba, a third of a second, loads only to compile
        with suppress(Exception):  # whatever is wrong with the entry, compiling replaces it
            if path := self._path(signature, context):
                content = path.read_bytes()
                if content[:_SEAL] == _seal(path, content[_SEAL:]):
                    types, parts = pickle.loads(content[_SEAL:])
                    if types == _types(signature):
                        return compiler.CompileResult._rebuild(context, *parts)
        if cache_misses.fillers:
            cache_misses.fillers.pop()()
            return self.load_overload(signature, context)
        _announce()
        _use_fresh_symbols()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.target_context)
        if path is None or result.lifted or result.library.has_dynamic_globals:
            return
        content = serialize.dumps((_types(signature), result._reduce()))
        partial = path.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(_seal(path, content) + content)
            partial.replace(path)
        except OSError as error:  # a full or read-only disk need only cost the cache
            cache_misses.failed_saves.append(error.with_traceback(None))
        finally:
            with suppress(OSError):
                partial.unlink()

    def _path(self, signature: Any, context: Any) -> Path | None:
        function, types = self._function, repr(_types(signature))
        source = sources.digest(function.__module__)
        # No source tells what a closure holds, or which function an argument is.
        if source is None or function.__closure__ or " at 0x" in types:
            return None
        name = (function.__module__, function.__qualname__, function.__code__.co_firstlineno)
        settings = [getattr(numba.config, setting) for setting in _SETTINGS]
        processor = context.codegen().magic_tuple()
        key = repr((name, source, types, self._options, settings, processor, _VERSIONS))
        digest = hashlib.sha256(key.encode()).hexdigest()[:32]
        return Path(self.cache_path, f"{function.__name__.strip('<>')}-{digest}.nbc")


def _announce() -> None:
    cache_misses.tell(
        "Compiling Jolly Cat's code, which takes some seconds. "
        + (
            "This happens only once."
            if is_writable()
            else "To have it happen only once, set NUMBA_CACHE_DIR to a folder that can be written."
        )
    )


def _types(signature: Any) -> tuple[Any, ...]:
    return tuple(sigutils.normalize_signature(signature)[0])


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _use_fresh_symbols() -> None:
    """Numba names machine code by counters that start alike in every process. Two processes could
    give one name to different code, and a third that loaded both would run one for the other."""
    bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))
