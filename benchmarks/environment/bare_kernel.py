"""The machine's ceiling for threads: the batch kernel in a compiled loop, in which everyone keeps.

There is no Python between its steps, and its threads share nothing.
"""

from typing import Any

from benchmarks.timing import Work
from jollycat_env import BatchEnv
from jollycat_env.kernel import batch_step as batch
from jollycat_env.kernel.compiled import compiled
from jollycat_env.threads import in_threads


@compiled
def _repeat(steps: int, first: int, stop: int, *arguments: Any) -> None:
    for _ in range(steps):
        batch.step(first, stop, *arguments)


def bare_play(tables: int, threads: int) -> Work:
    env, steps = BatchEnv(tables), max(2**20 // tables, 1)
    env.reset(seed=0)
    arguments = env._kernel_arguments(env._everyone, env._new_arrays())

    def play(thread: int) -> None:
        _repeat(steps, tables * thread // threads, tables * (thread + 1) // threads, *arguments)

    def work() -> int:
        in_threads(play, range(threads), threads)
        return steps * tables

    return work
