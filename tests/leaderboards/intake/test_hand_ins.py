"""Reading a class: who is an entry, what is passed over, and what each is called."""

import base64
import gzip
import hashlib
import json
import re
import warnings
import zipfile

import pytest

from jollycat_agents import leaderboard
from jollycat_agents.leaderboards.intake.entries import gather
from jollycat_agents.leaderboards.intake.labels import own_labels
from jollycat_agents.leaderboards.intake.sources import sources
from jollycat_agents.workers.packing import pack_agent
from jollycat_env.rules import Rules
from tests.leaderboards.classes import (
    AGENT,
    PARTS,
    RAISES,
    SAMPLES,
    WEIGHTS,
    WITH_PARTS,
    export,
    within,
    write,
    zipped,
)

QUICK = {"games": 8, "head_to_head": 0, "gain": False, "workers": 1, "seed": 1}


def read(*given, **options):
    return gather(given, Rules(), **options)


def contents(field):
    return [(e.name, e.packed and e.packed.digest, e.failure) for e in field.entries]


def test_every_working_agent_of_a_class_ranks_and_check_agrees(tmp_path, jollycat):
    files, fates = export()
    folder = write(tmp_path / "class", files)
    (tmp_path / "names.csv").write_text("".join(f"{who},P{k}\n" for k, who in enumerate(fates)))
    board = leaderboard(folder, out=tmp_path / "board", names=tmp_path / "names.csv", **QUICK)
    ran = jollycat("check", folder, "--games", 4, "--no-gain", "--json")
    checked = {entry["name"]: entry for entry in json.loads(ran.out)["entries"]}
    assert (ran.status, len(fates), len(board.entries)) == (2, 41, 41)
    assert "11 of the 41 hand-ins" in ran.err
    for entry in board.entries:
        same = checked[entry.name]
        assert [same[key] for key in ("status", "reason", "hash", "sha256")] == [
            entry.status,
            entry.reason,
            entry.hash,
            entry.sha256,
        ]
        assert entry.label == f"P{list(fates).index(same['label'])}"
        status, words = fates[same["label"]]
        assert (entry.status, entry.rank is None) == (status, status != "ok"), entry.reason
        assert words in (entry.reason or "")
        assert "entry/" not in (entry.reason or "")

    page = (tmp_path / "board" / "index.html").read_text()
    page, downloads = re.subn(
        r'data-packed="(.+?)"',
        lambda found: gzip.decompress(base64.b64decode(found[1])).decode(),
        page,
    )
    assert downloads == 2
    assert "it raised KeyError (line 2)" in page
    telling = [*fates, "Zygmunt", "Zed, 4711", "assignsubmission", "my_agent", "hw3", str(tmp_path)]
    assert [word for word in telling if word in page] == []


def test_each_file_of_a_class_is_in_an_entry_or_is_listed(tmp_path):
    files, _ = export()
    field = read(write(tmp_path / "class", files))
    sums = {digest for entry in field.entries for digest in entry.sha256.values()}
    listed = tuple(path.removeprefix("class/") for path in field.passed_over)
    for name in files:
        if not name.startswith(listed) and not name.lower().endswith((".zip", "/")):
            assert hashlib.sha256((tmp_path / "class" / name).read_bytes()).hexdigest() in sums
    assert {"README.md", "xuxin_2004_90002_report.pdf", "hw3-fjord/venv/"} < set(listed)
    assert "Gus Gray_1007_assignsubmission_file_/submission.zip/__MACOSX/" in listed
    (ida,) = (entry for entry in field.entries if entry.name.startswith("Ida"))
    assert ida.sha256["hw3.zip/hw3/limit.txt"] == hashlib.sha256(b"3").hexdigest()


@pytest.mark.parametrize("wrapper", ["", "export/", "export/hw3/"])
def test_a_class_is_the_same_zipped_and_unpacked(tmp_path, wrapper):
    files, _ = export()
    wrapped = {wrapper + name: content for name, content in files.items()}
    write(tmp_path, {"class.zip": zipped(wrapped)})
    expected = contents(read(write(tmp_path / "plain", files)))
    assert contents(read(tmp_path / "class.zip")) == expected
    assert contents(read(write(tmp_path / "wrapped", wrapped))) == expected


