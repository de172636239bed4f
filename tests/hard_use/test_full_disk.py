import errno
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.hard_use.runs import FLAGS, arguments, error_line, failing_at
from tests.hard_use.stored_work import check_nothing_lost, finished_work, result

# Runs each command that it is sent, with the given cap on the size of every file.
CAPPED = """
import io, json, resource, sys
from contextlib import redirect_stderr, redirect_stdout
from jollycat_agents.cli.main import main

_, most = resource.getrlimit(resource.RLIMIT_FSIZE)
for line in sys.stdin:
    size, arguments = json.loads(line)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most if size is None else size, most))
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        status = main(arguments)
    print(json.dumps([status, said.getvalue()]), flush=True)
"""
SIZES = {
    "train": [0, 2000, 6000, 30_000],
    "solve": [0, 100],
    "leaderboard": [0, 5000, 14_000, 20_000],
}


def names_a_file_in(folder, line):
    return any(f"{folder}{ending}{os.sep}" in line for ending in ("", ".private"))


@pytest.fixture(scope="module")
def capped():
    pytest.importorskip("resource")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CAPPED], **pipes) as process:

        def run(size, command):
            print(json.dumps([size, command]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield run
        process.kill()


@pytest.mark.parametrize("name", FLAGS)
def test_a_file_that_cannot_grow_is_named_and_the_run_resumes(tmp_path, capped, name):
    whole, folder, before = tmp_path / "whole", tmp_path / "full", {}
    assert capped(None, arguments(name, whole))[0] == 0
    for size in SIZES[name]:
        assert names_a_file_in(folder, error_line(*capped(size, arguments(name, folder))))
        check_nothing_lost(before, before := finished_work(folder))
        assert not list(folder.rglob("*.partial"))
    assert capped(None, arguments(name, folder))[0] == 0
    assert result(folder) == result(whole)


@pytest.mark.parametrize("name", FLAGS)
def test_whichever_write_fails_the_run_resumes_to_the_same_result(
    tmp_path, jollycat, monkeypatch, quick_saves, name
):
    assert jollycat(*arguments(name, tmp_path / "whole")).status == 0
    full = OSError(errno.ENOSPC, "No space left on device")
    for count in itertools.count():
        folder = tmp_path / str(count)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing_at(count, Path.replace, full))
            ran = jollycat(*arguments(name, folder))
        if ran.status == 0:
            break
        assert names_a_file_in(folder, error_line(ran.status, ran.err))
        before = finished_work(folder)
        assert jollycat(*arguments(name, folder)).status == 0
        check_nothing_lost(before, finished_work(folder))
        assert result(folder) == result(tmp_path / "whole")
    assert count >= 4


def test_a_full_disk_under_tensorboard_stops_the_run_and_spoils_no_log(
    tmp_path, jollycat, monkeypatch, quick_saves
):
    opened = Path.open

    def cutting_short(path, mode="r", *given, **options):
        if mode == "ab" and (tmp_path / "checkpoints" / "step_000000000032.safetensors").exists():
            with opened(path, mode) as file:
                file.write(b"\x40\0\0")
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, mode, *given, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", cutting_short)
        ran = jollycat(*arguments("train", tmp_path))
    assert "tfevents" in error_line(ran.status, ran.err)
    assert jollycat(*arguments("train", tmp_path)).status == 0
    log = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in log.Scalars("eval/win_rate")] == [0, 64]
    assert any(tag.startswith("train/") for tag in log.Tags()["scalars"])
