"""An agent that runs in a process of its own, under limits. This contains accidents; it is no
sandbox for hostile code."""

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
from typing import NoReturn

import numpy as np
import psutil

from jollycat_agents.policies.agent import Memory
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_agents.workers.child import Child, ChildEndedError
from jollycat_agents.workers.limits import (
    ROWS_PER_CALL,
    STATUSES,
    AgentFailedError,
    Failure,
    Limits,
)
from jollycat_agents.workers.parcel import Parcel
from jollycat_env.arrays import Array
from jollycat_env.rules import Rules

_SECONDS_BETWEEN_WEIGHINGS = 0.1


class IsolatedAgent:
    """Loads when it is first asked. After one failure, every call fails in the same way."""

    def __init__(self, parcel: Parcel, rules: Rules, sizes: Sequence[int], limits: Limits) -> None:
        self.name, self._digest, self._limits = parcel.name, parcel.digest, limits
        self.corrected = False  # see policies/corrections.py; known once it has answered
        self._parcel = parcel
        self._opening = (replace(parcel, files={}), rules, tuple(sizes), limits.memory_limit)
        self._child: Child | None = None
        self._failure: Failure | None = None
        self._weighed = self._overdraft = 0.0
        self._traits = b""  # whether it takes history, and whether it has memory
        self._numbers = itertools.count()
        self._dropped: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._lock = threading.Lock()

    @property
    def history(self) -> bool:
        return bool(self._loaded_traits()[0])

    @property
    def has_memory(self) -> bool:
        return bool(self._loaded_traits()[1])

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
            child = Child(f"{__package__}.agent_process", longest_answer=2**16)
            self._parcel.write_files(child.folder)  # here: a full disk is not the agent's fault
            self._child = child
            traits = self._ask(pickle.dumps(self._opening), self._limits.load_limit, "to load")
            if len(traits) != 2:
                self._fail(Failure("nonsense", "it garbled its answer"))
            self._traits = traits

    def _decide(self, memory: int | None, arrays: list[Array]) -> Chances:
        rows, dropped = arrays[0], [self._dropped.get() for _ in range(self._dropped.qsize())]
        question = pickle.dumps((dropped, memory, arrays), 4)  # 5 keeps arrays read-only
        started = time.monotonic()
        answer = self._ask(question, self._limits.time_limit, "to answer")
        self._overdraft += time.monotonic() - started - self._limits.allowance(len(rows))
        if self._overdraft > 2 * self._limits.time_limit:
            each = 1000 * (self._limits.allowance(1) - self._limits.allowance(0))
            self._fail(
                Failure("timeout", f"it took more than {each:g} ms an observation on average")
            )
        if len(answer) == 1 + 8 * len(rows):
            self.corrected |= bool(answer[0])
            chances = np.frombuffer(answer[1:], np.float64)
            if ((chances >= 0) & (chances <= 1)).all():
                return chances
        self._fail(Failure("nonsense", "it garbled its answer"))

    def _ask(self, question: bytes, seconds: float, what: str) -> bytes:
        assert self._child is not None
        deadline = time.monotonic() + seconds

        def watch() -> None:
            self._weigh()
            if time.monotonic() > deadline:
                self._fail(Failure("timeout", f"it took more than {seconds:g} s {what}"))

        try:
            answer = self._child.ask(question, watch)
        except ChildEndedError as ending:
            self._fail(Failure("exited", str(ending)))
        if not answer.startswith(b"+"):
            self._fail(self._read_failure(answer[1:], str(self._child.folder)))
        self._weigh(always=what == "to load")
        return answer[1:]

    def _weigh(self, *, always: bool = False) -> None:
        if time.monotonic() - self._weighed < _SECONDS_BETWEEN_WEIGHINGS and not always:
            return
        assert self._child is not None
        used, limit = 0, self._limits.memory_limit
        with suppress(psutil.Error):
            process = psutil.Process(self._child.process.pid)
            for member in [process, *process.children(recursive=True)]:
                used += member.memory_info().rss
        self._weighed = time.monotonic()
        if used > limit * 2**20:
            self._fail(Failure("memory", f"it used more than {limit:,} MB of memory"))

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
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array
    ) -> Chances:
        return self.agent.decide(self.number, observations, masks, slots, fresh)
