"""`--out` holds only what may be published, and the private folder holds the rest."""

import hashlib
import json
import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from jollycat_agents import UsageError, leaderboard
from jollycat_agents.policies.loading.specs import shipped_file
from tests.leaderboards.hand_written import write
from tests.leaderboards.published import everything_in

QUICK = {"games": 8, "tokens": 1, "gain": False, "adjust": False, "workers": 1}


@pytest.fixture(autouse=True)
def _scratch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_nothing_in_the_boards_folder_leads_to_the_seed_or_a_student(tmp_path, jollycat):
    write(tmp_path, {"names.csv": "annabel,Red Fox\nbenedict,Grey Owl\n"})
    write(tmp_path / "class", {"annabel/notes.txt": "", "benedict/benedict.pt": "?"})
    weights = shutil.copy(shipped_file("ppo"), "class/annabel/annabel.safetensors")
    flags = ["--names", "names.csv", "--games", 8, "--no-gain", "--workers", 1]
    said = jollycat("leaderboard", "class", "keep", "--out", "board", *flags).out
    assert "Keep board.private to yourself" in said
    own = json.loads(Path("board.private/results.json").read_text())
    hashes = [own["entries"][0]["hash"], hashlib.sha256(Path(weights).read_bytes()).hexdigest()]
    for secret in ("annabel", "benedict", str(own["seed"]), *hashes):
        assert secret in everything_in(Path("board.private"))
        assert secret not in everything_in(Path("board"))
    assert "Red Fox" in everything_in(Path("board"))
    assert str(tmp_path) not in everything_in(Path("board"))


def test_only_its_owner_can_read_the_private_folder_and_git_ignores_it():
    leaderboard("keep", out="board", **QUICK)
    assert os.name != "posix" or stat.S_IMODE(os.stat("board.private").st_mode) == 0o700
    subprocess.run(["git", "init", "-q"], check=True)
    new = subprocess.check_output(["git", "status", "--porcelain"], text=True)
    assert new.split() == ["??", "board/"]


def test_a_board_whose_private_folder_is_missing_is_refused():
    leaderboard("keep", out="board", **QUICK)
    page = Path("board/index.html").read_bytes()
    shutil.rmtree("board.private")
    with pytest.raises(UsageError, match=r"no games to go on from in board\.private.*--private"):
        leaderboard("keep", "random", out="board", workers=1)
    assert Path("board/index.html").read_bytes() == page and not Path("board.private").exists()


def test_the_flag_moves_the_private_folder_out_of_a_site(played):
    board = leaderboard("keep", out="site/board", **QUICK)
    played.clear()
    assert leaderboard("keep", out="site/board", private="safe/board", workers=1) == board
    assert not played and os.listdir("site") == ["board"]
    with pytest.raises(UsageError, match="--private"):
        leaderboard("keep", out="site/board", workers=1)
    with pytest.raises(UsageError, match="belongs to the board in"):
        leaderboard("keep", out="site/other", private="safe/board", overwrite=True, **QUICK)
    os.rename("site", "www")
    assert leaderboard("keep", out="www/board", private="safe/board", workers=1) == board


def test_a_board_that_is_renamed_with_its_private_folder_goes_on():
    board = leaderboard("keep", out="board", **QUICK)
    os.rename("board", "autumn")
    os.rename("board.private", "autumn.private")
    assert leaderboard("keep", out="autumn/", workers=1) == board
    shutil.copytree("autumn", "copy")
    shutil.copytree("autumn.private", "copy.private")
    assert leaderboard("keep", out="copy", workers=1) == board


@pytest.mark.parametrize("overwrite", [False, True])
def test_no_board_takes_over_anothers_private_folder(overwrite):
    first = leaderboard("keep", out="site/board", private="board.private", **QUICK)
    with pytest.raises(UsageError, match="belongs to the board in"):
        leaderboard("keep", out="board", overwrite=overwrite, **QUICK)
    second = leaderboard("keep", out="board", private="other", overwrite=overwrite, **QUICK)
    assert second.seed != first.seed
    assert leaderboard("keep", out="site/board", private="board.private", workers=1) == first


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"out": "board", "private": "board.private/2025"}, "would lie in a board's folder"),
        ({"out": "board/week2"}, "would lie in a board's folder"),
        ({"out": "board.private"}, "is a board's private folder"),
        ({"out": "board", "names": "board/names.csv"}, "would be published"),
    ],
)
def test_a_slip_that_would_lose_or_publish_a_secret_is_refused(flags, cause):
    board = leaderboard("keep", out="board", **QUICK)
    with pytest.raises(UsageError, match=cause):
        leaderboard("keep", **flags, **QUICK)
    assert leaderboard("keep", out="board", workers=1) == board


@pytest.mark.parametrize(
    ("private", "cause"),
    [
        ("board/secret", "inside one another"),
        (".", "inside one another"),
        ("mine", "is not empty"),
        ("mine/notes.txt", "is a file"),
        ("", "--private is empty"),
    ],
)
def test_a_private_folder_that_is_unsafe_or_somebody_elses_is_refused(tmp_path, private, cause):
    write(tmp_path, {"mine/notes.txt": "mine"})
    with pytest.raises(UsageError, match=cause):
        leaderboard("keep", out="board", private=private, **QUICK)
    assert [path.name for path in tmp_path.rglob("*")] == ["mine", "notes.txt"]
