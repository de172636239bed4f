import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from jollycat_agents import storage
from tests.hard_use.runs import FLAGS, Killed, arguments, contents, error_line, failing_at
from tests.hard_use.stored_work import finished_work, result

pytestmark = pytest.mark.usefixtures("quick_saves")


@pytest.mark.parametrize(
    ("first", "second"),
    [*zip(FLAGS, FLAGS, strict=True), ("train", "leaderboard"), ("leaderboard", "train")],
)
def test_a_second_run_is_refused_at_every_write_of_the_first(
    tmp_path, jollycat, monkeypatch, first, second
):
    whole, folder, replace, refusals = tmp_path / "whole", tmp_path / "shared", os.replace, []
    jollycat(*arguments(first, whole))
    intruder = [*arguments(second, folder), *(["--overwrite"] if second != "solve" else [])]

    def intrude(source, target):
        if str(folder) in str(target):
            before = contents(folder)
            refusals.append(jollycat(*intruder).mistake)
            assert contents(folder) == before
        replace(source, target)

    monkeypatch.setattr(os, "replace", intrude)
    assert jollycat(*arguments(first, folder)).status == 0
    assert refusals
    assert all("another run is writing" in line for line in refusals)
    assert result(folder) == result(whole)


def test_a_run_and_a_board_in_one_folder_overwrite_only_their_own_files(tmp_path, jollycat):
    commands = [[*arguments(name, tmp_path), "--overwrite"] for name in ("train", "leaderboard")]
    assert [jollycat(*command).status for command in commands] == [0, 0]
    before = result(tmp_path)
    for command in commands:
        assert jollycat(*command).status == 0
        assert result(tmp_path) == before


def test_a_run_replaced_while_another_starts_is_not_resumed_under_the_old_settings(
    tmp_path, jollycat, monkeypatch
):
    fresh, sole_writer = arguments("train", tmp_path), storage.sole_writer
    jollycat(*fresh)

    def overtaken(folder):
        monkeypatch.setattr(storage, "sole_writer", sole_writer)
        assert jollycat(*fresh, "--overwrite", "--seed", 5).status == 0
        return sole_writer(folder)

    monkeypatch.setattr(storage, "sole_writer", overtaken)
    ran = jollycat("train", "--out", tmp_path, "--resume", "--steps", 128)
    assert "another run has just changed" in ran.mistake


@pytest.mark.parametrize("name", ["train", "leaderboard"])
def test_a_kill_during_overwrite_leaves_the_old_run_or_none(tmp_path, jollycat, monkeypatch, name):
    old, new = tmp_path / "old", tmp_path / "new"

    def replacing(folder):
        return [*arguments(name, tmp_path)[:-1], folder, "--overwrite", "--max-rounds", 9]

    assert jollycat(*arguments(name, old)).status == jollycat(*replacing(new)).status == 0
    for count in range(7):
        folder = shutil.copytree(old, tmp_path / str(count))
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(os, "unlink", failing_at(count, os.unlink, Killed))
            jollycat(*replacing(folder))
        finished_work(folder)
        again = shutil.copytree(folder, tmp_path / f"again{count}")
        ran = jollycat(*arguments(name, again))
        if ran.status:
            assert "--overwrite" in ran.mistake
        else:  # a board that was begun anew keeps its new flags
            assert result(again) in (result(old), result(new) if count == 6 else None)
        assert jollycat(*replacing(folder)).status == 0
        assert result(folder) == result(new)


def test_games_that_another_program_holds_are_not_called_damaged(tmp_path, jollycat, monkeypatch):
    jollycat(*arguments("leaderboard", tmp_path))
    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, timeout=0))
    with closing(sqlite3.connect(f"{tmp_path}.private/games.sqlite")) as browser:
        browser.execute("BEGIN EXCLUSIVE")
        ran = jollycat(*arguments("leaderboard", tmp_path))
    assert "another program holds" in error_line(ran.status, ran.err)
