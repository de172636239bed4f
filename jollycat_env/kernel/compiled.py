"""The one way in which functions are compiled.

Compiled code may call any compiled function of the project, and read any of its constants, as long
as an `import` statement brings them in: the cache follows those statements.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from jollycat_env.errors import UsageError
from jollycat_env.kernel.cache import Cache
from jollycat_env.kernel.dispatcher import Dispatcher

Function = TypeVar("Function", bound=Callable[..., Any])


def _jit(function: Function, unaliased: bool = False, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        raise UsageError(
            "NUMBA_DISABLE_JIT is set, but the game runs only compiled, "
            "since it relies on machine integers: unset it"
        )
    always = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = Dispatcher(function, always | options, unaliased)
    dispatcher._cache = Cache(function, options)
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _jit(function, _nrt=False, forceinline=True)


def compiled_apart(function: Function) -> Function:
    """The same for a large function, which is too slow to compile again wherever it is called."""
    return _jit(function, _nrt=False, forceinline=False)


def compiled_unaliased(function: Function) -> Function:
    """The same for one whose arrays never overlap: a write to one then forces no new reads."""
    return _jit(function, unaliased=True, _nrt=False, forceinline=True)


def compiled_allocating(function: Function) -> Function:
    """Compile a function that makes arrays of its own."""
    return _jit(function)


@compiled
def whole(number: int) -> int:
    """A number from 0 to 65,535, in a form that tells the compiler so. As an index it then needs no
    test for counting from the end."""
    return number & 0xFFFF
