import errno
import json
import tempfile

import pytest

from jollycat_agents import leaderboard
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.table_flags import table_options
from tests.leaderboards.hand_written import write
from tests.processes import marked, running
from tests.waiting import wait_until

TABLE = {"games": 2000, "seed": 5, "tokens": 1, "gain": False, "adjust": False}
GOOD = {
    "loud.py": "import os, sys\nprint('hi')\ndef policy(v):\n"
    "    print('x'); os.write(1, b'y'); sys.stdin.read(); return v.card < 3\n",
    "team/agent.py": "from parts import LIMIT\ndef policy(v): return v.card < LIMIT\n",
    "team/parts.py": "LIMIT = int(open('limit.txt').read())\n",
    "team/limit.txt": "8",
}
TIMID = "def policy(v): return False\n"
SLOW = """
from time import process_time
def policy(v):
    end = process_time() + 0.00015
    while process_time() < end: pass
    return 0
"""
BROKEN = {
    "raises.py": ("def policy(v): return 1 / 0\n", "error", "ZeroDivisionError"),
    "syntax.py": ("def policy(v:\n", "error", "SyntaxError"),
    "empty.py": ("", "invalid", "defines no 'policy'"),
    "quits.py": ("import sys\ndef policy(v): sys.exit(3)\n", "exited", "SystemExit"),
    "dies.py": ("import os\ndef policy(v): os._exit(7)\n", "exited", "status 7"),
    "crashes.py": ("import os\ndef policy(v): os.abort()\n", "exited", "signal 6"),
    "hangs.py": (
        "import subprocess\ndef policy(v):\n    subprocess.Popen(['sleep', '600'])\n"
        "    while True: pass\n",
        "timeout",
        "0.7 s to answer",
    ),
    "eats.py": ("m = []\ndef policy(v): m.append(b'x' * 10**6); return 0\n", "memory", "200 MB"),
    "gulps.py": ("def policy(v): return len(bytearray(10**11))\n", "memory", "MemoryError"),
    "nan.py": ("def policy(v): return float('nan')\n", "nonsense", "nan"),
    "moody.py": (
        "import random\ndef policy(v): return random.random()\n",
        "nonsense",
        "two answers",
    ),
    "tires.py": (  # passes admission, and fails in the middle of the games
        "n = 0\ndef policy(v):\n    global n\n    n += 1\n    assert n < 2500\n    return 0\n",
        "error",
        "AssertionError",
    ),
    "torn.safetensors": ("not weights", "invalid", "damaged"),
    "torn.zip": ("not an archive", "invalid", "zip"),
    "model.pkl": ("not for us", "invalid", "must end in"),
    "hollow/notes.md": ("", "invalid", "holds neither"),
}


def test_each_broken_entry_fails_alone(tmp_path, mark, capfd, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(write(tmp_path / "temporary", {"mine": ""})))
    files = GOOD | {name: text for name, (text, _, _) in BROKEN.items()} | {"README.md": "Hello"}
    limits = {"time_limit": 0.7, "memory_limit": 200, "workers": 2}
    board = leaderboard(
        write(tmp_path / "all", files), "odds", out=tmp_path / "a", **limits, **TABLE
    )
    wait_until(lambda: not marked(mark), 5)
    assert [path.name for path in (tmp_path / "temporary").iterdir()] == ["mine"]
    assert capfd.readouterr() == ("", "")

    failed = {entry.name: entry for entry in board.entries[3:]}
    assert len(failed) == len(BROKEN)
    for name, (_, status, cause) in BROKEN.items():
        entry = failed[name.partition("/")[0]]
        assert (entry.status, entry.rank, entry.win_rate) == (status, None, None), entry
        assert cause in entry.reason

    # Their games count for nobody: the board is the one that they had never entered.
    alike = {"loud.py": "threshold:3", "team": "threshold:8", "odds": "odds"}
    clean = leaderboard(alike, out=tmp_path / "b", workers=1, **TABLE)
    assert list(map(figures, board.entries[:3])) == list(map(figures, clean.entries))


