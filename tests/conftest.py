import gc
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

# The tests run two at a time, which leaves no core for the libraries' own threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

COMMAND = [sys.executable, "-m", "jollycat_agents"]


def pytest_collection_modifyitems(items):
    """The longest tests go first, lest one worker finish with one of them alone."""
    items.sort(key=lambda item: item.path.name not in ("test_compiling.py", "test_install.py"))


def pytest_collection_finish():
    """Spare the garbage collector the millions of objects that the libraries' imports made."""
    gc.freeze()


def pytest_sessionstart():
    """Whichever test first compiles something would get a line more on standard error."""
    from jollycat_env.kernel import cache_misses

    cache_misses.has_told = True


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def mistake(self):
        """The one line that a user's mistake gets. A busy machine may announce the work first."""
        assert (self.status, self.out) == (2, "")
        (line,) = (each for each in self.err.splitlines() if not each.startswith("To do: "))
        return line


@pytest.fixture
def jollycat(capfd):
    """Run the command in this process."""
    from jollycat_agents.cli.main import main

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capfd.readouterr())

    return run


@pytest.fixture
def launch():
    """Start the command as a process of its own, which is ended with the test."""
    started = []

    def start(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([*COMMAND, *map(str, arguments)], **(pipes | options)))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def mark(tmp_path, monkeypatch):
    """Marks every process that the test starts; see tests/processes.py."""
    monkeypatch.setenv("JOLLYCAT_TEST", str(tmp_path))
    return str(tmp_path)
