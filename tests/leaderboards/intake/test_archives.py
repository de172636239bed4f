"""Archives and folders that are damaged, too large, or hold what must not be read."""

import os
import sys
import tarfile
import zipfile

import pytest

from jollycat_agents import UsageError, leaderboard
from jollycat_agents.leaderboards import private
from jollycat_agents.leaderboards.intake.entries import gather
from jollycat_agents.leaderboards.intake.labels import own_labels
from jollycat_env.rules import Rules
from tests.leaderboards.classes import AGENT, RAISES, WEIGHTS, tarred, within, write, zipped

CLASS = {"ann/agent.py": AGENT, "ben/agent.py": RAISES, "cy/agent.py": AGENT}
UNIX, WINDOWS = 3, 0


def read(*given, **options):
    return gather(given, Rules(), **options)


def without_the_flag(files, encoding, system):
    """A zip whose names are in this encoding, and do not say so."""
    stand_ins = {}
    for number, name in enumerate(files):
        part = zipfile.ZipInfo(str(number).ljust(len(name.encode(encoding)), "~"))
        part.create_system = system
        stand_ins[name] = part
    content = zipped({stand_ins[name]: files[name] for name in files})
    for name, part in stand_ins.items():
        content = content.replace(part.filename.encode(), name.encode(encoding))
    return content


def with_a_password(files):
    content = bytearray(zipped(files))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("class.zip", zipped(CLASS)[:100]),
        ("class.zip", zipped(CLASS)[:45] + b"??" + zipped(CLASS)[47:]),  # inside one file
        ("class.zip", with_a_password(CLASS)),
        ("class.zip", zipped({})),
        ("class.tar.gz", tarred(CLASS)[:-4]),
        ("class.tar", tarred(CLASS, "")[:2048]),  # between two files
        ("class.7z", b"7z"),
        ("downloads/class.zip", b"<html>Please log in"),
    ],
    ids=range(8),
)
def test_a_class_that_cannot_be_read_is_refused_and_the_page_stays(tmp_path, name, content):
    leaderboard("keep", out=tmp_path / "board", games=4, gain=False, adjust=False, workers=1)
    write(tmp_path, {name: content, "board/index.html": "as it was"})
    with pytest.raises(UsageError, match=name.partition("/")[0] + ": "):
        leaderboard(tmp_path / name.partition("/")[0], out=tmp_path / "board")
    assert (tmp_path / "board/index.html").read_text() == "as it was"


def test_a_damaged_archive_that_is_said_to_be_one_entry_only_fails(tmp_path):
    path = write(tmp_path, {"ann.zip": "cut short"}) / "ann.zip"
    for field in (read(path, folders="entries"), read({"Ann": path})):
        assert "it is damaged" in field.entries[0].failure.reason


def test_names_in_utf8_as_macos_writes_them_are_read(tmp_path):
    files = {"Chloe\u0301/agent.py": AGENT, "李明/agent.py": AGENT}
    write(tmp_path, {"class.zip": without_the_flag(files, "utf-8", UNIX)})
    assert list(own_labels(read(tmp_path / "class.zip").entries).values()) == ["Chloé", "李明"]


@pytest.mark.parametrize(
    ("who", "encoding", "system"),
    [("Müller", "cp850", WINDOWS), ("Лиса", "cp866", UNIX), ("郑伟", "gbk", WINDOWS)],
)  # the last is valid UTF-8 too
def test_a_name_in_an_unknown_encoding_is_never_guessed(tmp_path, who, encoding, system):
    path = tmp_path / "class.zip"
    path.write_bytes(without_the_flag({f"{who}/agent.py": AGENT} | CLASS, encoding, system))
    with pytest.raises(UsageError, match=r"class.zip: the encoding .*%.* unpack the archive"):
        read(path)
    path.write_bytes(without_the_flag({f"di/{who}/agent.py": AGENT} | CLASS, encoding, system))
    di = read(path).entries[-1]
    assert di.packed and di.path.isascii() and "%" in di.path


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("suffix", "pack", "part"), [("zip", zipped, zipfile.ZipInfo), ("tar", tarred, tarfile.TarInfo)]
)
def test_of_two_files_with_one_name_the_last_counts_as_in_unpacking(tmp_path, suffix, pack, part):
    write(tmp_path, {f"ann.{suffix}": pack({part("agent.py"): RAISES, part("agent.py"): AGENT})})
    field = read(tmp_path / f"ann.{suffix}")
    assert field.entries[0].packed.own_files == {"agent.py": AGENT.encode()}
    assert field.passed_over == [f"ann.{suffix}/agent.py (an earlier file of that name)"]


