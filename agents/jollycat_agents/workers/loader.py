"""The agents of one job, as a worker holds them: each is loaded when it is first needed."""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

from jollycat_agents.policies.agent import Memory, Player
from jollycat_agents.policies.asking import exchange_chances
from jollycat_agents.policies.interface import (
    Chances,
    Masks,
    Observations,
    Recurrent,
    check_fit,
    has_memory,
    wants_history,
)
from jollycat_agents.policies.memory import PolicyMemory
from jollycat_agents.workers.fork_server import ForkServer
from jollycat_agents.workers.isolated import IsolatedAgent
from jollycat_agents.workers.limits import AgentFailedError, Failure, Limits
from jollycat_agents.workers.packing import PackedAgent
from jollycat_agents.workers.runner import Key
from jollycat_agents.workers.sandbox import NoSandboxError
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules


@contextmanager
def blaming(digest: str) -> Iterator[None]:
    """Take whatever is wrong with a policy as this agent's failure."""
    try:
        yield
    except NoSandboxError:
        raise
    except (UsageError, ModuleNotFoundError) as error:
        raise AgentFailedError(digest, Failure.of(error)) from None


class _DataAgent:
    """A built-in agent or a file of weights. It runs none of its own code, so it runs here."""

    def __init__(self, packed: PackedAgent, rules: Rules, sizes: Sequence[int]) -> None:
        self.name, self._digest = packed.name, packed.digest
        with blaming(packed.digest), tempfile.TemporaryDirectory(prefix="jollycat-") as folder:
            packed.write_files(Path(folder))
            self._policy = packed.load(Path(folder), rules)
            for players in sizes if packed.spec else ():  # a board's own lookup is for one size
                check_fit(self._policy, rules, players)
        self.history, self.has_memory = wants_history(self._policy), has_memory(self._policy)
        self.concurrency = 0

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances:
        with blaming(self._digest):
            return exchange_chances(self._policy, observations, masks)

    def new_memory(self) -> Memory:
        return _BlamedMemory(PolicyMemory(cast(Recurrent, self._policy)), self._digest)


class _BlamedMemory:
    def __init__(self, memory: Memory, digest: str) -> None:
        self._memory, self._digest = memory, digest

    def exchange_chances(
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array, *seeds: Array
    ) -> Chances:
        with blaming(self._digest):
            return self._memory.exchange_chances(observations, masks, slots, fresh)


class AgentLoader:
    """Maps keys to players. A copy that travels leaves its running processes behind.

    Without `trust`, code from files runs in the sandbox, and is refused where there is none.
    """

    def __init__(
        self,
        packed_agents: Mapping[Key, PackedAgent],
        rules: Rules,
        sizes: Sequence[int],
        limits: Limits,
        *,
        trust: bool,
    ) -> None:
        self._packed_agents = dict(packed_agents)
        self._setting = (rules, tuple(sizes))
        self._limits, self._trust = limits, trust
        self._players: dict[Key, Player] = {}
        self._isolated: weakref.WeakSet[IsolatedAgent] = weakref.WeakSet()
        self._sandbox: ForkServer | None = None
        self._lock = threading.RLock()

    def __getitem__(self, key: Key) -> Player:
        """The same one each time, but a new one after what may be the machine's fault."""
        with self._lock:
            player = self._players.get(key)
            if player is None or (isinstance(player, IsolatedAgent) and player.may_try_again):
                player = self._players[key] = self._new(key)
            return player

    @contextmanager
    def fresh(self, key: Key) -> Iterator[Player]:
        """A copy that has been asked nothing yet, and whose process ends with the block."""
        player = self._new(key)
        try:
            yield player
        finally:
            if isinstance(player, IsolatedAgent):
                player.close()

    def _new(self, key: Key) -> Player:
        packed = self._packed_agents[key]
        if not packed.is_code:
            return _DataAgent(packed, *self._setting)
        with self._lock:
            sandbox = None
            if packed.needs_sandbox and not self._trust:
                sandbox = self._sandbox = self._sandbox or ForkServer()
            player = IsolatedAgent(packed, *self._setting, self._limits, sandbox)
            self._isolated.add(player)
        return player

    def close(self) -> None:
        with self._lock:
            for player in self._isolated:
                player.close()
            if self._sandbox:
                self._sandbox.close()

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self._packed_agents, *self._setting, self._limits)
        return partial(AgentLoader, trust=self._trust), arguments
