"""Today's code beside the first release, on the same work, in turns. Needs the git history.

Each side runs this file in a process of its own, which does a piece of work whenever it is asked.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from inspect import signature
from pathlib import Path
from typing import Any

RELEASE = "f9317c5"
ROOT = Path(__file__).parents[1]
FIRST_PPO = str(ROOT / "agents/jollycat_agents/policies/built_in/ppo_1.safetensors")


def _function(view: Any) -> bool:
    return bool(view.card < 4)


class _Class:
    def probabilities(self, observations: Any, masks: Any) -> Any:
        return masks / 2


def _match(agent: Any, players: int, games: int) -> Callable[[], int]:
    from jollycat_agents import evaluate

    seeds = iter(range(2**32))
    plain: dict[str, Any] = {"adjust": False} if "adjust" in signature(evaluate).parameters else {}

    def work() -> int:
        evaluate(agent, vs=agent, players=players, games=games, seed=next(seeds), **plain)
        return games

    return work


def _seat(opponents: Any) -> Callable[[], int]:
    import gymnasium

    env = gymnasium.make("jollycat_env:JollyCat", opponents=opponents).unwrapped
    env.reset(seed=0)

    def work() -> int:
        for step in range(500):
            if env.step(step % 3)[2]:
                env.reset()
        return 500

    return work


def _vector(tables: int) -> Callable[[], int]:
    import gymnasium
    import numpy as np

    envs = gymnasium.make_vec("jollycat_env:JollyCat", tables)
    envs.reset(seed=0)
    return lambda: sum(len(envs.step(np.full(tables, step % 3))[0]) for step in range(30))


def _batch(tables: int) -> Callable[[], int]:
    import numpy as np

    from jollycat_env import BatchEnv

    env = BatchEnv(tables, on_illegal="keep")
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(3, size=(100, tables))
    return lambda: sum(len(env.step(row).seat) for row in actions)


def _aec() -> Callable[[], int]:
    import jollycat_env

    env = jollycat_env.env()

    def work() -> int:
        steps = 0
        for seed in range(50):
            env.reset(seed=seed)
            for _ in env.agent_iter():
                env.step(None if env.last()[2] else 0)
                steps += 1
        return steps

    return work


# Each with the least ratio that is wanted.
WORKS: dict[str, tuple[Callable[[], Callable[[], int]], float | None]] = {
    "games, a function of a View in every seat": (partial(_match, _function, 4, 4096), 5),
    "  at ten players": (partial(_match, _function, 10, 500), None),
    "games, odds at ten players": (partial(_match, "odds", 10, 2000), 2),
    "games, careful:4": (partial(_match, "careful:4", 4, 16_384), 1),
    "games, ppo": (partial(_match, FIRST_PPO, 4, 8192), 1),
    "steps, a Gymnasium seat among careful:4": (partial(_seat, "careful:4"), 1),
    "  among a user's class": (partial(_seat, _Class()), 1),
    "steps, 1,024 Gymnasium seats": (partial(_vector, 1024), 1),
    "steps, a batch of 4,096": (partial(_batch, 4096), 1),
    "steps, the AEC loop": (_aec, 1),
}


def serve() -> None:
    prepared = cache(lambda name: WORKS[name][0]())
    for line in sys.stdin:
        print(prepared(line.rstrip("\n"))(), flush=True)


def unpack_release(folder: str) -> dict[str, str]:
    """Put the release there. Gives the environment variables of a process that imports it."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return os.environ | {"PYTHONPATH": os.pathsep.join([folder, str(Path(folder, "agents"))])}


def _ask(side: "subprocess.Popen[str]", name: str) -> int:
    assert side.stdin and side.stdout
    print(name, file=side.stdin, flush=True)
    return int(side.stdout.readline())


def main() -> None:
    from benchmarks import machine
    from benchmarks.report import Row, show
    from benchmarks.timing import rates

    machine.pin(1)
    with ExitStack() as stack:
        released = unpack_release(stack.enter_context(tempfile.TemporaryDirectory()))
        command, pipe = [sys.executable, "-P", __file__, "--serve"], subprocess.PIPE
        ours, theirs = (
            stack.enter_context(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=e)
            )
            for e in (None, released)
        )
        rows = []
        for name, (_, target) in WORKS.items():
            speed = rates(
                {"ours": partial(_ask, ours, name), "then": partial(_ask, theirs, name)}, 7
            )
            rows.append(Row(name, speed["ours"], speed["then"], target))
    show(f"A second's work, beside release {RELEASE}", rows)


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
