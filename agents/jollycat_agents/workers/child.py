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
from typing import IO

from jollycat_agents.workers.channel import read_message, write_message

_POLL_SECONDS = 0.02
_DESCRIPTORS = 4096
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# The guard's input ends when this process does, however it dies. A thread in the child could not
# do this job: a stuck child may never let it run.
_GUARD = 'read _; kill -s KILL -- "-$1"; rm -rf -- "$2"'


class ChildEndedError(Exception):
    """The child stopped, or stopped making sense, before it answered."""

    def __init__(self, how: str, *, was_killed: bool = False) -> None:
        super().__init__(how)
        self.was_killed = was_killed  # by SIGKILL, as when the machine is short of memory


class Child:
    """Runs `python -m module FOLDER`, where the folder is its own and goes when it does."""

    def __init__(self, module: str, *, longest_answer: int = 2**40) -> None:
        _allow_many_pipes()
        self.folder = Path(tempfile.mkdtemp(prefix="jollycat-"))
        paths = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | paths | {"PYTHONHASHSEED": "0"},
            start_new_session=True,
        )
        guard = None
        if os.name == "posix":
            guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "guard", str(self.process.pid), self.folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._questions: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        ends = (self.process.stdin, self.process.stdout, self._questions, self._answers)
        threading.Thread(target=_converse, args=(*ends, longest_answer), daemon=True).start()
        self.close = weakref.finalize(self, _end, self.process, guard, self._questions, self.folder)

    def ask(self, question: bytes, watch: Callable[[], None] = lambda: None) -> bytes:
        """Wait for the answer. `watch` runs now and then meanwhile, and may raise to give up."""
        self._questions.put(question)
        while True:
            try:
                answer = self._answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if self.process.poll() is None:  # its own children may hold the pipe open
                    watch()
                    continue
                answer = None
            if answer is None:
                raise self._ending()
            return answer

    def _ending(self) -> ChildEndedError:
        try:
            status = self.process.wait(1)
        except subprocess.TimeoutExpired:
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


def _end(
    process: "subprocess.Popen[bytes]",
    guard: "subprocess.Popen[bytes] | None",
    questions: "queue.SimpleQueue[bytes | None]",
    folder: Path,
) -> None:
    if guard:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        guard.kill()
        guard.communicate()
    process.kill()
    process.wait()
    questions.put(None)
    shutil.rmtree(folder, ignore_errors=True)
