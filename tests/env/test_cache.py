"""The cache of compiled code, on a small package that compiles in moments."""

import os
import subprocess
import sys

import pytest

from jollycat_env import sources

FILES = {
    "__init__.py": "",
    "constants.py": "BONUS = 1\n",
    "between.py": "from trial.constants import (\n    BONUS,  # by name\n)\n",
    "unrelated.py": "",
    "callee.py": """
from jollycat_env.kernel.compiled import compiled
from trial.between import BONUS

@compiled
def bonus():
    return BONUS
""",
    "caller.py": """
import numpy as np
from jollycat_env.kernel.compiled import compiled
from trial import callee

@compiled
def total(tables):
    return tables[0].players + callee.bonus()

def table(players):
    tables = np.zeros(1, [("before", "i8", players), ("players", "i8")])
    tables["players"] = players
    return tables

def report(*sizes):
    print(*(total(table(size)) for size in sizes), total.stats.cache_hits.total())
""",
}
# Both children miss before either saves, and both have saved before the parent loads.
RACE = """
import multiprocessing
from trial.caller import report, table, total

context = multiprocessing.get_context("fork")
both, save = context.Barrier(2, timeout=120), total._cache.save_overload
total._cache.save_overload = lambda *entry: (both.wait(), save(*entry))
children = [context.Process(target=lambda n=n: total(table(n))) for n in (4, 6)]
for child in children:
    child.start()
for child in children:
    child.join()
report(4, 6, 4)
print(len({each.fndesc.mangled_name for each in total.overloads.values()}))
"""


@pytest.fixture
def package(tmp_path):
    (tmp_path / "trial").mkdir()
    for name, text in FILES.items():
        (tmp_path / "trial" / name).write_text(text)
    return tmp_path / "trial"


def python(package, code, **variables):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")} | variables
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(
        command, cwd=package.parent, env=variables, capture_output=True, text=True, timeout=300
    )
    return done.stdout.split() if done.returncode == 0 else done.stderr.splitlines()[-1]


def report(package, *sizes):
    """The totals at these sizes, and then how many came from the cache."""
    return python(package, f"from trial.caller import report; report(*{sizes})")


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_two_cold_processes_never_share_an_entry_or_a_symbol(package):
    assert python(package, RACE) == ["5", "7", "5", "2", "2"]


def test_an_edit_compiles_again_what_depends_on_it_and_nothing_else(package):
    edit = "from pathlib import Path; Path('trial/constants.py').write_text('BONUS = 2')"
    assert report(package, 4) == ["5", "0"]
    (package / "unrelated.py").write_text("BONUS = 3")
    assert report(package, 4) == ["5", "1"]
    # This process compiles the old constant after the edit, and must not file it under the new.
    assert python(package, f"from trial.caller import *; {edit}; report(4)") == ["5", "0"]
    assert report(package, 4) == ["6", "0"]


def test_a_damaged_or_misplaced_entry_is_compiled_again(package):
    assert report(package, 4, 5, 6, 7) == ["5", "6", "7", "8", "0"]
    emptied, flipped, replaced, whole = (package.parent / "cache").rglob("total-*")
    emptied.write_bytes(b"")
    flipped.write_bytes(flipped.read_bytes().replace(b"ELF", b"ELG") + b"\0")
    replaced.write_bytes(whole.read_bytes())
    assert report(package, 4, 5, 6, 7) == ["5", "6", "7", "8", "1"]
    assert report(package, 4, 5, 6, 7) == ["5", "6", "7", "8", "4"]


def test_without_the_compiler_the_game_says_why_it_cannot_run(package):
    said = python(package, "import jollycat_env; jollycat_env.env()", NUMBA_DISABLE_JIT="1")
    assert "UsageError: NUMBA_DISABLE_JIT is set" in said


@pytest.mark.parametrize(
    "statement",
    [
        "import os, trial.constants as c",
        "from trial import unrelated as u, constants",
        "from trial import unrelated, \\\n    constants",
        "from . import between",
        "from .between import *",
        "def late():\n    from trial.constants import BONUS",
    ],
)
def test_every_form_of_import_is_followed(package, monkeypatch, statement):
    monkeypatch.syspath_prepend(package.parent)
    (package / "user.py").write_text(statement)
    files = sources._with_imports(package / "user.py", "trial")
    assert package / "constants.py" in files
    assert package / "caller.py" not in files
