"""A job uses the cores that it may, and no figure or setting shows that it did."""

import itertools
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from jollycat_agents import UsageError, evaluate, exploit, load_policy, threads, train
from jollycat_agents.grading import running
from jollycat_agents.threads import stop_if_unwanted, thread_count, threaded_map

FEW = {"vs": "keep", "tokens": 1, "games": 400, "adjust": False}
NOTES_ITS_PROCESS = """
import os, pathlib
pathlib.Path(__file__).with_name(f"{os.getpid()}.pid").touch()
def policy(view):
    return view.card < 4
"""


@pytest.fixture
def use_cores(monkeypatch):
    def use(count):
        monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
        monkeypatch.setattr(threads, "cores", lambda: count)

    return use


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}


@pytest.mark.parametrize(
    "job",
    [
        lambda: evaluate("ppo", vs=["odds", "population"], games=2000),
        lambda: evaluate("adaptive", vs="equilibrium", games=10_000, adjust=False),
        lambda: exploit("odds", players=6, tokens=1, games=300, method="sampled"),
        lambda: exploit("odds", tokens=3, method="exact"),
    ],
)
def test_the_figures_are_the_same_on_any_number_of_cores(use_cores, job):
    use_cores(1)
    alone = job()
    use_cores(3)
    assert job() == alone


def test_the_weights_are_the_same_on_any_number_of_cores(use_cores, tmp_path):
    for count in (1, 3):
        use_cores(count)
        train(tmp_path / str(count), steps=30_000, tables=1024, eval_games=4, exact_gain=False)
    one, three = (load_policy(tmp_path / name).layers for name in "13")
    np.testing.assert_equal(one, three)


def test_a_users_code_is_called_in_the_callers_thread_only(use_cores):
    use_cores(3)
    callers = set()
    note = callers.add  # a copy of the function shares this

    def policy(view):
        note(threading.get_ident())
        return view.card < 4

    evaluate(policy, vs=["keep", "odds"], tokens=1, games=2000)
    exploit(policy, tokens=1)
    assert callers == {threading.get_ident()}


@pytest.mark.parametrize(("asked", "expected"), [("", 6), ("1", 1), ("4", 4), ("64", 6), ("0", 6)])
def test_the_usual_variable_can_lower_the_threads(use_cores, monkeypatch, asked, expected):
    use_cores(6)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert thread_count() == expected


def test_blas_has_one_thread_during_a_call_and_the_callers_afterwards():
    during = []
    note = during.append

    class Policy:
        def probabilities(self, observations, action_masks):
            if not during:
                note(blas_threads())
            return action_masks / 2

    with threadpool_limits(3):
        evaluate(Policy(), **FEW)
        assert (during, blas_threads()) == ([{1}], {3})
        with pytest.raises(UsageError):
            evaluate("nobody")
        assert blas_threads() == {3}


def test_a_map_looks_only_a_little_ahead_and_stops_its_work_when_it_is_closed(use_cores):
    use_cores(2)
    items, before = itertools.count(), threading.active_count()

    def work(item):
        while item:  # all but the first would go on for ever
            stop_if_unwanted()
            time.sleep(0.001)
        return "first"

    results = threaded_map(work, items)
    assert next(results) == "first"
    results.close()
    assert next(items) < 10 and threading.active_count() <= before


@pytest.mark.parametrize(
    ("is_long", "more", "has_workers"),
    [(True, {}, True), (False, {}, False), (True, {"workers": 1}, False)],
)
def test_only_a_long_job_gives_a_file_workers_unasked(
    use_cores, monkeypatch, tmp_path, is_long, more, has_workers
):
    use_cores(2)
    if is_long:
        monkeypatch.setattr(running, "_WORTH_WORKERS", -np.inf)
    (path := tmp_path / "agent.py").write_text(NOTES_ITS_PROCESS)
    assert evaluate(path, **FEW, **more).results == evaluate("threshold:4", **FEW).results
    assert ({int(each.stem) for each in tmp_path.glob("*.pid")} != {os.getpid()}) == has_workers


def test_a_file_that_fails_in_a_worker_is_played_here(tmp_path, capsys):
    alone = f"import os\nassert os.getpid() == {os.getpid()}, 'the port is taken'\n"
    (path := tmp_path / "agent.py").write_text(alone + NOTES_ITS_PROCESS)
    assert evaluate(path, workers=2, **FEW).results == evaluate("threshold:4", **FEW).results
    assert "the port is taken" in capsys.readouterr().err


def test_every_worker_is_started_and_questioned_before_the_games(tmp_path, capsys):
    third_differs = NOTES_ITS_PROCESS.replace("< 4", "< limit") + (
        "limit = 4 + 3 * (len(list(pathlib.Path(__file__).parent.glob('*.pid'))) > 3)\n"
    )
    (path := tmp_path / "agent.py").write_text(third_differs)
    assert evaluate(path, workers=3, **FEW).results == evaluate("threshold:4", **FEW).results
    assert "plays differently in a worker" in capsys.readouterr().err


def test_a_job_in_a_thread_outlives_the_main_thread():
    code = """
import threading
from jollycat_agents import threads
threads.thread_count = lambda: 2
def job():
    threading.main_thread().join()
    print(list(threads.threaded_map(abs, [-1, -2])))
threading.Thread(target=job).start()
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ran.stdout == "[1, 2]\n", ran.stderr


def test_what_an_agent_wrote_to_an_open_file_survives_the_end_of_a_command(tmp_path, launch):
    log = tmp_path / "log"
    source = f"log = open({str(log)!r}, 'w')\nlog.write('kept')\npolicy = lambda view: 0\n"
    (path := tmp_path / "agent.py").write_text(source)
    assert launch("evaluate", path, "--vs", "keep", "--games", 4, "--no-adjust").wait() == 0
    assert log.read_text() == "kept"
