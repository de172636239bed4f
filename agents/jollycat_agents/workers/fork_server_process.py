"""The program of the fork server. For each request it forks a keeper, which stays outside the
sandbox, starts the agent's process inside it, and ends all of that when the worker asks or dies."""

import ctypes
import gc
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import numpy as np
import threadpoolctl

from jollycat_agents.policies.blame import IN_SANDBOX
from jollycat_agents.workers import agent_process, installation, sandbox
from jollycat_agents.workers.child import PROCESSOR, SETTINGS

_PR_SET_CHILD_SUBREAPER = 36
_DESCRIPTORS = 256  # far more than a keeper has open
# An agent can make folders that even their owner cannot list, or too deep for `shutil.rmtree`.
_REMOVE = 'rm -rf -- "$0" 2>/dev/null || { chmod -R u+rwx -- "$0"; rm -rf -- "$0"; }'


def main() -> None:
    sandbox.version()  # loads the library, once for all
    sys.path = installation.import_path()
    # scikit-learn calls it to predict. It must list libraries without /proc, which no entry reads.
    threadpoolctl._HAS_PROCFS = False
    gc.freeze()  # or each fork's collector would copy the memory that they share
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system then reaps the keepers
    requests = socket.socket(fileno=0)
    while ends := socket.recv_fds(requests, 1, 3)[1]:
        _fork(partial(_keep, *ends))
        for end in ends:
            os.close(end)


def _fork(work: Callable[[], None]) -> int:
    if pid := os.fork():
        return pid
    try:
        work()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _keep(stdin: int, stdout: int, to_worker: int) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(1, 0)  # let go of the server's requests
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans stay in the family
    worker = Connection(to_worker)
    try:
        folder, megabytes, readable, landlock = worker.recv()
    except (EOFError, ConnectionError):
        return
    agent_process.cap_memory(megabytes)
    with suppress(ValueError):  # it may be lower already
        resource.setrlimit(resource.RLIMIT_FSIZE, (megabytes * 2**20,) * 2)
    with suppress(OSError):  # the right to read it would lapse once the kernel forgot the file
        os.open(installation.CPU_INFO, os.O_RDONLY)
    started = _start(partial(_play, folder, stdin, stdout), readable, folder, landlock)
    if started is None:
        return
    agent, group = started
    os.close(stdin)
    os.close(stdout)
    with suppress(ConnectionError):
        worker.send((os.getpid(), group))
    threading.Thread(target=_end_when_told, args=(worker, group), daemon=True).start()
    status = _wait_for_all(agent, group)
    subprocess.run(["/bin/sh", "-c", _REMOVE, folder])
    with suppress(ConnectionError):
        worker.send(status)


def _start(
    play: Callable[[], None], readable: list[str], folder: Path, landlock: int
) -> tuple[int, int] | None:
    """The ids of the agent's process and of its group, or `None` if the sandbox failed.

    The library would keep the exit status to itself. So the agent is a fork of the confined
    process, and becomes our own child once the two in between are gone.
    """

    def confined() -> None:
        sending.send((_fork(play), os.getpgrp()))
        signal.pause()

    receiving, sending = Pipe(duplex=False)
    launcher = _fork(partial(sandbox.run_confined, confined, readable, folder, landlock))
    sending.close()
    try:
        agent, group = receiving.recv()
    except EOFError:
        return None
    for pid in (launcher, group):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    return agent, group


def _end_when_told(worker: Connection, group: int) -> None:
    with suppress(EOFError, OSError):
        worker.recv()
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def _wait_for_all(agent: int, group: int) -> int:
    """The agent's exit status, once all that it started has ended too."""
    while (ended := os.wait())[0] != agent:
        pass
    with suppress(ProcessLookupError, ChildProcessError):
        os.killpg(group, signal.SIGKILL)
        while True:
            os.wait()
    return os.waitstatus_to_exitcode(ended[1])


def _play(folder: Path, stdin: int, stdout: int) -> None:
    os.dup2(stdin, 0)
    os.dup2(stdout, 1)
    os.closerange(3, _DESCRIPTORS)
    names = (*SETTINGS, "PYTHONUTF8", "NUMBA_CACHE_DIR", *PROCESSOR)
    kept = {name: os.environ[name] for name in names if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, HOME=str(folder), TMPDIR=str(folder), USER="entry", PATH=os.defpath)
    os.environ.update({IN_SANDBOX: "1", "PYTHONPATH": os.pathsep.join(sys.path)})
    np.random.seed()  # noqa: NPY002 (an agent may use it, and it must differ as in a new process)
    agent_process.main(folder, in_sandbox=True)


if __name__ == "__main__":
    main()
