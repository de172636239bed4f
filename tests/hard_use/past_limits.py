"""Requests past every limit. As a program, it makes them in 4 GB and prints what each got."""

import io
import json
import shutil
import sys
import zipfile
from functools import partial
from pathlib import Path

import numpy as np

import jollycat_agents as agents
from jollycat_agents.play.replay_file import read_replay
from jollycat_agents.policies.loading import files
from jollycat_env import BatchEnv, Rules, env

SAMPLES = Path(__file__).parents[1] / "samples"
MB = 2**20


def sparse(name, size):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)
    return name


def bomb(name, part, data=None):
    """An archive in which one part unpacks to 257 MB."""
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if data:
            archive.writestr("data", data)
        with archive.open(part, "w") as file:
            for _ in range(257):
                file.write(bytes(MB))
    return name


def model(name, *, nested):
    with zipfile.ZipFile(Path(__file__).parents[1] / "samples" / "sb3_ppo.zip") as sample:
        data = json.loads(sample.read("data"))
    if not nested:
        return bomb(name, "policy.pth", json.dumps(data))
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("data", json.dumps(data))
        archive.writestr("policy.pth", bomb(io.BytesIO(), "archive/data/0").getvalue())
    return name


def deep_policy(name):
    tensors = {
        f"{depth}.{part}": np.zeros(1, np.float32)
        for depth in range(65)
        for part in ("weight", "bias")
    }
    header = {"format": files.FORMAT, "version": 1, "observation_version": 0, "rules": {}}
    files.write_tensors(Path(name), tensors, header | {"kind": "network", "activation": "relu"})
    return name


def long_replay(name):
    content = json.loads(next(SAMPLES.glob("replay*.json")).read_text())
    Path(name).write_text(json.dumps(content | {"rounds": content["rounds"][:1] * 20_001}))
    return name


def entry_folder(name, count, size):
    sparse(f"{name}/agent.py", 0)
    for number in range(count):
        sparse(f"{name}/{number}", size)
    return name


def damaged_run(name, file, size):
    shutil.copytree(SAMPLES / "run_v1", name)
    sparse(f"{name}/{file}", size)
    return name


evaluate = partial(agents.evaluate, "keep", vs="keep")
train = partial(agents.train, "run")
board = partial(agents.leaderboard, out="board", gain=False, games=4, workers=1)


def entry(spec):
    """One entry's fault does not stop a board, which gives it as that entry's reason."""
    (only,) = board(spec).entries
    raise agents.UsageError(f"{only.name}: {only.reason}")


