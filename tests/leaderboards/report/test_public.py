"""What is published of a board, and the command that plays it again."""

import hashlib
import html
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from jollycat_agents import leaderboard
from jollycat_agents.cli.main import app
from jollycat_agents.leaderboards.private import private_folder
from jollycat_agents.leaderboards.report.command import command_lines
from jollycat_agents.leaderboards.report.public import public_board
from jollycat_agents.leaderboards.report.publish import publish
from jollycat_agents.leaderboards.settings import PUBLIC
from jollycat_agents.policies.loading.specs import shipped_file
from jollycat_env.rules import Rules
from tests.leaderboards import made_up
from tests.leaderboards.published import everything_in, page_and_downloads

STUDENTS = ("lovelace", "noether", "turing")


def with_pseudonyms():
    board = made_up.board(STUDENTS, ["babbage", "hopper"], pseudonymous=True)
    for place, (entry, label) in enumerate(zip(board.entries, "ZYXWV", strict=True)):
        files = {f"{entry.name}/{entry.name}.py": "0" * 64}
        reason = entry.reason and "it raised an error"
        board = made_up.changed(board, place, label=label, sha256=files, public_reason=reason)
    return replace(board, passed_over=("/home/organiser/class/notes.pdf",))


def test_pseudonyms_leave_nothing_that_names_a_student_or_the_organiser(tmp_path):
    publish(tmp_path / "out", tmp_path / "private", with_pseudonyms())
    for private in (*STUDENTS, "babbage", "hopper", "/home/organiser", "0" * 64):
        assert private not in everything_in(tmp_path / "out")
        assert private in everything_in(tmp_path / "private")
    entry = json.loads((tmp_path / "out/results.json").read_text())["entries"][0]
    assert [entry[key] for key in ("name", "plays_like", "sha256", "hash")] == [
        "Z",
        ["Y"],
        {},
        None,
    ]


def test_the_order_of_pseudonyms_does_not_follow_the_names():
    board = made_up.changed(with_pseudonyms(), 1, rank=1)
    public = public_board(board)
    assert [entry.name for entry in public.entries] == list("YZXVW")
    assert [entry.lead for entry in public.entries] == [entry.lead for entry in board.entries]
    duels = board.entries[2].head_to_head
    assert [*public.entries[2].head_to_head.items()] == [
        ("Y", duels["noether"]),
        ("Z", duels["lovelace"]),
    ]


def test_a_drawn_seed_stays_with_the_organiser_until_the_board_is_final(tmp_path):
    seed = leaderboard("keep", out=tmp_path, games=8, gain=False, workers=1).seed
    assert str(seed) not in everything_in(tmp_path)
    assert json.loads((private_folder(tmp_path) / "results.json").read_text())["seed"] == seed
    with pytest.warns(UserWarning, match="--final"):
        leaderboard("keep", out=tmp_path, final=True, workers=1)
    page, _, results = page_and_downloads(tmp_path)
    assert json.loads(results)["seed"] == seed and f"--seed {seed}" in command_on(page)


def command_on(page):
    return html.unescape(re.sub("<.*?>", "", re.search('(?s)"command">(.*?)</pre>', page)[1]))


def test_the_command_on_the_page_reproduces_the_board(tmp_path, monkeypatch):
    agent = tmp_path / "Ada's class" / "ada" / "policy.safetensors"
    agent.parent.mkdir(parents=True)
    shutil.copy(shipped_file("ppo"), agent)
    agent.parent.with_name("ben.py").write_text("def policy(view): return view.card < 3\n")
    flags = {"players": "4,5", "games": 80, "head_to_head": 12, "gain": False}
    flags |= {"max_rounds": 25, "time_limit": 12.5, "final": True}
    monkeypatch.chdir(tmp_path)
    board = leaderboard(agent.parents[1], "odds", out="board", workers=1, **flags)
    assert [entry.score > 0 for entry in board.entries] == [True] * 3
    page, *downloads = page_and_downloads(tmp_path / "board")
    assert not any(str(tmp_path) in text for text in (page, *downloads))
    assert f"{hashlib.sha256(agent.read_bytes()).hexdigest()}  policy.safetensors" in page
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # Workers change no figure, and to start them would double this test's time.
    script = 'jollycat() { command jollycat "$@" --workers 1; }\n' + command_on(page)
    subprocess.run(["sh", "-ec", script], env=os.environ | {"PATH": path}, check=True)
    assert list(page_and_downloads(tmp_path / "reproduced")[1:]) == downloads


def test_the_command_has_every_flag_that_differs_from_its_default_and_no_other(tmp_path):
    flags = {"folders": "entries", "gain": False, "players": "5,6", "games": 6, "head_to_head": 0}
    flags |= {"time_limit": 3.5, "load_limit": 30.0, "memory_limit": 999, "adjust": False}
    flags |= {"rank_by": "panel", "pools": list(made_up.POOLS), "sampled_gain": True, "final": True}
    assert set(flags) == set(PUBLIC)
    flags |= {"rules": "cuckoo", "tokens": 2, "max_rounds": 50, "seed": 3}
    # An entry that fails at once leaves nothing to play.
    (entry := tmp_path / "empty.safetensors").touch()
    board = leaderboard(entry, out=tmp_path / "board", workers=1, **flags)
    (line,) = command_lines(replace(board, sources=("keep",)))
    assert " --no-gain " in line
    given = vars(app.parse_args(shlex.split(line)[1:])[1].arguments["settings"])
    assert {name: value for name, value in given.items() if value is not None} == flags

    usual = leaderboard(entry, out=tmp_path / "usual", workers=1)
    (line,) = command_lines(replace(usual, sources=("keep",)))
    assert line == "jollycat leaderboard keep --out reproduced --players 4"


def test_the_command_writes_house_rules_to_the_file_that_it_names(tmp_path):
    rules = Rules(copies=(2, 3, 4), block_from=2, tokens=2, draw_blocked=True, ties="dealer_wins")
    *writing, last = command_lines(made_up.board(rules=asdict(rules)))
    subprocess.run(["sh", "-ec", "\n".join(writing)], cwd=tmp_path, check=True)
    words = shlex.split(last)
    assert Rules.load(tmp_path / words[words.index("--rules") + 1]) == rules


def test_a_shell_takes_an_entry_as_one_word_or_there_is_no_command():
    (line,) = command_lines(made_up.board(sources=("$(date); `b` 'c'",)))
    assert shlex.split(line)[2] == "$(date); `b` 'c'"
    assert command_lines(made_up.board(sources=("two\nlines",))) == []
