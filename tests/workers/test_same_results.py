"""One seed, one result: wherever the games are played, and whatever is killed meanwhile."""

import json
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from jollycat_agents import benchmark, compare, evaluate, exploit, leaderboard
from tests.grading.actors import moody
from tests.leaderboards.hand_written import DRIFTS, write
from tests.processes import marked, running
from tests.waiting import wait_until

FLAGS = ["--games", 10_000, "--seed", 4, "--tokens", 1, "--no-gain"]
SAMPLED = {"method": "sampled"}
AGENT = """
import numpy as np

class policy:
    def __init__(self, rules):
        self.chances = np.loadtxt("chances.txt")

    def probabilities(self, observations, action_masks):
        exchange = observations[:, :11] @ self.chances
        return np.stack([1 - exchange, exchange, exchange], 1) * action_masks
"""


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entries") / "team"
    folder.mkdir()
    (folder / "agent.py").write_text(AGENT)
    (folder / "chances.txt").write_text("1 1 .9 .3 0 0 0 0 0 0 0")
    late = write(folder.parent / "late", {"drifts.py": DRIFTS})  # it passes admission
    return [str(folder), str(late), "random", "keep", "careful:3"]


@pytest.fixture(scope="module")
def expected(entries, tmp_path_factory):
    out = tmp_path_factory.mktemp("board")
    leaderboard(entries, out=out, games=10_000, seed=4, tokens=1, gain=False, workers=1)
    text = (out / "results.json").read_text()
    assert [entry["status"] for entry in json.loads(text)["entries"]] == [*["ok"] * 4, "nonsense"]
    return text


def stored(out):
    """The batches of games."""
    query = "SELECT count(*) FROM results WHERE key LIKE 'adjusted %'"
    address = f"file:{out}.private/games.sqlite?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as connection:
        return connection.execute(query).fetchone()[0]
    return 0


def assert_same_matches(entries, **where):
    table = {"games": 20_000, "seed": 1, "tokens": 1}
    limit = 3  # a live function, with a closure
    pair = entries[0], lambda view: view.card < limit
    assert compare(*pair, **table, **where) == compare(*pair, **table)
    opponents = {"vs": ["random", "odds"], "adjust": False}
    assert evaluate(pair[0], **opponents, **table, **where) == evaluate(
        pair[0], **opponents, **table
    )

    def stung(view, memory):
        memory["paid"] = memory.get("paid", 0) + bool(view.last_round and 0 in view.last_round.paid)
        return view.card < limit + memory["paid"]

    long = {"vs": [stung, "random"], "games": 400, "seed": 1, "tokens": 3}
    assert evaluate(stung, **long, **where) == evaluate(stung, **long)
    few = {"vs": moody(), "games": 40, "tokens": 3}
    assert evaluate(moody(), **few, **where) == evaluate(moody(), **few)
    with pytest.raises(ValueError, match=r"agent <lambda>: .*ZeroDivisionError"):
        evaluate(lambda view: 1 / 0, **table, **where)


def test_two_workers_play_the_matches_of_one(entries, mark):
    assert_same_matches(entries, workers=2)
    assert not marked(mark)


def test_a_killed_worker_and_a_killed_command_change_nothing(
    tmp_path, entries, expected, mark, launch
):
    command = ["leaderboard", *entries, *FLAGS, "--out", tmp_path, "--workers", 2]
    process = launch(*command)
    wait_until(lambda: stored(tmp_path) >= 1)
    running(mark, "worker_process")[0].kill()
    wait_until(lambda: stored(tmp_path) >= 15)
    process.kill()
    process.wait()
    assert not (tmp_path / "results.json").exists()
    wait_until(lambda: not marked(mark), 10)
    assert launch(*command).wait() == 0
    assert (tmp_path / "results.json").read_text() == expected


@pytest.fixture
def cluster(tmp_path, mark):
    """A scheduler and two workers, each in an empty folder, all on 127.0.0.1."""
    started = []

    def start(*arguments):
        home = tmp_path / f"machine {len(started)}"
        home.mkdir()
        command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))

    try:
        card = tmp_path / "scheduler.json"
        start("scheduler", "--port", 0, "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for threads in (1, 2):
            start("worker", address, "--nthreads", threads, "--no-nanny")
        yield address, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_dask_cluster_gives_the_same_results_though_a_worker_dies(
    tmp_path, entries, expected, mark, cluster, launch
):
    (address, workers), out = cluster, tmp_path / "board"
    assert_same_matches(entries, scheduler=address)
    short = {"tokens": 1, "games": 1000}
    for command, method in ((evaluate, {"vs": "keep", "adjust": True}), (exploit, SAMPLED)):
        here = command(entries[0], **short, **method)
        assert command(entries[0], **short, **method, scheduler=address) == here
    methods = {"a": [entries[0], lambda view: view.card < 2]}
    assert benchmark(methods, tokens=1, scheduler=address) == benchmark(
        methods, tokens=1, workers=1
    )
    process = launch("leaderboard", *entries, *FLAGS, "--out", out, "--scheduler", address)
    wait_until(lambda: stored(out) >= 2)
    workers[1].kill()
    assert process.poll() is None
    assert process.wait() == 0, process.stderr.read()
    assert (out / "results.json").read_text() == expected
    wait_until(lambda: not running(mark, "agent_process"), 10)


def test_a_scheduler_that_is_not_there_is_named(jollycat, monkeypatch):
    monkeypatch.setattr("jollycat_agents.workers.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:  # ours, and not listening
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert (
            f"scheduler {address}" in jollycat("evaluate", "keep", "--scheduler", address).mistake
        )
