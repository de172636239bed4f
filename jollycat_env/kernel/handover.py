"""One batch step shared between threads, which hand over without sleeping.

Waking a thread can take as long as a step of thousands of tables. So a thread that has done its
part watches a *bell* for a moment before it goes back to Python, and the caller rings the bell only
once it has let go of the GIL. While steps follow each other closely, no thread ever sleeps.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from jollycat_env.kernel import tables
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import Array

_PATIENCE = 500_000  # looks at a counter: a few tenths of a millisecond


@intrinsic  # type: ignore[untyped-decorator]
def _read(_: Any, counter: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.load_atomic(address, "acquire", 8)

    return types.int64(counter), emit


@intrinsic  # type: ignore[untyped-decorator]
def _increment(_: Any, counter: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", address, context.get_constant(types.int64, 1), "acq_rel")

    return types.int64(counter), emit


@compiled
def reaches(counter: Array, value: int) -> bool:
    """Watch a counter for a moment, and say whether it got to this value."""
    looks = 0
    while _read(counter) < value and looks < _PATIENCE:
        looks += 1
    return looks < _PATIENCE


@compiled
def step_parts(
    bell: Array, rung: int, taken: Array, done: Array, parts: int, calls: bool, *arguments: Any
) -> bool:
    """Step parts of the tables until none is left, so that a slow or late thread holds nobody up.

    The thread that `calls` is told whether all parts are done.
    """
    if calls:
        _increment(bell)
    count = len(arguments[1])
    for _ in range(parts):
        part = _increment(taken)
        if part >= parts:
            break
        tables.step(count * part // parts, count * (part + 1) // parts, *arguments)
        _increment(done)
    return reaches(done, parts) if calls else reaches(bell, rung + 2)
