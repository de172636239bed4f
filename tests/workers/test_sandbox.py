"""Each limit of the sandbox holds, where the same attempt works under trust."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import pytest

import jollycat_env
from jollycat_agents import UsageError, leaderboard
from jollycat_agents.policies import advice
from jollycat_agents.workers import installation, sandbox
from jollycat_agents.workers.limits import GENEROUS, AgentFailedError, trying_again
from jollycat_agents.workers.loader import AgentLoader, blaming
from jollycat_agents.workers.packing import pack_agent
from jollycat_agents.workers.runner import open_runner
from jollycat_env.kernel import cache
from tests.leaderboards.hand_written import write
from tests.waiting import wait_until
from tests.workers.attempts import ask, loader_of, trying, worked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

CHECKOUT = Path(__file__).parents[2]
KEEPS = (
    "\nclass policy:\n    def probabilities(self, rows, masks): return [[1, 0, 0]] * len(rows)\n"
)
DAEMON = """
import contextlib, os, time
os.mkdir("locked", 0o300)
open("locked/note", "w").close()
if not os.fork():
    with contextlib.suppress(OSError):
        os.setsid()
    with contextlib.suppress(OSError):
        os.setpgid(0, 0)
    if os.fork():
        os._exit(0)
    os.closerange(0, 100)
    time.sleep(60)
    os._exit(0)
