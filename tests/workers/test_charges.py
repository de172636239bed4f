"""An entry is charged what it really uses, and workers are budgeted by what we may really use."""

import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from jollycat_agents import cores
from jollycat_agents.workers.limits import GENEROUS, AgentFailedError
from jollycat_agents.workers.usage import Usage
from tests.leaderboards.hand_written import write
from tests.workers.attempts import loader_of

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="PSS and the sandbox need Linux")
MB = 2**20
FORKS = """
import os, time
shared = b"x" * 100 * 2**20
ready, say = os.pipe()
for _ in range(4):
    if not os.fork():
        own = b"y" * {own} * 2**20
        os.write(say, b"!")
        time.sleep(60)
    os.read(ready, 1)
def policy(view): return 0
"""
ORPHAN = """
import os, time
done, say = os.pipe()
if not os.fork():
    if not os.fork():
        while time.process_time() < 0.4: pass
        os.write(say, b"!")
    os._exit(0)
os.read(done, 1)
def policy(view): return 0
"""


@on_linux
def test_memory_that_forks_share_is_charged_once():
    limits = replace(GENEROUS, memory_limit=200)
    with closing(loader_of(FORKS.format(own=0), limits=limits)) as loader:
        assert not loader[0].history
        assert 100 * MB < loader[0].usage.peak_bytes < 200 * MB
    with (
        closing(loader_of(FORKS.format(own=30), limits=limits)) as loader,
        pytest.raises(AgentFailedError, match="200 MB"),
    ):
        assert not loader[0].history


@on_linux
def test_an_orphan_is_charged_to_its_entry():
    with closing(loader_of(ORPHAN)) as loader:
        assert not loader[0].history
        assert loader[0].usage.seconds > 0.35


def test_an_interpreter_behind_a_launcher_is_charged_once():
    work = (
        "import os, time\nwhile time.process_time() < 0.4: pass\n"
        "print(time.process_time(), os.getpid(), flush=True); input()"
    )
    launch = f"import subprocess, sys; subprocess.run([sys.executable, '-S', '-c', {work!r}])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", "-c", launch], **pipes) as launcher:
        seconds, pid = launcher.stdout.readline().split()
        usage, own = Usage(launcher.pid), sum(psutil.Process(launcher.pid).cpu_times()[:2])
        usage.report(float(seconds), int(pid))
        usage.update(at_once=True)
        launcher.communicate(b"\n")
    assert usage.seconds == pytest.approx(float(seconds) + own, abs=0.1)


V2 = {
    "own": "0::/job/step\n",
    "job/step/memory.max": "max\n",
    "job/step/cpu.max": "max 100000\n",
    "job/memory.max": f"{1000 * MB}\n",
    "job/memory.current": f"{700 * MB}\n",
    "job/memory.stat": f"anon 1\nactive_file {100 * MB}\ninactive_file {200 * MB}\n",
    "job/cpu.max": "250000 100000\n",
}
V1_IN_A_CONTAINER = {
    "own": "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n0::/\n",
    "memory/memory.limit_in_bytes": f"{1000 * MB}\n",
    "memory/memory.usage_in_bytes": f"{700 * MB}\n",
    "memory/memory.stat": f"inactive_file 1\ntotal_inactive_file {300 * MB}\n",
    "cpu/cpu.cfs_quota_us": "300000\n",
    "cpu/cpu.cfs_period_us": "100000\n",
}
V1_UNLIMITED = V1_IN_A_CONTAINER | {
    "memory/memory.limit_in_bytes": f"{2**63 - 4096}\n",
    "cpu/cpu.cfs_quota_us": "-1\n",
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [(V2, (3, 600)), (V1_IN_A_CONTAINER, (3, 600)), (V1_UNLIMITED, (64, 9000)), ({}, (64, 9000))],
)
def test_cores_and_memory_are_the_containers(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(cores, "_GROUPS", write(tmp_path, files))
    monkeypatch.setattr(cores, "_MEMBERSHIPS", tmp_path / "own")
    monkeypatch.setattr(cores, "_cpu_quotas", cores._cpu_quotas.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=9000 * MB))
    assert (cores.cores(), cores.free_memory() // MB) == expected
