"""`BatchEnv` beside Pgx's poker games on one core, with observations and restarts included."""

from importlib import import_module
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.timing import Work, rates

TABLES = 4096
STEPS = 32


def pgx_play(name: str) -> Work:
    """One jitted, vmapped call a step. Its keys and its picks are drawn outside the timing."""
    jax, env = import_module("jax"), import_module("pgx").make(name)
    restarting = import_module("pgx.experimental").auto_reset(env.step, env.init)

    def move(state: Any, scores: Any, key: Any) -> Any:
        return restarting(state, jax.numpy.where(state.legal_action_mask, scores, -1).argmax(), key)

    step = jax.jit(jax.vmap(move))
    seeds = jax.random.split(jax.random.PRNGKey(0), STEPS + 2)
    scores = list(jax.random.uniform(seeds[-1], (STEPS, TABLES, env.num_actions)))
    first, *keys = [jax.random.split(seed, TABLES) for seed in seeds[:-1]]
    state = jax.jit(jax.vmap(env.init))(first)

    def work() -> int:
        nonlocal state
        for drawn in zip(scores, keys, strict=True):
            state = step(state, *drawn)
        jax.block_until_ready(state)
        return STEPS * TABLES

    return work


def write_outputs(step: object) -> Work:
    """The ceiling: make arrays like those that a step returns, and fill them."""
    import numpy as np

    def work() -> int:
        for _ in range(STEPS):
            for array in vars(step).values():
                np.empty_like(array).view(np.uint8).fill(0)
        return STEPS * TABLES

    return work


def main() -> None:
    machine.pin(1)
    from benchmarks.environment.random_play import RandomPlay

    # On one core, handing each step to another thread would only slow Pgx down.
    import_module("jax").config.update("jax_cpu_enable_async_dispatch", False)
    four, ten = RandomPlay(TABLES).spread(), RandomPlay(TABLES, 10).spread(2000)
    peers = {name: pgx_play(name) for name in ("kuhn_poker", "leduc_holdem")}
    speed = rates({"four": four, "ten": ten, "write": write_outputs(four.latest), **peers})
    rows = [
        Row("4 players, beside Pgx kuhn_poker", speed["four"], speed["kuhn_poker"], 4),
        Row("4 players, beside Pgx leduc_holdem", speed["four"], speed["leduc_holdem"], 10),
        Row("10 players, beside Pgx kuhn_poker", speed["ten"], speed["kuhn_poker"], 3),
        Row("10 players, beside Pgx leduc_holdem", speed["ten"], speed["leduc_holdem"]),
        Row("4 players, beside only writing the outputs", speed["four"], speed["write"]),
    ]
    show(f"Batch steps a second, {TABLES:,} tables", rows)


if __name__ == "__main__":
    main()