os.wait()
"""
ORGANISER = """
import sys, time
from tests.workers.attempts import ask, loader_of
ask((loader := loader_of(sys.argv[1]))[0])
print(flush=True)
time.sleep(60)
"""


@pytest.fixture
def forbidden(tmp_path, monkeypatch):
    """Attempts on files, a process and listeners that are the test's own."""
    rival = str(write(tmp_path, {"class/ann.py": "secret"}) / "class/ann.py")
    monkeypatch.setenv("MADE_UP", "1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "class")
    os.makedirs(cache.folder(), exist_ok=True)
    with ExitStack() as stack:

        def listening(family, kind, address):
            listener = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            return repr(listener.getsockname())

        short = stack.enter_context(tempfile.TemporaryDirectory())  # a socket's path must be
        tcp = listening(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        udp = listening(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        unix = listening(socket.AF_UNIX, socket.SOCK_STREAM, f"{short}/stream")
        datagrams = listening(socket.AF_UNIX, socket.SOCK_DGRAM, f"{short}/datagrams")
        abstract = listening(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{short}")
        other = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(other.kill)
        pid, name = other.pid, f"/{Path(short).name}".encode()
        pair = "socket.socketpair(type=socket.SOCK_DGRAM)[0]"
        attempts = {
            "read a rival": f"open({rival!r}).read()",
            "read through a link": f"os.symlink({rival!r}, 'link'); open('link').read()",
            "link a rival": f"os.link({rival!r}, 'hard')",
            "read in a child": f"c(-subprocess.call(['cat', {rival!r}]))",
            "list the class": f"os.listdir({str(tmp_path)!r})",
            "watch the class": f"c(libc.inotify_add_watch(libc.inotify_init(), b'{tmp_path}', 1))",
            "list other scratch folders": "os.listdir(os.path.dirname(os.path.dirname(__file__))"
            " + '/..')",
            "read the checkout": f"open('{CHECKOUT}/setup.cfg').read()",
            "list beside our package": f"os.listdir('{CHECKOUT}/agents')",
            "list the environment's prefix": "os.listdir(sys.prefix)",
            "list /usr/local": "os.listdir('/usr/local')",
            "write a rival": f"open({rival!r}, 'a')",
            "empty a rival": f"os.truncate({rival!r}, 6)",
            "make a file": f"open('{tmp_path}/new', 'w')",
            "write the cache": f"tempfile.NamedTemporaryFile(dir={cache.folder()!r}).close()",
            "write /dev/shm": "tempfile.NamedTemporaryFile(dir='/dev/shm').close()",
            "chmod": f"os.chmod({rival!r}, 0o600)",
            "chown": f"os.chown({rival!r}, os.getuid(), -1)",
            "utime": f"os.utime({rival!r}, (1, 1))",
            "System V memory": "libc.shmctl(c(libc.shmget(0, 1, 0o600)), 0, None)",
            "message queue": f"rt = ctypes.CDLL('librt.so.1'); "
            f"c(rt.mq_open({name!r}, os.O_CREAT, 0o600, None)); rt.mq_unlink({name!r})",
            "uncharged memory": "os.memfd_create('hoard')",
            "variable": "os.environ['MADE_UP']",
            "own variables in /proc": "open('/proc/self/environ').read().index('MADE_UP')",
            "another's variables": f"open('/proc/{pid}/environ').read()",
            "another's command": f"open('/proc/{pid}/cmdline').read()",
            "another's folder": f"os.readlink('/proc/{pid}/cwd')",
            "list processes": "os.listdir('/proc')",
            "signal": f"os.kill({pid}, 0)",
            "signal its parent": "os.kill(os.getppid(), 0)",
            "another's limits": f"resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
            "another's priority": f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
            "another's cores": f"os.sched_setaffinity({pid}, os.sched_getaffinity(0))",
            "TCP": f"socket.create_connection({tcp})",
            "UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})",
            "listen": "socket.create_server(('127.0.0.1', 0))",
            "unix socket": f"socket.socket(socket.AF_UNIX).connect({unix})",
            "abstract socket": f"socket.socket(socket.AF_UNIX).connect({abstract})",
            "send from a pair": f"{pair}.sendto(b'x', {datagrams})",
            "connect a pair": f"{pair}.connect({datagrams})",
            "name a pair": f"{pair}.bind('')",
        }
        if os.access(jollycat_env.__file__, os.W_OK):
            attempts["write our package"] = f"open({jollycat_env.__file__!r}, 'a')"
        with suppress(OSError):  # not every file system has them
            os.setxattr(rival, "user.note", b"1")
            attempts["extended attribute"] = f"os.setxattr({rival!r}, 'user.note', b'2')"
        with suppress(OSError):  # only root may
            os.mknod(tmp_path / "null", 0o20600, os.makedev(1, 3))
            attempts["make a device"] = "os.mknod('null', 0o20600, os.makedev(1, 3))"
        yield attempts


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where the entries' folders are made."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield folder
    for process in working_in(folder):
        process.kill()


def working_in(folder):
    processes = psutil.process_iter(["cwd"])
    return [each for each in processes if (each.info["cwd"] or "").startswith(str(folder))]


def failure_of(loader):
    with closing(loader), pytest.raises(AgentFailedError) as raised:
        ask(loader[0])
    return raised.value.failure


def test_all_that_the_sandbox_refuses_works_under_trust(forbidden):
    for trust in (False, True):
        with closing(trying(forbidden, trust=trust)) as loader:
            assert worked(forbidden, loader) == (set(forbidden) if trust else set())


@pytest.mark.parametrize(("landlock", "lacking"), [(4, ["devices", "signal"]), (1, ["empty"])])
def test_an_older_kernel_stops_all_but_what_it_is_said_to_lack(
    forbidden, monkeypatch, landlock, lacking
):
    monkeypatch.setattr("sandlock.landlock_abi_version", lambda: landlock)
    assert all(word in " ".join(sandbox.lacks()) for word in lacking)
    with closing(trying(forbidden)) as loader:
        assert worked(forbidden, loader) == set()
    monkeypatch.setattr("sandlock.landlock_abi_version", lambda: 6)
    assert sandbox.lacks() == ()


def test_a_dask_worker_has_the_sandbox_too_or_refuses(forbidden):
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    local["scheduler_kwargs"] = {"dashboard": False}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:

        def on_the_worker(trust):
            loader = trying(forbidden, trust=trust)
            with open_runner(loader, 1, cluster.scheduler_address) as runner:
                return next(runner.map([partial(worked, list(forbidden))]))

        assert on_the_worker(trust=False) == set()
        with Client(cluster, set_as_default=False) as client:
            client.run(exec, "import sys; sys.modules['sandlock'] = None")
        with pytest.raises(UsageError, match=r"sandlock is missing.*--trust"):
            on_the_worker(trust=False)
        assert on_the_worker(trust=True) == set(forbidden)


def test_without_a_sandbox_only_code_from_files_is_refused(tmp_path, monkeypatch, jollycat):
    monkeypatch.setattr("sandlock.landlock_abi_version", lambda: -1)
    entry = write(tmp_path, {"a.py": "def policy(view): return view.card < 3\n"}) / "a.py"
    quick = ["--games", 4, "--tokens", 1, "--no-gain"]
    line = jollycat("check", entry, *quick).mistake
    assert "Landlock" in line and "--trust" in line and "a.py" not in line
    assert jollycat("check", entry, *quick, "--trust").status == 0
    with pytest.raises(UsageError, match="--trust"):
        leaderboard(entry, "keep", out=tmp_path / "out", games=4, gain=False, workers=1)
    for agent in ("ppo", lambda view: 0.0):
        packed = {0: pack_agent(agent, "own")}
        with closing(AgentLoader(packed, jollycat_env.Rules(), [4], GENEROUS, trust=False)) as own:
            assert own[0].concurrency == 0


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_systems_are_told_of_trust(monkeypatch, platform):
    with monkeypatch.context() as patch, pytest.raises(UsageError, match=r"needs Linux\..*--trust"):
        patch.setattr(sys, "platform", platform)
        sandbox.lacks()


def test_a_sandbox_that_fails_to_start_runs_nothing_and_blames_nobody(tmp_path, monkeypatch):
    # A rule for a namespace cannot be made, and the library would then go on with no rules.
    places = [*installation.readable(), "/proc/self/ns/net"]
    monkeypatch.setattr(installation, "readable", lambda: places)
    with (
        closing(loader_of(f"open('{tmp_path}/ran', 'w')")) as loader,
        pytest.raises(UsageError, match=r"did not start.*--trust"),
        blaming("entry"),
    ):
        ask(loader[0])
    assert not (tmp_path / "ran").exists()


def test_what_entries_really_use_works_inside(tmp_path):
    import gymnasium
    from sb3_contrib import MaskablePPO

    MaskablePPO("MlpPolicy", gymnasium.make("JollyCat-v1"), seed=0).save(tmp_path / "model.zip")
    uses = {
        "a game": "import jollycat_env; env = jollycat_env.env(); env.reset(seed=0); "
        "seen = env.observe(env.agent_selection); "
        "rows, masks = seen['observation'][None], seen['action_mask'][None] > 0",
        "redeal": "jollycat_env.redeal(jollycat_env.decode(rows[0]), seed=1).step(0)",
        "odds": "from jollycat_agents import load_policy; "
        "load_policy('odds').probabilities(rows, masks)",
        "ppo": "load_policy('ppo').probabilities(rows, masks)",
        "SB3": "load_policy('model.zip').probabilities(rows, masks)",
        "torch": "import torch; torch.save(torch.nn.Linear(80, 3).state_dict(), 'own.pt'); "
        "weights = torch.load('own.pt'); torch.from_numpy(rows) @ weights['weight'].T",
        "its processor": "assert torch.backends.cpu.get_cpu_capability() == "
        f"{sys.modules['torch'].backends.cpu.get_cpu_capability()!r}",
        "safetensors": "import safetensors.torch as files; files.save_file(weights, 'own'); "
        "files.load_file('own')",
        "Numba": "import own; assert own.double(2) == 4",
        "threads": "from concurrent.futures import ThreadPoolExecutor; "
        "assert ThreadPoolExecutor(2).submit(abs, -1).result() == 1",
        "scikit-learn's limits": "import threadpoolctl; assert threadpoolctl.threadpool_info()",
        "a fork": "import multiprocessing as mp; here, there = mp.Pipe(); "
        "mp.get_context('fork').Process(target=there.send, args=[1]).start(); here.recv()",
        "a program": "subprocess.run([sys.executable, '-c', 'import numpy'], check=True)",
        "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
        "its home": "(pathlib.Path.home() / 'note').write_text('1'); tempfile.TemporaryFile()",
    }
    files = {
        "model.zip": (tmp_path / "model.zip").read_bytes(),
        "own.py": b"import numba\n@numba.njit(cache=True)\ndef double(x): return 2 * x\n",
    }
    with closing(trying(uses, files, refusals="()")) as loader:
        assert worked(uses, loader) == set(uses)


def test_an_entry_does_not_pay_for_compiling_our_code(tmp_path, monkeypatch):
    """The cache is ours without `redeal`, since to compile everything would take long."""
    code = (
        "import jollycat_env, numba.core.event as events\n"
        "env = jollycat_env.env(); env.reset(seed=0)\n"
        "with events.install_recorder('numba:compile') as compiling:\n"
        "    jollycat_env.redeal(env, 'player_0', seed=0)\n"
        "assert not compiling.buffer\n"
    )
    (copy := tmp_path / "compiled").mkdir()
    for file in Path(cache.folder()).glob("*.nbc"):
        if not file.name.startswith("_fill_copy"):
            (copy / file.name).write_bytes(file.read_bytes())
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with closing(loader_of(code + KEEPS)) as loader:
        ask(loader[0])
    assert list(copy.glob("_fill_copy*"))


def test_an_entry_looks_for_the_compiled_code_of_the_processor_that_was_named(monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    code = "import os\nassert os.environ['NUMBA_CPU_NAME'] == 'generic'\n"
    with closing(loader_of(code + KEEPS)) as loader:
        assert ask(loader[0]) is not None


def test_a_process_starts_with_nothing_of_the_last_one():
    code = """
import os, random, tempfile, numpy as np
notes = ["note", os.path.expanduser("~/note"), tempfile.gettempdir() + "/other note"]
assert not any(map(os.path.exists, notes)) and not hasattr(np, "note")
np.note = [open(note, "w") for note in notes]
class policy:
    def probabilities(self, rows, masks):
        return [[1 - chance, chance, 0] for chance in (random.random(), np.random.random())]
"""
    draws = set()
    with closing(loader_of(code)) as loader:
        for _ in range(2):
            with loader.fresh(0) as agent:
                draws.update(ask(agent, 2))
    assert len(draws) == 4


@pytest.mark.parametrize("trust", [False, True])
def test_nothing_outlives_an_entry(scratch, trust):
    with closing(loader_of(DAEMON + KEEPS, trust=trust)) as loader:
        with loader.fresh(0) as agent:
            ask(agent)
            assert len(working_in(scratch)) == 2
        assert len(working_in(scratch)) == trust
        assert trust or not list(scratch.iterdir())


def test_nothing_outlives_a_killed_organiser(scratch):
    command = [sys.executable, "-c", ORGANISER, DAEMON + KEEPS]
    with subprocess.Popen(command, cwd=CHECKOUT, stdout=subprocess.PIPE) as organiser:
        try:
            organiser.stdout.readline()
            family = psutil.Process(organiser.pid).children(recursive=True)
        finally:
            organiser.kill()
    assert len(family) == 4  # the server, the keeper, the entry and its orphan

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(is_alive, family)), 10)
    assert not list(scratch.iterdir())


def test_an_entry_whose_keeper_was_killed_is_still_ended(scratch):
    with closing(loader_of(DAEMON + KEEPS)) as loader:
        ask(loader[0])
        working_in(scratch)[0].parent().kill()
    wait_until(lambda: not working_in(scratch), 10)


@pytest.mark.parametrize(
    "parent", [None, 0, 1], ids=["alone", "with its keeper", "with the server"]
)
def test_an_entry_that_was_killed_is_tried_again(scratch, parent):
    def task(loader):
        ask(loader[0])
        tries.append(entry := working_in(scratch)[0])
        if len(tries) == 1:
            if parent is not None:
                entry.parents()[parent].kill()
            entry.kill()
            wait_until(lambda: ask(loader[0]) is None, 10)

    tries = []
    with closing(loader_of(KEEPS)) as loader:
        trying_again(task, loader)
    assert len(set(tries)) == 2
    assert not working_in(scratch)


def test_an_entry_cannot_put_its_failure_down_to_the_machine():
    forged = (
        'import os\nlie = b\'-["timeout", "on average"]\'\n'
        "os.write(4, len(lie).to_bytes(8, 'little') + lie)\n"
    )
    failure = failure_of(loader_of(forged))
    assert (failure.status, failure.may_be_the_machine, failure.on_average) == ("timeout", 0, 0)


def test_a_refusal_is_explained_to_the_entrant(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        for code in (f"open('{tmp_path}/log', 'w')", f"urllib.request.urlopen('{address}')"):
            reason = failure_of(loader_of(f"import urllib.request\n{code}")).reason
            assert f"(agent.py, line 2): {advice.SANDBOX}" in reason
    assert "sandbox" not in failure_of(loader_of("raise PermissionError", trust=True)).reason


def test_a_file_in_the_scratch_folder_is_no_larger_than_the_memory_limit():
    code = "file = open('log', 'wb')\nfile.truncate(64 * 2**20)\nfile.truncate(65 * 2**20)\n"
    failure = failure_of(loader_of(code, limits=replace(GENEROUS, memory_limit=64)))
    assert "File too large (agent.py, line 3)" in failure.reason