# What the message must hold, and the request.
REQUESTS = {
    "tokens .* 100,": lambda: evaluate(tokens=101),
    "copies has 65": lambda: Rules(copies=[1] * 65),
    "copies has 10,000,000,000": lambda: Rules(copies=range(10**10)),
    "copies .* 1,024,": lambda: Rules(copies=[513, 512], block_from=1),
    "players .* 10,": lambda: evaluate(players=11),
    "players .* 999999999": lambda: train(players="4-999999999"),
    "max_rounds .* 1,000,000,": lambda: env(max_rounds=10**6 + 1),
    "seed .* 18,446,": lambda: evaluate(seed=2**64),
    "num_tables .* 4,000,000,": lambda: BatchEnv(4_000_001),
    "threads .* 256,": lambda: BatchEnv(1, threads=257),
    "games .* 10,000,000,000,": lambda: evaluate(games=10**10 + 1),
    "workers .* 256,": lambda: evaluate(workers=257),
    "replay_games .* 10,000,": lambda: evaluate(games=4, replays="r", replay_games=10_001),
    "20,000 rounds.*--max-rounds": lambda: evaluate(games=4, replays="r", max_rounds=20_001),
    "too large for exact analysis.*--players": lambda: agents.solve(players=10),
    "too large for exact analysis.*--tokens": lambda: agents.solve(tokens=100),
    "iterations .* 10,000,000,": lambda: agents.solve(iterations=10**7 + 1),
    "top .* 1,000,000,": lambda: agents.explain("keep", top=10**6 + 1),
    "^steps .* 10,000,000,000,000,": lambda: train(steps=10**13 + 1),
    "seed .* 4,294,967,295,": lambda: train(seed=2**32),
    "^tables .* 4,000,000,": lambda: train(tables=10**9),
    "rollout_steps .* 65,536,": lambda: train(rollout_steps=2**16 + 1),
    "batch_size .* 262,144,": lambda: train(batch_size=2**18 + 1),
    "epochs .* 1,000,": lambda: train(epochs=1001),
    "eval_games .* 100,000,000,": lambda: train(eval_games=10**8 + 1),
    "hidden .* 2,048,": lambda: train(hidden=[2049]),
    "critic_hidden has 9": lambda: train(critic_hidden=[8] * 9),
    "tables x rollout_steps": lambda: train(tables=10**5, rollout_steps=1000),
    "batch_size .* hidden": lambda: train(batch_size=2**18, rollout_steps=256, hidden=[2048] * 2),
    "saved state .* hidden": lambda: train(
        batch_size=64, hidden=[2048] * 8, critic_hidden=[2048] * 8
    ),
    "saved state of these tables": lambda: train(tables=200_000, rollout_steps=2, players=10),
    "games .* 100,000,000,": lambda: board("keep", games=10**8 + 1),
    "500 entries": lambda: board(["keep"] * 501),
    "big.safetensors.* 1,024 MB in all": lambda: board([sparse("big.safetensors", 400 * MB)] * 3),
    "time_limit .* 86,400": lambda: board("keep", time_limit=86_401),
    "load_limit .* 86,400": lambda: board("keep", load_limit=86_401),
    "memory_limit .* 16,777,216": lambda: board("keep", memory_limit=2**24 + 1),
    "heavy: .* 512 MB": lambda: entry(entry_folder("heavy", 2, 5000 * MB)),
    "crowded: .* 20,000 files": lambda: entry(entry_folder("crowded", 20_000, 0)),
    "b.safetensors: .* 536,870,912": lambda: entry(sparse("b.safetensors", 5000 * MB)),
    "spec has at most 4,096": lambda: agents.load_policy("x" * 4097),
    "a.toml: .* 65,536": lambda: Rules.load(sparse("a.toml", 5000 * MB)),
    "a.safetensors: .* 536,870,912": lambda: agents.load_policy(sparse("a.safetensors", 5000 * MB)),
    "deep.safetensors: .* 64,": lambda: agents.load_policy(deep_policy("deep.safetensors")),
    "a.zip: .* 536,870,912": lambda: agents.load_policy(sparse("a.zip", 5000 * MB)),
    "b.zip: .* unpacks to": lambda: agents.load_policy(bomb("b.zip", "data")),
    "c.zip: .* unpacks to": lambda: agents.load_policy(model("c.zip", nested=False)),
    "d.zip: .* unpacks to": lambda: agents.load_policy(model("d.zip", nested=True)),
    "a.py: .* 16,777,216": lambda: agents.load_policy(sparse("a.py", 5000 * MB)),
    "a.json: .* 16,777,216": lambda: read_replay(sparse("a.json", 5000 * MB)),
    "b.json: rounds .* 20,000": lambda: read_replay(long_replay("b.json")),
    "settings.json: .* 1,048,576": lambda: agents.train(
        damaged_run("s", "settings.json", 5000 * MB), resume=True
    ),
    "resume.safetensors: .* 536,870,912": lambda: agents.train(
        damaged_run("t", "resume.safetensors", 5000 * MB), resume=True
    ),
}


def answer(request):
    try:
        request()
    except Exception as error:
        return [isinstance(error, agents.UsageError), str(error)]
    return [False, "it was accepted"]


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (4096 * MB, 4096 * MB))
    json.dump({words: answer(request) for words, request in REQUESTS.items()}, sys.stdout)
