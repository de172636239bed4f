"""The program of an agent's own process. It sees its packed agent, the rules, and its observations.

Its answers are plain bytes, a tag and a body, so that the parent never unpickles what an agent's
code could have written. For the same reason, the states of an agent with memory stay here.
"""

import json
import os
import pickle
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from jollycat_agents.policies.agent import Memory, concurrency_of, memory_of
from jollycat_agents.policies.asking import exchange_chances
from jollycat_agents.policies.interface import check_fit, has_memory, wants_history
from jollycat_agents.workers.channel import (
    COMPILE,
    USAGE,
    read_message,
    take_standard_streams,
    write_message,
)
from jollycat_agents.workers.limits import Failure
from jollycat_agents.workers.packing import PackedAgent
from jollycat_env.kernel import cache_misses


def cap_memory(megabytes: int) -> None:
    """A backstop for an allocation too quick for the parent's watch. It counts untouched pages
    too, so it has to be generous."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, ((2 * megabytes + 2048) * 2**20,) * 2)


class _Parent:
    """It listens only while it waits for an answer, and an agent's threads may run at any time."""

    def __init__(self) -> None:
        self._inbox, self._outbox = take_standard_streams(quiet=True)
        self._pid, self._turn = os.getpid(), threading.Lock()
        self.opening = read_message(self._inbox) or b""

    def answer(self, body: bytes) -> bytes | None:
        """Gives the next question."""
        return self._say(b"+" + USAGE.pack(time.process_time(), self._pid) + body)

    def fail(self, failure: Failure) -> None:
        """Stays until the parent has the reason."""
        self._say(b"-" + json.dumps([failure.status, failure.reason]).encode())

    def have_compiled(self) -> None:
        if os.getpid() == self._pid:  # and not in a fork that the agent made
            self._say(COMPILE)

    def _say(self, message: bytes) -> bytes | None:
        with self._turn:
            write_message(self._outbox, message)
            return read_message(self._inbox)


def main(folder: Path, *, in_sandbox: bool = False) -> None:
    parent = _Parent()
    if in_sandbox:
        cache_misses.fillers.append(parent.have_compiled)
    packed: PackedAgent
    try:
        packed, rules, sizes, megabytes = pickle.loads(parent.opening)
        cap_memory(megabytes)
        os.chdir(folder)
        policy = packed.load(folder, rules)
        for players in sizes:
            check_fit(policy, rules, players)
        traits = bytes([wants_history(policy), has_memory(policy)])
        answer = traits + concurrency_of(policy).to_bytes(2)
        memories: dict[int, Memory] = defaultdict(lambda: memory_of(policy))
        while question := parent.answer(answer):
            dropped, memory, arrays = pickle.loads(question)
            for number in dropped:
                memories.pop(number, None)
            if memory is None:
                chances = exchange_chances(policy, *arrays)
            else:
                chances = memories[memory].exchange_chances(*arrays)
            answer = chances.tobytes()
    except BaseException as error:
        parent.fail(Failure.of(error))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