@pytest.mark.parametrize("suffix", ["zip", "tar.bz2"])
def test_an_archive_cannot_place_a_file_outside_its_entry(tmp_path, suffix):
    outside = ["../up.py", "a/../../up.py", "..\\up.py", "C:/up.py", "agent.py/x", "n" * 300]
    files = {"agent.py": AGENT, "/root.txt": ""} | dict.fromkeys(
        [*outside, "a/" * 99 + "b"], RAISES
    )
    in_zip, in_tar = zipfile.ZipInfo("link"), tarfile.TarInfo("link")
    in_zip.external_attr, in_tar.type, in_tar.linkname = 0o120777 << 16, tarfile.SYMTYPE, "agent.py"
    content = (
        zipped(files | {in_zip: ""}) if suffix == "zip" else tarred(files | {in_tar: ""}, "bz2")
    )
    field = read(write(tmp_path, {f"ann.{suffix}": content}) / f"ann.{suffix}")
    assert set(field.entries[0].packed.files) == {"entry/agent.py", "entry/root.txt"}
    assert len(field.passed_over) == 7  # two are the same path


@pytest.mark.skipif(sys.platform == "win32", reason="links need rights there")
def test_links_in_a_folder_are_passed_over(tmp_path):
    folder = write(tmp_path / "class", CLASS | {"di/": ""})
    secret = write(tmp_path, {"secret/agent.py": AGENT}) / "secret"
    links = {"eve": secret, "ann/all": secret, "ben/x.txt": secret / "agent.py", "cy/loop": folder}
    links["di/agent.py"] = folder / "ann/agent.py"
    for link, target in links.items():
        os.symlink(target, folder / link)
    os.symlink(folder, tmp_path / "given")  # the organiser's own is followed
    field = read(tmp_path / "given")
    assert [list(entry.sha256) for entry in field.entries] == [["agent.py"]] * 3 + [[]]
    assert field.entries[3].failure.reason.endswith("Found: agent.py (not read)")
    assert field.passed_over == sorted(f"given/{link}" for link in links)


def test_no_boards_folder_is_an_entrant_or_part_of_one(tmp_path):
    page = dict.fromkeys(["index.html", "results.json", "results.csv", "results.md"], "")
    secret = {private.MARK: "", "seed": "1", "kept.safetensors": WEIGHTS}
    boards = {"old": page, "old.private": secret, "site/week1": page, "new": {"half": ""}}
    boards |= {"ann/deep/secret": secret, "ben/mine": page}
    files = CLASS | {k: v for name in boards for k, v in within(name, boards[name]).items()}
    folder = write(tmp_path / "class", files)
    write(tmp_path, {"class.zip": zipped({k: files[k] for k in files if k != "new/half"})})
    for field in (read(folder, out=folder / "new"), read(tmp_path / "class.zip")):
        assert {e.name: list(e.sha256) for e in field.entries} == {
            who: ["agent.py"] for who in ("ann", "ben", "cy")
        }
    assert list(read(folder / "ann").entries[0].sha256) == ["agent.py"]
    with pytest.raises(UsageError, match="a board's own folder"):
        read(folder / "old.private")


@pytest.mark.parametrize(("suffix", "pack"), [("zip", zipped), ("tgz", tarred)])
def test_a_hand_in_past_a_limit_fails_alone(tmp_path, monkeypatch, suffix, pack):
    monkeypatch.setattr("jollycat_agents.leaderboards.intake.hand_ins.MAX_BYTES", 2**20)
    monkeypatch.setattr("jollycat_agents.leaderboards.intake.hand_ins.MAX_FILES", 50)
    deep = {"agent.py": AGENT}
    for _ in range(4):
        deep = {f"in.{suffix}": pack(deep)}
    files = {
        f"big.{suffix}": pack({"agent.py": AGENT, "zeros": bytes(2**21)}),
        f"deep.{suffix}": deep[f"in.{suffix}"],
        f"good.{suffix}": pack({"agent.py": AGENT}),
        "locked.zip": with_a_password({"agent.py": AGENT}),
        f"many.{suffix}": pack({str(number): "" for number in range(60)}),
    }
    big, deep, good, locked, many = read(write(tmp_path, files)).entries
    assert list(good.sha256) == ["agent.py"]
    assert " 1 MB" in big.failure.reason
    assert "may hold 1 MB in 50 files" in many.failure.reason
    assert "lies in 3 other archives" in deep.failure.reason
    assert "password" in locked.failure.reason