def test_what_was_an_entry_in_the_first_release_keeps_its_name_and_digest(tmp_path):
    entries = {
        "a.py": AGENT,
        "model.zip": (SAMPLES / "sb3_ppo.zip").read_bytes(),
        "ppo_64_1000_policy.safetensors": WEIGHTS,
        "ppo_64_2000_final.safetensors": WEIGHTS,
        "xuxin_2004_1_agent.py": AGENT,
    }
    folders = {"run/policy.safetensors": WEIGHTS, "team/agent.py": AGENT, "team/.hidden": "x"}
    folder = write(tmp_path / "all", entries | folders | {"xuxin_2004_2_report.pdf": ""})
    names = sorted([*entries, "run", "team"])
    assert contents(read(folder)) == [(n, pack_agent(folder / n, n).digest, None) for n in names]

    students = [f"{who}_1_assignsubmission_file_" for who in ("Ada", "Bo")] + ["cy"]
    for student in students:
        write(tmp_path / student, {"solution.py": AGENT, "notes.md": ""})
    field = read(*(tmp_path / student for student in students), folder / "a.py", "keep", "keep")
    assert {entry.packed.digest for entry in field.entries[:4]} == {
        pack_agent(folder / "a.py", "").digest
    }
    assert own_labels(field.entries) == {
        "solution.py": "Ada",
        "solution.py#2": "Bo",
        "solution.py#3": "solution.py",
        str(folder / "a.py"): "a.py",
        "keep": "keep",
        "keep#2": "keep (2)",
    }


def test_namesakes_are_told_apart(tmp_path):
    moodle = {f"Al Li_{number}_assignsubmission_file_/a.py": AGENT for number in (1, 2)}
    write(tmp_path, within("class", moodle | {"odds/agent.py": AGENT}))
    write(tmp_path, {"ann/bot.py": AGENT, "ben/bot.py": AGENT})
    field = read(tmp_path / "class", tmp_path / "ann", tmp_path / "ben" / "bot.py", "odds")
    assert sorted(own_labels(field.entries).values()) == [
        "Al Li_1_assignsubmission_file_",
        "Al Li_2_assignsubmission_file_",
        "ann/bot.py",
        "ben/bot.py",
        "class/odds",
        "odds",
    ]
    assert [entry.built_in for entry in field.entries] == [None] * 5 + ["odds"]


def test_a_loose_agent_in_a_class_is_warned_of_and_a_flag_settles_it(tmp_path):
    files = {"agent.py": AGENT, "ann/agent.py": AGENT, "ben.py": AGENT}
    folder = write(tmp_path / "class", files)
    with pytest.warns(UserWarning, match="--folders classes"):
        assert len(read(folder).entries) == 1
    with warnings.catch_warnings(action="error"):
        assert len(read(folder, folders="entries").entries) == 1
        assert len(read(folder, folders="classes").entries) == 3
        assert len(read(SAMPLES / "run_v2").entries) == 1


def test_the_flag_is_kept_and_is_in_the_boards_command(tmp_path, jollycat):
    files = {"policy.safetensors": WEIGHTS, "ann/a.safetensors": WEIGHTS, "ann/b.pdf": "", ".x": ""}
    folder = write(tmp_path / "class", files)
    board = leaderboard(folder, out=tmp_path / "board", folders="classes", **QUICK)
    assert (board.sources, board.flags["folders"]) == (("class/",), "classes")
    assert [entry.label for entry in board.entries] == ["ann", "policy.safetensors"]
    out = jollycat("leaderboard", folder, "--out", tmp_path / "board", "--workers", 1).out
    assert "Passed over: class/ann/b.pdf\nHidden or system files passed over: 1." in out


def test_a_command_shows_no_local_path_and_under_pseudonyms_no_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"ann_and_ben/ann.py": AGENT, "cy.py": AGENT}))

    def typed(*given, pseudonymous=False):
        return sources(read(*given), pseudonymous)

    assert typed(tmp_path / "ann_and_ben", "cy.py", "odds") == ("ann_and_ben/", "cy.py", "odds")
    assert typed("ann_and_ben", "odds", pseudonymous=True) == ("class/", "odds")
    assert typed("cy.py", pseudonymous=True) is None
    assert typed(tmp_path / "cy.py") is None
    assert typed({"mine": "odds"}) is None


