"""Grading every checkpoint of every run, each as one task."""

import hashlib
import os
import secrets
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from jollycat_agents import extras
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.benchmarking import scores
from jollycat_agents.benchmarking.results import Checkpoint, Score
from jollycat_agents.benchmarking.runs import Runs
from jollycat_agents.benchmarking.settings import BenchmarkSettings
from jollycat_agents.benchmarking.stored_scores import StoredScores, key_of
from jollycat_agents.cores import cores, free_memory
from jollycat_agents.grading import costs
from jollycat_agents.grading.gain import PILOT_GAMES, usual_games
from jollycat_agents.policies.agent import is_actor, looks_back
from jollycat_agents.policies.loading.specs import AgentLike, load_agent
from jollycat_agents.policies.network import Network
from jollycat_agents.progress import in_words, is_long, progress_bar, remark
from jollycat_agents.solver.answers import has_quick_gain
from jollycat_agents.workers.limits import GENEROUS
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_agents.workers.runner import Players, Runner, open_runner
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

_WIN_RATE_GAMES = 6000  # their error is small beside the spread between seeds
_FEW_CHANCES = 20  # with no more distinct ones, as in greedy play, two seeds may well play alike
_BYTES_A_WORKER = 2**30
_WORTH_WORKERS = 8  # seconds of work: with less, starting them would take longer


@dataclass(frozen=True)
class _Task:
    """One score of one checkpoint. It gives the score, `None` if none applies, or why it failed."""

    agent: AgentLike | PackedAgent
    is_gain: bool
    setup: Options
    seed: int
    games: int

    def __call__(self, _: Players) -> Score | str | None:
        try:
            with tempfile.TemporaryDirectory(prefix="jollycat-") as folder:
                return self._score(self._unpacked(Path(folder)))
        except UsageError as error:
            return str(error)

    def _unpacked(self, folder: Path) -> AgentLike:
        if not isinstance(self.agent, PackedAgent):
            return self.agent
        self.agent.write_files(folder)
        return self.agent.load(folder, self.setup.rules)

    def _score(self, spec: AgentLike) -> Score | None:
        setup = self.setup
        agent = load_agent(spec, setup.rules, setup.players)
        is_dear = scores.why_dear(agent, setup) is not None
        if not self.is_gain:
            games = None if is_dear else self.games
            return scores.win_rate_of(spec, setup, self.seed, games, progress=False)
        if is_dear or looks_back(agent):
            return None
        return scores.gain_of(agent.policy, setup, self.seed, self.games, progress=False)


@dataclass(frozen=True)
class _Wanted:
    """A checkpoint to grade.

    Attributes:
        identity: A digest of all that decides its play.
        seed: Each run has its own, so that their sampling errors are independent.
        travels: Whether it can be sent to a worker.
    """

    method: str
    run: str
    steps: int | None
    agent: AgentLike
    identity: str
    seed: int
    travels: bool
    is_last: bool


