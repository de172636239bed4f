import errno
import os
import subprocess
import sys

import pytest

from jollycat_agents import storage

HOLDER = """
import pathlib, sys
from jollycat_agents import storage
with storage.sole_writer(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_write_makes_its_folder_and_leaves_only_its_file(tmp_path):
    path = tmp_path / "a" / "b.json"
    storage.write_atomically(path, b"old")
    storage.write_json(path, {"é": 1})
    assert storage.parse_json(path.read_text()) == {"é": 1}
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_content(tmp_path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    path = tmp_path / "file"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)) as raised:
        storage.write_atomically(path, "new")
    assert getattr(raised.value, "filename", str(path)) == str(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("text", ["", "[]", "{", pytest.param("[" * 100_000, id="deep")])
def test_anything_but_a_json_object_is_refused(text):
    with pytest.raises(ValueError, match="JSON"):
        storage.parse_json(text)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.txt", "must end in"),
        ("old.json", "exists"),
        ("folder.json", "is a folder"),
        ("old.json/a.json", "not a writable folder"),
        pytest.param("x" * 300 + ".json", "cannot be written", id="long"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_beforehand(tmp_path, name, cause):
    (tmp_path / "old.json").touch()
    (tmp_path / "folder.json").mkdir()
    with pytest.raises(ValueError, match=cause):
        storage.new_file(tmp_path / name, overwrite=False, suffix=".json")


@pytest.mark.parametrize("out", ["", " \t"])
def test_an_empty_output_path_is_refused(out):
    with pytest.raises(ValueError, match="--out is empty"):
        storage.folder_path(out)
    with pytest.raises(ValueError, match="--out is empty"):
        storage.new_file(out, overwrite=False, suffix=".json")


def test_a_tilde_that_names_nobody_is_part_of_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert storage.new_file("~draft.json", overwrite=False, suffix=".json").name == "~draft.json"


def test_a_folder_has_one_writer_until_it_lets_go(tmp_path):
    with (
        storage.sole_writer(tmp_path),
        pytest.raises(ValueError, match="another run"),
        storage.sole_writer(tmp_path),
    ):
        pass
    with storage.sole_writer(tmp_path):
        pass


def test_a_killed_writer_frees_its_folder_and_its_fragments_go(tmp_path):
    fragment, result = tmp_path / ".0123456789abcdef.partial", tmp_path / "result.partial"
    command = [sys.executable, "-c", HOLDER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        fragment.touch()
        result.touch()
        with pytest.raises(ValueError, match="another run"), storage.sole_writer(tmp_path):
            pass
        assert fragment.exists()
        holder.kill()
    with storage.sole_writer(tmp_path):
        assert not fragment.exists()
        assert [path for path in tmp_path.iterdir() if not storage.is_leftover(path)] == [result]


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named_as_the_cause(tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, "no locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with (
        pytest.raises(ValueError, match=r"has no locks.*local disk"),
        storage.sole_writer(tmp_path),
    ):
        pass