@pytest.mark.parametrize(
    "files",
    [
        {"ann/src/agent.py": f"open('../data/w.txt').close()\n{AGENT}", "ann/data/w.txt": ""},
        {"ann_1_2_agent-1.py": WITH_PARTS, "ann_1_3_parts-1.py": "LIMIT = 3"},  # sent again
    ],
)
def test_an_agent_takes_the_files_that_it_names(tmp_path, files):
    packed = read(write(tmp_path / "class", files)).entries[0].packed
    packed.write_files(tmp_path / "sent")
    assert packed.load(tmp_path / "sent", Rules())


@pytest.mark.parametrize(
    ("files", "agent"),
    [
        ({"agent.py": "def act(v): load('w.safetensors')", "w.safetensors": WEIGHTS}, "agent.py"),
        ({"agent.py": "globals()['policy'] = 0", "w.safetensors": WEIGHTS}, "agent.py"),
        ({"training/agent.py": AGENT, "training/w.safetensors": WEIGHTS}, "training/agent.py"),
        ({"me.py": "policy = f('w/policy.safetensors')", "w/policy.safetensors": WEIGHTS}, "me.py"),
        ({"me.py": AGENT.encode("utf-16"), "plot.py": "def f(): policy = 1"}, "me.py"),
        ({"me.py": "def policy(v:", "demo.py": "if __name__ == '__main__': policy = 1"}, "me.py"),
        ({"me.py": AGENT, "starter/agent.py": RAISES}, None),
    ],
)
def test_nothing_else_is_ranked_in_the_agents_place(tmp_path, files, agent):
    write(tmp_path, within("ann", files) | {"ben.zip": zipped(files)})
    assert [entry.path for entry in read(tmp_path).entries] == [agent, agent]


def test_an_archive_cannot_place_a_file_outside_its_entry(tmp_path):
    outside = ["../up.py", "a/../../up.py", "..\\up.py", "C:/up.py", "agent.py/x", "n" * 300]
    write(tmp_path, {"ann.zip": zipped({"agent.py": AGENT, "/root.txt": ""})})
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(tmp_path / "ann.zip", "a") as archive:
        for name in (*outside, link):
            archive.writestr(name, RAISES)
    field = read(tmp_path / "ann.zip")
    assert set(field.entries[0].packed.files) == {"entry/agent.py", "entry/root.txt"}
    assert len(field.passed_over) == 6  # two are the same path


def test_a_hand_in_past_a_limit_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("jollycat_agents.leaderboards.intake.file_trees.MAX_BYTES", 2**20)
    monkeypatch.setattr("jollycat_agents.leaderboards.intake.file_trees.MAX_FILES", 50)
    deep = {"agent.py": AGENT}
    for _ in range(4):
        deep = {"in.zip": zipped(deep)}
    locked = bytearray(zipped({"agent.py": AGENT}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    files = {
        "big.zip": zipped({"agent.py": AGENT, "zeros": bytes(2**21)}),
        "deep.zip": deep["in.zip"],
        "good.zip": zipped({"agent.py": AGENT}),
        "locked.zip": bytes(locked),
        "many.zip": zipped({str(number): "" for number in range(60)}),
    }
    big, deep, good, locked, many = read(write(tmp_path, files)).entries
    assert list(good.sha256) == ["agent.py"]
    assert "may hold 1 MB in 50 files" in big.failure.reason == many.failure.reason
    assert "lies in 3 other archives" in deep.failure.reason
    assert "password" in locked.failure.reason


def test_whoever_checks_an_agent_without_its_folder_is_told(tmp_path, jollycat):
    write(tmp_path, {"agent.py": WITH_PARTS, "parts.py": PARTS, "limit.txt": "3"})
    line = jollycat("check", tmp_path / "agent.py").mistake
    assert "No module named 'parts' (agent.py, line 1)" in line
    assert line.endswith(f"jollycat check {tmp_path}")
