"""An agent that runs in a process of its own, under limits, and perhaps in the sandbox."""

import itertools
import json
import pickle
import queue
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

import numpy as np

from jollycat_agents.policies.agent import Memory
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_agents.workers.channel import COMPILE, USAGE
from jollycat_agents.workers.child import Child, ChildEndedError, OwnProcess
from jollycat_agents.workers.fork_server import ForkServer
from jollycat_agents.workers.limits import (
    PATIENCE,
    ROWS_PER_CALL,
    STATUSES,
    AgentFailedError,
    Failure,
    Limits,
)
from jollycat_agents.workers.packing import PackedAgent
from jollycat_agents.workers.usage import Usage
from jollycat_env.arrays import Array
from jollycat_env.rules import Rules

_LONGEST_ANSWER = 2**16  # bytes
_LONGEST_LAP = 0.25  # seconds between two looks at the clock; in a longer gap we were suspended


class IsolatedAgent:
    """Loads when it is first asked. After one failure, every call fails in the same way."""

    usage: Usage  # once it has loaded

    def __init__(
        self,
        packed: PackedAgent,
        rules: Rules,
        sizes: Sequence[int],
        limits: Limits,
        sandbox: ForkServer | None,
    ) -> None:
        self.name, self._digest, self._limits = packed.name, packed.digest, limits
        self._packed, self._sandbox = packed, sandbox
        self._opening = (replace(packed, files={}), rules, tuple(sizes), limits.memory_limit)
        self._child: Child | None = None
        self._failure: Failure | None = None
        self._overdraft = self._overdue = 0.0  # past its allowance: in CPU time, and by the clock
        self._traits = b""  # whether it takes history, whether it has memory, and its concurrency
        self._numbers = itertools.count()
        self._dropped: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._lock = threading.Lock()

    @property
    def history(self) -> bool:
        return bool(self._loaded_traits()[0])

    @property
    def has_memory(self) -> bool:
        return bool(self._loaded_traits()[1])

    @property
    def concurrency(self) -> int:
        return int.from_bytes(self._loaded_traits()[2:])

    @property
    def may_try_again(self) -> bool:
        return self._failure is not None and self._failure.may_be_the_machine

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances:
        return self.decide(None, observations, masks)

    def new_memory(self) -> Memory:
        memory = _RemoteMemory(self, next(self._numbers))
        # The collector may run this while the lock is held, so the next question takes the word.
        weakref.finalize(memory, self._dropped.put, memory.number)
        return memory

    def decide(self, memory: int | None, *arrays: Array) -> Chances:
        """Ask the policy, or the memory of that number, with the arguments that it takes."""
        with self._lock:
            self._ready()
            parts = [slice(k, k + ROWS_PER_CALL) for k in range(0, len(arrays[0]), ROWS_PER_CALL)]
            answers = [self._decide(memory, [array[part] for array in arrays]) for part in parts]
            return np.concatenate([np.empty(0), *answers])

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _loaded_traits(self) -> bytes:
        if not self._traits:
            with self._lock:
                self._ready()
        return self._traits

    def _ready(self) -> None:
        if self._failure:
            self._fail(self._failure)
        if self._child is None:
            if self._sandbox:
                start = partial(self._sandbox.start, self._limits.memory_limit)
                child = Child(start, longest_answer=_LONGEST_ANSWER)
            else:
                trusted = partial(OwnProcess, f"{__package__}.agent_process")
                child = Child(trusted, longest_answer=_LONGEST_ANSWER)
            self._packed.write_files(child.folder)  # here: a full disk is not the agent's fault
            self._child = child
            self.usage = Usage(child.process.pid, is_keeper=self._sandbox is not None)
            traits, _, _ = self._ask(
                pickle.dumps(self._opening), self._limits.load_limit, "to load"
            )
            if len(traits) != 4:
                self._fail(Failure("nonsense", "it garbled its answer"))
            self._traits = traits

    def _decide(self, memory: int | None, arrays: list[Array]) -> Chances:
        rows, dropped = arrays[0], [self._dropped.get() for _ in range(self._dropped.qsize())]
        question = pickle.dumps((dropped, memory, arrays), 4)  # 5 keeps arrays read-only
        answer, used, waited = self._ask(question, self._limits.time_limit, "to answer")
        self._charge(len(rows), used, waited)
        if len(answer) == 8 * len(rows):
            chances = np.frombuffer(answer, np.float64)
            if ((chances >= 0) & (chances <= 1)).all():
                return chances
        self._fail(Failure("nonsense", "it garbled its answer"))

    def _charge(self, rows: int, used: float, waited: float) -> None:
        allowance, grace = self._limits.allowance, 2 * self._limits.time_limit
        self._overdraft += used - allowance(rows)
        self._overdue += waited - PATIENCE * allowance(rows)
        each, what = 1000 * (allowance(1) - allowance(0)), "ms an observation on average"
        self._keep_time(self._overdraft / grace, self._overdue / grace, each, what, on_average=True)

    def _keep_time(
        self, used: float, waited: float, limit: float, what: str, *, on_average: bool = False
    ) -> None:
        """The CPU time and the time by the clock are given as multiples of what is allowed."""
        if used > 1:
            reason = f"it took more than {limit:g} {what}, in CPU time"
        elif waited > PATIENCE:
            reason = f"it took more than {PATIENCE * limit:g} {what}, by the clock"
        else:
            return
        self._fail(Failure("timeout", reason, on_average, may_be_the_machine=True))

    def _ask(self, question: bytes, seconds: float, what: str) -> tuple[bytes, float, float]:
        """The answer, with the CPU time that it took, and how long we waited while awake."""
        assert self._child is not None
        usage, megabytes = self.usage, self._limits.memory_limit
        before, waited, looked = usage.seconds, 0.0, time.monotonic()

        def watch(*, at_once: bool = False) -> None:
            nonlocal waited, looked
            now = time.monotonic()
            waited, looked = waited + min(now - looked, _LONGEST_LAP), now
            usage.update(at_once=at_once)
            if usage.peak_bytes > megabytes * 2**20:
                self._fail(Failure("memory", f"it used more than {megabytes:,} MB of memory"))
            used = usage.seconds - before
            self._keep_time(used / seconds, waited / seconds, seconds, f"s {what}")

        try:
            answer = self._child.ask(question, watch)
            if answer == COMPILE and self._sandbox:
                self._sandbox.compile()  # to the clock this is one long gap, and so is not charged
                answer = self._child.ask(b"", watch)
        except ChildEndedError as ending:
            self._fail(Failure("exited", str(ending), may_be_the_machine=ending.was_killed))
        if not answer.startswith(b"+") or len(answer) <= USAGE.size:
            self._fail(self._read_failure(answer[1:], str(self._child.folder)))
        usage.report(*USAGE.unpack_from(answer, 1))
        watch(at_once=what == "to load")
        return answer[1 + USAGE.size :], usage.seconds - before, waited

    @staticmethod
    def _read_failure(body: bytes, folder: str) -> Failure:
        with suppress(ValueError, TypeError, RecursionError):
            status, reason = json.loads(body)
            if status in STATUSES:
                return Failure(status, str(reason).replace(folder, "."))
        return Failure("nonsense", "it garbled its answer")

    def _fail(self, failure: Failure) -> NoReturn:
        self._failure = failure
        self.close()
        raise AgentFailedError(self._digest, failure)


@dataclass(eq=False)
class _RemoteMemory:
    """A memory that lies in the agent's process. Tasks that share the agent each have their own."""

    agent: IsolatedAgent
    number: int

    def exchange_chances(
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array, *seeds: Array
    ) -> Chances:
        return self.agent.decide(self.number, observations, masks, slots, fresh, *seeds)