class Grading:
    def __init__(
        self, methods: Sequence[Runs], setup: Options, settings: BenchmarkSettings
    ) -> None:
        self._setup, self._settings, self._is_exact = setup, settings, has_quick_gain(setup)
        self._versions = [extras.versions()["jollycat"], asdict(setup.rules), setup.players]
        self._failures: dict[str, str] = {}
        self._wanted = [
            self._describe(method, run.name, steps, agent)
            for method in methods
            for run in method.runs
            for steps, agent in run.agents.items()
        ]
        self._refuse_copies()

    def grade(self, stored: StoredScores) -> dict[str, list[Checkpoint]]:
        """Each method's checkpoints."""
        gains = self._missing(stored, self._wanted, is_gain=True)
        last = self._missing(stored, [each for each in self._wanted if each.is_last], is_gain=False)
        seconds = len(gains) * self._seconds_a_gain() + len(last) * self._seconds_a_win_rate()
        workers, scheduler = self._workers(seconds, len(gains) + len(last)), None
        if gains or last:
            scheduler = self._settings.scheduler
        loader = AgentLoader({}, self._setup.rules, [self._setup.players], GENEROUS, trust=True)
        with open_runner(loader, workers, scheduler) as runner:
            if self._settings.shown and is_long(seconds / runner.width):
                remark(
                    f"To do: {len(gains):,} gains and {len(last):,} win rates. That takes "
                    f"{in_words(seconds / runner.width)}, for agents as fast as ours."
                )
            self._run(runner, stored, gains, is_gain=True)
            rated = [each for each in self._wanted if self._has_win_rate(stored, each)]
            self._run(runner, stored, self._missing(stored, rated, is_gain=False), is_gain=False)
        if not stored.known:  # then the request is at fault, and no single checkpoint
            raise UsageError(next(iter(self._failures.values())))
        found: dict[str, list[Checkpoint]] = {}
        for each in self._wanted:
            found.setdefault(each.method, []).append(self._checkpoint(stored, each))
        return found

    def _describe(self, method: Runs, run: str, steps: int | None, agent: AgentLike) -> _Wanted:
        """One that cannot be read has an identity that nothing stored has."""
        identity, travels = secrets.token_hex(), False
        with suppress(UsageError, OSError):
            packed = pack_agent(agent, run)
            identity, travels = packed.digest + self._play_of(agent, packed), True
        seed = int(self._settings.seed) ^ zlib.crc32(os.fsencode(run))
        is_last = steps == method.steps[-1]
        return _Wanted(method.name, run, steps, agent, identity, seed, travels, is_last)

    def _play_of(self, spec: AgentLike, packed: PackedAgent) -> str:
        """Code can play differently from the same file, as when it loads weights beside it."""
        if not packed.is_code:
            return ""
        agent = load_agent(spec, self._setup.rules, self._setup.players)
        if is_actor(agent):
            return secrets.token_hex()  # it is never probed, and so is always graded anew
        return hashlib.sha256(typical_turns(self._setup).put_to(agent).tobytes()).hexdigest()

    def _weights_of(self, wanted: _Wanted) -> str:
        """A digest that equal networks share, though their files or pickles hold dates or ids."""
        with suppress(UsageError, OSError):
            agent = load_agent(wanted.agent, self._setup.rules, self._setup.players)
            if isinstance(agent.policy, Network):
                return pack_agent(agent.policy, wanted.run).digest
            if not is_actor(agent):
                chances = typical_turns(self._setup).put_to(agent)
                if len(np.unique(chances)) > _FEW_CHANCES:
                    return hashlib.sha256(chances.tobytes()).hexdigest()
        return wanted.identity

    def _refuse_copies(self) -> None:
        by_run: dict[tuple[str, str], list[_Wanted]] = {}
        for each in self._wanted:
            by_run.setdefault((each.method, each.run), []).append(each)
        first: dict[tuple[str, str], _Wanted] = {}
        for each in (wanted for wanted in self._wanted if wanted.is_last):
            if (other := first.setdefault((each.method, self._weights_of(each)), each)) is not each:
                raise UsageError(
                    f"{other.run} and {each.run} end in the same agent, so they are not two seeds "
                    f"of {each.method}: give each run once, and train each from a seed of its own"
                )
        for (_, run), saved in by_run.items():
            trained = saved[1:] if saved[0].steps == 0 and len(saved) > 2 else saved
            identities, objects = {c.identity for c in trained}, {id(c.agent) for c in trained}
            if min(len(identities), len(objects)) == 1 < len(trained):
                raise UsageError(
                    f"all trained checkpoints of {run} are the same agent: keep a copy at each "
                    "step, as with copy.deepcopy(network), or of a Stable-Baselines3 model "
                    "copy.deepcopy(load_policy(model))"
                )

    def _key(self, wanted: _Wanted, is_gain: bool) -> str:
        sample = None if is_gain and self._is_exact else (wanted.seed, self._games(is_gain))
        return key_of([wanted.identity, is_gain, sample, self._versions])

    def _games(self, is_gain: bool) -> int:
        return usual_games(self._setup) if is_gain else _WIN_RATE_GAMES

    def _missing(
        self, stored: StoredScores, wanted: Sequence[_Wanted], *, is_gain: bool
    ) -> dict[str, _Wanted]:
        by_key = {self._key(each, is_gain): each for each in wanted}
        return {key: each for key, each in by_key.items() if not stored.has(key)}

    def _has_win_rate(self, stored: StoredScores, wanted: _Wanted) -> bool:
        key = self._key(wanted, True)
        return key in stored.known and (wanted.is_last or stored.known[key] is None)

    def _run(
        self,
        runner: Runner[Players],
        stored: StoredScores,
        missing: dict[str, _Wanted],
        *,
        is_gain: bool,
    ) -> None:
        kept = [key for key, each in missing.items() if runner.is_here or not each.travels]
        sent = [] if runner.is_here else [key for key, each in missing.items() if each.travels]

        def task(key: str, agent: AgentLike | PackedAgent) -> _Task:
            return _Task(agent, is_gain, self._setup, missing[key].seed, self._games(is_gain))

        there = runner.map(task(key, self._for_travel(missing[key])) for key in sent)
        here = (task(key, missing[key].agent)({}) for key in kept)
        title, show = "Gains" if is_gain else "Win rates", self._settings.shown and bool(missing)
        with progress_bar(title, len(missing), "checkpoints", show=show) as report:
            results = zip([*sent, *kept], chain(there, here), strict=True)
            for done, (key, result) in enumerate(results, 1):
                if isinstance(result, str):
                    self._failures[key] = result
                else:
                    stored.add(key, result)
                report(done, "")

    def _for_travel(self, wanted: _Wanted) -> AgentLike | PackedAgent:
        """A worker on this machine reads a file where it lies, beside whatever else it needs."""
        if isinstance(wanted.agent, str | os.PathLike) and self._settings.scheduler is None:
            return wanted.agent
        return pack_agent(wanted.agent, wanted.run)

    def _checkpoint(self, stored: StoredScores, wanted: _Wanted) -> Checkpoint:
        gain, rate = (self._key(wanted, is_gain) for is_gain in (True, False))
        found = Checkpoint(wanted.run, wanted.steps, stored.known.get(gain))
        if not self._has_win_rate(stored, wanted):
            return replace(found, failure=self._failures.get(gain))
        return replace(found, win_rate=stored.known.get(rate), failure=self._failures.get(rate))

    def _workers(self, seconds: float, tasks: int) -> int:
        if self._settings.workers is not None:
            return self._settings.workers
        affordable = min(cores(), free_memory() // _BYTES_A_WORKER, tasks)
        return max(affordable, 1) if seconds > _WORTH_WORKERS else 1

    def _seconds_a_gain(self) -> float:
        setup = self._setup
        if self._is_exact:
            return costs.of_exact_gain(setup)
        sampling = costs.of_sampled_gain(setup, usual_games(setup))
        return costs.of_pilot(setup, 2 * PILOT_GAMES) + sampling

    def _seconds_a_win_rate(self) -> float:
        playing = costs.of_games(self._setup, 2 * _WIN_RATE_GAMES, baselines=1)
        return costs.of_pilot(self._setup, _WIN_RATE_GAMES) + playing
