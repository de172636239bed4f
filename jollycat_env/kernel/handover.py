"""One batch step shared between threads, which hand over without sleeping.

Waking a thread can take as long as a step of thousands of tables. So a thread that has done its
part watches a *bell* for a moment before it goes back to Python, and the caller rings the bell only
once it has let go of the GIL. While steps follow each other closely, no thread ever sleeps.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from jollycat_env.arrays import Array
from jollycat_env.kernel import batch_step as batch
from jollycat_env.kernel.compiled import compiled

PARTS_A_THREAD = 32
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
def step_parts(thread: int, bell: Array, rung: int, counters: Array, *arguments: Any) -> bool:
    """Step parts of the tables until none is left. Thread 0 is told whether all are done.

    Each thread starts with the same share at every step, which its core still has in its cache.
    It then takes the others' last parts, so that a slow or late thread holds nobody up.
    `counters` starts as zeros: the parts that are done, then the claims on each part.
    """
    if thread == 0:
        _increment(bell)
    count, parts = len(arguments[1]), len(counters) - 1
    for turn in range(parts):
        offset = turn if turn < PARTS_A_THREAD else PARTS_A_THREAD - 1 - turn
        part = (thread * PARTS_A_THREAD + offset) % parts
        claims = counters[1 + part :]
        if not _read(claims) and not _increment(claims):
            batch.step(count * part // parts, count * (part + 1) // parts, *arguments)
            _increment(counters)
    return reaches(bell, rung + 2) if thread else reaches(counters, parts)
