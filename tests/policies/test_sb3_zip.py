import base64
import io
import json
import pickle
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import FlattenExtractor

from jollycat_agents import UsageError, extras, load_policy, save_policy
from jollycat_agents.policies.loading import sb3_zip
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv

SAMPLE = Path(__file__).parents[1] / "samples" / "sb3_ppo.zip"


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


class Touching:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def model(algorithm=PPO, env="JollyCat-v1", **network):
    env = SelfPlayVecEnv(2) if algorithm is SelfPlayPPO else gymnasium.make(env)
    return algorithm("MlpPolicy", env, seed=0, device="cpu", policy_kwargs=network)


def part(name):
    with zipfile.ZipFile(SAMPLE) as archive:
        return archive.read(name)


def rebuilt(folder, data=None, weights=None, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "model.zip", "w", method) as archive:
        archive.writestr("data", data or part("data"))
        archive.writestr("policy.pth", weights or part("policy.pth"))
    return folder / "model.zip"


def torch_file(content):
    torch.save(content, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("algorithm", "network"),
    [
        (PPO, {}),
        (PPO, {"net_arch": []}),
        (MaskablePPO, {"net_arch": {"pi": [8] * 6, "vf": [4]}, "activation_fn": torch.nn.ReLU}),
        (SelfPlayPPO, {}),
    ],
)
def test_a_model_plays_alike_live_zipped_and_saved(algorithm, network, situations, tmp_path):
    live, (rows, masks) = model(algorithm, **network), situations()
    live.policy.action_net.weight.data.normal_()
    live.save(tmp_path / "model.zip")
    legal = live.policy.get_distribution(torch.tensor(rows)).distribution.probs.detach().numpy()
    legal = legal * masks
    if algorithm is PPO:
        legal[:, 0] = 1 - legal[:, 1:].sum(1)
    legal /= legal.sum(1, keepdims=True)
    saved = save_policy(live, tmp_path / "model.safetensors")
    for spec in (live, live.policy, tmp_path / "model.zip", saved):
        assert np.allclose(load_policy(spec).probabilities(rows, masks), legal, atol=1e-5)


def test_an_archive_from_sb3_2_9_still_loads():
    policy = load_policy(SAMPLE)
    assert (policy.activation, [len(bias) for _, bias in policy.layers]) == ("tanh", [4, 3])


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: model(activation_fn=torch.nn.GELU), "GELU.*torch_policy"),
        (lambda: model(features_extractor_class=Doubling), "feature extractor.*torch_policy"),
        (lambda: model(env="CartPole-v1"), r"observation has shape \[4\]"),
    ],
)
def test_what_cannot_be_read_gets_advice_on_wrapping_it(build, cause, tmp_path):
    build().save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match=cause):
        load_policy(tmp_path / "model.zip")


def test_a_pickle_in_an_archive_is_never_run(tmp_path):
    trap, data = Touching(tmp_path / "ran"), json.loads(part("data"))
    for key, value in data.items():
        if isinstance(value, dict) and ":serialized:" in value and key != "observation_space":
            value[":serialized:"] = base64.b64encode(pickle.dumps(trap)).decode()
    load_policy(rebuilt(tmp_path, data=json.dumps(data)))
    for weights in (torch_file({"action_net.bias": trap}), pickle.dumps(trap)):
        with pytest.raises(ValueError, match=r"besides weights|cannot be read"):
            load_policy(rebuilt(tmp_path, weights=weights))
    for key in ("_last_obs", "observation_space"):
        trapped = data["observation_space"] | {":serialized:": data["action_space"][":serialized:"]}
        with pytest.raises(ValueError, match="observations cannot be read"):
            load_policy(rebuilt(tmp_path, data=json.dumps(data | {key: trapped})))
    assert not trap.path.exists()


def test_sizes_are_limited_packed_and_unpacked(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="another method"):
        load_policy(rebuilt(tmp_path, method=zipfile.ZIP_BZIP2))
    repeated = torch_file({"action_net.bias": torch.zeros(1).expand(10**12)})
    with pytest.raises(ValueError, match="larger than it is"):
        load_policy(rebuilt(tmp_path, weights=repeated))
    monkeypatch.setattr(sb3_zip, "MAX_UNPACKED_BYTES", 10**5)
    inner = rebuilt(tmp_path, data=b" " * 10**6).read_bytes()
    for parts in ({"data": b" " * 10**6}, {"weights": inner}):
        with pytest.raises(ValueError, match="unpacks to"):
            load_policy(rebuilt(tmp_path, **parts))
    monkeypatch.setattr(sb3_zip, "MAX_FILE_BYTES", 100)
    with pytest.raises(ValueError, match="the most is 100"):
        load_policy(SAMPLE)


def test_without_torch_the_extra_is_named(monkeypatch):
    for module in (sb3_zip, extras):
        monkeypatch.setattr(module, "find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match="`train` extra"):
        load_policy(SAMPLE)


def test_a_damaged_archive_loads_or_raises_a_value_error(tmp_path):
    rng, data = random.Random(0), json.loads(part("data"))

    def damaged(content):
        content = bytearray(content)
        for _ in range(rng.randint(1, 4)):
            content[rng.randrange(len(content))] = rng.randrange(256)
        return bytes(content[: rng.choice([None, None, None, rng.randrange(1, len(content))])])

    for _ in range(100):
        (tmp_path / "whole.zip").write_bytes(damaged(rebuilt(tmp_path).read_bytes()))
        with suppress(UsageError):
            load_policy(tmp_path / "whole.zip")
        key = rng.choice(["policy_class", "policy_kwargs", "observation_space", "action_space"])
        odd = rng.choice([None, 3, [[]], {}, "x"])
        fields = ("__module__", "activation_fn", "_shape", "n")
        changed = json.dumps(data | {key: rng.choice([odd, dict.fromkeys(fields, odd)])})
        for parts in ({"data": changed}, {"weights": damaged(part("policy.pth"))}):
            with suppress(UsageError):
                load_policy(rebuilt(tmp_path, **parts))
