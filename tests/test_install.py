"""The wheel, as a user without torch gets it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"jollycat_env": ROOT, "jollycat_agents": ROOT / "agents"}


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
    run(sys.executable, "-m", "venv", scripts.parent, check=True)
    installed = run(
        scripts / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", wheel
    )
    assert installed.returncode == 0, installed.stderr
    assert run(scripts / "python", "-c", "import torch").returncode != 0

    elsewhere.mkdir(mode=0o555)
    # Not even root can make a folder below a file, so there is nowhere to cache compiled code.
    nowhere = {"cwd": elsewhere, "env": os.environ | {"NUMBA_CACHE_DIR": str(wheel / "cache")}}
    arguments = ["evaluate", "equilibrium", "--vs", "random", "--games", 2000, "--json"]
    ran = run(scripts / "jollycat", *arguments, **nowhere)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["results"][0]["ci95"][0] > 0.65

    ran = run(scripts / "jollycat", "train", "--out", "run", cwd=elsewhere)
    assert (ran.returncode, len(ran.stderr.splitlines())) == (2, 1)
    assert "`train` extra" in ran.stderr
    assert not list(elsewhere.iterdir())
