"""What a user is told about compiling, and the command that does it all beforehand."""

import os
import subprocess
import sys

import pytest

FIRST_STEP = "import jollycat_env; e = jollycat_env.env(); e.reset(seed=0); e.last(); e.step(0)"
# Other rules, sizes and agents than those that the command uses.
MANY_USES = """
import gymnasium, jollycat_env, jollycat_agents as agents

for players in range(4, 11):
    batch = jollycat_env.BatchEnv(3, players)
    batch.step(batch.reset(seed=1).action_mask.argmax(1))
seat = gymnasium.make("JollyCat-v1", opponents="adaptive", history=True)
seat.reset(seed=1), seat.step(0)
agents.compare("ppo", "odds", vs="population", games=40)
agents.evaluate("equilibrium", vs="random", games=40, adjust=False, replays="replays")
agents.explain("odds", tokens=1)
agents.exploit("odds", players=6, tokens=1, games=20)
agents.solve(rules="le_her", out="solved.safetensors")
agents.train("run", steps=2000, tokens=1, vs=["odds"])
agents.leaderboard(["odds", "ppo", "keep", "random"], out="board", games=40, tokens=1, workers=1)
"""


def python(cache, *arguments, **options):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=variables, capture_output=True, text=True, **options)


def test_compiling_is_announced_once_and_only_the_first_time(tmp_path):
    first, second = (python(tmp_path, "-c", FIRST_STEP) for _ in range(2))
    (line,) = first.stderr.splitlines()
    assert line.startswith("Compiling") and line.endswith("This happens only once.")
    assert (first.stdout, second.returncode, second.stderr) == ("", 0, "")


@pytest.mark.parametrize(
    ("arguments", "status"), [(["-c", FIRST_STEP], 0), (["-m", "jollycat_agents", "compile"], 2)]
)
def test_without_a_cache_nobody_is_promised_that_it_happens_once(tmp_path, arguments, status):
    (tmp_path / "file").touch()
    ran = python(tmp_path / "file" / "cache", *arguments)
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == status
    assert "set NUMBA_CACHE_DIR" in line and "This happens only once" not in line


def test_after_the_command_nothing_is_left_to_compile(tmp_path):
    cache = tmp_path / "cache"
    ran = python(cache, "-m", "jollycat_agents", "compile", cwd=tmp_path)
    assert ran.stdout == f"Everything is compiled, in {cache / 'compiled'}.\n", ran.stderr
    assert list(tmp_path.iterdir()) == [cache]
    compiled = set(cache.glob("compiled/*"))
    used = python(cache, "-c", MANY_USES, cwd=tmp_path)
    assert (used.returncode, used.stderr) == (0, "")
    assert set(cache.glob("compiled/*")) == compiled
