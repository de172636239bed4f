"""The program of an agent's own process. It sees its packed agent, the rules, and its observations.

Its answers are plain bytes, a tag and a body, so that the parent never unpickles what an agent's
code could have written. For the same reason, the states of an agent with memory stay here.
"""

import json
import os
import pickle
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import IO

from jollycat_agents.workers.channel import (
    SECONDS,
    read_message,
    take_standard_streams,
    write_message,
)


def _cap_memory(megabytes: int) -> None:
    """A backstop for an allocation too quick for the parent's watch. It counts untouched pages
    too, so it has to be generous."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, ((2 * megabytes + 2048) * 2**20,) * 2)


def _answer(outbox: IO[bytes], body: bytes) -> None:
    write_message(outbox, b"+" + SECONDS.pack(time.process_time()) + body)


def main(folder: Path) -> None:
    inbox, outbox = take_standard_streams(quiet=True)
    from jollycat_agents.policies.agent import Memory, concurrency_of, memory_of
    from jollycat_agents.policies.asking import exchange_chances
    from jollycat_agents.policies.interface import check_fit, has_memory, wants_history
    from jollycat_agents.workers.limits import Failure

    try:
        packed, rules, sizes, megabytes = pickle.loads(read_message(inbox) or b"")
        _cap_memory(megabytes)
        os.chdir(folder)
        policy = packed.load(folder, rules)
        for players in sizes:
            check_fit(policy, rules, players)
        traits = bytes([wants_history(policy), has_memory(policy)])
        _answer(outbox, traits + concurrency_of(policy).to_bytes(2))
        memories: dict[int, Memory] = defaultdict(lambda: memory_of(policy))
        while question := read_message(inbox):
            dropped, memory, arrays = pickle.loads(question)
            for number in dropped:
                memories.pop(number, None)
            if memory is None:
                chances = exchange_chances(policy, *arrays)
            else:
                chances = memories[memory].exchange_chances(*arrays)
            _answer(outbox, chances.tobytes())
    except BaseException as error:
        failure = Failure.of(error)
        write_message(outbox, b"-" + json.dumps([failure.status, failure.reason]).encode())
        inbox.read()  # stay until the parent has the reason


if __name__ == "__main__":
    main(Path(sys.argv[1]))
