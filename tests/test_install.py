"""The wheel, as a user gets it who has no torch, and the oldest Gymnasium and PettingZoo."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"jollycat_env": ROOT, "jollycat_agents": ROOT / "agents"}
FIRST_STEPS = """
import gymnasium, jollycat_env
aec, parallel = jollycat_env.env(version=1, flat=True), jollycat_env.parallel_env()
seat, vector = gymnasium.make("JollyCat-v1"), gymnasium.make_vec("JollyCat-v1", 2)
for env, action in [(aec, 0), (parallel, dict.fromkeys(aec.possible_agents, 0)), (seat, 0)]:
    env.reset(seed=0)
    env.step(action)
vector.reset(seed=0)
print(gymnasium.__version__, vector.step([0, 0])[0].shape)
"""


def oldest_constraints():
    pins = (ROOT / "constraints.txt").read_text()
    for name in ("gymnasium", "pettingzoo"):
        oldest = re.search(rf"{name}>=(.*)", (ROOT / "setup.cfg").read_text())[1]
        pins = re.sub(rf"{name}==.*", f"{name}=={oldest}", pins)
    return pins


def run(*command, **options):
    return subprocess.run([*map(str, command)], capture_output=True, text=True, **options)


@pytest.fixture
def wheel(tmp_path):
    """Built from a copy, so that no earlier build's files can slip in."""
    source = tmp_path / "source"
    for name in ("jollycat_env", "agents"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    built = run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source)
    assert built.returncode == 0, built.stderr
    return next(tmp_path.glob("*.whl"))


def test_the_wheel_is_whole_and_works_without_torch_from_another_folder(wheel, tmp_path):
    expected = {
        path.relative_to(home).as_posix()
        for package, home in PACKAGES.items()
        for path in (home / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {"jollycat_env/py.typed", "jollycat_agents/py.typed"} <= expected
    assert expected - set(zipfile.ZipFile(wheel).namelist()) == set()

    scripts, elsewhere = tmp_path / "venv" / "bin", tmp_path / "elsewhere"
    run(sys.executable, "-m", "venv", "--without-pip", scripts.parent, check=True)
    (tmp_path / "pins.txt").write_text(oldest_constraints())
    pip = (sys.executable, "-m", "pip", "--python", scripts / "python")
    installed = run(*pip, "install", "--no-compile", "-c", tmp_path / "pins.txt", wheel)
    assert installed.returncode == 0, installed.stderr
    assert run(scripts / "python", "-c", "import torch").returncode != 0

    elsewhere.mkdir(mode=0o555)
    # Not even root can make a folder below a file, so there is nowhere to cache compiled code.
    nowhere = {"cwd": elsewhere, "env": os.environ | {"NUMBA_CACHE_DIR": str(wheel / "cache")}}
    arguments = ["evaluate", "equilibrium", "--vs", "random", "--games", 2000, "--json"]
    # The adjustment is slow to compile, so it shares the cache of the other tests.
    for flags, where in (([], {"cwd": elsewhere}), (["--no-adjust"], nowhere)):
        ran = run(scripts / "jollycat", *arguments, *flags, **where)
        assert ran.returncode == 0, ran.stderr
        assert json.loads(ran.stdout)["results"][0]["ci95"][0] > 0.65

    ran = run(scripts / "python", "-c", FIRST_STEPS, cwd=elsewhere)
    assert ran.stdout == "1.1.0 (2, 80)\n", ran.stderr

    ran = run(scripts / "jollycat", "train", "--out", "run", cwd=elsewhere)
    assert (ran.returncode, len(ran.stderr.splitlines())) == (2, 1)
    assert "`train` extra" in ran.stderr
    assert not list(elsewhere.iterdir())
