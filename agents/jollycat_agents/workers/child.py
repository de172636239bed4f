"""A child process that answers messages, and that never outlives its parent."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Protocol

from jollycat_agents.workers.channel import read_message, write_message

_POLL_SECONDS = 0.02
_DESCRIPTORS = 4096
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
SETTINGS = _ONE_THREAD | {"PYTHONHASHSEED": "0"}  # the variables that every child is given
PROCESSOR = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES")  # those that say which compiled code fits
# The guard's input ends when this process does, however it dies. A thread in the child could not
# do this job: a stuck child may never let it run.
_GUARD = 'read _; kill -s KILL -- "-$1"; rm -rf -- "$2"'


class ChildEndedError(Exception):
    """The child stopped, or stopped making sense, before it answered."""

    def __init__(self, how: str, *, was_killed: bool = False) -> None:
        super().__init__(how)
        self.was_killed = was_killed  # by SIGKILL, as when the machine is short of memory


class Process(Protocol):
    pid: int
    stdin: IO[bytes]
    stdout: IO[bytes]

    def status(self, patience: float = 0) -> int | None:
        """Its exit status, if it ends within so many seconds."""

    def end(self) -> None:
        """Kill it, with all that it started."""


class OwnProcess:
    """Runs `python -m module FOLDER`, with our rights, our variables and our `sys.path`."""

    def __init__(self, module: str, folder: Path) -> None:
        paths = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | SETTINGS | paths,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        self.pid, self.stdin, self.stdout = process.pid, process.stdin, process.stdout
        self._guard = None
        if os.name == "posix":
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "guard", str(self.pid), folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def status(self, patience: float = 0) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(patience)
        return None

    def end(self) -> None:
        if self._guard:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self._guard.kill()
            self._guard.communicate()
        self._process.kill()
        self._process.wait()


class Child:
    """The process that `start` makes for a folder, which is its own and goes when it does."""

    def __init__(self, start: Callable[[Path], Process], *, longest_answer: int = 2**40) -> None:
        _allow_many_pipes()
        self.folder = Path(tempfile.mkdtemp(prefix="jollycat-"))
        try:
            self.process = start(self.folder)
        except BaseException:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise
        self._questions: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        ends = (self.process.stdin, self.process.stdout, self._questions, self._answers)
        threading.Thread(target=_converse, args=(*ends, longest_answer), daemon=True).start()
        self.close = weakref.finalize(self, _end, self.process, self._questions, self.folder)

    def ask(self, question: bytes, watch: Callable[[], None] = lambda: None) -> bytes:
        """Wait for the answer. `watch` runs now and then meanwhile, and may raise to give up."""
        self._questions.put(question)
        while True:
            try:
                answer = self._answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if self.process.status() is None:  # its own children may hold the pipe open
                    watch()
                    continue
                answer = None
            if answer is None:
                raise self._ending()
            return answer

    def _ending(self) -> ChildEndedError:
        status = self.process.status(1)
        if status is None:
            return ChildEndedError("it closed or garbled its connection")
        if status < 0:
            how = f"it was killed by signal {-status} ({signal.strsignal(-status)})"
            return ChildEndedError(how, was_killed=-status == signal.SIGKILL and self.close.alive)
        return ChildEndedError(f"it exited with status {status}")


@cache
def _allow_many_pipes() -> None:
    """Each child takes three file descriptors, and the usual soft limit is 256 or 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _DESCRIPTORS:
            wanted = _DESCRIPTORS if hard < 0 else min(_DESCRIPTORS, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _converse(
    to_child: IO[bytes],
    from_child: IO[bytes],
    questions: "queue.SimpleQueue[bytes | None]",
    answers: "queue.SimpleQueue[bytes | None]",
    longest_answer: int,
) -> None:
    """Pipes can block for ever, so only this thread touches them."""
    with suppress(OSError), to_child, from_child:
        while (question := questions.get()) is not None:
            write_message(to_child, question)
            answers.put(read_message(from_child, longest_answer))
    answers.put(None)


def _end(process: Process, questions: "queue.SimpleQueue[bytes | None]", folder: Path) -> None:
    process.end()
    questions.put(None)
    shutil.rmtree(folder, ignore_errors=True)
