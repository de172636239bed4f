"""An entry is charged its own CPU time, and not the machine's troubles."""

import json
import time
from contextlib import closing, suppress
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from jollycat_agents import leaderboard
from jollycat_agents.arena.questions import opening_turns
from jollycat_agents.leaderboards.play import worker_budget
from jollycat_agents.leaderboards.play.contest import Contest
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.limits import GENEROUS, AgentFailedError
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import pack_agent
from tests.leaderboards.hand_written import write
from tests.processes import marked, running
from tests.waiting import wait_until

TABLE = {"games": 1200, "seed": 1, "tokens": 1, "gain": False, "adjust": False, "workers": 1}
TROUBLED = """
import time
from pathlib import Path

folder, asked = Path({folder!r}), 0
with open(folder / "loads", "a") as log:
    log.write("x")

def first_time(name):
    return not (folder / name).exists() and not (folder / name).touch()

def policy(view):
    global asked
    asked += 1
    if asked == 1 and first_time("starved"):
        time.sleep(0.5)
    if asked == 2500 and first_time("stuck"):  # only the games ask so much
        while True: pass
    return view.card < 3
"""


@pytest.mark.parametrize(
    ("work", "clock"),
    [
        ("subprocess.run([sys.executable, '-S', '-c', 'while True: pass'])", "in CPU time"),
        (
            "threading.Thread(target=sum, args=[range(2**60)]).start(); time.sleep(60)",
            "in CPU time",
        ),
        ("time.sleep(60)", "1.5 s to answer, by the clock"),
    ],
)
def test_threads_and_children_are_charged_and_a_sleeper_meets_the_clock(
    tmp_path, monkeypatch, work, clock
):
    code = f"import subprocess, sys, threading, time\ndef policy(view): {work}\n"
    packed = pack_agent(write(tmp_path, {"a.py": code}) / "a.py", "a")
    table, limits = table_options(4, "jolly_cat", 1), replace(GENEROUS, time_limit=0.3)
    if "CPU" in clock:  # so that no load on this machine lets the clock come first
        monkeypatch.setattr("jollycat_agents.workers.isolated.PATIENCE", 100)
    with (
        closing(
            AgentLoader({packed.digest: packed}, table.rules, [4], limits, trust=False)
        ) as loader,
        pytest.raises(AgentFailedError, match=clock),
    ):
        opening_turns(table).put_to(loader[packed.digest])


def test_a_slow_call_a_suspension_and_one_timeout_change_nothing(tmp_path, mark, launch):
    entry = write(tmp_path, {"a.py": TROUBLED.format(folder=str(tmp_path))}) / "a.py"
    flags = ["--games", 1200, "--seed", 1, "--tokens", 1, "--no-gain", "--workers", 1, "--json"]
    flags += ["--no-adjust", "--trust"]  # the entry leaves notes for its next process
    command = launch(
        "leaderboard", entry, "keep", *flags, "--time-limit", 0.4, "--out", tmp_path / "out"
    )
    wait_until((tmp_path / "starved").exists)
    family = marked(mark)
    try:
        for process in family:
            process.suspend()
        time.sleep(2.2)  # past the clock's limit
    finally:
        for process in family:
            with suppress(psutil.Error):
                process.resume()
    found = json.loads(command.communicate()[0])["entries"]
    quiet = leaderboard({"a.py": "threshold:3", "keep": "keep"}, out=tmp_path / "quiet", **TABLE)
    assert [(entry["win_rate"], entry["panel"]["win_rate"]) for entry in found] == [
        (entry.win_rate, entry.panel.win_rate) for entry in quiet.entries
    ]
    # One at admission, one that got stuck in the games, its successor, and one for meetings.
    assert (tmp_path / "loads").read_text() == "x" * 4


def test_workers_are_budgeted_by_what_the_entries_hold(tmp_path, monkeypatch, mark):
    def opening(loader, workers, scheduler):
        widths.append(workers)
        return open_runner(loader, 1, scheduler)

    def computing(contest, runner):
        compute(contest, runner)
        assert not running(mark, "agent_process")

    widths, open_runner, compute = [], worker_budget.open_runner, Contest._compute_gains
    monkeypatch.setattr(worker_budget, "open_runner", opening)
    monkeypatch.setattr(worker_budget, "cores", lambda: 8)
    monkeypatch.setattr(Contest, "_compute_gains", computing)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2000 * 2**20))
    files = {"a.py": "held = b'x' * 200 * 2**20\ndef policy(view): return 0\n"}
    for gain in (False, True):
        table = TABLE | {"games": 4, "gain": gain, "workers": None}
        leaderboard(write(tmp_path, files) / "a.py", out=tmp_path / str(gain), **table)
    # A worker takes 300 MB, and the entry about 260 where it has no lookup to play for it.
    assert widths[1::2] == [3, 6]
