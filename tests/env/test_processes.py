import os
import subprocess
import sys
from pathlib import Path

from tests.env.test_playthroughs import RECORDING


def python(code, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_another_process_plays_the_same_games_and_loads_no_torch_or_pygame():
    code = """
import sys
import jollycat_env
assert "numba" not in sys.modules
from tests.env.test_playthroughs import TABLES, record
for kind in TABLES:
    print(*record(kind), sep="\\n")
assert not {"torch", "pygame"} & set(sys.modules)
"""
    assert python(code, PYTHONHASHSEED="123") == RECORDING.read_text() * 2


def test_the_game_runs_when_no_cache_folder_is_writable(tmp_path):
    (tmp_path / "file").touch()
    code = """
import jollycat_env
from jollycat_env.kernel import tables
env = jollycat_env.env()
env.reset(seed=0)
env.step(0)
print(tables.step_one.stats.cache_misses.total())
"""
    assert python(code, NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache")) == "1\n"


def test_a_full_disk_costs_only_the_cache_of_compiled_code(tmp_path):
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100));"
        "import jollycat_env; env = jollycat_env.env(); env.reset(seed=0); print(env.agents[0])"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-B", "-c", code], env=environment, capture_output=True)
    assert ran.stdout == b"player_0\n", ran.stderr