def figures(entry):
    return entry.name, entry.rank_ci95, entry.win_rate, entry.by_panel, entry.head_to_head


def test_an_entry_is_asked_only_about_its_own_turns(tmp_path):
    log, table = tmp_path / "log", table_options(2, "le_her", None)
    spy = f"log = open({str(log)!r}, 'a', 1)\ndef policy(v):\n    print(file=log)\n    return 0\n"
    entry = write(tmp_path, {"spy.py": spy}) / "spy.py"
    flags = {"games": 2, "rules": "le_her", "gain": False, "adjust": False, "trust": True}
    leaderboard(entry, "keep", out=tmp_path / "out", workers=1, **flags)
    profile = 3 * len(typical_turns(table).sample) + 2 * 2 * 13
    # Le Her has one turn a seat. The entry plays two games against the pool, each of the panel, the
    # field and its rival, and sits in the rival's games against the field and against it.
    assert len(log.read_text()) - profile == 2 * (1 + 5 + 2 + 2)


def test_a_hung_trusted_entry_does_not_outlive_a_killed_command(tmp_path, mark, launch):
    entry = write(tmp_path, {"hangs.py": BROKEN["hangs.py"][0]}) / "hangs.py"
    flags = ["--time-limit", 600, "--workers", 2, "--trust"]
    process = launch("leaderboard", entry, "--out", tmp_path / "out", *flags)
    wait_until(lambda: running(mark, "sleep"))
    process.kill()
    wait_until(lambda: not marked(mark), 10)


def test_check_tries_an_entry_under_the_limits(tmp_path, jollycat):
    write(tmp_path, GOOD | {"slow.py": "while True: pass\n", "bad.py": "policy = 3\n"})
    result = jollycat("check", tmp_path / "team", "--games", 40, "--tokens", 1, "--json").json
    assert (result["status"], len(result["results"])) == ("ok", 5)
    assert "is ok" in jollycat("check", "--players", "4,5", "odds", "--games", 4, "--no-gain").out
    assert "1 s to load" in jollycat("check", tmp_path / "slow.py", "--load-limit", 1).mistake
    assert "3 is no policy" in jollycat("check", tmp_path / "bad.py").mistake
    ran = jollycat("check", "equilibrium", "--players", 5, "--json")
    assert (ran.status, json.loads(ran.out)["status"]) == (2, "invalid")


def test_an_entry_that_is_slow_on_average_fails_though_no_call_is(tmp_path, jollycat):
    write(tmp_path, {"slow.py": SLOW})
    line = jollycat("check", tmp_path / "slow.py", "--time-limit", 0.2, "--no-gain").mistake
    assert "it took more than 0.02 ms an observation on average" in line


def test_a_full_temporary_disk_is_not_blamed_on_an_entry(tmp_path, monkeypatch):
    def full(path, content):
        if path.name == "timid.py":
            raise OSError(errno.ENOSPC, "No space left on device", str(path))

    entry = write(tmp_path, {"timid.py": TIMID}) / "timid.py"
    monkeypatch.setattr("jollycat_agents.storage.write_atomically", full)
    with pytest.raises(OSError, match=r"No space left.*timid\.py"):
        leaderboard(entry, out=tmp_path / "out", workers=1, **TABLE)


def test_names_and_reasons_stay_text_in_the_terminal(tmp_path, jollycat):
    files = {
        "[red]\x1b[2J.py": "raise OSError('\\x1b]0;x\\x07[/b]')\n",
        "=1+1.py": TIMID,
    }
    folder = write(tmp_path / "entries", files)
    ran = jollycat(
        "leaderboard", folder, "--out", folder / "board", "--games", 8, "--no-gain", "--workers", 1
    )
    assert ran.status == 0
    assert "[red]\\x1b[2J.py failed (error)" in ran.out
    assert not {"\x1b", "\x07"} & set(ran.out + ran.err)
    assert "'=1+1.py" in (folder / "board" / "results.csv").read_text()
