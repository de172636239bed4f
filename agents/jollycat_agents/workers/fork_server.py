"""Starts agents' processes in the sandbox, as forks of one process that has imported our code.

That server has none of our variables and is told nothing of any agent, so a fork of it knows no
secret. Python and NumPy start once, and their memory is shared.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import IO

from jollycat_agents.workers import installation, sandbox
from jollycat_agents.workers.child import PROCESSOR, SETTINGS

# What it takes to start Python, and to find the code that `jollycat compile` made.
_PASSED_ON = {"LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", *PROCESSOR}


class ForkServer:
    """Where there is no sandbox, making one raises."""

    def __init__(self) -> None:
        self._landlock = sandbox.version()
        self._cache = self._writable_cache()
        self._readable = [*installation.readable(), str(self._cache)]
        ours = [str(package.parent) for package in installation.own_packages()]
        places = installation.import_path()
        path = [entry for entry in map(os.path.abspath, sys.path) if entry in (*places, *ours)]
        self._environment = {
            **{name: os.environ[name] for name in os.environ.keys() & _PASSED_ON},
            **SETTINGS,
            "PYTHONPATH": os.pathsep.join(dict.fromkeys(path + ours)),
            "PYTHONUTF8": "1",
            "NUMBA_CACHE_DIR": str(self._cache.parent),
        }
        self._server: _Server | None = None
        self._lock, self._compiling = threading.Lock(), threading.Lock()
        self._has_compiled = False

    def start(self, megabytes: int, folder: Path) -> "SandboxedProcess":
        for _ in range(2):  # the server may just have been killed
            with self._lock, suppress(EOFError, ConnectionError):
                return self._start(megabytes, folder)
            self.close()
        raise sandbox.NoSandboxError.because("it did not start")

    def _start(self, megabytes: int, folder: Path) -> "SandboxedProcess":
        server = self._server = self._server or _Server(self._environment)
        (its_input, stdin), (stdout, its_output), (keeper, its_end) = os.pipe(), os.pipe(), Pipe()
        streams = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb")
        try:
            with its_end:
                socket.send_fds(server.requests, [b"+"], [its_input, its_output, its_end.fileno()])
            keeper.send((folder, megabytes, self._readable, self._landlock))
            return SandboxedProcess(keeper, *streams, *keeper.recv())
        except BaseException:
            for end in (keeper, *streams):
                end.close()
            raise
        finally:
            os.close(its_input)
            os.close(its_output)

    def compile(self) -> None:
        """Fill the cache of compiled code, which entries can read but not write."""
        with self._compiling:
            if not self._has_compiled:
                command = [sys.executable, "-P", "-m", f"{__package__}.compiler_process"]
                quiet = subprocess.DEVNULL
                subprocess.run(command, env=self._environment, stdin=quiet, stdout=quiet)
                self._has_compiled = True

    def close(self) -> None:
        with self._lock:
            if self._server:
                self._server.close()
            self._server = None

    def _writable_cache(self) -> Path:
        from jollycat_env.kernel import cache  # loads Numba

        usual = Path(cache.folder()).absolute()
        if cache.is_writable():
            return usual
        (spare := Path(tempfile.mkdtemp(prefix="jollycat-"), usual.name)).mkdir()
        weakref.finalize(self, shutil.rmtree, spare.parent, ignore_errors=True)
        return spare


class _Server:
    """It ends when its input does, however this process dies."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.requests, its_input = socket.socketpair()
        with its_input:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.fork_server_process"],
                stdin=its_input.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=environment,
                start_new_session=True,
            )
        self.close = weakref.finalize(self, _end_server, process, self.requests)


def _end_server(process: "subprocess.Popen[bytes]", requests: socket.socket) -> None:
    requests.close()
    process.kill()
    process.wait()


class SandboxedProcess:
    """An agent's process, through its keeper: the parent that it has outside the sandbox."""

    def __init__(
        self, keeper: Connection, stdin: IO[bytes], stdout: IO[bytes], pid: int, group: int
    ) -> None:
        self.stdin, self.stdout = stdin, stdout
        self.pid = pid  # the keeper's, since all that the agent starts descends from it
        self._keeper, self._group = keeper, group
        self._status: int | None = None
        self._lock = threading.RLock()

    def status(self, patience: float | None = 0) -> int | None:
        with self._lock:
            if self._status is None and self._keeper.poll(patience):
                try:
                    self._status = self._keeper.recv()
                except (EOFError, ConnectionError):  # the keeper itself was killed
                    self._status = -signal.SIGKILL
                    with suppress(ProcessLookupError):
                        os.killpg(self._group, signal.SIGKILL)
            return self._status

    def end(self) -> None:
        with self._lock, self._keeper:
            with suppress(ConnectionError):
                self._keeper.send(None)
            self.status(None)
