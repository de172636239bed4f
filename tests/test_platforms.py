"""Other people's machines, simulated."""

import os
import subprocess
import sys
import sysconfig
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

import pytest

import jollycat_env
from jollycat_agents import storage
from jollycat_agents.policies.loading.user_modules import user_modules

# As on Windows: the stream writes to a console, and raises once its descriptor is anything else.
CONSOLE = """
import io, os, sys

class Console(io.TextIOBase):
    def __init__(self, descriptor):
        self.descriptor, self.status = descriptor, os.fstat(descriptor)
    def isatty(self):
        return True
    def write(self, text):
        if not os.path.samestat(self.status, os.fstat(self.descriptor)):
            raise OSError("the handle is invalid")
        return len(text)

sys.stdout = sys.__stdout__ = Console(1)
sys.stderr = sys.__stderr__ = Console(2)
"""
CHATTER = "[print('hi', file=f) for f in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)]"


@pytest.mark.parametrize(
    "code",
    [
        "from jollycat_agents.workers.channel import take_standard_streams\n"
        f"pipes = take_standard_streams(quiet=True)\n{CHATTER}",
        f"from jollycat_agents.cli.output import results_only\nwith results_only(): {CHATTER}",
    ],
    ids=["in its own process", "under a command"],
)
def test_an_agent_may_print_to_a_windows_console(code):
    done = subprocess.run([sys.executable, "-c", CONSOLE + code], input=b"", capture_output=True)
    assert (done.returncode, done.stdout) == (0, b""), done.stderr


def test_the_standard_library_is_nobodys_own_code_behind_a_linked_prefix(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(sysconfig.get_path("stdlib"))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path / "link"))
    mine = module_from_spec(spec_from_file_location("wave", tmp_path / "wave.py"))
    monkeypatch.setitem(sys.modules, "wave", mine)
    assert set(user_modules()) & sys.stdlib_module_names == {"wave"}


@pytest.fixture
def held_open(tmp_path, monkeypatch):
    """A file that a spreadsheet holds for so many tries."""

    def hold(tries):
        refusals, replace = iter(range(tries)), Path.replace

        def refuse(self, target):
            if next(refusals, None) is None:
                return replace(self, target)
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error

        (tmp_path / "metrics.csv").write_text("old")
        monkeypatch.setattr(Path, "replace", refuse)
        monkeypatch.setattr(storage.time, "sleep", lambda seconds: None)
        return tmp_path / "metrics.csv"

    return hold


@pytest.mark.parametrize(("tries", "lines"), [(2, 0), (100, 1)])
def test_a_write_waits_for_a_file_that_another_program_has_open(held_open, capsys, tries, lines):
    path = held_open(tries)
    storage.write_atomically(path, "new")
    assert path.read_text() == "new"
    assert capsys.readouterr().err.count("'metrics.csv' is open in another program") == lines


def test_a_file_that_stays_open_is_named_and_kept(held_open):
    path = held_open(10**9)
    with pytest.raises(PermissionError, match=r"open in another program.*metrics\.csv"):
        storage.write_atomically(path, "new")
    assert (path.read_text(), os.listdir(path.parent)) == ("old", ["metrics.csv"])


@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_the_older_pygame_is_refused_by_name(monkeypatch, mode):
    monkeypatch.setitem(sys.modules, "pygame", ModuleType("pygame"))
    env = jollycat_env.env(render_mode=mode)
    with pytest.raises(ValueError, match="pip install pygame-ce"):
        env.reset(seed=0)
        env.render()
