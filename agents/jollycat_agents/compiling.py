"""Compiling everything beforehand. A function is compiled when it is first called, so each job here
makes small use of one part of the project."""

import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import jollycat_agents
import jollycat_env
from jollycat_agents.policies.agent import Player
from jollycat_agents.progress import progress_bar
from jollycat_agents.threads import thread_count
from jollycat_agents.workers.compiler_process import compile_for_agents
from jollycat_agents.workers.runner import Key, Players, open_runner
from jollycat_env.errors import UsageError
from jollycat_env.kernel import cache, cache_misses

_SMALL = jollycat_env.Rules(copies=(2, 3, 3, 3), tokens=1, block_from=3, min_players=2)


def compile_everything() -> str:
    """Fill the cache of compiled code, and give its folder."""
    if not cache.is_writable():
        raise UsageError(f"cannot write to {cache.folder()}: set NUMBA_CACHE_DIR to another folder")
    jobs = [_sampled_gains, _exact_analysis, _agents, _environments, _leaderboards]
    jobs += [_training] * bool(find_spec("sb3_contrib")) + [_openspiel] * bool(find_spec("pyspiel"))
    cache_misses.tell("Compiling all that is missing from the cache. This happens only once.")
    with (
        open_runner(dict[Key, Player](), min(thread_count(), len(jobs)), None) as runner,
        progress_bar("Compiling", len(jobs), "parts", show=True) as report,
    ):
        for done, _ in enumerate(runner.map(partial(_run, job) for job in jobs), 1):
            report(done, "")
    return cache.folder()


def _run(job: Callable[[Path], None], players: Players) -> None:
    with tempfile.TemporaryDirectory() as folder:
        job(Path(folder))
    if cache_misses.failed_saves:
        raise cache_misses.failed_saves[0]


def _sampled_gains(folder: Path) -> None:
    jollycat_agents.explain("builtin:keep", rules=_SMALL, method="sampled", games=4, progress=False)
    jollycat_agents.evaluate("builtin:keep", vs="builtin:population", games=4, progress=False)


def _exact_analysis(folder: Path) -> None:
    jollycat_agents.explain("builtin:keep", rules=_SMALL, progress=False)
    jollycat_agents.solve(rules=_SMALL, iterations=1, progress=False)


def _agents(folder: Path) -> None:
    compile_for_agents()


def _environments(folder: Path) -> None:
    for players in range(_SMALL.min_players, _SMALL.max_players + 1):
        batch = jollycat_env.BatchEnv(1, players, rules=_SMALL, max_rounds=1, history=True)
        batch.reset(seed=0)
        for turn in range(players):
            batch.step(np.zeros(1, np.int64 if turn else np.int8))
        batch.final_observations(0)
        batch._restore(batch._snapshot())
    env = jollycat_env.env(history=True)
    env.reset(seed=0, options={"dealer": 0})
    env.observe("player_0")
    seat = gymnasium.make("JollyCat-v1", opponents="builtin:keep").unwrapped
    seats = gymnasium.make_vec("JollyCat-v1", 1, opponents="builtin:keep")
    seat.reset(seed=0)
    seats.reset(seed=0)
    seat.step(0)
    seats.step(np.zeros(1, np.int64))


def _training(folder: Path) -> None:
    for paired in (True, False):
        tiny: dict[str, Any] = {"steps": 1, "eval_games": 4, "exact_gain": False, "paired": paired}
        jollycat_agents.train(folder, overwrite=True, progress=False, **tiny)


def _openspiel(folder: Path) -> None:
    from jollycat_env.openspiel import JollyCatGame

    state = JollyCatGame({"max_rounds": 2, "history": True}).new_initial_state()
    while not state.is_terminal():
        if not state.is_chance_node():
            state.information_state_string(0)
            state.observation_tensor(0)
            state.resample_from_infostate(0, lambda: 0.5)
        state.apply_action(state.legal_actions()[-1])


def _leaderboards(folder: Path) -> None:
    entries = ["builtin:keep", "builtin:random", "builtin:careful:4"]
    jollycat_agents.leaderboard(entries, out=folder / "board", games=4, workers=1, progress=False)
